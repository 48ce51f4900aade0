import numpy as np
import pytest
import torch

import apezoo
from apezoo.config.recipe import Augmentation
from apezoo.config.sampling import Sampling
from apezoo.extraction import Compute
from apezoo.labels.annotations import Item, Video
from apezoo.samples.input_cache import Inputs
from apezoo.samples.labelled_windows import plan_video
from apezoo.samples.window_dataset import Draw, WindowDataset
from apezoo.testing import example_frames
from apezoo.video.crop_plan import CropPlan
from apezoo.video.decoding import Decoder, probe
from apezoo.video.motion_crops import focus_on_motion
from apezoo.video.tracks import Track
from apezoo.video.windows import cut_windows
from apezoo_plugins.streams.flow import Flow
from apezoo_plugins.streams.rgb import Pixels
from support.tiny import moving_patch, tiny_recipe, write_video

FLOW = Flow("numba", 0.25, "linear", 480)


def follower(frames, step, scale=1):
    left = 8 + step * np.arange(frames, dtype=float)
    boxes = np.column_stack([left, left * 0 + 8, left + 16, left * 0 + 24])
    return Track("0", np.arange(frames), boxes * scale)


def flow_of(path, track, extractor=FLOW):
    info = probe(path)
    sampling = Sampling(protocol="chimpvlm", frames=4, frame_rate=24)
    windows = cut_windows(info, sampling, (0, info.duration), track)
    clips = dict(CropPlan(info, windows, 24).clips({"flow": (extractor, 16)}, Compute()))
    return np.concatenate([clips[n]["flow"] for n in sorted(clips)])


def travel(clip):
    """The median flow in each frame, as a share of the crop's side."""
    return (np.median(clip.reshape(len(clip), -1, 2), axis=1) - 128) / 127 * FLOW.bound


@pytest.mark.parametrize(("rate", "scale"), [(24, 1), (48, 1), (24, 2)])
def test_flow_keeps_travel_under_a_moving_box_at_any_rate_and_size(tmp_path, rate, scale):
    step, frames = 48 / rate, rate // 2
    images = [x.repeat(scale, 0).repeat(scale, 1) for x in moving_patch((step, 0), frames)]
    clip = flow_of(write_video(tmp_path / "v.mp4", images, rate), follower(frames, step, scale))
    # Two pixels a step of a 16-pixel box, in the last frame too.
    assert travel(clip) == pytest.approx(np.tile([2 / 16, 0], (12, 1)), abs=0.02)


def test_mirrored_flow_is_the_flow_of_mirrored_footage(tmp_path):
    images = moving_patch((2, 1))
    plain = flow_of(write_video(tmp_path / "a.mp4", images), None)
    flipped = flow_of(write_video(tmp_path / "b.mp4", [x[:, ::-1].copy() for x in images]), None)
    assert np.abs(FLOW.mirror(plain).astype(int) - flipped).mean() < 1
    assert np.abs(plain[:, :, ::-1].astype(int) - flipped).mean() > 1


def test_flow_stays_on_the_cpu_beside_a_gpu():
    frames, beside = example_frames(), Compute("cuda:0", "bf16")
    np.testing.assert_array_equal(
        FLOW.extract(frames, 16, beside), FLOW.extract(frames, 16, Compute())
    )
    assert FLOW.arithmetic(beside) == FLOW.arithmetic(Compute())


def test_overlapping_windows_get_their_own_frames(tmp_path):
    info = probe(write_video(tmp_path / "v.mp4", moving_patch((0.5, 0), 70, size=(64, 64))))
    images = np.stack([image for _, image in Decoder(info).images(range(70))])
    windows = cut_windows(info, Sampling(frames=6, stride=3, hop=5), (0, info.duration))[::-1]
    clips = dict(CropPlan(info, windows, 24).clips({"rgb": (Pixels(), 64)}, Compute()))
    assert len(clips) == len(windows) == 11
    for number, window in enumerate(windows):
        assert np.array_equal(clips[number]["rgb"], images[window.frames])


@pytest.mark.parametrize(("step", "found"), [((2, 0), True), ((0, 0), False)])
def test_focus_frames_what_moves_or_else_everything(tmp_path, step, found):
    images = moving_patch(step, 8, size=(160, 96), start=(100, 50))
    info = probe(write_video(tmp_path / "v.mp4", images))
    sampling = Sampling(frames=8)
    ((left, top, right, bottom),) = focus_on_motion(
        info, cut_windows(info, sampling, (0, info.duration)), sampling
    )
    assert left <= 100 and top <= 50 and right >= 130 and bottom >= 66  # noqa: PT018
    assert (right - left < 60) == found


