"""A model's metrics and plots on labelled windows, after training or on their own."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from apezoo.evaluation import plots
from apezoo.evaluation.answers import score
from apezoo.evaluation.calibration import calibrate
from apezoo.evaluation.exposure import exposure
from apezoo.evaluation.metrics import measure
from apezoo.evaluation.scored import Scored
from apezoo.labels.annotations import Annotations
from apezoo.samples.window_dataset import WindowDataset
from apezoo.zoo.model import Model


def assess(
    model: Model, annotations: Annotations, windows: WindowDataset, split: str, notes: list[str]
) -> tuple[Scored, dict[str, Any]]:
    """The metrics, with everything that a reader needs to judge them."""
    manifest, origin = model.manifest, model.manifest.provenance
    footages = [job.footage for job in windows.jobs]
    scored = score(model.recogniser, windows, trained_classifier=origin.trained_classifier)
    scores = calibrate(scored.scores, manifest.temperature, scored.multi_label)
    scored = replace(scored, scores=scores)
    metrics = measure(
        scored, train_shares=training_shares(model, scored), thresholds=manifest.thresholds
    )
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
    shares = training_shares(model, scored)
    plots.score_against_share(metrics, shares, model.labels, folder / "per-class.png")
    if not scored.multi_label:
        plots.confusion(scored, folder / "confusion.png")


def training_shares(model: Model, scored: Scored) -> list[float]:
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
