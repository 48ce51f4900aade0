"""`apezoo.evaluate`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from apezoo.errors import ConfigError, DataError, some
from apezoo.inference.found_box_metrics import rescore
from apezoo.labels.annotations import SPLITS, Annotations, Split
from apezoo.labels.label_files import DataSource, read_annotations, require_usable
from apezoo.samples.preparation import cached_datasets, plan_windows, split_usable
from apezoo.storage import write_json
from apezoo.tracking.box_choice import choose_boxes
from apezoo.tracking.sparse_search import DetectorSource
from apezoo.zoo.assessment import assess, draw, training_shares
from apezoo.zoo.load import load
from apezoo.zoo.model import Model


def evaluate(
    model: Model | str | Path,
    data: DataSource,
    *,
    split: str = "test",
    out: str | Path | None = None,
    boxes: str | Path = "given",
    detector: DetectorSource = None,
    **reading: Any,
) -> dict[str, Any]:
    """Score a model on one split of labelled data, or on `all`. `out` gets metrics and plots.

    With `boxes` as "detect" or a file, the same samples are scored again on those boxes, and
    those metrics are under "detected".
    """
    if boxes in ("auto", "none"):
        raise ConfigError(f"For boxes to evaluate on, give given, detect or a file, not {boxes}.")
    if split not in (*SPLITS, "all"):
        raise ConfigError(f"There is no split '{split}'; choose train, validation, test or all.")
    out = None if out is None else Path(out).expanduser()
    if out and out.is_file():
        raise ConfigError(f"{out} is a file; give a folder for the metrics and plots.")
    if out and (out / "model").exists():
        raise ConfigError(f"{out} holds a training run's own metrics; choose another folder.")
    model = model if isinstance(model, Model) else load(model)
    annotations = read_annotations(data, classes=model.ethogram, **reading)
    annotations = _only_split(annotations, split)
    _check_labels(annotations, model)
    planned, sampling = plan_windows(annotations, model.recogniser.spec.sampling, ["test"])
    if not (footages := planned["test"]):
        raise DataError(
            f"The {split} split has nothing to score under the {sampling.name} protocol; "
            "choose another --split."
        )
    choice = None
    if boxes != "given" or detector:
        videos = {footage.video.name: footage.info.path.absolute() for footage in footages}
        choice = choose_boxes("detect" if boxes == "given" else boxes, detector, videos)
    windows, notes = cached_datasets(model.recogniser, planned)
    scored, metrics = assess(model, annotations, windows["test"], split, notes)
    if choice is not None:
        boxes_of = partial(choice.boxes_of, compute=model.recogniser.compute)
        found = rescore(model.predictor, footages, boxes_of, scored, training_shares(model, scored))
        source = choice.detecting.type if choice.detecting else "file"
        metrics["detected"] = {"boxes": source, **found}
    if out is not None:
        write_json(out / "metrics.json", metrics)
        draw(model, None, scored, metrics, out / "plots")
    return metrics


def _only_split(annotations: Annotations, split: str) -> Annotations:
    """The same data with the chosen videos, and no others, marked as the test split."""
    annotations = replace(
        annotations,
        videos={name: replace(video) for name, video in annotations.videos.items()},
        problems=list(annotations.problems),
    )
    require_usable(annotations)
    given = {video.split for video in annotations.videos.values()}
    if split != "all" and given != {split}:
        split_usable(annotations)
    for video in annotations.videos.values():
        chosen: Split = "test" if split in ("all", video.split) else "train"
        video.split = chosen
    return annotations


def _check_labels(annotations: Annotations, model: Model) -> None:
    items = annotations.of_split("test")
    if unknown := {name for item in items for name in item.behaviours} - set(model.labels):
        raise DataError(
            f"The model does not know {some(sorted(unknown))}; it knows {some(model.labels, 12)}."
        )
    if not model.ethogram.multi_label and any(len(item.behaviours) != 1 for item in items):
        raise DataError(
            "The data has several behaviours at once, but the model names one; train on this data."
        )
