"""A detector with its options, as a source of any video's tracks."""

import threading
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import lru_cache
from typing import Annotated, Any
from uuid import uuid4

from pydantic import Field

from apezoo import registry
from apezoo.config.spec import Part
from apezoo.config.validation import validate
from apezoo.errors import ApezooError, PluginError
from apezoo.extraction import Compute
from apezoo.storage import digest
from apezoo.tracking.box_files import TrackSource
from apezoo.tracking.detector import Detector
from apezoo.tracking.linking import link
from apezoo.tracking.scene_change import EmptyViews
from apezoo.tracking.sparse_search import METHOD, Search
from apezoo.tracking.stillness import LEAST_STILL_S, Stillness
from apezoo.video.decoding import VideoInfo
from apezoo.video.tracks import Track

DetectorSource = str | Mapping[str, Any] | None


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
        return (
            self.model_dump(mode="json")
            | {"search": METHOD}
            | ({"files": digest(identity)} if identity else {})
        )


_loading = threading.Lock()
_last_loaded: dict[object, Detector] = {}


class DetectedBoxes(TrackSource):
    """Any video's boxes. It holds no weights, so it is cheap to send to a worker."""

    detected = True

    def __init__(self, detecting: Detecting, compute: Compute) -> None:
        self.detecting = detecting
        self.compute = compute
        self._run = uuid4().hex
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
        every_s, threshold = self.detecting.every_s, self.detecting.threshold
        search = Search(self.detector, info, every_s, threshold, _empty_views(self._run))
        found = search.run()
        stillness = Stillness(search.views, (info.width, info.height))
        return link(info, found, threshold, stillness if info.duration >= LEAST_STILL_S else None)


@lru_cache(maxsize=1)
def _empty_views(run: str) -> EmptyViews:
    """Kept outside the source, since a worker gets a new copy of that with each video."""
    return EmptyViews()
