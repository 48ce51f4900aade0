"""The `quick` recipe and its parts."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.preprocessing import scale
from torch import nn

import apezoo
from apezoo.errors import ConfigError
from apezoo.extraction import Compute, Frame, Region
from apezoo.interfaces import ClipShape
from apezoo.jobs.generated import generate_multilabel, generate_panaf
from apezoo_plugins.encoders.histograms import MotionHistograms
from apezoo_plugins.fusions.standardised import Standardised
from apezoo_plugins.streams.motion import BOUND, MotionStream
from apezoo_plugins.streams.posture import PostureStream
from apezoo_plugins.streams.still_frames import StillsStream
from support.shaky import filmed

CROP = (32, 12, 112, 92)
MOTION = MotionStream(lambda channels: MotionHistograms(ClipShape(channels, 8, 64)))
OFFLINE = {
    "streams": {"posture": None, "looks": None},
    "sampling": {"frames": 8, "max_windows": 1},
    "train.find_animals": "never",
}
BEHAVIOURS = ["walking", "climbing_up", "climbing_down"]


def extracted(images, stream=MOTION, steps=1.0, crop=CROP):
    regions = (Region(crop, crop),)
    frames = [
        Frame(Path(), n, image, following, steps, regions, None)
        for n, (image, following) in enumerate(pairwise(images))
    ]
    return np.concatenate(stream.extractor().extract(frames, 64, Compute()))


def described(clip):
    return MOTION(torch.from_numpy(clip)[None]).flatten()


@pytest.mark.parametrize(
    ("camera", "steps"),
    [({}, 1), ({"light": 0.08}, 1), ({"shake": 1}, 1), ({"flicker": 0.15}, 1), ({}, 2), ({}, -1)],
    ids=str,
)
def test_flow_is_the_animals_own_travel(camera, steps):
    clip = extracted(filmed((2, 1), frames=2, **camera), steps=steps)
    flow = MOTION.normalise(torch.from_numpy(clip))[0, ..., :2].numpy() * BOUND * 80
    on_animal, on_scene = (complex(*np.median(flow[n:, n:][:10, :10], (0, 1))) for n in (21, 48))
    ratio = on_animal / ((2 + 1j) / steps)
    assert abs(np.angle(ratio, deg=True)) < 8
    assert 0.85 < abs(ratio) < 4 / 3
    assert abs(on_scene) < 0.3


def test_mirroring_a_clip_is_like_filming_in_a_mirror():
    images = filmed((2, 1))
    # Flipped about the crop's middle.
    flipped = [np.ascontiguousarray(image[:, CROP[0] + CROP[2] - 1 :: -1]) for image in images]
    clip, truth = extracted(images), described(extracted(flipped))
    mirrored = described(MOTION.extractor().mirror(clip))
    assert torch.dist(mirrored, truth) < 0.2 * torch.dist(described(clip), truth)


def test_histograms_follow_the_movement_and_not_the_scene_light_or_place():
    steps = [(2, 0), (0, 2), (0, -2), (2, 2)]
    day = [described(extracted(filmed(step))) for step in steps]
    night = [described(extracted(filmed(s, scene=1, light=0.1, start=(60, 40)))) for s in steps]
    assert torch.cdist(torch.stack(night), torch.stack(day)).argmin(1).tolist() == [0, 1, 2, 3]


def test_either_way_makes_left_and_right_alike():
    stream = MotionStream(lambda _: MOTION.encoder, either_way=True)
    clip = extracted(filmed((2, 1)))
    both = [clip, MOTION.extractor().mirror(clip)]
    wanted = (described(both[0]) + described(both[1])) / 2
    features = stream(torch.from_numpy(np.stack(both))).flatten(1)
    torch.testing.assert_close(features, wanted.expand(2, -1), atol=1e-3, rtol=0)


def test_looks_are_those_of_the_middle_of_the_middle_frame():
    clip = torch.zeros((1, 4, 64, 64, 3), dtype=torch.uint8)
    clip[:, 2, 16:48, 16:48] = 255
    encoder = Brightness()
    encoder.mean, encoder.std = (0, 0, 0), (1, 1, 1)
    assert StillsStream(lambda _: encoder, middle=0.5)(clip).flatten().tolist() == [1, 0.25]


def test_resolution_hardly_matters():
    images = filmed((2, 1), light=0.2, shake=1)
    large = [image.repeat(7, 0).repeat(7, 1) for image in images]
    small, other = described(extracted(images)), described(extracted(filmed((2, 0))))
    enlarged = described(extracted(large, crop=tuple(7 * edge for edge in CROP)))
    assert torch.dist(enlarged, small) < 0.4 * torch.dist(other, small)


class Brightness(nn.Module):
    """Two features for each of 8 by 8 cells: its brightness, and the whole picture's."""

    dim = 2

    def forward(self, clip):
        cells = clip[..., 0].unflatten(3, (8, -1)).unflatten(2, (8, -1)).mean((3, 5))
        return torch.stack([cells, cells.mean((2, 3), keepdim=True).expand_as(cells)], -1)


