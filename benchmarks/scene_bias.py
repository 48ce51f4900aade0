"""Does a recipe learn the behaviour or the scene? Measured on generated footage.

In training, each of nine behaviours has two backgrounds of its own. New clips are then scored on
those backgrounds, and on different ones, darkened and noisy. It fails if `quick` keeps less than
80% of its accuracy.

    python benchmarks/scene_bias.py [quick dinov2-probe ...] [--seed 0] [--full-size]
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import apezoo
from apezoo.jobs.generated import generate_panaf
from apezoo.labels.label_files import read_annotations

TARGET = 0.8
DAY_CLIPS, NIGHT_CLIPS = (72, 9, 45), (0, 0, 45)
# One window a clip makes few steps an epoch, hence more epochs.
_REDUCED = {
    "sampling": {"frames": 8, "stride": 3, "max_windows": 1},
    "train": {"epochs": 100, "batch_size": 24, "select": "last", "validate_every": 100},
    "train.augment.mirror": False,
}
RUNS = {
    "quick": ("quick", {}),
    "quick-motion": ("quick", {"streams": {"posture": None, "looks": None}}),
    "dinov2-probe": ("dinov2-probe", _REDUCED | {"sampling.size": 112}),
    "vjepa2-probe": ("vjepa2-probe", _REDUCED | {"sampling.size": 96, "streams.rgb.pool": None}),
}


def footage(folder: Path, seed: int, clips: tuple[int, int, int], night: bool) -> Path:
    """A labels table, which gives no boxes."""
    generate_panaf(folder, videos=clips, seed=seed, scene_set=seed, night=night, part_maps=False)
    return folder / "labels.csv"


def sharing_scenes(labels: Path) -> apezoo.Annotations:
    """Training refuses a scene that is in two splits, which is just what is measured here."""
    data = read_annotations(labels)
    for video in data.videos.values():
        video.group = None
    return data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=list(RUNS), help=", ".join(RUNS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--full-size", action="store_true", help="the probes as they are shipped")
    arguments = parser.parse_args()
    os.environ["APEZOO_QUIET"] = "1"
    kept = {}
    with tempfile.TemporaryDirectory() as scratch:
        day = footage(Path(scratch, "day"), 2 * arguments.seed, DAY_CLIPS, night=False)
        night = footage(Path(scratch, "night"), 2 * arguments.seed + 1, NIGHT_CLIPS, night=True)
        print("recipe | window | same scenes | new scenes at night | kept | CPU s | input | chosen")
        for name in arguments.runs:
            recipe, overrides = RUNS[name]
            if arguments.full_size and recipe != "quick":
                overrides = {}
            began = time.process_time()
            out = Path(scratch, name)
            model = apezoo.train(recipe, sharing_scenes(day), out, overrides=overrides)
            same, new = model.metrics["top1"], apezoo.evaluate(model, night)["top1"]
            kept[name] = new / same
            print(
                f"{name} | {model.metrics['sampling']} | {same:.1%} | {new:.1%} | "
                f"{kept[name]:.0%} | {time.process_time() - began:.0f} | {model.manifest.input} | "
                f"{model.manifest.provenance.chosen}",
                flush=True,
            )
    if kept.get("quick", 1) < TARGET:
        sys.exit(f"quick keeps under {TARGET:.0%} of its accuracy.")


if __name__ == "__main__":
    main()
