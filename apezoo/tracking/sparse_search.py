"""Finding animals in a video by running a detector on few of its frames."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from itertools import pairwise
from math import ceil
from typing import Annotated, Any

import cv2
import numpy as np
from pydantic import Field

from apezoo import registry
from apezoo.config.spec import Part
from apezoo.config.validation import validate
from apezoo.errors import ApezooError, PluginError
from apezoo.extraction import Compute
from apezoo.storage import digest
from apezoo.tracking.box_files import TrackSource
from apezoo.tracking.detector import Detections, Detector
from apezoo.tracking.linking import distinct, link, overlaps
from apezoo.video.decoding import Decoder, VideoInfo
from apezoo.video.tracks import Track

DetectorSource = str | Mapping[str, Any] | None

# An interval in which an animal came, went or jumped is halved, down to this many parts.
PARTS = 4
# A box that overlaps none in the next examined frame by this much has jumped.
STAYED_IOU = 0.2
INTERVALS_AT_ONCE = 4
# A frame has its predecessor's boxes if no block of it differs by this many grey levels.
BLOCK_PIXELS = 8
LEAST_CHANGE = 5
LONGEST_REUSE_S = 5.0
# A camera's clock ticks within this share of the frame, at its top or bottom.
CLOCK_SHARE = 0.1


class Detecting(Part):
    """A detector with its options, and how it is used."""

    type: Annotated[str, Field(max_length=100)] = "detr"
    every_s: Annotated[float, Field(ge=0, le=60)] = 1.0
    """Seconds between examined frames, where nothing sudden happens; 0 examines every frame."""
    threshold: Annotated[float, Field(gt=0, le=1)] = Detector.threshold
    """A box this sure starts a track. Each detector has its own default."""

    @classmethod
    def of(cls, source: DetectorSource) -> "Detecting":
        given = validate(cls, source or {}, "the detector's options")
        if "threshold" not in given.model_fields_set:
            own = registry.find("detectors", given.type).load().threshold
            given = given.model_copy(update={"threshold": own})
        return given.resolved("detectors")

    def settings(self) -> dict[str, Any]:
        """Everything that decides the boxes."""
        identity = self.build("detectors").identity()
        return self.model_dump(mode="json") | ({"files": digest(identity)} if identity else {})


_loading = threading.Lock()
_last_loaded: dict[object, Detector] = {}


class DetectedBoxes(TrackSource):
    """Any video's boxes. It holds no weights, so it is cheap to send to a worker."""

    def __init__(self, detecting: Detecting, compute: Compute) -> None:
        self.detecting = detecting
        self.compute = compute
        self._bare: Detector = detecting.build("detectors")
        self._options = digest(detecting.options, self._bare.identity())

    @property
    def detector(self) -> Detector:
        """Loaded once in each process, however many videos or calls there are."""
        key = type(self._bare), self._options, self.compute
        with _loading:
            if key not in _last_loaded:
                _last_loaded.clear()
                bare = deepcopy(self._bare)
                try:
                    bare.load(self.compute)
                except ApezooError:
                    raise
                except Exception as error:
                    raise PluginError(
                        f"The detector '{self.detecting.type}' cannot be loaded "
                        f"({type(error).__name__}: {error}); check its options."
                    ) from error
                _last_loaded[key] = bare
            return _last_loaded[key]

    def tracks(self, info: VideoInfo) -> Sequence[Track]:
        found = Search(self.detector, self.detecting, info).run()
        return link(info, found, self.detecting.threshold)


