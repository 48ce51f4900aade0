"""Accuracy or mean average precision: overall, by band of rarity and by class."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from apezoo.errors import DataError, WeightsError
from apezoo.evaluation import weighted_scores
from apezoo.evaluation.intervals import Statistic, interval, jackknife
from apezoo.evaluation.scored import Scored
from apezoo.evaluation.summary import describe

__all__ = ["bands", "describe", "measure"]

HEAD_ABOVE = 0.10
MIDDLE_ABOVE = 0.01


class Score(NamedTuple):
    """A mean of a per-class statistic."""

    place: tuple[str, ...]
    """Its keys in the result."""
    statistic: Statistic
    classes: np.ndarray
    """The classes that it averages, bool [C]."""
    by_sample: bool = False
    """Every sample counts equally, rather than every class."""


def bands(train_shares: Sequence[float], multi_label: bool) -> list[str]:
    """Each class's band: head, tail or, for multi-label data, middle."""
    middle = "middle" if multi_label else "tail"
    return [
        "head" if share > HEAD_ABOVE else middle if share > MIDDLE_ABOVE else "tail"
        for share in train_shares
    ]


def measure(
    scored: Scored,
    *,
    train_shares: Sequence[float],
    thresholds: Sequence[float] | None = None,
    intervals: bool = True,
) -> dict[str, Any]:
    """Scores as fractions, ready for JSON. `intervals` in the result is nested as they are.

    `train_shares` is each class's share of the training samples. `thresholds` is for multi-label
    data, where a class counts as found from its threshold upwards (0.5 by default).
    """
    _refuse_unmeasurable(scored)
    truth = scored.targets > 0.5
    video = np.unique(scored.videos, return_inverse=True)[1]
    camera = video if scored.cameras is None else np.unique(scored.cameras, return_inverse=True)[1]
    if not camera.any():
        camera = video
    videos, cameras = int(video.max()) + 1, int(camera.max()) + 1
    support = truth.sum(0)
    band = np.array(bands(train_shares, scored.multi_label))
    cuts = np.full(len(band), 0.5) if thresholds is None else np.asarray(thresholds, float)
    scores = _choose_scores(scored, truth, camera, band, cuts)
    present = weighted_scores.tally(truth, camera)

    def statistic(weights: np.ndarray) -> np.ndarray:
        per_class = {each: each(weights) for each in {score.statistic for score in scores}}
        samples = present @ weights
        return np.stack([_mean(score, per_class[score.statistic], samples) for score in scores])

    metrics: dict[str, Any] = {}
    values = statistic(np.ones((cameras, 1)))[:, 0]
    for score, value in zip(scores, values, strict=True):
        _put(metrics, score.place, None if np.isnan(value) else float(value))
    metrics.setdefault("per_class", {})
    metrics |= {
        "support": dict(zip(scored.labels, support.tolist(), strict=True)),
        "bands": dict(zip(scored.labels, band.tolist(), strict=True)),
        "samples": len(truth),
        "videos": videos,
        "left_out": [name for name, n in zip(scored.labels, support, strict=True) if not n],
        "intervals": {},
        "resampled": {"cameras" if cameras < videos else "videos": cameras},
    }
    if scored.multi_label:
        metrics["thresholds"] = dict(zip(scored.labels, cuts.tolist(), strict=True))
    if intervals:
        variances = jackknife(statistic, cameras, len(truth))
        for score, value, variance in zip(scores, values, variances, strict=True):
            behind = truth[:, score.classes].any(1)
            counts = [len(np.unique(each[behind])) for each in (camera, video)]
            # One camera says nothing about how cameras differ.
            if counts[0] > 1:
                bounds = interval(value, variance, counts[0], counts[1], int(behind.sum()))
                _put(metrics["intervals"], score.place, bounds)
    return metrics


def _refuse_unmeasurable(scored: Scored) -> None:
    if not len(scored.targets):
        raise DataError("There are no samples to score; choose a split that has labelled videos.")
    answers = (scored.scores, scored.logit_scores)
    if not all(np.isfinite(each).all() for each in answers if each is not None):
        raise WeightsError(
            "Some of the model's scores are not numbers, as happens when training diverges; "
            "train again with a lower `train.lr`."
        )


def _choose_scores(
    scored: Scored, truth: np.ndarray, camera: np.ndarray, band: np.ndarray, cuts: np.ndarray
) -> list[Score]:
    index = np.arange(len(scored.labels))
    every = index >= 0

    def overall(answers: np.ndarray, *under: str) -> list[Score]:
        if scored.multi_label:
            return [
                Score(
                    (*under, "map"),
                    weighted_scores.average_precision(truth, answers, camera),
                    every,
                )
            ]
        recall = weighted_scores.recall(truth, answers.argmax(1)[:, None] == index, camera)
        return [
            Score((*under, "top1"), recall, every, by_sample=True),
            Score((*under, "class_average"), recall, every),
        ]

    scores = overall(scored.scores)
    per_class = scores[0].statistic
    names = ("head", "middle", "tail") if scored.multi_label else ("head", "tail")
    scores += [Score((name,), per_class, band == name) for name in names]
    if scored.multi_label:
        scores.append(
            Score(("macro_f1",), weighted_scores.f1(truth, scored.scores >= cuts, camera), every)
        )
    if scored.logit_scores is not None:
        scores += overall(scored.logit_scores, "logits")
    tested = np.flatnonzero(truth.any(0))
    return scores + [Score(("per_class", scored.labels[c]), per_class, index == c) for c in tested]


def _mean(score: Score, per_class: np.ndarray, samples: np.ndarray) -> np.ndarray:
    counts = samples[score.classes]
    weights = counts if score.by_sample else counts > 0
    return weighted_scores.ratio(
        np.nansum(per_class[score.classes] * weights, axis=0), weights.sum(0)
    )


def _put(tree: dict[str, Any], place: tuple[str, ...], value: object) -> None:
    for key in place[:-1]:
        tree = tree.setdefault(key, {})
    tree[place[-1]] = value
