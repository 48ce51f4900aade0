"""Whole frames from camcorder pictures, whose odd and even lines show two moments."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import groupby

import av
import av.filter

Numbered = tuple[int, av.VideoFrame]


def deinterlaced(pictures: Iterable[Numbered]) -> Iterator[Numbered]:
    """One frame for each picture; those that are not interlaced pass untouched."""
    for layout, run in groupby(pictures, _interlaced_layout):
        yield from _filtered(run, *layout) if layout else run  # noqa: B031


def _interlaced_layout(numbered: Numbered) -> tuple[int, int, str] | None:
    _, picture = numbered
    return (
        (picture.width, picture.height, picture.format.name) if picture.interlaced_frame else None
    )


def _filtered(run: Iterator[Numbered], width: int, height: int, layout: str) -> Iterator[Numbered]:
    graph = av.filter.Graph()
    source = graph.add_buffer(None, width, height, layout, time_base=Fraction(1, 90000))
    graph.link_nodes(source, graph.add("yadif", "mode=send_frame"), graph.add("buffersink"))
    graph.configure()
    waiting: deque[int] = deque()

    def ready() -> Iterator[Numbered]:
        with suppress(av.BlockingIOError, av.EOFError):
            while waiting:
                frame = graph.vpull()
                yield waiting.popleft(), frame

    for number, picture in run:
        waiting.append(number)
        graph.vpush(picture)
        yield from ready()
    graph.vpush(None)
    yield from ready()
