"""`check_stream` catches what would otherwise train without a word."""

import cv2
import numpy as np
import pytest

import apezoo
from apezoo import testing
from apezoo.plugin_api import sound_of
from apezoo.testing.example_video import example_video
from apezoo.video.decoding import probe
from apezoo_plugins.streams.audio import spectrogram


class SoundAsPicture(apezoo.Extractor):
    def render(self, frame):
        (wave,) = sound_of(probe(frame.video), [(0, 0.1)], 16_000)
        image = cv2.resize(100 * spectrogram(wave, 8), frame.image.shape[1::-1])
        return np.dstack([image] * 3).astype(np.uint8)


class OtherSize(apezoo.Extractor):
    def render(self, frame):
        return np.zeros((128, 128, 3), np.uint8)


class UnlistedPicture(apezoo.Extractor):
    def render(self, frame):
        return frame.image // int(frame.video.with_suffix(".txt").read_text())


class Unlisted(apezoo.WindowExtractor):
    def shape(self, frames, size):
        return (3,)

    def extract(self, video, spans, size, compute):
        return [[len(video.path.with_suffix(".txt").read_text())] * 3 for _ in spans]


class Listed(Unlisted):
    def files(self, video):
        return [video.with_suffix(".txt")]


class Misshapen(Listed):
    def shape(self, frames, size):
        return frames, 3


def check(extractor, folder):
    stream = type("Probe", (apezoo.Stream,), {"extractor": lambda _: extractor()})
    apezoo.register("streams", "probe", stream)
    (folder / "v.txt").write_text("2")
    (folder / "v.notes").write_text("read by nothing")
    testing.check_stream("probe", video=example_video(folder / "v.mp4"))


@pytest.mark.parametrize(
    ("extractor", "rule"),
    [
        (SoundAsPicture, "sound would be cropped to the animal"),
        (OtherSize, "use a WindowExtractor"),
        (UnlistedPicture, r"reads v\.txt, so `files` must list"),
        (Unlisted, r"reads v\.txt, so `files` must list"),
        (Misshapen, r"gave the shape \(3,\)"),
    ],
)
def test_a_mistake_is_named(tmp_path, extractor, rule):
    with pytest.raises(AssertionError, match=rule):
        check(extractor, tmp_path)


def test_a_listed_file_passes_and_is_left_as_it_was(tmp_path):
    check(Listed, tmp_path)
    assert (tmp_path / "v.txt").read_text() == "2"
