"""The triple-stream paper's ablations at small scale, as Markdown tables.

Every row has the same budget and its last epoch is scored, so nothing is chosen on test data.

    python benchmarks/ablations.py [weizmann] [generated]
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np

from apezoo.config.recipe_files import load_recipe
from apezoo.evaluation.answers import score
from apezoo.evaluation.metrics import measure
from apezoo.jobs.generated import generate_panaf
from apezoo.model.compute import choose_compute
from apezoo.training.plan import plan, prepare
from apezoo.training.runner import fit

BUDGET = {
    "sampling.size": 32,
    "train.epochs": 12,
    "train.select": "last",
    "train.validate_every": 12,
}
RGB = {"streams.flow": None}
TRIPLET = {"losses.ce": None, "losses.reciprocal-triplet": None, "losses.triplet": {}}


def triple(fusion: str, loss: str) -> tuple[str, dict]:
    settings = {"streams.densepose.source": "files", "fusion": {"type": fusion, "dim": 128}}
    return "triple-small", settings | {"losses.wb": None} | {f"losses.{loss}": {}}


ROWS = {
    "weizmann": {
        "RGB, TL": ("dual-small", RGB | TRIPLET),
        "RGB, RC": ("dual-small", RGB),
        "Dual, average, TL": ("dual-small", TRIPLET),
        "Dual, average, RC": ("dual-small", {}),
    },
    "generated": {
        "Dual, average, RC": ("dual-small", {}),
        "Triple, average, RC": triple("avg", "ce"),
        "Triple, element-wise, RC": triple("elementwise", "ce"),
        "Triple, conv, RC": triple("conv", "ce"),
        "Triple, conv, LA": triple("conv", "la"),
        "Triple, conv, CB": triple("conv", "cb"),
        "Triple, conv, WB": triple("conv", "wb"),
    },
}


def trial(recipe: str, settings: dict, data: Path) -> dict:
    planned = plan(load_recipe(recipe, BUDGET | settings), data, None, {})
    prepared = prepare(planned, choose_compute())
    with tempfile.TemporaryDirectory() as folder:
        fit(prepared, planned.recipe.train, Path(folder, "checkpoint.pt"))
    shares = prepared.windows["train"].targets.mean(0).tolist()
    scored = score(prepared.recogniser, prepared.windows["test"])
    return measure(scored, train_shares=shares, intervals=False)


def table(rows: dict, data: Path, columns: list[str], seeds: int) -> None:
    print("| Model |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for name, (recipe, settings) in rows.items():
        runs = [trial(recipe, settings | {"train.seed": seed}, data) for seed in range(seeds)]
        scores = (100 * np.array([run[column] for run in runs]) for column in columns)
        cells = (f"{each.mean():.1f} ± {each.std(ddof=1):.1f}" for each in scores)
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(ROWS))
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    os.environ["APEZOO_QUIET"] = "1"
    if "weizmann" in arguments.sets:
        labels = Path(os.environ["APEZOO_TEST_DATA"], "weizmann", "labels.csv")
        table(ROWS["weizmann"], labels, ["top1", "class_average"], arguments.seeds)
    if "generated" in arguments.sets:
        with tempfile.TemporaryDirectory() as folder:
            footage = generate_panaf(folder, videos=(36, 9, 45), imbalance=0.75, seed=1)
            columns = ["top1", "class_average", "head", "tail"]
            table(ROWS["generated"], footage, columns, arguments.seeds)


if __name__ == "__main__":
    main()
