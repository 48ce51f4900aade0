"""Finding and reading lines of text with PP-OCR, the networks that come in RapidOCR's wheel.

They are run directly: RapidOCR's own pipeline enlarges a strip many times before it looks for text.
"""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import cv2
import numpy as np

from apezoo.onnx_sessions import open_session

SEARCH_WIDTH = 576
LINE_HEIGHT = 48
# In heights of the text. A clock is a long line, and a maker's name is not.
SHORTEST_LINE = 8
WIDEST_GAP = 5

Box = tuple[int, int, int, int]


class _Networks:
    def __init__(self) -> None:
        folder = Path(str(distribution("rapidocr").locate_file("rapidocr/models")))
        self.finder = open_session(folder / "PP-OCRv6_det_small.onnx")
        self.reader = open_session(folder / "PP-OCRv6_rec_small.onnx")
        listed = self.reader.get_modelmeta().custom_metadata_map["character"]
        self.characters = [
            "",
            *listed.split("\n")[: self.reader.get_outputs()[0].shape[2] - 2],
            " ",
        ]


_networks = cache(_Networks)


def _input(image: np.ndarray, width: int, height: int) -> dict[str, np.ndarray]:
    smoothing = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_CUBIC
    sized = cv2.resize(image, (width, height), interpolation=smoothing)
    return {"x": (sized[..., ::-1].astype(np.float32) / 127.5 - 1).transpose(2, 0, 1)[None]}


def long_lines(strip: np.ndarray) -> list[Box]:
    """Left, top, right and bottom of each long line of text in a wide RGB strip, longest first."""
    height, width = strip.shape[:2]
    [[[chances]]] = _networks().finder.run(None, _input(strip, SEARCH_WIDTH, 64))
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
    networks = _networks()
    width = round(squeeze * LINE_HEIGHT * line.shape[1] / line.shape[0])
    [[chances]] = networks.reader.run(None, _input(line, width, LINE_HEIGHT))
    best = chances.argmax(1)
    firsts = np.flatnonzero(np.diff(best, prepend=-1))
    sureness = np.maximum.reduceat(chances.max(1), firsts)[best[firsts] > 0]
    return "".join(networks.characters[n] for n in best[firsts]), sureness.tolist()
