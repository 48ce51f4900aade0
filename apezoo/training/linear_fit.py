"""Training by `optimiser: ridge`: the head's classifier is solved for, on frozen streams."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import update_bn
from torch.utils.data import DataLoader

from apezoo.config.recipe import Training
from apezoo.console import progress, say
from apezoo.errors import ConfigError
from apezoo.evaluation.answers import by_sample
from apezoo.evaluation.scored import Scored
from apezoo.model.recogniser import GRID, Recogniser
from apezoo.samples.sample_layout import Layout, means
from apezoo.samples.window_dataset import WindowDataset
from apezoo.training.ridge import Choice, Examples, Line, chances, held_out, regress, sharpen
from apezoo.training.scene_folds import even_folds, scene_folds, whole_frames
from apezoo.training.witnesses import attribute

BATCH = 256
PARENT = "the parent model"


@dataclass
class LinearFit:
    examples: Examples
    choice: Choice
    chosen: dict[str, Any]
    """The choice, as a model's provenance holds it."""
    validation: Scored | None
    """Each training sample, as answered by the chosen settings without its fold."""
    cross_validation: Scored | None
    """The same, with the settings too chosen without its scene."""


class _Solved(NamedTuple):
    examples: Examples
    choice: Choice
    logits: Line
    held_out_logits: np.ndarray


def require_linear(recogniser: Recogniser) -> None:
    head, dims = recogniser.head, _dims(recogniser)
    with torch.no_grad():
        grids = {name: torch.randn(2, 1, 1, 1, dim) for name, dim in dims.items()}
        side_by_side = recogniser.fusion.dim == sum(dims.values())
        output = side_by_side and recogniser.eval().head(recogniser.fusion(grids))
        if not (
            output
            and head.classifier is not None
            and not head.has_gallery
            and output.embedding.shape[1] == head.classifier.in_features == recogniser.fusion.dim
            and torch.allclose(head.classifier(output.embedding), output.logits)
            and all(
                p is head.classifier.weight or p is head.classifier.bias
                for p in _trained(recogniser)
            )
        ):
            raise ConfigError(
                "The optimiser ridge trains one linear layer on frozen streams that lie side by "
                "side; use such a fusion and head, or --set train.optimiser=sgd."
            )


def _trained(recogniser: Recogniser) -> list[Tensor]:
    return [parameter for parameter in recogniser.parameters() if parameter.requires_grad]


def _dims(recogniser: Recogniser) -> dict[str, int]:
    return {name: recogniser.stream(name).dim for name in recogniser.spec.streams}


@torch.no_grad()
def fit_linear(
    recogniser: Recogniser, windows: WindowDataset, settings: Training, *, cross_validate: bool
) -> LinearFit:
    """Leaves the solution in the model. A classifier that is not all zero is a parent's."""
    classifier = recogniser.head.classifier
    assert classifier is not None
    footages = [job.footage for job in windows.jobs]
    videos, layout, widths = (
        [each.video for each in footages],
        Layout.of(footages),
        _dims(recogniser),
    )
    parent = classifier.weight.cpu().numpy().copy()
    parent = parent[parent.any(1)]
    features = _embeddings(recogniser, windows, standardise=not len(parent))
    # An animal's windows in a clip labelled whole are one example, so long clips count no more.
    rows = np.unique(layout.sightings, return_index=True)[1]
    features = means(features, layout.sightings).astype(np.float32)
    layout, truth = layout.only(rows), windows.targets[rows]
    if len(parent):
        # What the parent makes of a window is weighed like one more stream.
        features = np.hstack([features, features @ parent.T])
        widths[PARENT] = len(parent)
    looks = None
    if settings.scenes_by in recogniser.frozen:
        looks = partial(whole_frames, recogniser, str(settings.scenes_by), footages)
    folds, held = scene_folds(videos, looks)
    examples = Examples(
        recogniser.labels, (*widths.values(),), features, truth, layout, folds[layout.video], truth
    )
    solved = _solve(examples)
    weight, extra = np.split(solved.logits.weight, [classifier.in_features], axis=1)
    classifier.weight.copy_(torch.from_numpy(weight + extra @ parent))
    classifier.bias.copy_(torch.from_numpy(solved.logits.bias))

    judged = solved.examples.answerable()
    shares = dict(zip(widths, solved.choice.shares, strict=True))
    say(_told(shares, solved.choice.penalty, held if judged.any() else ""))
    scenes = np.array([video.scene for video in videos])[layout.video]
    return LinearFit(
        solved.examples,
        solved.choice,
        {"weights": shares, "penalty": solved.choice.penalty, "held_out": held},
        _scored(examples.only(judged), solved.held_out_logits[judged]) if judged.any() else None,
        _cross_validated(examples, scenes) if cross_validate else None,
    )


def _embeddings(recogniser: Recogniser, windows: WindowDataset, standardise: bool) -> np.ndarray:
    device = recogniser.compute.device
    # Mixed, and of one size, as the fusion's statistics are a mean over batches.
    order = np.random.default_rng(0).permutation(len(windows))
    parts = [part.tolist() for part in np.array_split(order, -(-len(order) // BATCH))]
    batches = [
        {name.removesuffix(GRID): grid.to(device) for name, grid in batch["inputs"].items()}
        for batch in DataLoader(windows, batch_sampler=parts, generator=torch.Generator())
    ]
    if standardise:
        update_bn(batches, recogniser.fusion)
    recogniser.eval()
    outputs = [recogniser.head(recogniser.fusion(grids)).embedding.cpu() for grids in batches]
    return torch.cat(outputs).numpy()[np.argsort(order)]


def _solve(examples: Examples) -> _Solved:
    examples, choice = attribute(examples)
    answers, judged = held_out(examples, choice), examples.answerable()
    slope, shift, _ = sharpen(examples.only(judged), answers[judged])
    line = regress(examples, choice, examples.taught)
    logits = Line(slope * line.weight, slope * line.bias + shift)
    return _Solved(examples, choice, logits, slope * answers + shift)


def _cross_validated(examples: Examples, scenes: np.ndarray) -> Scored:
    folds, logits = even_folds(scenes), np.zeros(examples.truth.shape)
    for fold in progress(np.unique(folds), "Cross-validating", unit="fold"):
        held = folds == fold
        logits[held] = _solve(examples.only(~held)).logits(examples.features[held])
    scored, firsts = _scored(examples, logits), examples.layout.firsts
    embeddings = means(examples.features, examples.layout.sample)
    return replace(scored, cameras=scenes[firsts], embeddings=embeddings)


def _scored(examples: Examples, logits: np.ndarray) -> Scored:
    scores = chances(logits, examples.labels.multi_label)
    return by_sample(examples.labels, examples.layout, examples.truth, scores)


def _told(shares: Mapping[str, float], penalty: float, held: str) -> str:
    weights = ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
    how = f"Cross-validation across {held} chose" if held else "With no scene to hold out, it takes"
    return f"{how} these weights: {weights}; and a penalty of {penalty:g}."
