"""Camcorder and half-copied files, generated: a white square crosses a grey picture."""

from fractions import Fraction

import av
import numpy as np
import pytest

from apezoo.config.sampling import Sampling
from apezoo.video.decoding import Decoder, probe
from apezoo.video.video_files import find_videos
from apezoo.video.windows import cut_windows


def picture(left, width=16):
    image = np.full((64, 160, 3), 40, np.uint8)
    image[24:40, left : left + width] = 230
    return image


def write(path, images, codec="libx264", first=0, shape=1, sound=False, options=None, **container):
    with av.open(str(path), "w", container.pop("format", None), container) as file:
        stream = file.add_stream(codec, 25, {"g": "12"} | (options or {}), width=160, height=64)
        stream.codec_context.sample_aspect_ratio = Fraction(shape)
        if sound:
            audio = file.add_stream("aac", 8000, layout="mono")
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 24000), "f4"), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            file.mux(audio.encode(silence) + audio.encode())
        for number, image in enumerate(images, first):
            frame = av.VideoFrame.from_ndarray(image, "rgb24")
            frame.pts, frame.time_base = number, Fraction(1, 25)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def crossing(frames=range(25)):
    return [picture(2 * n) for n in frames]


def decoded(path):
    decoder = Decoder(info := probe(path))
    images = [image for _, image in decoder.images(range(info.frames))]
    assert not decoder.lost
    return images


def numbers(path):
    return [round(np.argmax(image[32, :, 1] > 128) / 2) for image in decoded(path)]


@pytest.mark.parametrize("codec", ["libx264", "mpeg2video"])
@pytest.mark.parametrize("clocks", [(0, 0, 0), (500, 100, 90000)])
def test_joined_recordings_follow_one_another(tmp_path, codec, clocks):
    parts = [
        write(tmp_path / "part.ts", crossing(range(20 * n, 20 * n + 20)), codec, first).read_bytes()
        for n, first in enumerate(np.add(clocks, 10).tolist())
    ]
    (path := tmp_path / "joined.MTS").write_bytes(b"".join(parts))
    assert not probe(path).damage
    np.testing.assert_allclose(probe(path).times, np.arange(60) / 25, atol=1e-6)
    assert numbers(path) == list(range(60))


def test_interlaced_frames_are_not_combed(tmp_path):
    woven = [picture(12 * n) for n in range(10)]
    for n, image in enumerate(woven):
        image[1::2] = picture(12 * n + 6)[1::2]
    options = {"flags": "+ildct+ilme", "x264-params": "tff=1", "crf": "5"}
    images = np.array(decoded(write(tmp_path / "i.ts", woven, options=options)), float)
    combing = [abs(np.diff(np.array(i, float)[:, 26:38], axis=1)).mean() for i in (images, woven)]
    assert combing[0] < combing[1] / 10
    assert [abs(np.argmax(i[32, :, 1] > 128) - 12 * n - 3) for n, i in enumerate(images)] == [
        3
    ] * 10


