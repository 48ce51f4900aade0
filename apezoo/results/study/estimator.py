"""Shares and rates corrected for a model's errors, by prediction-powered inference.

The model's total over all clips is mended by its errors on a random sample (Angelopoulos et al.,
2023), and it is leant on only as far as it predicts the sample (PPI++).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

# A difference counts as an error from this part of a behaviour's usual amount in a clip.
NOTICEABLE = 0.1
RARE_BELOW = 10


class Amounts(NamedTuple):
    """A value for each clip. A figure is the sum of `amount` over the sum of `time`."""

    amount: np.ndarray
    time: np.ndarray

    def beyond(self, ratio: float) -> np.ndarray:
        return self.amount - ratio * self.time

    def centred(self, weights: np.ndarray) -> np.ndarray:
        time = weights @ self.time
        left = self.beyond(weights @ self.amount / time if time else 0)
        return left - np.average(left, weights=weights)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    unit: str
    """What the interval takes to be drawn at random: `clips` or `cameras`."""
    margins: dict[int, float]
    """Half the interval's width, by clips, for some numbers of further clips in the sample."""

    def clips_for(self, margin: float) -> int | None:
        """About how many more clips to review; None if all of them would not be enough."""
        return next((more for more, half in self.margins.items() if half <= margin), None)


def corrected(
    truth: Amounts,
    model: Amounts,
    weights: np.ndarray,
    known: np.ndarray,
    *,
    is_share: bool,
    cameras: np.ndarray | None = None,
    efforts: np.ndarray | None = None,
) -> Estimate | None:
    """With a 95% interval; None if no time was observed.

    `truth` is read only where a clip is `known` apart from the sample, or is in the sample, where
    its weight is the number of clips that it stands for. With `cameras`, numbered from 0, the
    interval is for other cameras of the site too. With each camera's `efforts`, the figure is an
    amount for each unit of effort, and times must be 0.
    """
    drawn = weights > 0
    w, count = weights[drawn], int(drawn.sum())
    seen, guessed = (Amounts(each.amount[drawn], each.time[drawn]) for each in (truth, model))
    trust = _trust(seen, guessed, w) if count else 0.0
    mended = Amounts(
        *(
            np.where(known, true, trust * guess + weights * (true - trust * guess))
            for true, guess in zip(truth, model, strict=True)
        )
    )
    if (total := mended.time.sum() if efforts is None else efforts.sum()) <= 0:
        return None
    top = 1.0 if is_share else np.inf
    value = float(np.clip(mended.amount.sum() / total, 0, top))

    # Clips differ, which no review removes; and the sample's errors stand for all the others'.
    spread = (weights + known) @ truth.beyond(value) ** 2
    errors, stands_for = 0.0, max(float(w @ w / w.sum()), 1.0) if count else 1.0
    if count:
        left = seen.beyond(value) - trust * guessed.beyond(value)
        left -= np.average(left, weights=w)
        errors = (w * (w - 1)) @ left**2 * count / max(count - 2, 1)
    unseen = _unseen_errors(truth, model, drawn, known, is_share)
    more = np.unique(np.geomspace(1, (~known).sum() - count + 1, 150).round().astype(int)) - 1
    standing = (stands_for * (count or 1) / ((count or 1) + more)).clip(1)
    shrunk = (standing - 1) / (stands_for - 1) if stands_for > 1 else 0
    looked = drawn if stands_for > 1 else drawn | known
    busy = np.any([each[looked] for each in (*truth, *model)], 0)
    freedom = (busy.sum() if efforts is None else len(busy)) - 2
    measured = stdtrit(np.maximum(freedom + more, 1), 0.975) * (spread + errors * shrunk) ** 0.5
    halves = np.hypot(measured, 2 * standing * unseen**0.5) / total
    margins = dict(zip(more.tolist(), halves.tolist(), strict=True))
    margin, unit = margins[0], "clips"
    if cameras is not None:
        times = np.bincount(cameras, mended.time) if efforts is None else efforts
        if across := _across_cameras(np.bincount(cameras, mended.amount), times):
            margin, unit = max(margin, across), "cameras"
    return Estimate(value, max(value - margin, 0), min(value + margin, top), unit, margins)


def _trust(truth: Amounts, model: Amounts, weights: np.ndarray) -> float:
    """The slope of the truth on the model: 0 ignores the model, and 1 takes it at its word."""
    true, guessed = truth.centred(weights), model.centred(weights)
    if (spread := weights @ guessed**2) < 1e-12:
        return float(np.allclose(truth.amount, model.amount))
    return float(np.clip(weights @ (true * guessed) / spread, 0, 1))


def _unseen_errors(
    truth: Amounts, model: Amounts, drawn: np.ndarray, known: np.ndarray, is_share: bool
) -> float:
    """A good model's errors are few and large, and a sample that missed them looks too sure.

    So half an error of the usual size is added to the squares, as Agresti and Coull add to a count.
    Where none was met it is three and a half, which gives the exact binomial bound.
    """
    looked = drawn if drawn.any() else known
    amounts = np.append(truth.amount[drawn | known], model.amount[~known & ~drawn])
    usual = amounts @ amounts / amounts.sum() if amounts.any() else 0.0
    if (met := np.count_nonzero(truth.amount[looked])) < RARE_BELOW:
        times = np.maximum(model.time, truth.time * (drawn | known))
        usual = max(usual, times[times > 0].mean() if is_share else 1.0)
    if drawn.any():
        met = min(met, (abs(truth.amount - model.amount)[drawn] > NOTICEABLE * usual).sum())
    return float((0.5 + 3 / (1 + met) ** 2) * usual**2)


def _across_cameras(amounts: np.ndarray, times: np.ndarray) -> float | None:
    """Half the interval's width, by leaving out each camera in turn."""
    used = (times != 0) | (amounts != 0)
    if (count := used.sum()) < 2:
        return None
    rest = times.sum() - times[used]
    if (rest <= 0).any():
        return np.inf
    others = (amounts.sum() - amounts[used]) / rest
    variance = (count - 1) / count * ((others - amounts.sum() / times.sum()) ** 2).sum()
    return float(stdtrit(count - 1, 0.975) * variance**0.5)