class Search:
    """One pass of a detector through one video."""

    def __init__(self, detector: Detector, detecting: Detecting, info: VideoInfo) -> None:
        self.detector = detector
        self.detecting = detecting
        self.info = info
        self.size = detector.input_size(info.width, info.height)
        self.found: dict[int, Detections] = {}
        self._last_shown: tuple[int, np.ndarray] | None = None

    def run(self) -> dict[int, Detections]:
        """`distinct` boxes in the video's pixels, for each frame that was examined."""
        stretches = self._stretches()
        with ThreadPoolExecutor(1) as decoding:
            upcoming = decoding.submit(next, stretches, None)
            while stretch := upcoming.result():
                upcoming = decoding.submit(next, stretches, None)
                self._search(*stretch)
        return self.found

    def _stretches(self) -> Iterator[tuple[list[int], dict[int, np.ndarray]]]:
        """Evenly spaced frames, with their images. Each stretch starts where the last one ends."""
        info, every_s = self.info, self.detecting.every_s
        if every_s * info.frame_rate <= 1:
            grid = np.arange(info.frames).repeat(PARTS)[: 1 - PARTS]
        else:
            points = PARTS * ceil(info.times[-1] / every_s) + 1
            grid = info.frames_at(np.linspace(0, info.times[-1], points))
        decoded = Decoder(info, self.size).images(np.unique(grid).tolist())
        images: dict[int, np.ndarray] = {}
        length = PARTS * INTERVALS_AT_ONCE
        for start in range(0, max(len(grid) - 1, 1), length):
            frames = grid[start : start + length + 1].tolist()
            images = {frames[0]: images[frames[0]]} if images else {}
            while frames[-1] not in images:
                images.update([next(decoded)])
            yield frames, images

    def _search(self, frames: list[int], images: dict[int, np.ndarray]) -> None:
        regular = [frame for frame in dict.fromkeys(frames[::PARTS]) if frame not in self.found]
        stand_ins = {frame: self._stand_in(frame, images[frame]) for frame in regular}
        self._detect([frame for frame in regular if stand_ins[frame] == frame], images)
        self.found |= {frame: self.found[other] for frame, other in stand_ins.items()}
        spans = list(pairwise(range(0, len(frames), PARTS)))
        while spans := [
            (a, b) for a, b in spans if b - a > 1 and self._sudden(frames[a], frames[b])
        ]:
            self._detect([frames[(a + b) // 2] for a, b in spans], images)
            spans = [half for a, b in spans for half in pairwise((a, (a + b) // 2, b))]

    def _stand_in(self, frame: int, image: np.ndarray) -> int:
        """The last frame that the detector saw, if nothing has changed since; else this one."""
        clock = round(CLOCK_SHARE * len(image))
        scene = cv2.cvtColor(image[clock : len(image) - clock], cv2.COLOR_RGB2GRAY)
        across, down = (max(side // BLOCK_PIXELS, 1) for side in scene.shape[::-1])
        blocks = cv2.resize(scene, (across, down), interpolation=cv2.INTER_AREA)
        if self._last_shown and self.detecting.every_s:
            last, before = self._last_shown
            recent = self.info.times[frame] - self.info.times[last] < LONGEST_REUSE_S
            if recent and cv2.absdiff(blocks, before).max() < LEAST_CHANGE:
                return last
        self._last_shown = frame, blocks
        return frame

    def _sudden(self, first: int, second: int) -> bool:
        """Whether a sure box on either frame has no counterpart on the other."""
        a, b, threshold = self.found[first], self.found[second], self.detecting.threshold
        stayed = overlaps(a.boxes[:, None], b.boxes) >= STAYED_IOU
        lone = np.concatenate([a.confidences[~stayed.any(1)], b.confidences[~stayed.any(0)]])
        return bool((lone >= threshold).any())

    def _detect(self, frames: list[int], images: dict[int, np.ndarray]) -> None:
        if not (frames := [frame for frame in dict.fromkeys(frames) if frame not in self.found]):
            return
        results = self.detector.detect([images[frame] for frame in frames])
        if len(results) != len(frames):
            raise PluginError(
                f"{type(self.detector).__name__} gave {len(results)} results for {len(frames)} "
                "images; it must give one for each."
            )
        size = self.info.width, self.info.height
        scale = np.tile(np.divide(size, self.size), 2)
        for frame, (boxes, confidences, classes) in zip(frames, results, strict=True):
            scaled = Detections(np.reshape(boxes, (-1, 4)) * scale, confidences, classes)
            self.found[frame] = distinct(scaled, size, self.detecting.threshold)
