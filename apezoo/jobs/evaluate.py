"""`apezoo.evaluate`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from apezoo.console import say
from apezoo.errors import ConfigError, DataError, some
from apezoo.evaluation.exposure import trained_videos
from apezoo.evaluation.summary import UNSEEN
from apezoo.inference.found_box_metrics import rescore
from apezoo.labels.annotations import SPLITS, Annotations, Split
from apezoo.labels.label_files import DataSource, read_annotations, require_usable
from apezoo.labels.scenes import mark_scenes, survey
from apezoo.labels.splits import assign_splits
from apezoo.samples.preparation import cached_datasets, plan_windows
from apezoo.storage import write_json
from apezoo.tracking.box_choice import choose_boxes
from apezoo.tracking.detected_boxes import DetectorSource
from apezoo.training.found_animals import Finder
from apezoo.zoo import sample_table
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
    """Score a model on one split of labelled data, or on `all`. `out` gets the files.

    Where the data gives no split, `test` is all of it if the model has seen none of it.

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
    if out and (out / sample_table.FILE).exists() and not (out / "metrics.json").exists():
        raise ConfigError(f"{out / sample_table.FILE} would be replaced; choose another folder.")
    model = model if isinstance(model, Model) else load(model)
    annotations = read_annotations(data, classes=model.ethogram, **reading)
    annotations, split = _only_split(annotations, split, model.manifest.provenance.training_videos)
    _check_labels(annotations, model)
    planned, sampling = plan_windows(annotations, model.recogniser.spec.sampling, ["test"])
    if not (footages := planned["test"]):
        raise DataError(
            f"The {split} split has nothing to score under the {sampling.name} protocol; "
            "choose another --split."
        )
    choice, missed = None, {}
    finds_animals = model.manifest.provenance.found_animals
    if boxes != "given" or (detector and not finds_animals):
        videos = {footage.video.name: footage.info.path.absolute() for footage in footages}
        choice = choose_boxes("detect" if boxes == "given" else boxes, detector, videos)
    if finds_animals:
        missed = Finder.of(detector, sampling, model.recogniser.compute).follow(planned)
    windows, notes = cached_datasets(model.recogniser, planned)
    notes += missed.values()
    scored, metrics = assess(model, annotations, windows["test"], split, notes)
    if choice is not None:
        boxes_of = partial(choice.boxes_of, compute=model.recogniser.compute)
        found = rescore(model.predictor, footages, boxes_of, scored, training_shares(model, scored))
        source = choice.detecting.type if choice.detecting else "file"
        metrics["detected"] = {"boxes": source, **found}
    if out is not None:
        write_json(out / "metrics.json", metrics)
        thresholds = model.manifest.thresholds
        sample_table.write_samples(out / sample_table.FILE, footages, scored, thresholds)
        draw(model, None, scored, metrics, out / "plots")
    return metrics


def _only_split(
    annotations: Annotations, split: str, trained_on: list[str]
) -> tuple[Annotations, str]:
    """The same data with only the chosen videos marked as test, and what they are called."""
    annotations = replace(
        annotations,
        videos={name: replace(video) for name, video in annotations.videos.items()},
        problems=list(annotations.problems),
    )
    require_usable(annotations)
    videos = annotations.videos.values()
    remarks = []
    if split == "all" or {video.split for video in videos} == {split}:
        mark_scenes(annotations, survey(annotations))
    else:
        remarks = assign_splits(annotations)
        require_usable(annotations)
        if split == "test" and not annotations.splits_given:
            split, remarks = _instead_of_test(annotations, trained_on) or (split, remarks)
    for remark in remarks:
        say(remark)
    wanted = "test" if split == UNSEEN else split
    for video in videos:
        chosen: Split = "test" if wanted in ("all", video.split) else "train"
        video.split = chosen
    return annotations, split


def _instead_of_test(
    annotations: Annotations, trained_on: list[str]
) -> tuple[str, list[str]] | None:
    """A split that apezoo makes is of use only if it is the one that the model was trained on."""
    trained = trained_videos(annotations, trained_on).keys()
    videos = annotations.videos.values()
    if not trained:
        return "all", ["The model has seen none of these videos, so all of them are scored."]
    if len(trained) == len(videos):
        return "all", ["The model was trained on all these videos; its run has fair scores."]
    if all(video.split != "test" for video in videos if video.name in trained) and all(
        video.name in trained for video in videos if video.split == "train"
    ):
        return None
    for video in videos:
        video.split = "train" if video.name in trained else "test"
    return UNSEEN, [f"The model was trained on {len(trained)} of these; the rest are scored."]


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
