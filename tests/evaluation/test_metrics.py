import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics as sk

from apezoo.errors import DataError, WeightsError
from apezoo.evaluation import weighted_scores
from apezoo.evaluation.metrics import bands, describe, measure
from support.scored import SHARES, random_scored, scored_from

seeds = st.integers(0, 10_000)
decimals = st.sampled_from([1, 8])


@given(seeds, decimals)
def test_accuracies_match_scikit_learn(seed, decimals):
    other = random_scored(seed + 1).scores
    scored = random_scored(seed, decimals=decimals, logit_scores=other)
    got = measure(scored, train_shares=SHARES, intervals=False)
    true = scored.targets.argmax(1)
    for values, answers in [(got, scored.scores), (got["logits"], other)]:
        said = answers.argmax(1)
        assert values["top1"] == pytest.approx(sk.accuracy_score(true, said))
        assert values["class_average"] == pytest.approx(sk.balanced_accuracy_score(true, said))
    recall = sk.recall_score(true, scored.scores.argmax(1), average=None)
    assert list(got["per_class"].values()) == pytest.approx(recall)
    assert [got["head"], got["tail"]] == pytest.approx([recall[:2].mean(), recall[2:].mean()])
    assert list(got["support"].values()) == np.bincount(true).tolist()
    assert (got["samples"], got["videos"], got["intervals"]) == (60, 20, {})


@given(seeds, decimals, st.sampled_from([None, [0.2, 0.4, 0.6, 0.8]]))
def test_precisions_match_scikit_learn(seed, decimals, thresholds):
    scored = random_scored(seed, multi_label=True, decimals=decimals)
    got = measure(scored, train_shares=SHARES, thresholds=thresholds, intervals=False)
    ap = sk.average_precision_score(scored.targets, scored.scores, average=None)
    assert list(got["per_class"].values()) == pytest.approx(ap)
    means = [got[key] for key in ("map", "head", "middle", "tail")]
    assert means == pytest.approx([ap.mean(), ap[:2].mean(), ap[2], ap[3]])
    said = scored.scores >= (thresholds or 0.5)
    assert got["macro_f1"] == pytest.approx(sk.f1_score(scored.targets, said, average="macro"))


@given(seeds)
def test_a_resample_scores_like_the_repeated_videos(seed):
    scored = random_scored(seed, multi_label=True, samples=120, decimals=1)
    video = scored.videos // 10
    drawn = np.random.default_rng(seed).integers(3, size=40)
    rows = np.repeat(np.arange(120), drawn[video])
    ap = sk.average_precision_score(scored.targets[rows], scored.scores[rows], average=None)
    statistic = weighted_scores.average_precision(scored.targets > 0, scored.scores, video)
    assert statistic(drawn[:, None].astype(float))[:, 0] == pytest.approx(ap)


def test_bands_change_above_ten_and_one_percent():
    shares = [0.11, 0.1, 0.011, 0.01]
    assert bands(shares, multi_label=False) == ["head", "tail", "tail", "tail"]
    assert bands(shares, multi_label=True) == ["head", "middle", "middle", "tail"]


@pytest.mark.parametrize("multi_label", [False, True])
def test_classes_without_samples_are_left_out_and_named(multi_label):
    scores = [[0.7, 0.1, 0.1, 0.1], [0.1, 0.7, 0.1, 0.1], [0, 0.2, 0.8, 0]]
    scored = scored_from(np.eye(4)[[0, 1, 1]], scores, multi_label=multi_label)
    got = measure(scored, train_shares=SHARES)
    assert json.loads(json.dumps(got, allow_nan=False)) == got
    assert got["left_out"] == ["class 2", "class 3"]
    assert got["per_class"] == {"class 0": 1, "class 1": 1 if multi_label else 0.5}
    assert got["map" if multi_label else "class_average"] == (1 if multi_label else 0.75)
    assert got["tail"] is None
    assert "logits" not in got
    assert list(got["intervals"]["per_class"]) == ["class 1"]
    assert "no samples to score: class 2, class 3." in describe(got)
    assert "only one video" in describe(got)


def test_a_split_with_no_positives_has_no_map():
    scored = scored_from(np.zeros((3, 4)), np.full((3, 4), 0.2), multi_label=True)
    got = measure(scored, train_shares=SHARES)
    assert (got["map"], got["per_class"], got["intervals"]) == (None, {}, {})
    assert "Left out" in describe(got)


