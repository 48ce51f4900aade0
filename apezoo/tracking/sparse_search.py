"""Finding animals in a video by running a detector on few of its frames, and on parts of those."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import cv2
import numpy as np

from apezoo.errors import PluginError
from apezoo.tracking.box_overlap import is_nested, overlaps
from apezoo.tracking.detector import Detections, Detector
from apezoo.tracking.linking import SAME_ANIMAL_IOU, distinct
from apezoo.tracking.scene_change import EmptyViews, Restlessness, brightness, difference, patches
from apezoo.video.decoding import Decoder, VideoInfo
from apezoo.video.reel import reel_of

# Raise it when a change here makes earlier results unlike new ones.
METHOD = 4
# An interval in which an animal came, went or jumped is halved, down to this many parts.
PARTS = 4
# A box that overlaps none in the next examined frame by this much has jumped.
STAYED_IOU = 0.2
# A box has been left or entered, and not merely missed, if this share of it changed.
VACATED_SHARE = 0.25
# Something passed between two examined frames if a frame is this many times more unlike both
# than is tolerated.
PASSING = 1.5
# A part of the frame is at least this share of its shorter side each way, for context.
LEAST_PART = 0.55
PART_MARGIN = 0.08
LARGEST_PART = 0.7
# A box this sure is an animal of its own, even inside another.
CLEAR = 0.85
# Darker frames are brightened to this mean level.
DIM = 0.3

_NONE = Detections(np.zeros((0, 4)), np.zeros(0), [])


class Search:
    """One pass of a detector through one video."""

    def __init__(
        self,
        detector: Detector,
        info: VideoInfo,
        every_s: float,
        threshold: float,
        empty_views: EmptyViews,
    ) -> None:
        self.detector = detector
        self.info = info
        self.every_s = every_s
        self.threshold = threshold
        self.empty_views = empty_views
        self.whole = np.array([0, 0, info.width, info.height], float)
        self.size = detector.input_size(info.width, info.height)
        self.found: dict[int, Detections] = {}
        self.views: dict[int, np.ndarray] = {}
        """The `brightness` of each examined frame."""
        self._images: dict[int, np.ndarray] = {}
        self._cells: dict[int, np.ndarray] = {}
        self._grey = self._looked = False

    def run(self) -> dict[int, Detections]:
        """`distinct` boxes in the video's pixels, for each frame that was examined."""
        intervals = self._intervals()
        with ThreadPoolExecutor(1) as decoding:
            upcoming = decoding.submit(next, intervals, None)
            while images := upcoming.result():
                upcoming = decoding.submit(next, intervals, None)
                self._images = images
                self._cells = {frame: brightness(image) for frame, image in images.items()}
                self._search(list(images))
                examined = self._cells.keys() & self.found.keys()
                self.views |= {frame: self._cells[frame].astype(np.float16) for frame in examined}
        if (
            self.info.frames > 1
            and self._looked
            and not any(len(each.boxes) for each in self.found.values())
        ):
            self.empty_views.add(self._seen)
        self._backdate()
        return self.found

    def _backdate(self) -> None:
        """The tracker looks only ahead, so one that is doubtful at first would start late."""
        for later, frame in pairwise(sorted(self.found, reverse=True)):
            if later - frame > 1:
                own = self.found[frame]
                same = (overlaps(own.boxes[:, None], self._sure(later)) >= SAME_ANIMAL_IOU).any(1)
                raised = np.maximum(own.confidences, same * self.threshold)
                self.found[frame] = own._replace(confidences=raised)

    def _intervals(self) -> Iterator[dict[int, np.ndarray]]:
        """The images from one regular frame to the next."""
        info, reel = self.info, reel_of(self.info)
        if self.every_s * info.frame_rate <= 1:
            grid = np.arange(info.frames).repeat(PARTS)
        else:
            grid = info.frames_at(np.arange(0, info.duration, self.every_s / PARTS))
            grid = np.append(grid, reel.frames[-1:][reel.frames[-1:] > grid[-1]])
        enough = reel.scale == 1 or self.size[0] <= reel.size[0]
        decoded = (reel if enough else Decoder(info, self.size)).images(np.unique(grid).tolist())
        images: dict[int, np.ndarray] = {}
        for start in range(0, max(len(grid) - 1, 1), PARTS):
            frames = grid[start : start + PARTS + 1].tolist()
            images = {frames[0]: images[frames[0]]} if images else {}
            while frames[-1] not in images:
                images.update([next(decoded)])
            yield images

    def _search(self, frames: list[int]) -> None:
        first, last = frames[0], frames[-1]
        if first not in self.found:
            self._begin(first)
        if last not in self.found:
            self._advance(first, last)
        if passing := self._passing(frames):
            middle, cells = passing
            self._examine(frames[middle], first, cells)
            self._learn(
                frames[middle], first, difference(self._cells[first], self._cells[frames[middle]])
            )
        spans = list(pairwise(n for n, frame in enumerate(frames) if frame in self.found))
        while spans:
            a, b = spans.pop()
            if b - a > 1 and (cells := self._sudden(frames[a], frames[b])).any():
                self._examine(frames[middle := (a + b) // 2], frames[a], cells)
                spans += [(a, middle), (middle, b)]

    def _begin(self, frame: int) -> None:
        self._seen = self._cells[frame]
        self._scene = Restlessness(self._seen.shape, (self.info.width, self.info.height))
        if self.every_s and self.empty_views.has(self._seen):
            self.found[frame] = _NONE
            return
        self._examine(frame)
        if self.info.frames == 1 and self._grey:
            self._examine(frame)

    def _advance(self, earlier: int, frame: int) -> None:
        """Only what differs from the detector's last sight of it is looked at again."""
        change = difference(self._seen, self._cells[frame])
        cells = self._scene.changed(change, self._sure(earlier))
        if not self.every_s:
            self._examine(frame)
        elif cells.any():
            looked = self._examine(frame, earlier, cells)
            self._learn(frame, earlier, change * looked)
            # What was not looked at is still compared with its last sight, at the new exposure.
            exposure = np.median(self._cells[frame] - self._seen)
            self._seen = np.where(looked, self._cells[frame], self._seen + exposure)
        else:
            self.found[frame] = self.found[earlier]

    def _learn(self, frame: int, earlier: int, change: np.ndarray) -> None:
        self._scene.learn(change, np.vstack([self.found[n].boxes for n in (earlier, frame)]))

    def _sure(self, frame: int) -> np.ndarray:
        return self.found[frame].boxes[self.found[frame].confidences >= self.threshold]

    def _passing(self, frames: list[int]) -> tuple[int, np.ndarray] | None:
        """The frame between two regular ones that best shows something which neither does."""
        ends = frames[0], frames[-1]
        known = np.vstack([self.found[end].boxes for end in ends])
        # A known animal passes through everything between its two places.
        limit = np.where(
            self._scene.covered(_reach(known)), np.inf, PASSING * self._scene.tolerated
        )
        options = {
            place: patches(
                np.minimum(*(difference(self._cells[e], self._cells[frame]) for e in ends)) > limit
            )
            for place, frame in enumerate(frames[1:-1], 1)
        }
        best = max(options, key=lambda place: options[place].sum(), default=None)
        return (best, options[best]) if best and options[best].any() else None

    def _sudden(self, first: int, second: int) -> np.ndarray:
        """The cells of sure boxes on either frame that have no counterpart on the other."""
        a, b = self.found[first], self.found[second]
        stayed = overlaps(a.boxes[:, None], b.boxes) >= STAYED_IOU
        sure = [each.confidences >= self.threshold for each in (a, b)]
        lone = np.vstack([a.boxes[sure[0] & ~stayed.any(1)], b.boxes[sure[1] & ~stayed.any(0)]])
        changed = self._scene.changed(difference(self._cells[first], self._cells[second]), lone[:0])
        cells = np.zeros_like(changed)
        for box in lone:
            own = self._scene.covered(box[None])
            area = np.prod((box[2:] - box[:2]) / self._scene.cell[:2])
            cells |= own & ((changed & own).sum() >= VACATED_SHARE * area)
        return cells

    def _examine(
        self, frame: int, earlier: int = -1, cells: np.ndarray | None = None
    ) -> np.ndarray:
        """Look where `cells` are, and keep `earlier`'s boxes elsewhere. Returns the cells seen."""
        part, kept = self.whole, _NONE
        self._looked |= cells is None
        if cells is not None and self.detector.general:
            part = self._part(self._scene.extent(cells), self.found[earlier].boxes)
            outside = overlaps(part, self.found[earlier].boxes) == 0
            kept = self.found[earlier].only(np.flatnonzero(outside))
        seen = self._detect(frame, part)
        # A detector misses an animal now in colour and now in grey, so a miss changes over.
        if self.detector.general and not (seen.confidences >= self.threshold).any():
            self._grey = not self._grey
        size = self.info.width, self.info.height
        found = distinct(seen.joined(kept), size, self.threshold)
        self.found[frame] = _whole_animals(found) if self.detector.general else found
        return self._scene.covered(part[None])

    def _part(self, changed: np.ndarray, animals: np.ndarray) -> np.ndarray:
        """A box with room round the change, whose edges cut no known animal."""
        frame, side = self.whole[2:], self.whole[2:].min()
        part = changed
        for _ in range(len(animals) + 1):
            low, high = part[:2] - PART_MARGIN * side, part[2:] + PART_MARGIN * side
            sides = np.minimum(np.maximum(high - low, LEAST_PART * side), frame)
            corner = np.clip((low + high - sides) / 2, 0, frame - sides)
            roomy = np.hstack([corner, corner + sides])
            inside = np.vstack([part, animals[overlaps(roomy, animals) > 0]])
            part = np.hstack([inside[:, :2].min(0), inside[:, 2:].max(0)])
        return self.whole if sides.prod() > LARGEST_PART * frame.prod() else roomy

    def _detect(self, frame: int, part: np.ndarray) -> Detections:
        image = self._images[frame]
        if image.shape[1::-1] != self.size:
            shrinks = image.shape[1] > 1.5 * self.size[0]
            image = cv2.resize(
                image, self.size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
            )
        scale = self.whole[2:] / self.size
        left, top, right, bottom = np.rint(part / np.tile(scale, 2)).astype(int)
        image = np.array(image[top:bottom, left:right])
        results = self.detector.detect(
            [_legible(image, self._grey) if self.detector.general else image]
        )
        if len(results) != 1:
            raise PluginError(
                f"{type(self.detector).__name__} gave {len(results)} results for 1 image; it must "
                "give one for each."
            )
        boxes, confidences, classes = results[0]
        boxes = (np.reshape(boxes, (-1, 4)) + np.tile([left, top], 2)) * np.tile(scale, 2)
        return Detections(boxes, np.asarray(confidences, float), classes)


def _reach(boxes: np.ndarray) -> np.ndarray:
    """Each grown by half its length."""
    return boxes + (boxes[:, 2:] - boxes[:, :2]).max(1, keepdims=True) * [-1, -1, 1, 1] / 2


def _whole_animals(found: Detections) -> Detections:
    """Of `distinct` boxes, the surest first. Doubtful ones also go round limbs and round groups."""
    kept: list[int] = []
    for place, box in enumerate(found.boxes):
        if found.confidences[place] >= CLEAR or not is_nested(box, found.boxes[kept]):
            kept.append(place)
    return found.only(np.array(kept, int))


def _legible(image: np.ndarray, grey: bool) -> np.ndarray:
    if (level := max(image[::4, ::4].mean(), 2) / 255) < DIM:
        curve = (np.arange(256) / 255) ** (np.log(DIM) / np.log(level))
        image = cv2.LUT(image, np.rint(255 * curve).astype(np.uint8))
    return (
        cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB) if grey else image
    )
