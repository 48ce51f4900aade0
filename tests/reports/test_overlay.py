from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import ImageColor

from apezoo.reports.overlay import overlay_file, write_overlays
from apezoo.reports.wording import colour_of
from apezoo.video.decoding import Decoder, probe
from support.results import describe, failed, scored, store, sure_of, walker


def grey_video(path, milliseconds, size=(65, 49)):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", "matroska") as container:
        stream = container.add_stream("ffv1", 10, time_base=Fraction(1, 1000))
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = *size, "yuv444p"
        for stamp in milliseconds:
            frame = av.VideoFrame.from_ndarray(np.full((*size[::-1], 3), 90, np.uint8), "rgb24")
            frame.pts, frame.time_base = stamp, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


@pytest.fixture
def results(tmp_path):
    root, model = tmp_path / "videos", describe(["assis à l'ombre", "walking", "c"])
    grey_video(root / "Taï/é 1.mkv", [0, 100, 200, 300, 400, 500, 900, 1000, 1100, 1200])
    videos = [
        scored(root, "Taï/é 1.mkv", model, [(walker("1", 0, 8, (20, 12, 50, 44)), sure_of(0, 1))]),
        scored(root, "blank.mp4", model, []),
        failed(root, "broken.mp4"),
    ]
    return store(tmp_path / "out", root, model, videos)


def test_an_odd_sized_uneven_video_keeps_its_timing_and_shows_each_bout(results):
    (file,), faults = write_overlays(results)
    assert (file.relative_to(results.folder).as_posix(), faults) == ("overlays/Taï/é 1.mkv.mp4", [])
    with av.open(str(file)) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, container.duration) == ("h264", "yuv420p", 1_300_000)
    info = probe(file)
    assert info.times == pytest.approx(results["Taï/é 1.mkv"].times, abs=1e-4)
    x, y = round(20 * info.width / 65) + 1, round(28 * info.height / 49)
    edges = [image[y, x].astype(int) for _, image in Decoder(info).images([0, 7, 9])]
    for edge, colour in zip(edges, [colour_of(0), colour_of(1), "#5a5a5a"], strict=True):
        assert np.abs(edge - ImageColor.getrgb(colour)).max() < 60


def test_a_finished_overlay_is_kept_until_its_result_changes(results):
    (file,), _ = write_overlays(results)
    first = file.stat().st_ino
    assert write_overlays(results).files[0].stat().st_ino == first
    again = scored(results.root, "Taï/é 1.mkv", results.model, [(None, sure_of(2))])
    store(results.folder, results.root, results.model, [again])
    assert write_overlays(results).files[0].stat().st_ino != first


def test_a_changed_or_missing_video_gets_no_overlay(results):
    grey_video(results.root / "Taï/é 1.mkv", [0, 100])
    assert "has changed" in write_overlays(results).faults[0]
    (results.root / "Taï/é 1.mkv").unlink()
    files, (fault,) = write_overlays(results)
    assert not files
    assert "There is no video" in fault


def test_captions_of_a_crowd_do_not_cover_each_other(results):
    crowd = [(walker(str(n), 0, 8, (20, 24, 50, 44)), sure_of(n)) for n in range(3)]
    video = scored(results.root, "Taï/é 1.mkv", results.model, crowd)
    (file,), _ = write_overlays(store(results.folder, results.root, results.model, [video]))
    ((_, image),) = Decoder(probe(file)).images([0])
    above = image[:350].astype(int)
    for n in range(3):
        assert (np.abs(above - ImageColor.getrgb(colour_of(n))).max(2) < 45).sum() > 100


def test_no_two_videos_share_an_overlay(results):
    names = ["a.mp4", "a.MP4", "a.avi", "a.avi.mp4", "a.mp4.mp4"]
    assert len({overlay_file(results, name) for name in names}) == len(names)
