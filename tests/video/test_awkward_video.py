"""Each kind of fault on a generated file, whose frame N is a flat grey of level 10 + 5 N."""

from fractions import Fraction

import av
import numpy as np
import pandas as pd
import pytest

from apezoo.errors import VideoError
from apezoo.video import decoding
from apezoo.video.decoding import Decoder, probe


def write(path, stamps=range(24), codec="libx264", rate=24, size=(64, 48), turn=0, **container):
    with av.open(str(path), "w", options=container) as file:
        options = {"g": "12", "crf": "10"} if codec == "libx264" else {"qmax": "2"}
        stream = file.add_stream(codec, Fraction(rate), options, width=size[0], height=size[1])
        stream.set_display_rotation(turn)
        for number, stamp in enumerate(stamps):
            image = np.full((*size[::-1], 3), 10 + 5 * number, np.uint8)
            image[:8, :8] = 255
            frame = av.VideoFrame.from_ndarray(image, "rgb24")
            frame.pts, frame.time_base = stamp, 1 / Fraction(rate)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def images(path):
    info = probe(path)
    decoder = Decoder(info)
    decoded = [image for _, image in decoder.images(range(info.frames))]
    assert not decoder.lost
    return decoded


def numbers(path):
    return [round((np.median(image) - 10) / 5) for image in images(path)]


@pytest.mark.parametrize("turn", [90, 180, -90])
def test_rotated_video_is_upright(tmp_path, turn):
    upright = np.rot90(images(write(tmp_path / "plain.mp4"))[0], turn // 90)
    path = write(tmp_path / "turned.mp4", turn=turn)
    assert (probe(path).height, probe(path).width) == upright.shape[:2]
    np.testing.assert_array_equal(images(path)[0], upright)


@pytest.mark.parametrize(("name", "codec"), [("variable.mp4", "libx264"), ("drop.avi", "mpeg4")])
def test_times_come_from_stamps(tmp_path, model, name, codec):
    stamps = [*range(12), *range(12, 48, 3)]
    path = write(tmp_path / name, stamps, codec)
    np.testing.assert_allclose(probe(path).times, np.array(stamps) / 24, atol=1e-3)
    assert numbers(path) == list(range(24))
    assert model.predict(path, None).windows.end_s.max() == pytest.approx(46 / 24, abs=0.01)


def test_frames_that_an_edit_list_hides_are_left_out(tmp_path):
    path = write(tmp_path / "trimmed.mp4", range(-5, 19))
    with av.open(path) as file:
        assert file.streams.video[0].frames == 24
    assert numbers(path) == list(range(5, 24))


def test_a_late_first_stamp_is_time_zero(tmp_path):
    path = write(tmp_path / "late.ts", range(240, 264)).rename(tmp_path / "late.MTS")
    np.testing.assert_allclose(probe(path).times, np.arange(24) / 24, atol=1e-3)
    assert numbers(path) == list(range(24))


def test_colours_stay_right_when_the_pixel_format_changes(tmp_path):
    colour = np.full((48, 64, 3), (200, 40, 90), np.uint8)
    with av.open(str(tmp_path / "mixed.avi"), "w") as file:
        stream = file.add_stream("mjpeg", 24, width=64, height=48, pix_fmt="yuvj420p")
        for stamp, layout in enumerate(["yuvj420p", "yuvj422p", "yuvj444p"] * 2):
            codec = av.CodecContext.create("mjpeg", "w")
            codec.width, codec.height, codec.pix_fmt = 64, 48, layout
            codec.time_base = Fraction(1, 24)
            [packet] = codec.encode(av.VideoFrame.from_ndarray(colour, "rgb24"))
            packet.stream, packet.pts, packet.dts = stream, stamp, stamp
            file.mux(packet)
    np.testing.assert_allclose(images(tmp_path / "mixed.avi"), [colour] * 6, atol=4)


@pytest.mark.parametrize("within_packet", [0, 3])
@pytest.mark.parametrize(("name", "codec"), [("cut.mp4", "libx264"), ("cut.avi", "mpeg4")])
def test_the_readable_part_of_a_truncated_file_is_used(tmp_path, model, name, codec, within_packet):
    index_first = {"movflags": "faststart"} if name.endswith("mp4") else {}
    path = write(tmp_path / name, range(48), codec, **index_first)
    with av.open(path) as file:
        end = [packet.pos for packet in file.demux(video=0)][30] + within_packet
    path.write_bytes(path.read_bytes()[:end])
    result = model.predict(path, None).video
    assert result.status == "partial"
    assert 26 <= result.frames <= 30
    assert f"{result.frames} readable frames" in result.message
    assert numbers(path) == list(range(result.frames))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda whole: whole[: whole.index(b"moov") - 4], "no usable index"),
        (lambda whole: b"", "empty"),
        (lambda whole: b"some notes", "not a readable video"),
    ],
)
def test_unreadable_files_name_the_cause(tmp_path, spoil, cause):
    path = write(tmp_path / "a.mp4")
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(VideoError, match=cause):
        probe(path)


def test_tags_need_not_be_utf8(tmp_path):
    path = write(tmp_path / "a.avi", codec="mpeg4")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"\xff\xe9\xfeA"))
    assert probe(path).frames == 24


def test_limits_are_enforced_before_anything_is_decoded(tmp_path, monkeypatch):
    wide = write(tmp_path / "wide.mp4", range(1), size=(decoding.MAX_SIDE + 16, 16))
    long = write(tmp_path / "long.mkv", [0, 1, 25 * 3600], rate=1)
    monkeypatch.delattr(decoding, "_decode")
    with pytest.raises(VideoError, match="limit of 8192 pixels"):
        probe(wide)
    with pytest.raises(VideoError, match="limit of 24 hours"):
        probe(long)


def test_the_collected_awkward_files_in_one_run(cli, saved, test_data, tmp_path):
    done = cli("predict", saved, test_data / "awkward-video", "--out", tmp_path, "--boxes", "none")
    assert done.exit_code == 1
    videos = pd.read_csv(tmp_path / "videos.csv", index_col="video")
    assert videos.frames[videos.status == "ok"].to_dict() == {
        **dict.fromkeys(("clean.mp4", "rotated-90.mp4", "late-start.MTS"), 48),
        **dict.fromkeys(("variable-rate.mp4", "dropped-frames.avi"), 30),
        "edit-list.mp4": 40,
        "pixel-format-changes.avi": 24,
    }
    assert videos.frames[videos.status == "partial"].to_dict() == {"truncated.mp4": 22}
    failed = videos[videos.status == "failed"]
    assert list(failed.index) == ["empty.AVI", "no-index.mp4", "not-a-video.mp4"]
    assert failed.message.notna().all()
    assert videos.loc["rotated-90.mp4", ["width", "height"]].tolist() == [96, 160]
    assert set(pd.read_csv(tmp_path / "windows.csv").video) == {*videos.index} - {*failed.index}
