from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import apezoo
from apezoo.tracking.detector import Detections
from apezoo.tracking.linking import distinct, link
from apezoo.video.decoding import VideoInfo, probe
from support.predicting import Bright
from support.tiny import moving_patch, write_video

INFO = VideoInfo(Path("a.mp4"), 1000, 500, np.arange(120) / 10, np.arange(120), 10.0)


def seen(*rows):
    """Each row is a left edge, a top edge and a confidence."""
    rows = np.reshape(rows, (-1, 3)).astype(float)
    return Detections(np.hstack([rows[:, :2], rows[:, :2] + 50]), rows[:, 2], ["bear"] * len(rows))


def calls_for(model, path, **options):
    Bright.calls = 0
    return model.predict(path, detector={"type": "bright", **options}).video, Bright.calls


def test_animals_keep_their_ids_as_they_pass_each_other():
    found = {n: seen((4 * n, 100, 0.9), (440 - 4 * n, 120, 0.8)) for n in range(0, 120, 10)}
    right, left = link(INFO, found, 0.5)
    np.testing.assert_allclose(right.boxes_at(np.arange(111))[:, 0], 4 * np.arange(111))
    np.testing.assert_allclose(left.boxes_at(np.arange(111))[:, 0], 440 - 4 * np.arange(111))
    assert (left.category, left.confidence) == ("bear", pytest.approx(0.8))


@pytest.mark.parametrize(
    ("hidden", "stretches"),
    [
        ([50], [[(0, 119)]]),
        ([50, 60], [[(0, 45), (66, 119)]]),
        (range(30, 90), [[(0, 25)], [(86, 119)]]),
    ],
)
def test_a_short_absence_is_bridged_and_a_long_one_ends_the_track(hidden, stretches):
    found = {n: seen() if n in hidden else seen((9, 9, 0.9)) for n in range(0, 120, 10)}
    assert [track.stretches(10) for track in link(INFO, found, 0.5)] == stretches


def test_a_doubtful_box_continues_a_track_but_starts_none():
    found = {n: seen((9, 9, 0.3 if n else 0.9), (500, 9, 0.3)) for n in range(0, 120, 10)}
    [track] = link(INFO, found, 0.5)
    assert track.stretches(10) == [(0, 119)]


@given(
    st.dictionaries(
        st.integers(0, 119),
        st.lists(st.tuples(st.integers(-60, 200), st.integers(0, 60), st.floats(0, 1)), max_size=4),
    )
)
def test_every_sure_box_is_on_a_track(rows):
    found = {frame: distinct(seen(*each), (1000, 500), 0.5) for frame, each in rows.items()}
    tracks = link(INFO, found, 0.5)
    assert all((np.diff(track.frames, prepend=-1, append=120) > 0).all() for track in tracks)
    for frame, detections in found.items():
        here = [box.tolist() for t in tracks for box in t.boxes[t.frames == frame]]
        for box in detections.boxes[detections.confidences >= 0.5]:
            assert here.count(box.tolist()) >= 1


@pytest.mark.parametrize("shrink", [1, 2])
def test_a_walk_is_followed_from_one_frame_a_second(model, tmp_path, shrink):
    path = write_video(tmp_path / "a.mp4", moving_patch((0.25, 0), 145, (96, 48)))
    result, calls = calls_for(model, path, shrink=shrink)
    [track] = result.tracks
    assert calls == 7
    truth = np.add([8, 8, 24, 24], np.outer(np.arange(145), [0.25, 0, 0.25, 0]))
    np.testing.assert_allclose(track.boxes, truth, atol=shrink + 0.5)


def test_a_runner_gets_more_frames_and_stays_one_animal(model, tmp_path):
    path = write_video(tmp_path / "a.mp4", moving_patch((2, 0), 49, (160, 48)))
    result, calls = calls_for(model, path)
    assert (len(result.tracks), calls) == (1, 9)


def test_a_still_scene_is_examined_rarely_and_a_blank_is_no_failure(model, tmp_path):
    ground = moving_patch((0, 0), 1, side=0)
    result, calls = calls_for(model, write_video(tmp_path / "a.mp4", ground * 217))
    assert (result.status, calls) == ("no_animals", 1)
    visit = ground * 100 + moving_patch((0, 0), 44) + ground * 73
    result, _ = calls_for(model, write_video(tmp_path / "b.mp4", visit))
    np.testing.assert_allclose(result.tracks[0].frames[[0, -1]], [100, 143], atol=3)


