"""Do labels of whole clips teach what each animal does? Measured on generated footage.

One to three drawn apes do different things in each clip. `quick` is trained once on each ape's
box and behaviour, and once on the list of each clip's behaviours. Both then name the behaviour of
each test ape, from its true box. It fails if the lists give under 90% of the boxes' accuracy.

The drawing's own boxes stand in for the detector, shaken and with a false one in every third clip,
unless `--detect` is given. `quick` is reduced to motion and DINOv2 at 112 px.

    python benchmarks/each_animal.py [--seed 0] [--detect]
"""

import argparse
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import apezoo
from apezoo.jobs.generated import generate_multilabel
from apezoo.labels.label_files import read_annotations
from apezoo.training import witnesses
from apezoo.training.found_animals import DetectedBoxes
from apezoo.zoo.sample_table import read_samples

TARGET = 0.9
CLIPS = (120, 0, 60)
REDUCED = {"streams.looks": None, "sampling.size": 112}
SHAKE = 0.06


def stand_in(boxed: apezoo.Annotations) -> None:
    videos = {video.path.name: video for video in boxed.videos.values()}

    def tracks(_: DetectedBoxes, info) -> list[apezoo.Track]:
        random = np.random.default_rng(list(info.path.name.encode()))
        found = []
        for track in videos[info.path.name].tracks.values():
            sides = np.tile(track.boxes[:, 2:] - track.boxes[:, :2], 2)
            found.append(replace(track, boxes=track.boxes + sides * random.normal(0, SHAKE, 4)))
        if random.random() < 1 / 3:
            corner = random.uniform(0, [info.width - 40, info.height - 40])
            boxes = np.tile([*corner, *corner + 40], (info.frames, 1))
            found.append(apezoo.Track("stump", np.arange(info.frames), boxes))
        return found

    DetectedBoxes.tracks = tracks


def accuracy(data: Path, boxes: Path, out: Path) -> float:
    model = apezoo.train("quick", data, out / "run", overrides=REDUCED)
    assert model.manifest.input == "crops", "the detector cannot see the drawn figures"
    apezoo.evaluate(model, boxes, out=out / "scores")
    scored = read_samples(out / "scores" / "samples.csv")[1]
    return float(np.mean(scored.scores.argmax(1) == scored.targets.argmax(1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--detect", action="store_true", help="use the default detector")
    arguments = parser.parse_args()
    os.environ["APEZOO_QUIET"] = "1"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # The stand-in's tracks must not be cached as the detector's.
        os.environ["APEZOO_CACHE"] = str(scratch / "cache")
        folder = generate_multilabel(
            scratch / "data", videos=CLIPS, frames=32, boxes=True, seed=arguments.seed
        )
        if not arguments.detect:
            stand_in(read_annotations(folder))
        by_boxes = accuracy(folder, folder, scratch / "boxes")
        by_clips = accuracy(folder / "labels.csv", folder, scratch / "clips")
        witnesses.ROUNDS = 0
        by_all = accuracy(folder / "labels.csv", folder, scratch / "all")
    print(f"Each ape's box and behaviour: {by_boxes:.1%}")
    print(f"Each clip's behaviours: {by_clips:.1%}, which is {by_clips / by_boxes:.0%} of that")
    print(f"The same, with every ape given all its clip's behaviours: {by_all:.1%}")
    if by_clips < TARGET * by_boxes:
        sys.exit(f"Labels of clips give under {TARGET:.0%} of the boxes' accuracy.")


if __name__ == "__main__":
    main()