@pytest.mark.parametrize("multi_label", [False, True])
def test_copying_windows_within_videos_does_not_narrow_intervals(multi_label):
    scored = random_scored(multi_label=multi_label)
    copies = {key: getattr(scored, key).repeat(10, 0) for key in ("targets", "scores", "videos")}
    once, often = (
        measure(each, train_shares=SHARES) for each in (scored, replace(scored, **copies))
    )
    key = "map" if multi_label else "top1"
    low, high = once["intervals"][key]
    assert low < once[key] < high
    assert often["intervals"][key] == pytest.approx([low, high], abs=0.04)
    assert measure(scored, train_shares=SHARES) == once


def test_independent_samples_get_the_binomial_interval():
    got = measure(random_scored(samples=600, videos=np.arange(600)), train_shares=SHARES)
    exact = binomtest(round(600 * got["top1"]), 600).proportion_ci()
    assert got["intervals"]["top1"] == pytest.approx(list(exact), abs=0.002)


@pytest.mark.parametrize("cameras", [2, 3, 8])
def test_intervals_cover_the_accuracy_at_cameras_that_differ(cameras):
    random, covered = np.random.default_rng(0), []
    for _ in range(100):
        camera = np.repeat(np.arange(cameras), random.integers(10, 60, cameras))
        right = random.random(len(camera)) < random.beta(6, 2, cameras)[camera]
        targets = np.eye(2)[np.zeros(len(camera), int)]
        scored = scored_from(targets, np.eye(2)[1 - right], cameras=camera)
        got = measure(scored, train_shares=[0.5, 0.5])
        low, high = got["intervals"]["top1"]
        covered.append(low <= 0.75 <= high)
    assert np.mean(covered) >= 0.9
    assert f"intervals over {cameras} cameras" in describe(got)


@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("right", [[1, 1], [1, 0], [0, 0]])
def test_no_interval_has_zero_width_when_cameras_agree(multi_label, right):
    targets = np.eye(2)[np.arange(12) % 2]
    scores = np.where(np.tile(right, 6)[:, None], targets, 1 - targets)
    scored = scored_from(targets, scores, multi_label=multi_label, cameras=np.arange(12) // 4)
    intervals = measure(scored, train_shares=[0.5, 0.5])["intervals"]
    bounds = [*intervals.pop("per_class").values(), *intervals.values()]
    assert len(bounds) >= 4
    assert all(high - low > 0.2 for low, high in bounds)


@pytest.mark.parametrize("right", [0, 10])
def test_a_unanimous_result_is_not_called_certain(right):
    targets = np.eye(2)[np.arange(10) % 2]
    got = measure(scored_from(targets, targets if right else 1 - targets), train_shares=[0.5, 0.5])
    assert got["intervals"]["top1"] == pytest.approx(list(binomtest(right, 10).proportion_ci()))


def test_one_video_gives_no_interval():
    assert not measure(random_scored(videos=np.zeros(60, int)), train_shares=SHARES)["intervals"]


def test_unusable_answers_are_refused():
    with pytest.raises(WeightsError, match="diverges"):
        measure(scored_from(np.eye(4), np.full((4, 4), np.nan)), train_shares=SHARES)
    with pytest.raises(DataError, match="no samples"):
        measure(random_scored(samples=0), train_shares=SHARES)


def test_the_summary_puts_both_answers_and_the_protocol_on_one_line():
    got = measure(random_scored(logit_scores=random_scored(1).scores), train_shares=SHARES)
    sentences = ["Windows of 16 frames.", "No test camera was seen.", "The footage is generated."]
    got |= {"protocol": "privi", "split": "test", "unit": "windows", "sampling": sentences[0]}
    text = describe(got | {"cameras": {"summary": sentences[1]}, "notes": sentences[2:]})
    lines = text.splitlines()
    assert lines[0] == "Scores on the test split: 60 windows from 20 videos."
    assert set(sentences) <= set(lines)
    assert ["k-NN", "Logits"] in [line.split() for line in lines]
    (top1,) = [line.split() for line in lines if line.startswith("Top-1")]
    assert top1[2::2] == [f"{got['top1']:.1%}", f"{got['logits']['top1']:.1%}", "protocol"]
    assert top1[-1] == "privi"
    (row,) = [line.split() for line in lines if line.startswith("class 3")]
    assert row[2:5] == [
        "tail",
        str(got["support"]["class 3"]),
        f"{got['per_class']['class 3']:.1%}",
    ]
