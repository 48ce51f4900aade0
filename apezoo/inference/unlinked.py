"""Another program's detections, which have yet to be linked into tracks."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from apezoo.data.tracks import Track
from apezoo.data.video import VideoInfo
from apezoo.errors import DataError
from apezoo.inference.boxes import MOST_ASTRAY, Boxes, made_for_another
from apezoo.inference.detector import Detections
from apezoo.inference.tracking import distinct, link
from apezoo.storage import digest

_NOTHING = Detections(np.zeros((0, 4)), np.zeros(0), ())


class Unlinked(Boxes):
    """`examined` includes the blank frames. `relative` boxes are in shares of the frame."""

    def __init__(
        self,
        found: Mapping[int, Detections],
        examined: Iterable[int],
        threshold: float,
        *,
        relative: bool = False,
    ) -> None:
        self.found = found
        self.examined = np.array(sorted({*examined, *found}), int)
        self.threshold = threshold
        self.relative = relative
        plain = [(n, [np.asarray(part).tolist() for part in found[n]]) for n in sorted(found)]
        self.key = digest(plain, self.examined.tolist(), threshold)

    def tracks(self, info: VideoInfo) -> Sequence[Track]:
        size = info.width, info.height
        scale = [*size, *size] if self.relative else 1
        inside = self.examined[(self.examined >= 0) & (self.examined < info.frames)]
        if len(inside) < MOST_ASTRAY * len(self.examined) and not info.damage:
            raise DataError(made_for_another(info))
        corners = np.vstack([_NOTHING.boxes, *(each.boxes for each in self.found.values())]) * scale
        if (corners[:, :2] >= size).any(1).sum() > MOST_ASTRAY * len(corners):
            raise DataError(made_for_another(info))
        found = {}
        for frame in inside.tolist():
            own = self.found.get(frame, _NOTHING)
            found[frame] = distinct(own._replace(boxes=own.boxes * scale), size, self.threshold)
        return link(info, found, self.threshold)
