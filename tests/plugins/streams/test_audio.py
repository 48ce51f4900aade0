import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import audio_utils

import apezoo
from apezoo import testing
from apezoo.plugin_api import sound_of
from apezoo.testing.example_video import write_with_sound
from apezoo.video.decoding import probe
from apezoo_plugins.streams import audio
from support.tiny import beside_rgb, moving_patch, write_video

RATE = audio.RATE
IMAGES = moving_patch((0, 0), 48)


def test_the_spectrogram_is_transformers_log_mel():
    wave = np.random.default_rng(0).normal(0, 0.1, 512 + 15 * 128).astype(np.float32)
    filters = audio_utils.mel_filter_bank(257, 64, 20, 8000, RATE, mel_scale="htk")
    window = audio_utils.window_function(512, "hann")
    power = audio_utils.spectrogram(
        wave, window, 512, 128, power=2, center=False, mel_filters=filters
    )
    expected = np.log1p(power.T / audio.FLOOR) / 10
    np.testing.assert_allclose(audio.spectrogram(wave, 16), expected, atol=1e-4)


@given(st.integers(300, 10 * RATE - 300))
def test_no_click_falls_between_steps(place):
    wave = np.zeros(10 * RATE, np.float32)
    wave[place] = 1
    loudness = audio.spectrogram(wave, 8).mean(1)
    assert loudness.max() > 0.5
    assert abs(loudness.argmax() + 0.5 - 8 * place / len(wave)) < 0.55


@pytest.mark.parametrize(
    ("name", "video_codec", "sound_codec", "delay"),
    [
        ("a.mp4", "libx264", "aac", 0),
        ("a.avi", "mjpeg", "pcm_s16le", 0),
        ("a.mts", "libx264", "ac3", 5),
    ],
)
def test_sound_keeps_time_with_the_frames(tmp_path, name, video_codec, sound_codec, delay):
    """Stereo at 48 kHz, with a beep at 1 s, in a file whose clock starts at `delay`."""
    times = np.arange(96_000) / 48_000
    beep = np.sin(2 * np.pi * 500 * times) * ((times >= 1) & (times < 1.2)) / 2
    with av.open(str(tmp_path / name), "w") as container:
        pictures = container.add_stream(video_codec, 24, width=64, height=48)
        pictures.cctx.pix_fmt = "yuvj420p" if video_codec == "mjpeg" else "yuv420p"
        sound = container.add_stream(sound_codec, 48_000, layout="stereo")
        for index, image in enumerate(IMAGES):
            frame = av.VideoFrame.from_ndarray(image, "rgb24")
            frame.pts = 24 * delay + index
            container.mux(pictures.encode(frame))
        samples = av.AudioFrame.from_ndarray(np.float32([beep, beep]), "fltp", "stereo")
        samples.rate, samples.pts = 48_000, 48_000 * delay
        container.mux([*pictures.encode(), *sound.encode(samples), *sound.encode()])
    stretches = [(0.5, 1.5), (0.9, 3.0), (-1.0, 1.1)]
    waves = sound_of(probe(tmp_path / name), stretches, RATE)
    for (start, end), wave in zip(stretches, waves, strict=True):
        assert len(wave) == round((end - start) * RATE)
        assert start + np.argmax(np.abs(wave) > 0.2) / RATE == pytest.approx(1, abs=0.02)


def test_an_image_encoder_can_take_it():
    testing.check_stream("audio", {"layout": "image"})


@pytest.fixture(scope="module")
def heard(tmp_path_factory):
    """Generated clips whose pictures say nothing: drumming, calls, and no sound at all."""
    folder, random = tmp_path_factory.mktemp("heard"), np.random.default_rng(0)
    rows, times = ["video,behaviour,split"], np.arange(RATE) / RATE
    for number in range(24):
        behaviour = ["drumming", "calling", "resting"][number % 3]
        images = moving_patch((0, 0), 24, seed=number)
        path = folder / f"{number}.mp4"
        beats = (times * random.uniform(4, 7) + random.random()) % 1
        wave = {
            "drumming": np.exp(-12 * beats) * np.sin(2 * np.pi * random.uniform(60, 110) * times),
            "calling": np.sin(2 * np.pi * random.uniform(500, 900) * (times + 0.2 * times**2)),
            "resting": 0 * times,
        }[behaviour] * random.uniform(0.1, 0.6) + random.normal(0, 0.01, RATE)
        if behaviour == "resting" and number % 2:
            write_video(path, images)
        else:
            write_with_sound(path, images, wave)
        rows.append(f"{path.name},{behaviour},{'train' if number < 15 else 'test'}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder / "labels.csv"


@pytest.mark.parametrize("streams", [["audio"], ["audio", "rgb"]], ids="+".join)
def test_behaviours_that_differ_only_in_sound_are_learnt(heard, tmp_path, no_plots, streams):
    stream = {"type": "audio", "encoder": "sequence", "seconds": 0.5, "size": 32}
    trained = apezoo.train(beside_rgb(streams, stream), heard, tmp_path)
    assert trained.metrics["top1"] == 1
    assert any("audio: no sound in" in note for note in trained.metrics["notes"])
    model = apezoo.load(tmp_path / "model")
    for name, behaviour in [("21.mp4", "drumming"), ("23.mp4", "resting")]:
        assert set(model.predict(heard.with_name(name), boxes="none").windows.behaviour) == {
            behaviour
        }
