"""The Namer interface: from a track to what kind of animal it shows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Self

from apezoo.tracking.species_list import SpeciesList
from apezoo.video.decoding import VideoInfo
from apezoo.video.tracks import Track

if TYPE_CHECKING:
    from apezoo.extraction import Compute


class Namer(ABC):
    """Its options are its constructor's keyword-only parameters, and it is picklable."""

    @classmethod
    def reading(cls, path: Path, videos: Mapping[str, Path]) -> Self | None:
        """A namer that takes these videos' species from this file, if the file is its kind."""
        return None

    @abstractmethod
    def chances(
        self, video: VideoInfo, track: Track | None, species: SpeciesList, compute: "Compute"
    ) -> Iterable[Mapping[str, float]]:
        """For each look at the track, or at the whole frame, the chance of each name.

        apezoo pools the looks, and stops asking once it is sure, so give the best first.
        """
