import cv2
import numpy as np
import pytest
import torch

import apezoo
from apezoo import testing
from apezoo.extraction import Compute
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.video.decoding import probe
from apezoo_plugins.zero_shot import siglip_prompts
from apezoo_plugins.zero_shot.cues import Travel
from apezoo_plugins.zero_shot.travel import Travelling
from support.tiny import write_video

BODY = 40


def texture(seed, side):
    coarse = np.random.default_rng(seed).integers(0, 256, (side // 5, side // 5, 3), np.uint8)
    return cv2.resize(coarse, (side, side))


def filmed(path, travel, pan, side):
    """An animal and a camera that each move by these pixels a frame, and the animal's track."""
    frames, boxes = [], []
    for number in range(25):
        world = texture(0, 400)
        x, y = 180 + number * np.array(travel)
        world[y : y + BODY, x : x + BODY] = texture(1, BODY)
        left, top = 200 - side // 2 + number * np.array(pan)
        frames.append(world[top : top + side, left : left + side].copy())
        boxes.append(np.array([x, y, x + BODY, y + BODY]) - [left, top, left, top])
    return probe(write_video(path, frames)), apezoo.Track(
        "1", np.arange(25), np.array(boxes, float)
    )


@pytest.mark.parametrize(
    ("travel", "pan", "cropped"),
    [
        ((1, 0), (0, 0), False),
        ((0, 0), (2, 1), False),
        ((4, 0), (2, 0), False),
        ((0, -1), (0, -1), True),
        ((4, 0), (4, 0), True),
    ],
)
def test_travel_is_against_the_ground_in_body_lengths(tmp_path, travel, pan, cropped):
    video, track = filmed(tmp_path / "a.mp4", travel, pan, 56 if cropped else 200)
    span = apezoo.Span(0, 1, np.arange(0, 24, 3), np.arange(8) / 8, None if cropped else track)
    [[found]] = Travelling().extract(video, [span], 0, Compute())
    np.testing.assert_allclose(
        found[:2], np.multiply(travel, [24 / BODY, -24 / BODY]), atol=0.08, rtol=0.1
    )


@pytest.mark.parametrize(
    ("looks", "across", "up", "size", "behaviour"),
    [
        ("standing", 0.02, 0, 0.2, "standing"),
        ("standing", 0.6, 0, 0.2, "walking"),
        ("standing", 0.02, 0.2, 0.2, "walking"),
        ("standing", -2.5, 0, 0.2, "running"),
        ("sitting", 0.02, 0, 0.9, "sitting"),
        ("hanging", 0.03, 0.03, 0.2, "hanging"),
        ("hanging", 0.05, 0.5, 0.2, "climbing_up"),
        ("hanging", 0.05, -0.5, 0.2, "climbing_down"),
        ("camera_interaction", 0.05, 0, 0.9, "camera_interaction"),
        ("standing", None, 0, 0.2, "unsure"),
    ],
)
def test_looks_and_motion_decide_together(monkeypatch, looks, across, up, size, behaviour):
    """Each set of prompts gets an axis, and the picture leans a little along one."""
    axes = {}

    def vectors(groups, source):
        return [torch.eye(768)[axes.setdefault(tuple(each), len(axes))] for each in groups]

    monkeypatch.setattr(siglip_prompts, "mean_vectors", vectors)
    model = apezoo.load("zero-shot")
    head = model.recogniser.head
    picture = 0.03 * head.queries[model.labels.index(looks), :768]
    travel = torch.tensor(Travel(across or 0, up, 0, across is not None, size))
    scores = head.scores(head(torch.cat([picture, travel]).view(1, 1, 1, 1, -1))).detach().numpy()
    assert (
        "unsure" if model.predictor.unsure(scores)[0] else model.labels[scores.argmax()]
    ) == behaviour


def test_a_bare_list_of_names_takes_the_motion_of_those_that_are_known(monkeypatch, tmp_path):
    monkeypatch.setattr(siglip_prompts, "mean_vectors", lambda groups, _: [torch.ones(768)] * 3)
    (tmp_path / "e.csv").write_text("behaviour\nStand\nWalking\ngrooming\n")
    queries = apezoo.load("zero-shot", ethogram=tmp_path / "e.csv").recogniser.head.queries
    assert queries[:, 768].tolist() == pytest.approx([1, 0, 0.6])


def test_an_ethogram_table_states_motion_and_share(tmp_path):
    (tmp_path / "e.csv").write_text("behaviour;Motion;Share\nrest;Still;62,5%\nclimb;up, down;\n")
    assert [(b.motion, b.share) for b in load_ethogram(tmp_path / "e.csv")] == [
        (("still",), 0.625),
        (("up", "down"), None),
    ]
    (tmp_path / "e.yaml").write_text("- {name: rest, motion: stil}")
    with pytest.raises(apezoo.ApezooError, match="did you mean 'still'"):
        load_ethogram(tmp_path / "e.yaml")


@pytest.mark.hub
def test_real_chimpanzees_walk_and_an_empty_forest_is_empty(test_data):
    model, clips = apezoo.load("zero-shot"), test_data / "forest" / "videos"
    found = model.predict(clips / "07.mp4")
    assert found.video.species.name == "chimpanzee"
    assert found.bouts.groupby("behaviour").duration_s.sum().idxmax() == "walking"
    assert [model.predict(clips / "08.mp4", boxes).video.status for boxes in ("auto", "none")] == [
        "no_animals"
    ] * 2
    testing.check_namer("siglip")
