"""Fitted on validation data: a temperature that makes scores honest, and per-class thresholds."""

import numpy as np
from scipy.special import expit, logit, softmax

from apezoo.evaluation.scored import Scored

# Any sharper, and distinct float32 scores could round to the same float64.
SHARPEST = 0.2
SHARPEST_MULTI_LABEL = 0.5
SOFTEST = 50.0
# The classes that no neighbour voted for share at most this much before scaling.
UNVOTED = 0.01


def calibrate(scores: np.ndarray, temperature: float, multi_label: bool) -> np.ndarray:
    """Probabilities [N, C] with their logits divided by `temperature`, in float64.

    The order of a sample's classes is kept; on multi-label data, so is the order of samples.
    """
    scores = np.asarray(scores, np.float64)
    if temperature == 1:
        return scores
    if multi_label:
        return expit(logit(scores.clip(0, 1)) / temperature)
    # Left at zero, the other classes would keep a unanimous vote certain at any temperature.
    voted = scores > 0
    least = scores.min(-1, keepdims=True, where=voted, initial=1)
    floor = np.minimum(UNVOTED / scores.shape[-1], least / 2)
    return softmax(np.log(np.where(voted, scores, floor)) / temperature, axis=-1)


def fit_temperature(scored: Scored) -> float:
    """The temperature at which a score best matches the chance that it is right."""
    if not len(scored.targets):
        return 1.0
    truth = scored.targets > 0.5
    if scored.multi_label:
        wanted = np.stack([_doubted(column, scored.videos) for column in truth.T], axis=1)
    else:
        right = truth[np.arange(len(truth)), scored.scores.argmax(1)]
        doubt = _doubt(scored.videos)
        wanted = np.where(right, 1 - doubt, doubt)

    def cost(log_temperature: float) -> float:
        scores = calibrate(scored.scores, np.exp(log_temperature), scored.multi_label)
        said = (scores if scored.multi_label else scores.max(1)).clip(1e-15, 1 - 1e-15)
        log_loss = -np.mean(wanted * np.log(said) + (1 - wanted) * np.log1p(-said))
        # Where the temperature changes nothing, it stays at 1.
        return log_loss + 1e-6 * log_temperature**2

    # Imported here, so that prediction starts sooner.
    from scipy.optimize import minimize_scalar

    bounds = np.log([SHARPEST_MULTI_LABEL if scored.multi_label else SHARPEST, SOFTEST])
    return float(np.exp(minimize_scalar(cost, bounds=bounds, method="bounded").x))


def _doubt(videos: np.ndarray) -> float:
    """Laplace's rule: after n videos that all agree, the next differs once in n + 2."""
    return 1 / (len(np.unique(videos)) + 2)


def _doubted(truth: np.ndarray, videos: np.ndarray) -> np.ndarray:
    return np.where(truth, 1 - _doubt(videos[truth]), _doubt(videos[~truth]))


def choose_thresholds(scored: Scored) -> list[float]:
    """For each class, the score from which to call it present, for the best F1."""
    columns = zip(scored.targets.T > 0.5, scored.scores.T.astype(np.float64), strict=True)
    return [_best_threshold(truth, scores) for truth, scores in columns]


def _best_threshold(truth: np.ndarray, scores: np.ndarray) -> float:
    positives, ranked = np.sort(scores[truth]), np.sort(scores)
    # A threshold of zero would report the class in every sample.
    candidates = np.unique(positives[positives > 0])
    if not len(candidates):
        return 0.5
    found = len(positives) - np.searchsorted(positives, candidates)
    claimed = len(ranked) - np.searchsorted(ranked, candidates)
    best = candidates[np.argmax(found / (claimed + len(positives)))]
    # Halfway to the next score down, so that a slightly weaker positive still counts.
    return float(best + ranked.max(where=ranked < best, initial=0)) / 2