def cached(path, *overrides, precision="fp32"):
    torch.manual_seed(0)
    recogniser = apezoo.build(tiny_recipe(), overrides).run_on(Compute("cpu", precision))
    sampling = recogniser.spec.sampling
    footage = plan_video(Video("v", path), probe(path), [Item("v", ("a",))], sampling, None)
    inputs = Inputs(recogniser)
    job = inputs.of(footage, mirror=True)
    return inputs, job, inputs.fill([job])


def test_the_cache_follows_content_and_settings_not_names(tmp_path):
    path = write_video(tmp_path / "a.mp4", moving_patch((1, 1), seed=101))
    assert cached(path)[2] == 1
    moved = path.rename(tmp_path / "b.mp4")
    _, job, made = cached(moved, "train.lr=1")
    assert made == 0
    assert cached(moved, "streams.flow.bound=0.3")[2] == 1
    job.crops["rgb"].write_bytes(job.crops["rgb"].read_bytes()[:-10])
    assert cached(moved)[2] == 1
    write_video(moved, moving_patch((1, 0), seed=101))
    assert cached(moved)[2] == 1


def test_features_are_cached_by_weights_and_precision(tmp_path):
    path = write_video(tmp_path / "a.mp4", moving_patch((1, 1), seed=102))
    frozen = "streams.rgb.frozen=true"
    inputs, job, _ = cached(path, frozen)
    assert cached(path, frozen)[2] == 0
    assert cached(path, frozen, precision="bf16")[2] == 1
    with torch.no_grad():
        next(inputs.recogniser.stream("rgb").parameters()).add_(1)
    assert Inputs(inputs.recogniser).of(job.footage, mirror=True).features != job.features


@pytest.mark.parametrize("frozen", [False, True])
def test_one_flip_is_drawn_for_all_streams(tmp_path, frozen):
    path = write_video(tmp_path / "a.mp4", moving_patch((2, 0), seed=103))
    inputs, job, _ = cached(path, f"streams.rgb.frozen={frozen}")
    windows = WindowDataset([job], inputs.extractors, ["a"], Augmentation(zoom=0))
    plain = windows[0]["inputs"]
    flips = [
        {name: not torch.equal(clip, plain[name]) for name, clip in drawn["inputs"].items()}
        for drawn in (windows[Draw(0, seed)] for seed in range(8))
    ]
    assert {tuple(each.values()) for each in flips} == {(True, True), (False, False)}


def test_a_zeroed_entry_is_named_and_made_again(tmp_path, capsys):
    path = write_video(tmp_path / "a.mp4", moving_patch((1, 1), seed=104))
    entry = cached(path, "streams.rgb.frozen=true")[1].features["rgb", False]
    whole = entry.read_bytes()
    entry.write_bytes(whole[:200] + bytes(len(whole) - 300) + whole[-100:])
    assert cached(path, "streams.rgb.frozen=true")[2] == 1
    assert entry.read_bytes() == whole
    assert "1 of the cache's files were damaged" in capsys.readouterr().err


def test_nothing_is_mirrored_beside_densepose(tmp_path):
    path = write_video(tmp_path / "a.mp4", moving_patch((2, 0), seed=105))
    maps = np.random.default_rng(0).integers(0, 25, (12, 48, 64, 3), np.uint8)
    np.savez(tmp_path / "a.iuv.npz", **{str(index): each for index, each in enumerate(maps)})
    inputs, job, _ = cached(path, "streams.flow={type: densepose, source: files}")
    windows = WindowDataset([job], inputs.extractors, ["a"], Augmentation(zoom=0))
    for seed in range(8):
        torch.testing.assert_close(windows[Draw(0, seed)], windows[0])


def test_an_augmentation_hides_one_place_in_every_stream_and_only_in_training(tmp_path):
    path = write_video(tmp_path / "a.mp4", moving_patch((2, 0), seed=106))
    inputs, job, _ = cached(path)
    augment = Augmentation(zoom=0, mirror=False, erase={"share": 1, "side": 1}).resolved()
    windows = WindowDataset([job], inputs.extractors, ["a"], augment)
    plain, drawn = windows[0]["inputs"], windows[Draw(0, 1)]["inputs"]
    rows, columns = (drawn["rgb"] != plain["rgb"]).any(-1).any(0).nonzero().T
    place = np.s_[:, rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    assert all(len(clip[place].flatten(0, 2).unique(dim=0)) == 1 for clip in drawn.values())
    torch.testing.assert_close(windows[Draw(0, 1)]["inputs"], drawn)
    torch.testing.assert_close(windows[0]["inputs"], plain)
