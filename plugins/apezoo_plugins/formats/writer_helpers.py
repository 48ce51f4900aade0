"""What the writers share: a video's bouts as plain values, and the words for their maker."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from apezoo import Results, __version__
from apezoo.plugin_api import ModelDescription, VideoResult, progress


class Bout(NamedTuple):
    track: str
    """Blank for the whole frame."""
    start: float
    end: float
    """Both to the millisecond, as in the bouts table."""
    label: int
    score: float


def each_video(results: Results) -> Iterator[VideoResult]:
    yield from progress(results, "Exporting", unit="video")


def bouts_of(video: VideoResult) -> list[Bout]:
    bouts = video.bouts
    seconds = bouts.seconds.astype(float).round(3).tolist()
    return [
        Bout(track, start, end, label, round(score, 4))
        for track, (start, end), label, score in zip(
            video.track_ids(bouts.tracks),
            seconds,
            bouts.classes.tolist(),
            bouts.scores.tolist(),
            strict=True,
        )
        if start < end
    ]


def maker(model: ModelDescription) -> str:
    return f"apezoo {__version__}, model {model.name}"


def without_pipes(names: Iterable[str]) -> list[str]:
    """BORIS and Camtrap DP both keep `|` for dividing lists."""
    return [name.replace("|", "\N{BROKEN BAR}") for name in names]
