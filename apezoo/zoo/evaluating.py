"""`apezoo.evaluate`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from apezoo.console import say
from apezoo.data.annotations import SPLITS, Annotations, Split
from apezoo.data.dataset import Windows
from apezoo.data.filling import Inputs
from apezoo.data.footage import apply_focus, plan_split, probe_videos
from apezoo.data.reading import read_annotations, require_usable
from apezoo.data.splits import assign_splits
from apezoo.errors import ConfigError, DataError, some
from apezoo.evaluation import plots
from apezoo.evaluation.calibration import calibrate
from apezoo.evaluation.exposure import exposure
from apezoo.evaluation.metrics import measure
from apezoo.evaluation.scored import Scored
from apezoo.evaluation.scoring import score
from apezoo.inference.detecting import DetectorSource
from apezoo.inference.rescoring import rescore
from apezoo.inference.sources import choose_boxes
from apezoo.storage import write_json
from apezoo.zoo.loading import load
from apezoo.zoo.model import Model

DataSource = str | Path | Annotations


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
    sampling = model.recogniser.spec.sampling
    footages = plan_split(annotations, probe_videos(annotations, ["test"]), sampling, "test")
    if not footages:
        raise DataError(
            f"The {split} split has nothing to score under the {sampling.name} protocol; "
            "choose another --split."
        )
    choice = None
    if boxes != "given" or detector:
        videos = {footage.video.name: footage.info.path.absolute() for footage in footages}
        choice = choose_boxes("detect" if boxes == "given" else boxes, detector, videos)
    apply_focus(footages, sampling)
    inputs = Inputs(model.recogniser)
    jobs = [inputs.of(footage, mirror=False) for footage in footages]
    inputs.fill(jobs)
    windows = Windows(jobs, inputs.extractors, model.labels)
    scored, metrics = assess(model, annotations, windows, split, inputs.faults(jobs))
    if choice is not None:
        boxes_of = partial(choice.boxes_of, compute=model.recogniser.compute)
        found = rescore(model.predictor, footages, boxes_of, scored, _shares(model, scored))
        source = choice.detecting.type if choice.detecting else "file"
        metrics["detected"] = {"boxes": source, **found}
    if out is not None:
        write_json(out / "metrics.json", metrics)
        draw(model, None, scored, metrics, out / "plots")
    return metrics


def assess(
    model: Model, annotations: Annotations, windows: Windows, split: str, notes: list[str]
) -> tuple[Scored, dict[str, Any]]:
    """The metrics, with everything that a reader needs to judge them."""
    manifest, origin = model.manifest, model.manifest.provenance
    footages = [job.footage for job in windows.jobs]
    scored = score(model.recogniser, windows, trained_classifier=origin.trained_classifier)
    scores = calibrate(scored.scores, manifest.temperature, scored.multi_label)
    scored = replace(scored, scores=scores)
    metrics = measure(scored, train_shares=_shares(model, scored), thresholds=manifest.thresholds)
    whole_clips = all(item.seconds is item.frames is None for f in footages for item in f.items)
    return scored, metrics | {
        "protocol": manifest.model.sampling.name,
        "sampling": manifest.model.sampling.describe(),
        "split": split,
        "unit": "clips" if whole_clips else "windows",
        "cameras": exposure(annotations, footages, origin.training_videos),
        "notes": [*_caveats(model, annotations), *notes],
    }


def draw(
    model: Model, training: Scored | None, scored: Scored, metrics: dict[str, Any], folder: Path
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    plots.behaviour_space(training, scored, folder / "behaviour-space.png")
    shares = _shares(model, scored)
    plots.score_against_share(metrics, shares, model.labels, folder / "per-class.png")
    if not scored.multi_label:
        plots.confusion(scored, folder / "confusion.png")


def _shares(model: Model, scored: Scored) -> list[float]:
    """With no training data, the scored data's own shares decide what is head and tail."""
    return model.manifest.provenance.class_shares or scored.targets.mean(0).tolist()


def _caveats(model: Model, annotations: Annotations) -> list[str]:
    caveats = []
    if annotations.source == "generated":
        caveats.append("The footage is generated; these scores say nothing about real apes.")
    if model.manifest.provenance.status == "untrained":
        caveats.append("The model is untrained; its weights are random.")
    if (model.manifest.input == "crops") != annotations.boxed:
        shown = "animal crops" if annotations.boxed else "whole frames"
        caveats.append(f"The model was shown {shown}, which is not what it was made for.")
    return caveats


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
        for remark in assign_splits(annotations):
            say(remark)
        require_usable(annotations)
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
