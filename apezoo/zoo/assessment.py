"""A model's metrics and plots on labelled windows, after training or on their own."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from apezoo.evaluation import plots
from apezoo.evaluation.answers import score
from apezoo.evaluation.calibration import calibrate
from apezoo.evaluation.exposure import cameras_to_resample, exposure, trained_videos
from apezoo.evaluation.metrics import measure
from apezoo.evaluation.scored import Scored
from apezoo.labels.annotations import Annotations
from apezoo.samples.labelled_windows import Footage, is_whole, on_animals
from apezoo.samples.window_dataset import WindowDataset
from apezoo.zoo.model import Model


def assess(
    model: Model, annotations: Annotations, windows: WindowDataset, split: str, notes: list[str]
) -> tuple[Scored, dict[str, Any]]:
    """The metrics, with everything that a reader needs to judge them."""
    origin = model.manifest.provenance
    footages = [job.footage for job in windows.jobs]
    videos = [footage.video for footage in footages]
    hashes = trained_videos(annotations, origin.training_videos)
    trained = [annotations.videos[name] for name in hashes]
    scored = score(model.recogniser, windows, trained_classifier=origin.trained_classifier)
    scored = replace(
        scored,
        scores=calibrate(scored.scores, model.manifest.temperature, scored.multi_label),
        cameras=np.array(cameras_to_resample(videos, trained))[scored.videos],
    )
    seen = exposure(videos, trained, len({*origin.training_videos} - {*hashes.values()}))
    facts = {"split": split, "cameras": seen}
    return scored, metrics_of(model, annotations, footages, scored, notes) | facts


def metrics_of(
    model: Model,
    annotations: Annotations,
    footages: Sequence[Footage],
    scored: Scored,
    notes: list[str],
) -> dict[str, Any]:
    manifest = model.manifest
    metrics = measure(
        scored, train_shares=training_shares(model, scored), thresholds=manifest.thresholds
    )
    whole_clips = all(is_whole(item) for f in footages for item in f.items)
    return metrics | {
        "protocol": manifest.model.sampling.name,
        "sampling": manifest.model.sampling.describe(),
        "unit": "clips" if whole_clips else "windows",
        "notes": [*_caveats(model, annotations, footages), *notes],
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


def _caveats(model: Model, annotations: Annotations, footages: Sequence[Footage]) -> list[str]:
    caveats = []
    if annotations.source == "generated":
        caveats.append("The footage is generated; these scores say nothing about real apes.")
    if model.manifest.provenance.status == "untrained":
        caveats.append("The model is untrained; its weights are random.")
    if (model.manifest.input == "crops") != (cropped := on_animals(footages)):
        shown = "animal crops" if cropped else "whole frames"
        caveats.append(f"The model was shown {shown}, which is not what it was made for.")
    return caveats
