import numpy as np
import pytest
from scipy import stats

from apezoo.results.study.estimator import Amounts, corrected


def estimate(truth, model, size, random, time=None, **options):
    time, weights = np.ones(len(truth)) if time is None else time, np.zeros(len(truth))
    weights[random.choice(len(truth), size, replace=False)] = len(truth) / size
    hidden = np.where(weights > 0, truth, 7.0)
    pair = Amounts(hidden, time), Amounts(model, time)
    return corrected(*pair, weights, weights < 0, is_share=True, **options), weights > 0


def labelled(random, share, right, count=3000):
    truth = random.random(count) < share
    return truth.astype(float), (truth == (random.random(count) < right)).astype(float)


def test_it_is_the_regression_estimator_with_its_textbook_interval():
    random = np.random.default_rng(0)
    truth, model = labelled(random, 0.3, 0.85, 20_000)
    found, drawn = estimate(truth, model, 1000, random)
    line = stats.linregress(model[drawn], truth[drawn])
    assert found.value == pytest.approx(line.intercept + line.slope * model.mean())
    left = truth[drawn] - line.slope * model[drawn]
    error = (left.var() / 1000 + (line.slope * model).var() / 19_000) ** 0.5
    assert found.high - found.value == pytest.approx(1.96 * error, rel=0.04)


@pytest.mark.parametrize(("share", "right"), [(0.4, 0.7), (0.4, 0.97), (0.02, 0.95)])
def test_intervals_cover(share, right):
    random = np.random.default_rng(1)
    truth, model = labelled(random, share, right)
    found = [estimate(truth, model, 50, random)[0] for _ in range(400)]
    assert np.mean([each.low <= truth.mean() <= each.high for each in found]) >= 0.92


def test_what_was_never_seen_is_bounded_as_a_binomial_is():
    found, _ = estimate(np.zeros(3000), np.zeros(3000), 100, np.random.default_rng(0))
    assert found.high >= stats.binomtest(0, 100).proportion_ci().high


def test_the_further_clips_that_it_asks_for_reach_the_precision():
    random = np.random.default_rng(2)
    truth, model = labelled(random, 0.4, 0.8)
    first, _ = estimate(truth, model, 100, random)
    second, _ = estimate(truth, model, 100 + first.clips_for(0.04), random)
    assert second.high - second.value == pytest.approx(0.04, rel=0.15)
    assert first.clips_for(0.001) is None


def test_a_sites_interval_holds_when_cameras_differ():
    random, cameras, hits = (
        np.random.default_rng(3),
        np.arange(1600) % 8,
        {"clips": 0, "cameras": 0},
    )
    for _ in range(300):
        truth, model = labelled(random, random.beta(2, 3, 8)[cameras], 0.9, 1600)
        for given in (None, cameras):
            found, _ = estimate(truth, model, 200, random, cameras=given)
            hits[found.unit] += found.low <= 0.4 <= found.high
    assert hits["cameras"] >= 0.93 * 300 > 0.7 * 300 > hits["clips"]
