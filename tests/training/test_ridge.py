"""Choosing, attributing and the learning curve, on made-up features."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from apezoo.interfaces import Labels
from apezoo.labels.annotations import Video
from apezoo.samples.sample_layout import Layout
from apezoo.training import ridge
from apezoo.training.learning_curve import advice, learning_curve
from apezoo.training.scene_folds import scene_folds
from apezoo.training.witnesses import attribute

NAMES = ("sit", "walk", "climb", "hang")


def examples_of(streams, truth, folds, items=None, multi_label=False):
    rows = np.arange(len(truth))
    items = rows if items is None else items
    widths = tuple(stream.shape[1] for stream in streams)
    layout = Layout(items, items, items, rows)
    labels = Labels(NAMES, multi_label)
    return ridge.Examples(labels, widths, np.hstack(streams), truth, layout, folds, truth)


def showing(random, kinds, noise, width=30):
    return random.normal(size=(kinds.max() + 1, width))[kinds] + noise * random.normal(
        size=(len(kinds), width)
    )


def test_held_out_answers_match_scikit_learn():
    random = np.random.default_rng(0)
    acts, folds = random.integers(4, size=(2, 50))
    streams = [3 + 9 * showing(random, acts, 1, 70), showing(random, acts, 1, 5)]
    examples, shares = examples_of(streams, np.eye(4)[acts], folds), (0.2, 0.8)
    scaled = np.hstack([x * (s / x.var(0).sum()) ** 0.5 for x, s in zip(streams, shares)])  # noqa: B905
    fast = ridge._by_penalty(scaled @ scaled.T, examples)
    for penalty, answers in zip(ridge.PENALTIES, fast, strict=True):
        wanted = cross_val_predict(
            Ridge(penalty), scaled, examples.truth, groups=folds, cv=LeaveOneGroupOut()
        )
        slow = ridge.held_out(examples, ridge.Choice(shares, penalty))
        np.testing.assert_allclose([answers, slow], [wanted] * 2, atol=1e-8)


@pytest.mark.parametrize("most", [1000, 100])
@pytest.mark.parametrize("looks_show", ["the scene", "the behaviour"])
def test_the_stream_that_holds_at_a_new_scene_gets_the_weight(looks_show, most, monkeypatch):
    monkeypatch.setattr(ridge, "MOST_TO_CHOOSE_ON", most)
    random = np.random.default_rng(0)
    scenes = np.arange(240) % 12
    acts = scenes % 4
    looks = showing(random, scenes if looks_show == "the scene" else acts, 0.5)
    examples = examples_of([showing(random, acts, 3), looks], np.eye(4)[acts], scenes)
    share = ridge.choose(examples).shares[1]
    assert share < 0.25 if looks_show == "the scene" else share >= 0.5
    at_random = replace(examples, folds=random.integers(8, size=240))
    assert ridge.choose(at_random).shares[1] >= 0.5


@pytest.mark.parametrize("multi_label", [False, True])
def test_a_clips_label_goes_to_the_animal_that_does_it(multi_label):
    random = np.random.default_rng(0)
    acts = np.concatenate([random.permutation(4)[:2] for _ in range(120)])
    items = np.arange(240) // 2
    pairs = np.eye(4)[acts].reshape(120, 2, 4)
    if not multi_label:
        # The other animal is a bystander, which does none of them.
        acts[1::2] = 4
    truth = (pairs.max(1) if multi_label else pairs[:, 0])[items]
    examples = examples_of([showing(random, acts, 1)], truth, items % 5, items, multi_label)
    targets = np.nan_to_num(attribute(examples)[0].targets)
    assert (targets == np.eye(5)[acts, :4]).all(1).mean() > 0.95


@given(st.integers(0, 1000))
def test_a_sample_scores_as_its_most_convincing_animal(seed):
    random = np.random.default_rng(seed)
    sample, animal = 2 * np.sort(random.integers(5, size=20)), random.integers(3, size=20)
    scores = random.random((20, 2))
    wanted = [
        np.max([scores[(sample == s) & (animal == a)].mean(0) for a in {*animal[sample == s]}], 0)
        for s in np.unique(sample)
    ]
    np.testing.assert_allclose(Layout(sample, sample, sample, animal).pooled(scores), wanted)


def test_the_curve_rises_and_names_the_behaviour_that_lacks_clips():
    random = np.random.default_rng(0)
    acts = np.repeat(np.arange(4), [80, 80, 80, 6])
    examples = examples_of([showing(random, acts, 3, 80)], np.eye(4)[acts], np.arange(246) % 6)
    curve = learning_curve(examples, ridge.Choice((1,), 1), "cross-validation")
    assert [point["clips"] for point in curve["points"]] == pytest.approx([26, 52, 102, 205], abs=1)
    assert curve["points"][0]["top1"] < curve["points"][-1]["top1"] - 0.03
    assert curve["need_more"] == ["hang"]
    assert "Label more of hang (6 now)" in advice(curve)


def test_with_no_cameras_named_scenes_that_look_alike_are_held_out_together():
    places = np.arange(80) % 8
    videos = [Video(str(n), None, scene=str(n)) for n in range(80)]
    folds, _ = scene_folds(videos, lambda: showing(np.random.default_rng(0), places, 0.3))
    assert len({*zip(places, folds, strict=True)}) == len({*folds}) == 8


def test_sessions_are_held_out_where_all_share_one_scene():
    videos = [Video(str(n), None, group=f"day {n % 3}", scene="cage") for n in range(12)]
    folds, held = scene_folds(videos, None)
    assert (held, len({*zip(np.arange(12) % 3, folds, strict=True)})) == ("3 groups", 3)
