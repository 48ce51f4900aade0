"""Checks of the components that look at frames: extractors and detectors."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

from apezoo.errors import PluginError
from apezoo.extraction import Compute, Extractor, Frame, Span, WindowExtractor
from apezoo.storage import digest
from apezoo.testing._contract import Options, maker, pickled, require
from apezoo.testing.example_video import copied, example_frames, example_video, require_files_in_key
from apezoo.tracking.detector import Detector
from apezoo.tracking.namer import Namer
from apezoo.tracking.species_list import load_species
from apezoo.video.crop_plan import window_arrays
from apezoo.video.decoding import probe
from apezoo.video.tracks import Track

SIZE = 16
FRAMES = 2


def check_extractor(extractor: Extractor, *, frames: Sequence[Frame] = ()) -> np.ndarray:
    """Returns the crops that it made."""
    frames, key = frames or example_frames(), digest(extractor.key)
    try:
        made = extractor.extract(frames, SIZE, Compute())
    except PluginError as error:
        raise AssertionError(f"Contract broken: {error}") from error
    shapes = [(len(frame.regions), SIZE, SIZE, extractor.channels) for frame in frames]
    require([each.shape for each in made] == shapes, f"extract must give the shapes {shapes}")
    crops = np.concatenate(made)
    require(crops.dtype == np.uint8, f"extract must give uint8, not {crops.dtype}")
    require(digest(extractor.key) == key, "extracting must not change a public attribute")
    copy = pickled(extractor)
    require(digest(copy.key) == key, "an extractor's public attributes must be plain settings")
    alone = copy.extract(frames[-1:], SIZE, Compute())[0]
    require(np.array_equal(alone, made[-1]), "a frame's crops must depend on that frame alone")
    _require_mirror(extractor, crops)
    resized = extractor.resize(crops[0], 9)
    require(resized.shape == (9, 9, extractor.channels), "resize must keep the channels")
    require(extractor.preview(crops[0]).shape == (SIZE, SIZE, 3), "preview must give RGB")

    def run(each: Any, video: Path) -> np.ndarray:
        moved = [replace(frame, video=video) for frame in frames]
        return np.concatenate(each.extract(moved, SIZE, Compute()))

    require_files_in_key(extractor, frames[0].video, run)
    with copied(frames[0].video) as low, copied(frames[0].video) as high:
        heard = [run(pickled(extractor), example_video(*x)) for x in [(low, 300), (high, 3000)]]
    rule = "what it makes of the sound would be cropped to the animal, so use a WindowExtractor"
    require(np.array_equal(heard[0], heard[1]), rule)
    return crops


def check_window_extractor(extractor: WindowExtractor, video: Path) -> np.ndarray:
    """Returns its arrays for two windows: one of the whole frame, and one of a track."""

    def run(each: Any, path: Path, which: slice = slice(None)) -> np.ndarray:
        info = probe(path)
        frames = np.arange(FRAMES + 1).clip(max=info.frames - 1)
        whole = Track("1", frames[:1], np.array([[0.0, 0, info.width, info.height]]))
        spans = [
            Span(times[0], times[-1] + 1 / info.frame_rate, numbers, times, track)
            for numbers, track in [(frames[:-1], None), (frames[1:], whole)]
            for times in [info.times[numbers]]
        ]
        try:
            return np.stack(list(window_arrays(each, info, spans[which], SIZE, Compute())))
        except PluginError as error:
            raise AssertionError(f"Contract broken: {error}") from error

    key = digest(extractor.key)
    with copied(video) as copy:
        arrays, alone = run(extractor, copy), run(pickled(extractor), copy, slice(1, 2))
    require(digest(extractor.key) == key, "extracting must not change a public attribute")
    require(np.allclose(alone, arrays[1:], atol=1e-5), "a window's array must depend on it alone")
    _require_mirror(extractor, arrays)
    require_files_in_key(extractor, video, run)
    return arrays


def _require_mirror(extractor: Extractor | WindowExtractor, made: np.ndarray) -> None:
    kept = made.copy()
    mirrored = extractor.mirror(made)
    require(np.array_equal(made, kept), "mirror must not change its argument")
    require(
        np.allclose(extractor.mirror(mirrored), kept, atol=1e-5), "mirroring twice must undo itself"
    )


def check_namer(name: str, options: Options = None) -> None:
    """It loads the namer's weights."""
    namer, species = pickled(maker("namers", name, options, Namer)()), load_species()
    with TemporaryDirectory() as folder:
        video = probe(example_video(Path(folder, "example.mp4")))
        track = Track("1", np.array([0, 1]), np.array([[8.0, 8, 40, 40]] * 2))
        for subject in (track, None):
            looks = list(namer.chances(video, subject, species, Compute()))
            require(looks, "there must be at least one look")
            for look in looks:
                require(all(isinstance(key, str) for key in look), "a look's keys must be names")
                require(min(look.values()) >= 0 < sum(look.values()), "chances must be positive")


def check_detector(name: str, options: Options = None) -> None:
    """It loads the detector's weights."""
    detector = pickled(maker("detectors", name, options, Detector)())
    detector.load(Compute())
    size = detector.input_size(*example_frames()[0].image.shape[1::-1])
    images = [cv2.resize(frame.image, size) for frame in example_frames()[:2]]
    found = detector.detect(images)
    require(len(found) == len(images), "detect must answer for each image")
    for boxes, confidences, classes in found:
        require(boxes.shape == (len(classes), 4), "boxes must be [N, 4], with a class for each")
        require((boxes[:, :2] <= boxes[:, 2:]).all(), "a box must be left, top, right, bottom")
        require(confidences.shape == (len(classes),), "each box needs a confidence")
        require(((confidences >= 0) & (confidences <= 1)).all(), "confidences must be 0 to 1")
