"""Checks of the components that look at frames: extractors and detectors."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from apezoo.extraction import Compute, Extractor, Frame, Region
from apezoo.storage import digest
from apezoo.testing._checking import Options, maker, pickled, require
from apezoo.tracking.detector import Detector

SIZE = 16


def check_extractor(extractor: Extractor, *, frames: Sequence[Frame] = ()) -> np.ndarray:
    """Returns the crops that it made."""
    frames, key = frames or example_frames(), digest(extractor.key)
    made = extractor.extract(frames, SIZE, Compute())
    shapes = [(len(frame.regions), SIZE, SIZE, extractor.channels) for frame in frames]
    require([each.shape for each in made] == shapes, f"extract must give the shapes {shapes}")
    crops = np.concatenate(made)
    require(crops.dtype == np.uint8, f"extract must give uint8, not {crops.dtype}")
    require(digest(extractor.key) == key, "extracting must not change a public attribute")
    copy = pickled(extractor)
    require(digest(copy.key) == key, "an extractor's public attributes must be plain settings")
    alone = copy.extract(frames[-1:], SIZE, Compute())[0]
    require(np.array_equal(alone, made[-1]), "a frame's crops must depend on that frame alone")
    kept = crops.copy()
    mirrored = extractor.mirror(crops)
    require(np.array_equal(crops, kept), "mirror must not change its argument")
    require(np.array_equal(extractor.mirror(mirrored), kept), "mirroring twice must undo itself")
    resized = extractor.resize(crops[0], 9)
    require(resized.shape == (9, 9, extractor.channels), "resize must keep the channels")
    require(extractor.preview(crops[0]).shape == (SIZE, SIZE, 3), "preview must give RGB")
    return crops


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


def example_frames() -> list[Frame]:
    """Three frames in which a textured patch crosses a textured ground."""
    random = np.random.default_rng(0)
    ground = cv2.resize(random.integers(0, 120, (12, 16, 3), np.uint8), (64, 48))
    patch = cv2.resize(random.integers(130, 256, (5, 5, 3), np.uint8), (20, 20))
    images = [ground.copy() for _ in range(4)]
    for index, image in enumerate(images):
        image[12:32, 10 + 2 * index : 30 + 2 * index] = patch
    regions = Region((4, 6, 44, 40), (10, 12, 34, 32)), Region((0, 0, 64, 48), (0, 0, 64, 48))
    return [
        Frame(Path("example.mp4"), index, images[index], images[index + 1], 1, regions, ground.copy)
        for index in range(3)
    ]
