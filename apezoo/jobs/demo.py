"""The whole job on generated footage, with no network."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from apezoo.console import say
from apezoo.errors import OutputError
from apezoo.jobs.generated import generate_panaf
from apezoo.storage import write_text

RECIPE = "triple-small"
SETTINGS = {
    # The generator's own part maps stand in for DensePose, whose checkpoint is a download.
    "streams.densepose.source": "files",
    "train.epochs": 8,
    "train.validate_every": 2,
}
MARKER = ".apezoo-demo"


@dataclass(frozen=True)
class Demo:
    metrics: dict[str, Any]
    video: Path
    bouts: pd.DataFrame


def run_demo(out: Path, overrides: dict[str, Any] | None = None) -> Demo:
    if out.exists() and not (out / MARKER).exists() and (out.is_file() or any(out.iterdir())):
        raise OutputError(f"{out} holds other files; give the demo a new folder with --out.")
    write_text(out / MARKER, "Written by `apezoo demo`, which replaces its own files here.\n")
    say("1/4 Generating footage of an ape figure. It is drawn, not filmed.")
    footage = generate_panaf(out / "footage")

    from apezoo.jobs.evaluate import evaluate
    from apezoo.training.train import train
    from apezoo.zoo.load import load

    say(f"2/4 Training {RECIPE}. The generator's own part maps stand in for DensePose.")
    train(RECIPE, footage, out / "run", overrides=SETTINGS | (overrides or {}), overwrite=True)
    say("3/4 Reloading the saved model, and scoring it on the test videos.")
    model = load(out / "run" / "model")
    metrics = evaluate(model, footage)
    say("4/4 Predicting one test video.")
    boxes = max(sorted((footage / "annotations" / "test").glob("*.json")), key=_size)
    video = footage / "videos" / f"{boxes.stem}.mp4"
    return Demo(metrics, video, model.predict(video, boxes=boxes).bouts)


def _size(path: Path) -> int:
    return path.stat().st_size
