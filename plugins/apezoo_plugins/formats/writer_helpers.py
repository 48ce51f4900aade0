"""What the writers share: answers, bouts to the millisecond, and the words for their maker."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from apezoo import Results, Track, __version__
from apezoo.plugin_api import NOTHING, Answer, Bout, Lane, ModelDescription, bouts_of, progress

PEOPLE = ("human", "person")


def each_answer(results: Results) -> Iterator[Answer]:
    yield from progress(results.answers(), "Exporting", total=len(results), unit="video")


def rounded_bouts(answer: Answer) -> list[Bout]:
    """As in the bouts table."""
    return [
        bout._replace(
            start=round(1000 * bout.start) / 1000,
            end=round(1000 * bout.end) / 1000,
            score=bout.score and round(bout.score, 4),
        )
        for bout in bouts_of(answer)
    ]


def animals(answer: Answer) -> list[tuple[Track, Lane]]:
    """The tracks that show an animal of any species, and that nobody has rejected."""
    return [
        (answer.video.tracks[lane.place or 0], lane)
        for lane in answer.lanes
        if lane.tracked and lane.species != NOTHING
    ]


def subject_names(answer: Answer) -> dict[str, str]:
    """By track. The user's own subjects keep their names."""
    return {lane.id: f"track {lane.id}" if lane.tracked else lane.id for lane in answer.lanes}


def maker(model: ModelDescription) -> str:
    return f"apezoo {__version__}, model {model.name}"


def notice(results: Results) -> str:
    """What must travel with an export."""
    return f"{results.unfinished} {results.model.notice}".strip()


def without_pipes(names: Iterable[str]) -> list[str]:
    """BORIS and Camtrap DP both keep `|` for dividing lists."""
    return [name.replace("|", "\N{BROKEN BAR}") for name in names]


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """Each video's path without its ending, unless only that tells it from another."""
    stems = {name: re.sub(r"\.[^./]*$", "", name) for name in names}
    counts = Counter(stem.casefold() for stem in stems.values())
    return {name: stem if counts[stem.casefold()] == 1 else name for name, stem in stems.items()}
