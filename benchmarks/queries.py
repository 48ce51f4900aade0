"""Train ChimpVLM's five query variants on the Weizmann set, at a size that suits a CPU.

The decoder is narrowed, and a frozen DINOv2-S with cached features stands in for TimeSformer.
The queries come from the real bert-base-uncased. The test people are not used: the other six are
left out two at a time, and scored with the last epoch's weights.

    python benchmarks/queries.py [--seed 0]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import apezoo
from apezoo.labels.label_files import read_annotations

VARIANTS = ["cls-pt", "dsc-pt", "cls-ft", "dsc-ft", "random"]
FOLDS = 3
ETHOGRAM = Path(__file__).with_name("weizmann-ethogram.yaml")
REDUCED = {
    "streams.rgb": {"encoder": "dinov2", "frozen": True, "pool": [None, 1, 1]},
    "weights.rgb": "facebook/dinov2-small",
    "head": {"width": 128, "layers": 2, "heads": 4, "mlp": 256},
    "sampling": {"size": 112, "frames": 8, "stride": 2, "max_windows": 3},
    "train": {"epochs": 30, "warmup_epochs": 2, "batch_size": 16, "lr": 1e-3},
    "train.select": "last",
    "train.validate_every": 30,
}


def fold(folder: Path, number: int) -> apezoo.Annotations:
    """The boxed form of the set. Only its labels table says who is in each clip."""
    clips = read_annotations(folder / "labels.csv").videos.values()
    person = {Path(clip.name).stem: clip.group for clip in clips if clip.split != "test"}
    left_out = sorted(set(person.values()))[number::FOLDS]
    data = read_annotations(folder, ethogram=ETHOGRAM)
    data.videos = {name: each for name, each in data.videos.items() if Path(name).stem in person}
    data.items = [item for item in data.items if item.video in data.videos]
    for name, video in data.videos.items():
        video.group = person[Path(name).stem]
        video.split = "validation" if video.group in left_out else "train"
    return data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    overrides = REDUCED | {"train.seed": parser.parse_args().seed}
    folder = Path(os.environ["APEZOO_TEST_DATA"], "weizmann")
    for variant in VARIANTS:
        recipe, runs, began = f"chimpvlm-{variant}", [], time.process_time()
        for number in range(FOLDS):
            data = fold(folder, number)
            with tempfile.TemporaryDirectory() as out:
                model = apezoo.train(recipe, data, out, overrides=overrides, ethogram=ETHOGRAM)
            runs.append(model.metrics)
        windows = sum(run["samples"] for run in runs)
        top1 = sum(run["top1"] * run["samples"] for run in runs) / windows
        folds = ", ".join(f"{run['top1']:.1%}" for run in runs)
        print(
            f"{recipe}: top-1 {top1:.1%} of {windows} windows ({folds}), class average "
            f"{sum(run['class_average'] for run in runs) / FOLDS:.1%}, "
            f"{time.process_time() - began:.0f} CPU s",
            flush=True,
        )


if __name__ == "__main__":
    main()
