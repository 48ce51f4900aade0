"""Another program's detections, which have yet to be linked into tracks."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from apezoo.storage import digest
from apezoo.tracking.box_files import TrackSource
from apezoo.tracking.detector import Detections
from apezoo.tracking.linking import distinct, link
from apezoo.video.box_fit import require_own
from apezoo.video.decoding import VideoInfo
from apezoo.video.tracks import Track

_NOTHING = Detections(np.zeros((0, 4)), np.zeros(0), ())


class Unlinked(TrackSource):
    """`examined` includes the blank frames. `relative` boxes are in shares of the frame."""

    detected = True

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
        frames = np.repeat(list(self.found), [len(each.boxes) for each in self.found.values()])
        boxes = np.vstack([_NOTHING.boxes, *(each.boxes for each in self.found.values())])
        require_own(info, frames, boxes * scale)
        # A blank frame that the video lacks tells of another video too.
        require_own(info, self.examined, np.tile([0, 0, *size], (len(self.examined), 1)))
        found = {}
        for frame in inside.tolist():
            own = self.found.get(frame, _NOTHING)
            found[frame] = distinct(own._replace(boxes=own.boxes * scale), size, self.threshold)
        return link(info, found, self.threshold)