@pytest.mark.parametrize(("moving", "sign"), [(True, -1), (False, 1)])
def test_posture_looks_where_something_moves_or_else_at_the_middle(moving, sign):
    clip = torch.full((1, 4, 64, 64, 2), 128, dtype=torch.uint8)
    clip[:, :, 16:48, 16:48, 0] = 200
    clip[:, :, :16, :16] = torch.tensor([20, 255 if moving else 128])
    own, shared = PostureStream(lambda _: Brightness())(clip).flatten()
    assert own == pytest.approx(sign * 2**0.5)
    assert shared == pytest.approx(0, abs=1e-4)


def test_black_footage_gives_finite_features():
    black = [np.zeros((120, 160, 3), np.uint8)] * 9
    posture = PostureStream(lambda _: Brightness())
    assert described(extracted(black)).isfinite().all()
    assert posture(torch.from_numpy(extracted(black, posture))[None]).isfinite().all()


def test_streams_are_standardised_and_share_the_variance():
    torch.manual_seed(0)
    grids = {"wide": 5 + 30 * torch.randn(50, 1, 1, 1, 20), "thin": 9 * torch.randn(50, 1, 1, 1, 2)}
    fusion = Standardised({"wide": 20, "thin": 2}, lead="thin", others=0.25)
    wide, thin = (scale(grid.flatten(1).double()) for grid in grids.values())
    expected = np.hstack([wide * (0.2 / 20) ** 0.5, thin * (0.8 / 2) ** 0.5])
    np.testing.assert_allclose(fusion(grids).flatten(1), expected, atol=1e-3)
    with pytest.raises(ConfigError, match="batch_size"):
        fusion({name: grid[:1] for name, grid in grids.items()})


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"fusion.lead": "motoin"}, "motion"), ({"sampling.frames": 1}, "2 frames")],
)
def test_impossible_settings_name_the_cause(change, cause):
    with pytest.raises(ConfigError, match=cause):
        apezoo.build("quick", OFFLINE | change)


def assert_learns_behaviour_and_not_scene(folder, overrides):
    small = {"frames": 24, "behaviours": BEHAVIOURS, "part_maps": False}
    day = generate_panaf(folder / "day", videos=(18, 0, 0), scene_set=7, **small)
    night = generate_panaf(
        folder / "night", videos=(0, 0, 9), seed=1, scene_set=8, night=True, **small
    )
    apezoo.train("quick", day / "labels.csv", folder / "run", overrides=overrides)
    assert apezoo.evaluate(folder / "run" / "model", night / "labels.csv")["top1"] >= 8 / 9


def test_motion_alone_learns_the_behaviour_and_not_the_scene(tmp_path, no_plots):
    assert_learns_behaviour_and_not_scene(tmp_path, OFFLINE)


@pytest.mark.hub
def test_motion_and_posture_together_learn_the_behaviour_and_not_the_scene(tmp_path, no_plots):
    assert_learns_behaviour_and_not_scene(
        tmp_path, {"streams.looks": None, "sampling.size": 70, "train.find_animals": "never"}
    )


def test_a_multi_label_model_learns_behaviours_that_occur_together(tmp_path, no_plots):
    folder = generate_multilabel(
        tmp_path / "data", videos=(40, 8, 20), frames=24, behaviours=BEHAVIOURS, imbalance=0
    )
    model = apezoo.train("quick", folder / "labels.csv", tmp_path / "run", overrides=OFFLINE)
    # A ranking by chance has each behaviour's share of the clips as its average precision.
    chance = (folder / "labels.csv").read_text().count(",test") / (20 * len(BEHAVIOURS))
    assert 0.5 < chance < 0.75
    assert model.metrics["map"] > 0.9
    assert len(model.manifest.thresholds) == len(BEHAVIOURS)
