"""Does bf16 change the answers? Measured on `rodents`, on a processor that has bf16.

    python benchmarks/precision.py quick dinov2-probe vjepa2-probe r50-probe

Each recipe is trained in both precisions, and each of those models is run in both. It fails if a
model's answers agree on under 99% of the test clips.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

import apezoo
from apezoo.zoo.sample_table import read_samples
from real_behaviour import RUNS, labelled

TARGET = 0.99
PRECISIONS = ("fp32", "bf16")


def answers(model: Path, precision: str) -> tuple[np.ndarray, float]:
    out = model.parent.with_name(f"{model.parent.name}-{precision}")
    loaded = apezoo.load(model, precision=precision)
    top1 = apezoo.evaluate(loaded, labelled("rodents", None), out=out)["top1"]
    return read_samples(out / "samples.csv")[1].scores.argmax(1), top1


os.environ["APEZOO_QUIET"] = "1"
least = 1.0
for run in sys.argv[1:]:
    recipe, overrides = RUNS[run]
    for trained in PRECISIONS:
        with tempfile.TemporaryDirectory() as scratch:
            out, settings = Path(scratch, "run"), overrides | {"train.precision": trained}
            apezoo.train(recipe, labelled("rodents", None), out, overrides=settings)
            (full, first), (reduced, second) = (answers(out / "model", p) for p in PRECISIONS)
        least = min(least, np.mean(full == reduced))
        print(
            f"{run} | trained in {trained} | top-1 {first:.1%} in fp32, {second:.1%} in bf16 | "
            f"{np.sum(full == reduced)} of {len(full)} answers agree",
            flush=True,
        )
if least < TARGET:
    sys.exit(f"A model's answers agree on under {TARGET:.0%}.")