@pytest.mark.parametrize("frames", [2, 30])
def test_short_clips_are_scored_and_every_frame_can_be_examined(model, tmp_path, frames):
    path = write_video(tmp_path / "a.mp4", moving_patch((1, 0), frames))
    assert calls_for(model, path)[0].watched.sum() == pytest.approx(frames / 24)
    assert calls_for(model, path, every_s=0)[1] == frames


def test_any_frame_rate_is_sampled_over_the_same_time(model, tmp_path):
    for rate in (24, 30, 60):
        path = write_video(tmp_path / "a.mp4", moving_patch((0, 0), 2 * rate), rate)
        info = probe(path)
        times = [info.times[window.frames] for window in model.predictor.windows(info, None)]
        np.testing.assert_allclose(np.ravel(times), np.arange(16) / 8, atol=0.51 / rate)


def test_auto_follows_what_the_model_was_trained_on(model, tmp_path, monkeypatch):
    monkeypatch.setattr("apezoo_plugins.detectors.detr.Detr", Bright)
    path = write_video(tmp_path / "a.mp4", moving_patch((1, 0)))
    whole = apezoo.Model(model.recogniser, model.manifest.model_copy(update={"input": "frames"}))
    assert model.predict(path).windows.track.tolist() == ["1"]
    assert whole.predict(path).windows.track.tolist() == [""]


class General(Bright):
    general = True
    pixels = 0

    def detect(self, images):
        General.pixels += images[0][..., 0].size
        return super().detect(images)

    def _boxes(self, image):
        return super()._boxes((image > 180).astype(np.uint8) * 255)


def scene(frames):
    return np.tile(
        np.random.default_rng(0).integers(70, 90, (1, 180, 320, 1), np.uint8), (frames, 1, 1, 3)
    )


@pytest.mark.parametrize("start", [26, 31, 35])
def test_an_animal_that_crosses_between_two_regular_frames_is_found(model, tmp_path, start):
    frames = scene(96)
    for step in range(12):
        frames[start + step, 70:100, 24 * step : 24 * step + 30] = 230
    result, _ = calls_for(model, write_video(tmp_path / "a.mp4", list(frames)))
    assert result.status == "ok"


def test_only_the_part_that_changes_is_examined_and_a_sitter_is_kept(model, tmp_path):
    apezoo.register("detectors", "general", General)
    frames = scene(121)
    frames[:, 20:50, 270:300] = 230
    for number, frame in enumerate(frames):
        frame[120:150, 20 + number // 3 : 50 + number // 3] = 230
    General.pixels = 0
    video = model.predict(write_video(tmp_path / "a.mp4", list(frames)), detector="general").video
    walker, sitter = sorted(video.tracks, key=lambda track: track.boxes[0, 0])
    assert len(walker.frames) == len(sitter.frames) == 121
    np.testing.assert_allclose(walker.boxes[:, 0], 20 + np.arange(121) / 3, atol=2)
    assert General.pixels < 2.5 * 320 * 180


def test_a_view_known_to_be_empty_is_not_examined_again_unless_it_differs(model, tmp_path):
    frames = scene(48)
    for name in "ab":
        write_video(tmp_path / "in" / f"{name}.mp4", list(frames))
    frames[:, 80:95, 100:115] = 230
    write_video(tmp_path / "in" / "c.mp4", list(frames))
    Bright.calls = 0
    found = apezoo.predict(model, tmp_path / "in", tmp_path / "out", detector="bright")
    assert ([video.status for video in found], Bright.calls) == (["no_animals"] * 2 + ["ok"], 2)


def test_an_animal_that_is_doubtful_at_first_is_followed_from_the_start(model, tmp_path):
    sureness = iter([0.3, 0.9])

    class Slow(Bright):
        def detect(self, images):
            [found] = super().detect(images)
            return [found._replace(confidences=np.array([next(sureness)]))]

    apezoo.register("detectors", "slow", Slow)
    path = write_video(tmp_path / "a.mp4", moving_patch((0.2, 0), 25))
    assert model.predict(path, detector="slow").video.tracks[0].frames[0] == 0
