"""What an unchanged picture says of a detector's boxes: a missed sitter, or a tree by a path."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from apezoo.tracking.box_overlap import is_nested, overlaps
from apezoo.tracking.detector import Detections
from apezoo.tracking.scene_change import ARRIVAL, difference

# A box shows the same thing on two frames if less than this share of it has changed.
STAYED_SHARE, UNTOUCHED_SHARE, LIFELESS_SHARE = 0.25, 0.1, 0.05
WITNESSES = 8
# A living animal seldom stays motionless for this long, so only then does stillness tell.
LEAST_STILL_S = 3.0


class Stillness:
    """`views` holds the `brightness` of each examined frame."""

    def __init__(self, views: Mapping[int, np.ndarray], size: tuple[int, int]) -> None:
        self.views = views
        self.size = size
        self._witnesses = _spread(sorted(views))
        self._changes = lru_cache(maxsize=64)(self._changed_cells)

    def _changed_cells(self, first: int, second: int) -> np.ndarray:
        return difference(*(self.views[n].astype(np.float32) for n in (first, second))) > ARRIVAL

    def changed_share(self, box: np.ndarray, first: int, second: int) -> float:
        changed = self._changes(first, second)
        cells = box.reshape(2, 2) / self.size * changed.shape[::-1]
        (left, top), (right, bottom) = np.floor(cells[0]).astype(int), np.ceil(cells[1]).astype(int)
        return float(changed[top:bottom, left:right].mean())

    def with_missed(self, found: Mapping[int, Detections]) -> dict[int, Detections]:
        """A live box also stands on earlier and later frames, until what it holds changes."""
        filled = dict(found)
        for frames in (sorted(found), sorted(found, reverse=True)):
            carried: list[tuple[int, Detections]] = []
            for frame in frames:
                waiting, carried = carried, []
                for seen_on, one in waiting:
                    box = one.boxes[0]
                    if not is_nested(box, filled[frame].boxes) and (
                        self.changed_share(box, seen_on, frame) < STAYED_SHARE
                    ):
                        filled[frame] = filled[frame].joined(one)
                        carried.append((seen_on, one))
                singly = (found[frame].only(np.array([n])) for n in range(len(found[frame].boxes)))
                carried += [
                    (frame, one) for one in singly if not self.is_lifeless([frame], one.boxes)
                ]
        return filled

    def is_lifeless(self, frames: Sequence[int], boxes: np.ndarray) -> bool:
        """Whether most of a track's boxes look the same through most of the video."""
        shares = [
            self.changed_share(boxes[place], other, frames[place])
            for place in _spread(range(len(frames)), 3)
            for other in self._witnesses
            if other != frames[place]
        ]
        return bool(shares and np.median(shares) < LIFELESS_SHARE)

    def bystanders(self, frames: Sequence[int], boxes: np.ndarray) -> np.ndarray:
        """Of one track's boxes, those that looked the same while its animal was elsewhere."""
        witnesses = _spread(range(len(frames)))
        return np.array(
            [
                any(
                    not overlaps(box, boxes[other])
                    and self.changed_share(box, frames[other], frame) < UNTOUCHED_SHARE
                    for other in witnesses
                )
                for frame, box in zip(frames, boxes, strict=True)
            ]
        )


def _spread(values: Sequence[int], most: int = WITNESSES) -> list[int]:
    return [values[place] for place in np.unique(np.linspace(0, len(values) - 1, most).astype(int))]