def bits(*fields):
    """An H.264 unit: text is taken as bits, and a number is Exp-Golomb coded."""
    text = "".join(
        f if isinstance(f, str) else f"{f + 1:b}".zfill(2 * (f + 1).bit_length() - 1)
        for f in fields
    )
    text += "0" * (-len(text) % 8)
    return int(text, 2).to_bytes(len(text) // 8, "big")


def test_two_field_packets_are_one_frame(tmp_path):
    """No encoder at hand writes field pictures, so these are uncompressed 16x16 fields."""
    start, clock = b"\0\0\0\1", f"{0x01010101:032b}{50 * 0x01010101:032b}"
    sequence = bits(
        f"{77:08b}{0:08b}{30:08b}", 0, 4, 2, 2, "0", 0, 0, "00101", "00001", clock, "100001"
    )
    header = (
        start
        + b"\x67"
        + sequence
        + start
        + b"\x68"
        + bits(0, 0, "00", 0, 0, 0, "000", 0, 0, 0, "0001")
    )
    with av.open(str(path := tmp_path / "fields.ts"), "w") as file:
        stream = file.add_mux_stream("h264", 25, width=16, height=32)
        for field in range(40):
            frame, key = field // 2, field == 0
            marking = (0, "00") if key else ("0",)
            head = bits(0, 7, 0, f"{frame:08b}", f"1{field % 2}", *marking, 0, 25)
            pixels = bytes([30 + 8 * frame] * 256 + [128] * 128)
            unit = start + (b"\x65" if key else b"\x61") + head + pixels + b"\x80"
            packet = av.Packet(header * key + unit)
            packet.stream, packet.time_base = stream, Fraction(1, 50)
            packet.pts = packet.dts = field
            file.mux(packet)
    info = probe(path)
    assert (info.frames, info.frame_rate, info.damage) == (20, 25, "")
    assert (np.diff([np.median(image) for image in decoded(path)]) > 0).all()


@pytest.mark.parametrize(("shape", "stored"), [("4/3", 12), ("1/2", 32)])
def test_a_square_is_square_whatever_the_pixels(tmp_path, shape, stored):
    path = write(tmp_path / "a.mp4", [picture(48, stored)] * 3, shape=shape)
    square = decoded(path)[0][..., 1] > 128
    assert (square.any(0).sum(), square.any(1).sum()) == (16, 16)
    assert probe(path).stretch == pytest.approx((Fraction(shape), 1), abs=0.01)


def test_times_are_a_players_when_the_sound_starts_first(tmp_path):
    info = probe(write(tmp_path / "late.mp4", crossing(range(50)), first=25, sound=True))
    assert (info.start, info.duration) == pytest.approx((1, 3))
    sampling = Sampling(frames=25, stride=1)
    assert cut_windows(info, sampling, (1, 2))[0].frames.tolist() == list(range(25))
    assert [w.start_s for w in cut_windows(info, sampling, (0, info.duration))] == [1, 2]


@pytest.mark.parametrize("zeros", [True, False])
@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.avi", "mpeg4"), ("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.ts", "libx264")],
)
def test_a_half_copied_file_is_damaged(tmp_path, name, codec, zeros):
    noise = np.random.default_rng(0).integers(0, 25, (48, 64, 160, 3), np.uint8)
    index_first = {"movflags": "faststart"} if name == "a.mp4" else {}
    quality = {"crf": "10"} if codec == "libx264" else {"qmax": "2"}
    path = write(
        tmp_path / name, crossing(range(48)) + noise, codec, options=quality, **index_first
    )
    whole = path.read_bytes()
    assert not probe(path).damage
    if name != "a.ts":
        path.write_bytes(whole + bytes(20000))
        assert (probe(path).frames, probe(path).damage) == (48, "")
    half = len(whole) // 2 + 1
    path.write_bytes(whole[:half] + bytes(half * zeros))
    assert probe(path).damage
    assert 15 < probe(path).frames < 28
    assert numbers(path) == list(range(probe(path).frames))


def test_a_search_names_what_it_passes_over(tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("APEZOO_QUIET", raising=False)
    write(tmp_path / "pi.h264", crossing())
    write(tmp_path / "pro.mxf", crossing(), "mpeg2video")
    write(tmp_path / "cam.TOD", crossing(), "mpeg2video", format="mpegts")
    for name in ("a.JPG", "b.cine", "$RECYCLE.BIN/S-1/$R1.mp4", "out/store/run.json", "out/a.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    videos = find_videos([tmp_path]).named()
    assert list(videos) == ["cam.TOD", "pi.h264", "pro.mxf"]
    for path in videos.values():
        assert (numbers(path), probe(path).damage) == (list(range(25)), "")
    said = capsys.readouterr().err
    assert "1 file in" in said
    assert "b.cine" in said
