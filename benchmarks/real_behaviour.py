"""Score recipes on real, labelled video, with cameras or people held out.

    python benchmarks/real_behaviour.py rodents hmdb weizmann --thirds
    python benchmarks/real_behaviour.py rodents --recipes dual-small dinov2-probe ...

Each set's own test split is scored. `--thirds` also holds out each third of its groups in turn.
It fails if `quick` misses a set's target.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import apezoo
from apezoo.labels.label_files import read_annotations
from apezoo.storage import digest

TARGETS = {"rodents": 0.9, "hmdb": 0.7, "weizmann": 0.93}
VARIANTS = ["cls-pt", "dsc-pt", "cls-ft", "dsc-ft", "random"]
# Sizes that suit two cores: one unmirrored window of each clip. Small crops follow what moves.
_FROZEN = {
    "sampling": {"max_windows": 1, "focus": "motion", "square": True},
    "train": {"epochs": 40, "batch_size": 16, "validate_every": 5},
    "train.augment.mirror": False,
}
_DINOV2 = _FROZEN | {"sampling.frames": 4, "sampling.stride": 4, "sampling.focus": "frame"}
_CHIMPVLM = _DINOV2 | {
    "streams.rgb": {"encoder": "dinov2", "frozen": True, "pool": [None, 4, 4]},
    "weights.rgb": "facebook/dinov2-small",
    "head": {"width": 128, "layers": 2, "heads": 4, "mlp": 256},
    "train.lr": 1e-3,
    "train.warmup_epochs": 2,
}
RUNS = {
    "quick": ("quick", {}),
    "quick-motion": ("quick", {"streams": {"posture": None, "looks": None}}),
    "quick-posture": ("quick", {"streams": {"motion": None, "looks": None}}),
    "dual-small": ("dual-small", {"sampling.max_windows": 1}),
    "dinov2-probe": ("dinov2-probe", _DINOV2),
    "vjepa2-probe": (
        "vjepa2-probe",
        _FROZEN | {"sampling.frames": 8, "sampling.stride": 2, "sampling.size": 128},
    ),
    "r50-probe": (
        "dinov2-probe",
        _DINOV2
        | {"streams.rgb.encoder": {"type": "slow-resnet", "depth": 50}, "streams.rgb.pool": None}
        | {"weights.rgb": "timm/resnet50.a1_in1k"}
        | {"sampling.size": 112, "sampling.focus": "motion"},
    ),
    **{f"chimpvlm-{name}": (f"chimpvlm-{name}", _CHIMPVLM) for name in VARIANTS},
}


def labelled(name: str, third: int | None) -> apezoo.Annotations:
    data = read_annotations(Path(os.environ["APEZOO_TEST_DATA"], name, "labels.csv"))
    if third is not None:
        held = sorted({video.group for video in data.videos.values()}, key=digest)[third::3]
        for video in data.videos.values():
            video.split = "test" if video.group in held else "train"
    return data


def trained(run: str, name: str, third: int | None = None) -> apezoo.Model:
    recipe, overrides = RUNS[run]
    ethogram = Path(__file__).with_name(f"{name}-ethogram.yaml")
    with tempfile.TemporaryDirectory() as out:
        described = ethogram if ethogram.is_file() else None
        data = labelled(name, third)
        return apezoo.train(recipe, data, out, overrides=overrides, ethogram=described)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", choices=list(TARGETS))
    parser.add_argument("--recipes", nargs="+", default=["quick"], choices=list(RUNS))
    parser.add_argument("--thirds", action="store_true")
    arguments = parser.parse_args()
    os.environ["APEZOO_QUIET"] = "1"
    missed = []
    for name in arguments.sets:
        for run in arguments.recipes:
            began = time.process_time()
            model = trained(run, name)
            metrics, (low, high) = model.metrics, model.metrics["intervals"]["top1"]
            print(
                f"{name} | {run} | top-1 {metrics['top1']:.1%} ({low:.0%}-{high:.0%}) | class "
                f"average {metrics['class_average']:.1%} | {metrics['samples']} clips | "
                f"{time.process_time() - began:.0f} CPU s | {model.manifest.input} | "
                f"{model.manifest.provenance.chosen}",
                flush=True,
            )
            if run == "quick" and metrics["top1"] < TARGETS[name]:
                missed.append(name)
            if arguments.thirds:
                scores = [100 * trained(run, name, third).metrics["top1"] for third in range(3)]
                mean, spread = statistics.mean(scores), statistics.stdev(scores)
                each = ", ".join(f"{score:.1f}" for score in scores)
                print(f"{name} | {run} | thirds {mean:.1f} ± {spread:.1f} ({each})", flush=True)
    if missed:
        sys.exit(f"quick misses its target on {', '.join(missed)}.")


if __name__ == "__main__":
    main()
