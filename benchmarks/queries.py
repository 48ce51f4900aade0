"""Train ChimpVLM's five query variants on the Weizmann set, at a size that suits a CPU.

The decoder is narrowed, and a frozen DINOv2-S with cached features stands in for TimeSformer.
The queries come from the real bert-base-uncased.

    python benchmarks/queries.py [--seeds 3]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from statistics import mean

import apezoo

VARIANTS = ["cls-pt", "dsc-pt", "cls-ft", "dsc-ft", "random"]
REDUCED = {
    "streams.rgb": {"encoder": "dinov2", "frozen": True, "pool": [None, 1, 1]},
    "weights.rgb": "facebook/dinov2-small",
    "head": {"width": 128, "layers": 2, "heads": 4, "mlp": 256},
    "sampling": {"size": 112, "frames": 8, "stride": 2, "min_run": 8},
    "train": {"epochs": 20, "warmup_epochs": 2, "batch_size": 32, "lr": 1e-3},
    "train.validate_every": 5,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(parser.parse_args().seeds)
    data = Path(os.environ["APEZOO_TEST_DATA"], "weizmann")
    ethogram = Path(__file__).with_name("weizmann-ethogram.yaml")
    for variant in VARIANTS:
        recipe, runs, began = f"chimpvlm-{variant}", [], time.process_time()
        for seed in seeds:
            overrides = REDUCED | {"train.seed": seed}
            with tempfile.TemporaryDirectory() as out:
                model = apezoo.train(recipe, data, out, overrides=overrides, ethogram=ethogram)
            runs.append(model.metrics)
        top1 = [100 * run["top1"] for run in runs]
        print(
            f"{recipe}: top-1 {mean(top1):.1f} ({min(top1):.1f} to {max(top1):.1f}), "
            f"class average {mean(100 * run['class_average'] for run in runs):.1f}, "
            f"{runs[0]['samples']} test windows, {time.process_time() - began:.0f} CPU s",
            flush=True,
        )


if __name__ == "__main__":
    main()
