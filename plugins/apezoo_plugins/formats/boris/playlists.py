"""From an observation's time, which runs across its playlist, to times within each video."""

from bisect import bisect_right
from contextlib import suppress
from itertools import accumulate
from math import inf

from apezoo.plugin_api import Video, VideoError, probe
from apezoo_plugins.formats.boris.events import Event, Observation

# How far, for each file, BORIS's lengths and the decoder's may differ.
LENGTH_TOLERANCE = 1.0
# A point on the last frame may be logged just after the length that BORIS notes.
POINT_TOLERANCE = 0.5

Piece = tuple[str, tuple[float, float]]
"""A video's name, and a start and end within it."""


class Playlist:
    """`fault` says why the events cannot be placed, if they cannot."""

    def __init__(self, observation: Observation, found: dict[str, Video]) -> None:
        self.offset = observation.offset
        self.found = found
        self.paths = observation.playlist
        self.videos = [found[path] for path in observation.playlist]
        self.fault = ""
        lengths = self._lengths(observation)
        starts = observation.clock_starts or [0, *accumulate(lengths[:-1])]
        self.files = sorted(
            (round(start, 6), length, video.name)
            for start, length, video in zip(starts, lengths, self.videos, strict=True)
        )

    def pieces(self, event: Event) -> list[Piece]:
        """A part for each video that the event touches. A boundary belongs to the later one."""
        start, end = (round(time - self.offset, 6) for time in (event.start, event.end))
        if self.fault:
            video = self.found.get(event.media, self.videos[0])
            return [(video.name, (start, end))]
        if start == end:
            begins, length, _ = self.files[-1]
            if 0 < start - begins - length <= POINT_TOLERANCE:
                start = end = round(begins + length, 6)
        pieces = []
        first = max(bisect_right(self.files, start, key=lambda file: file[0]) - 1, 0)
        for place in range(first, len(self.files)):
            begins, length, name = self.files[place]
            if begins > end:
                break
            inside = round(max(start - begins, 0.0), 6), round(min(end - begins, length), 6)
            if inside[0] < inside[1] or (start == end and inside[0] == inside[1]):
                pieces.append((name, inside))
        return pieces

    def stretches(self, start: float = -inf, end: float = inf) -> list[Piece]:
        """The parts of its videos between two times on the playlist's own clock."""
        spans = (
            (name, (round(max(start - begins, 0), 6), round(min(end - begins, length), 6)))
            for begins, length, name in ([] if self.fault else self.files)
        )
        return [(name, span) for name, span in spans if span[0] < span[1]]

    def _lengths(self, observation: Observation) -> list[float]:
        lengths, total = list(observation.lengths), observation.total
        if len(lengths) == 1 and observation.listed:
            return [lengths[0] or total or inf]
        pairs = zip(lengths, self.videos, strict=True)
        lengths = [length or _measured(video) for length, video in pairs]
        known = [inf if length is None else length for length in lengths]
        gap = abs(sum(known) - total) if total and None not in lengths else 0
        if None in lengths[:-1]:
            self.fault = f"the length of {self.videos[lengths.index(None)].name} is not known"
        elif not observation.listed and gap > LENGTH_TOLERANCE * len(known):
            self.fault = f"it lasts {total:g} s, but the videos that it names last {sum(known):g} s"
        return known


def _measured(video: Video) -> float | None:
    with suppress(VideoError):
        if video.path:
            return round(probe(video.path).duration, 3)
    return None
