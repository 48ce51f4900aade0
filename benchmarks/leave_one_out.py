"""Choose a recipe's settings on the Weizmann set without its test people.

Each of the six other people is left out in turn, and scored with the last epoch's weights.

    python benchmarks/leave_one_out.py dual-small --set sampling.size=64
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import apezoo
from apezoo.labels.label_files import read_annotations


def fold(labels: Path, left_out: str) -> apezoo.Annotations:
    data = read_annotations(labels)
    data.videos = {name: video for name, video in data.videos.items() if video.split != "test"}
    data.items = [item for item in data.items if item.video in data.videos]
    for video in data.videos.values():
        video.split = "validation" if video.group == left_out else "train"
    return data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe")
    parser.add_argument("--set", action="append", default=[], dest="overrides")
    arguments = parser.parse_args()
    os.environ["APEZOO_QUIET"] = "1"
    labels = Path(os.environ["APEZOO_TEST_DATA"], "weizmann", "labels.csv")
    videos = read_annotations(labels).videos.values()
    overrides = ["train.select=last", "train.validate_every=100000", *arguments.overrides]
    right = total = 0
    for person in sorted({video.group for video in videos if video.split != "test"}):
        began = time.process_time()
        with tempfile.TemporaryDirectory() as out:
            model = apezoo.train(arguments.recipe, fold(labels, person), out, overrides=overrides)
        top1, clips = model.metrics["top1"], model.metrics["samples"]
        right, total = right + round(top1 * clips), total + clips
        missed = [name for name, score in model.metrics["per_class"].items() if score < 1]
        print(f"{person}: {top1:.0%}, {time.process_time() - began:.0f} CPU s, missed {missed}")
    print(f"{arguments.recipe} {arguments.overrides}: {right}/{total} = {right / total:.1%}")


if __name__ == "__main__":
    main()
