"""`apezoo.predict`: folders of video into a results folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from apezoo.inference.batch import run_batch
from apezoo.inference.boxes import read_boxes
from apezoo.inference.finding import find_videos
from apezoo.inference.results import Results

if TYPE_CHECKING:
    from apezoo.zoo.model import Model


def predict(
    model: "Model | str | Path",
    paths: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    boxes: str | Path | None = "auto",
    **loading: Any,
) -> Results:
    from apezoo.inference.pipeline import Pipeline
    from apezoo.zoo.loading import load

    videos = find_videos([paths] if isinstance(paths, str | Path) else paths)
    given = {} if boxes in (None, "auto", "none") else read_boxes(Path(boxes), videos.named())
    loaded = load(model, **loading) if isinstance(model, str | Path) else model
    return run_batch(Pipeline(loaded.predictor, loaded.description), videos, given, Path(out))
