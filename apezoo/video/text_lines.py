"""Finding and reading lines of text with PP-OCR, the networks that come in RapidOCR's wheel.

They are run directly: RapidOCR's own pipeline enlarges a strip many times before it looks for text.
"""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import cv2
import numpy as np

from apezoo.compiled import Compiled
from apezoo.storage import cached_json

FINDER, READER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
SEARCH_WIDTH = 576
LINE_HEIGHT = 48
# In heights of the text. A clock is a long line, and a maker's name is not.
SHORTEST_LINE = 8
WIDEST_GAP = 5

Box = tuple[int, int, int, int]


def _published(name: str) -> tuple[Path, object]:
    """A network's file, and a key for it."""
    rapidocr = distribution("rapidocr")
    return Path(str(rapidocr.locate_file(f"rapidocr/models/{name}"))), (name, rapidocr.version)


@cache
def _network(name: str) -> Compiled:
    path, key = _published(name)
    return Compiled(path.read_bytes, key)


@cache
def _characters() -> list[str]:
    """By the reader's outputs, of which the first stands for none."""
    path, key = _published(READER)

    def listed() -> str:
        import onnx

        return next(tag.value for tag in onnx.load(path).metadata_props if tag.key == "character")

    return ["", *cached_json(key, listed).removesuffix("\n").split("\n"), " "]


def _input(image: np.ndarray, width: int, height: int) -> np.ndarray:
    smoothing = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_CUBIC
    sized = cv2.resize(image, (width, height), interpolation=smoothing)
    return (sized[..., ::-1].astype(np.float32) / 127.5 - 1).transpose(2, 0, 1)[None]


def long_lines(strip: np.ndarray) -> list[Box]:
    """Left, top, right and bottom of each long line of text in a wide RGB strip, longest first."""
    height, width = strip.shape[:2]
    [[[chances]]] = _network(FINDER)(_input(strip, SEARCH_WIDTH, 64))
    marked = (cv2.resize(chances, (width, height)) > 0.3).astype(np.uint8)
    words = cv2.connectedComponentsWithStats(marked)[2][1:].tolist()
    lines: list[list[int]] = []
    for left, top, wide, high, _ in sorted(words):
        for line in lines:
            # The finder marks only the middle half of the letters' height.
            near = left - line[2] < 2 * WIDEST_GAP * (line[3] - line[1])
            if near and line[1] <= top + high / 2 <= line[3]:
                line[1:] = min(line[1], top), max(line[2], left + wide), max(line[3], top + high)
                break
        else:
            lines.append([left, top, left + wide, top + high])
    boxes = []
    for left, top, right, bottom in sorted(lines, key=lambda line: line[0] - line[2]):
        high = bottom - top
        if right - left >= SHORTEST_LINE * high >= SHORTEST_LINE * height / 24:
            # Wide margins take in an AM or PM that the finder missed.
            rise = round(0.7 * high)
            boxes.append(
                (max(left - 2 * high, 0), max(top - rise, 0), right + 5 * high, bottom + rise)
            )
    return boxes


def read_line(line: np.ndarray, squeeze: float) -> tuple[str, list[float]]:
    """The text, and how sure each character is. A line squeezed narrower is quicker to read."""
    width = round(squeeze * LINE_HEIGHT * line.shape[1] / line.shape[0])
    [[chances]] = _network(READER)(_input(line, width, LINE_HEIGHT))
    best = chances.argmax(1)
    firsts = np.flatnonzero(np.diff(best, prepend=-1))
    sureness = np.maximum.reduceat(chances.max(1), firsts)[best[firsts] > 0]
    return "".join(_characters()[n] for n in best[firsts]), sureness.tolist()
