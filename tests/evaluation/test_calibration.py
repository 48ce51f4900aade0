import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit, softmax
from scipy.stats import rankdata
from sklearn.metrics import f1_score, precision_recall_curve

from apezoo.evaluation import calibration
from apezoo.evaluation.calibration import calibrate, choose_thresholds, fit_temperature
from support.scored import random_scored, scored_from


@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("temperature", [0.6, 3])
def test_a_known_temperature_is_recovered(multi_label, temperature):
    random = np.random.default_rng(0)
    logits = 2 * random.normal(size=(6000, 4))
    if multi_label:
        honest, scores = expit(logits), expit(logits * temperature)
        targets = random.random(logits.shape) < honest
    else:
        honest, scores = softmax(logits, axis=1), softmax(logits * temperature, axis=1)
        targets = random.multinomial(1, honest)
    fitted = fit_temperature(scored_from(targets, scores, multi_label=multi_label))
    assert fitted == pytest.approx(temperature, rel=0.08)
    assert calibrate(scores, temperature, multi_label) == pytest.approx(honest, abs=1e-4)


@pytest.mark.parametrize("margin", [1, 4, 15])
@pytest.mark.parametrize("windows", [1, 30])
def test_ten_correct_clips_do_not_make_a_model_certain(margin, windows):
    targets = np.eye(5)[np.arange(10) % 5].repeat(windows, 0)
    scores = softmax(margin * targets, axis=1)
    scored = scored_from(targets, scores, videos=np.arange(10).repeat(windows))
    assert calibrate(scores, fit_temperature(scored), False).max() == pytest.approx(
        11 / 12, abs=0.01
    )


def test_a_unanimous_vote_becomes_its_accuracy():
    votes = np.eye(3)[np.zeros(200, int)]
    targets = np.eye(3)[[0] * 160 + [1] * 40]
    scores = calibrate(votes, fit_temperature(scored_from(targets, votes)), False)
    assert scores[0] == pytest.approx([0.8, 0.1, 0.1], abs=0.01)


@given(arrays(np.float32, (6, 4), elements=st.floats(0, 1, width=32)), st.booleans())
def test_the_ranking_never_changes(scores, multi_label):
    sharpest = calibration.SHARPEST_MULTI_LABEL if multi_label else calibration.SHARPEST
    axis = None if multi_label else 1
    for temperature in (sharpest, 1, 2, calibration.SOFTEST):
        scaled = calibrate(scores, temperature, multi_label)
        assert (rankdata(scaled, axis=axis) == rankdata(scores, axis=axis)).all()
        assert ((scaled >= 0) & (scaled <= 1)).all()


def test_scores_that_say_nothing_keep_a_temperature_of_one():
    assert fit_temperature(scored_from(np.eye(4), np.full((4, 4), 0.25))) == pytest.approx(1, 0.01)
    assert fit_temperature(random_scored(samples=0)) == 1


@given(st.integers(0, 10_000), st.sampled_from([1, 8]))
def test_thresholds_reach_the_best_f1(seed, decimals):
    scored = random_scored(seed, multi_label=True, decimals=decimals)
    for c, threshold in enumerate(choose_thresholds(scored)):
        truth, scores = scored.targets[:, c], scored.scores[:, c]
        precision, recall, cuts = precision_recall_curve(truth, scores)
        every = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
        assert f1_score(truth, scores >= threshold) == pytest.approx(every[:-1][cuts > 0].max())


def test_thresholds_lie_in_the_gap_or_at_one_half():
    scored = scored_from([[1, 0, 1], [0, 0, 0]], [[0.3, 0.9, 0], [0.1, 0.8, 0]], multi_label=True)
    assert choose_thresholds(scored) == pytest.approx([0.2, 0.5, 0.5])
