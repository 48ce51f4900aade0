"""A linear classifier on fixed features, with its settings chosen on held-out scenes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_softmax, softmax
from sklearn.linear_model import Ridge

from apezoo.interfaces import Labels
from apezoo.samples.sample_layout import Layout

# A stream's weight, beside the heaviest.
WEIGHTS = (0.0, 0.1, 0.3, 1.0)
# For features whose variances sum to 1.
PENALTIES = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
# Clips of one scene are much alike, so in weighing settings each counts for this much.
EVIDENCE = 0.2
# Choosing takes time with the cube of the windows, so it sees no more than this many.
MOST_TO_CHOOSE_ON = 1000
# From a regression's 0 to 1 to logits, where nothing held out can tell.
USUAL_SHARPNESS = 5.0


@dataclass(frozen=True, eq=False)
class Examples:
    """A row for each animal of each sample."""

    labels: Labels
    widths: tuple[int, ...]
    """Of each stream's columns in `features`."""
    features: np.ndarray
    truth: np.ndarray
    """What the window's clip or bout is labelled with."""
    layout: Layout
    folds: np.ndarray
    """Windows of one fold are held out together."""
    targets: np.ndarray
    """What the window's own animal is taken to do; NaN in a row that is not learnt from."""

    def only(self, rows: np.ndarray) -> "Examples":
        arrays = {k: getattr(self, k)[rows] for k in ("features", "truth", "folds", "targets")}
        return replace(self, layout=self.layout.only(rows), **arrays)

    @property
    def taught(self) -> np.ndarray:
        return ~np.isnan(self.targets[:, 0])

    def rounds(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The rows to learn from, and those held out."""
        for fold in np.unique(self.folds):
            if (learnt := self.taught & (self.folds != fold)).any():
                yield learnt, self.folds == fold

    def answerable(self) -> np.ndarray:
        """Rows whose behaviours the other folds could teach."""
        rows = np.zeros(len(self.truth), bool)
        for learnt, held in self.rounds():
            rows[held] = ~self.truth[held][:, ~self.truth[learnt].any(0)].any(1)
        return rows


class Choice(NamedTuple):
    shares: tuple[float, ...]
    """Each stream's share of the features' variance."""
    penalty: float


class Line(NamedTuple):
    weight: np.ndarray
    """[C, D]"""
    bias: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weight.T + self.bias


def regress(examples: Examples, choice: Choice, rows: np.ndarray) -> Line:
    scale = np.repeat(np.sqrt(np.divide(choice.shares, _variances(examples))), examples.widths)
    scaled = examples.features[rows]
    scaled *= scale.astype(scaled.dtype)
    ridge = Ridge(choice.penalty, copy_X=False).fit(scaled, examples.targets[rows])
    return Line(np.atleast_2d(ridge.coef_) * scale, ridge.intercept_)


def held_out(examples: Examples, choice: Choice) -> np.ndarray:
    """Each window's answer from a regression that never saw its fold."""
    answers = np.zeros(examples.truth.shape)
    for learnt, held in examples.rounds():
        answers[held] = regress(examples, choice, learnt)(examples.features[held])
    return answers


def choose(examples: Examples) -> Choice:
    """Weights and penalties are tried on held-out folds, a stream at a time. Weights with about
    the least log loss are averaged, since the very best is mostly luck."""
    examples, count = _thinned(examples), len(examples.widths)
    judged = examples.answerable()
    if not judged.any():
        return Choice((1 / count,) * count, 1.0)
    blocks = zip(_blocks(examples), _variances(examples), strict=True)
    kernels = np.stack([(x := block - block.mean(0)) @ x.T / spread for block, spread in blocks])
    judge = replace(examples, features=examples.features[:, :0]).only(judged)

    losses: dict[tuple[float, ...], list[float]] = {}

    def tried(weights: tuple[float, ...]) -> float:
        if (shares := tuple(round(weight / sum(weights), 4) for weight in weights)) not in losses:
            answers = _by_penalty(np.tensordot(shares, kernels, 1), examples)
            losses[shares] = [sharpen(judge, each[judged]).loss for each in answers]
        return min(losses[shares])

    weights = min([(1.0,) * count, *map(tuple, np.eye(count).tolist())], key=tried)
    for stream in [*range(count)] * 2:
        varied = ((*weights[:stream], weight, *weights[stream + 1 :]) for weight in WEIGHTS)
        weights = min(filter(any, varied), key=tried)
    support = softmax(-EVIDENCE * len(judge.layout.firsts) * np.array([*losses.values()]))
    shares = support.sum(1) @ [*losses]
    return Choice(tuple(shares.round(3).tolist()), PENALTIES[int(support.sum(0).argmax())])


def _by_penalty(kernel: np.ndarray, examples: Examples) -> np.ndarray:
    """What `held_out` gives for each penalty, from the windows' inner products."""
    answers = np.zeros((len(PENALTIES), *examples.truth.shape))
    for learnt, held in examples.rounds():
        own, targets = kernel[np.ix_(learnt, learnt)], examples.targets[learnt]
        across = kernel[np.ix_(held, learnt)] - own.mean(0)
        across -= across.mean(1, keepdims=True)
        own = own - own.mean(0) - own.mean(1, keepdims=True) + own.mean()
        for place, penalty in enumerate(PENALTIES):
            factor = cho_factor(own + penalty * np.eye(len(own)), check_finite=False)
            dual = cho_solve(factor, targets - targets.mean(0), check_finite=False)
            answers[place, held] = across @ dual + targets.mean(0)
    return answers


class Sharpening(NamedTuple):
    """From a regression's answers to logits."""

    slope: float = USUAL_SHARPNESS
    shift: float = -USUAL_SHARPNESS / 2
    loss: float = np.nan


def sharpen(examples: Examples, answers: np.ndarray) -> Sharpening:
    """Platt's scaling. Targets are doubted a little, so that perfect answers get a finite slope."""
    if not len(answers):
        return Sharpening()
    said, truth = examples.layout.pooled(answers), examples.truth[examples.layout.firsts]
    multi_label = examples.labels.multi_label
    doubt = 1 / (len(np.unique(examples.layout.item)) + 2)
    truth = truth * (1 - doubt) + doubt / (2 if multi_label else truth.shape[1])

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        logits = line[0] * said + line[1]
        logs = truth * log_softmax(logits, 1)
        if multi_label:
            logs = truth * log_expit(logits) + (1 - truth) * log_expit(-logits)
        errors = chances(logits, multi_label) - truth
        return -logs.sum() / len(said), np.array([(errors * said).sum(), errors.sum()]) / len(said)

    best = minimize(loss, Sharpening()[:2], jac=True, bounds=[(0.1, 100), (None, None)])
    slope, shift = best.x.tolist()
    return Sharpening(slope, shift, float(best.fun))


def chances(logits: np.ndarray, multi_label: bool) -> np.ndarray:
    return expit(logits) if multi_label else softmax(logits, 1)


def _blocks(examples: Examples) -> list[np.ndarray]:
    return np.split(examples.features, np.cumsum(examples.widths)[:-1], axis=1)


def _variances(examples: Examples) -> list[float]:
    return [max(float(block.var(0).sum()), 1e-9) for block in _blocks(examples)]


def _thinned(examples: Examples) -> Examples:
    """Few windows of many items, rather than all the windows of a few."""
    layout, random = examples.layout, np.random.default_rng(0)
    if len(layout.item) <= MOST_TO_CHOOSE_ON:
        return examples
    # An animal's first window in a random order, then its second; an item's animals go together.
    order = random.permutation(len(layout.item))
    order = order[np.argsort(layout.animal[order], kind="stable")]
    turn, animals = np.empty(len(order), int), layout.animal[order]
    turn[order] = np.arange(len(order)) - np.searchsorted(animals, animals)
    items = random.permutation(layout.item.max() + 1)[layout.item]
    return examples.only(np.sort(np.lexsort((items, turn))[:MOST_TO_CHOOSE_ON]))
