from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apezoo.config.sampling import Sampling
from apezoo.errors import DataError
from apezoo.labels.annotations import Item, Video
from apezoo.samples.labelled_windows import plan_video
from apezoo.video.decoding import VideoInfo
from apezoo.video.tracks import Track
from apezoo.video.windows import cut_windows


def video(frames, rate=24):
    return VideoInfo(Path("v.mp4"), 200, 100, np.arange(frames) / rate, np.arange(frames), rate)


def walker(frames):
    left = np.arange(frames, dtype=float)
    return Track(
        "0", np.arange(frames), np.column_stack([left, left * 0 + 40, left + 20, left * 0 + 60])
    )


def run_windows(protocol, length):
    source = Video("v", None, tracks={"0": walker(100)})
    item = Item("v", ("walking",), track="0", frames=(10, 10 + length - 1))
    return plan_video(source, video(100), [item], Sampling(protocol=protocol), None).windows


@pytest.mark.parametrize(
    ("protocol", "length", "starts"),
    [
        ("triple-stream", 23, []),
        ("triple-stream", 24, [10, 15, 20, 25]),
        ("two-stream", 71, []),
        ("two-stream", 72, [10, 30, 50]),
        ("chimpvlm", 15, []),
        ("chimpvlm", 16, [10]),
        ("privi", 16, []),
        ("privi", 33, [10, 26]),
    ],
)
def test_protocols_cut_runs_as_published(protocol, length, starts):
    size = Sampling(protocol=protocol).frames
    expected = [list(range(start, start + size)) for start in starts]
    assert [window.frames.tolist() for window in run_windows(protocol, length)] == expected


def test_privi_crops_the_union_plus_a_quarter_and_the_papers_crop_each_frame():
    # The boxes of frames 10-25 span x 10-45 and y 40-60.
    assert np.unique(run_windows("privi", 17)[0].crops, axis=0).tolist() == [[1, 35, 54, 65]]
    assert run_windows("chimpvlm", 16)[0].crops[:, 0].tolist() == list(range(10, 26))


@pytest.mark.parametrize("rate", [12, 24, 30, 60])
def test_a_window_spans_the_same_time_at_any_frame_rate(rate):
    info = video(4 * rate, rate)
    window = cut_windows(info, Sampling(frames=8, stride=3, frame_rate=24), (0, 4))[1]
    assert info.times[window.frames] == pytest.approx(1 + np.arange(8) / 8, abs=0.51 / rate)


def test_a_point_labels_the_window_around_it():
    (window,) = cut_windows(video(240), Sampling(frames=8), (5, 5))
    assert window.frames.tolist() == list(range(116, 124))


def test_spread_frames_cover_the_clip():
    (window,) = cut_windows(video(160), Sampling(protocol="panaf20k"), (0, 160 / 24))
    assert window.frames.tolist() == list(range(4, 160, 10))


def test_a_label_past_the_end_is_refused():
    with pytest.raises(DataError, match="labels lie past its end"):
        plan_video(Video("v", None), video(24), [Item("v", ("a",), (9, 10))], Sampling(), None)


@given(st.integers(1, 150), st.sampled_from([1, 24, 29.97, 60]), st.integers(1, 16), st.booleans())
def test_covering_windows_leave_no_gap_and_stay_in_the_frame(frames, rate, size, boxed):
    info = video(frames, rate)
    sampling = Sampling(frames=size, frame_rate=24)
    track = walker(300) if boxed else None
    windows = cut_windows(info, sampling, (0, info.duration), track, cover=True)
    assert windows[0].start_s == 0
    assert windows[-1].end_s == pytest.approx(info.duration)
    assert all(b.start_s <= a.end_s + 1e-9 for a, b in pairwise(windows))
    for window in windows:
        assert 0 <= window.frames.min() <= window.frames.max() < frames
        assert (window.crops[:, :2] >= 0).all()
        assert (window.crops[:, :2] < window.crops[:, 2:]).all()
        assert (window.crops[:, 2:] <= [200, 100]).all()
