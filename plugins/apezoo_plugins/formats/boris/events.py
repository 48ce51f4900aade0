"""What BORIS projects and exports both hold: observations of events over a playlist."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

NO_SUBJECT = "No focal subject"
PREDICTED = re.compile(r"(predicted, )?score [01][.,]\d\d\b")
"""How apezoo's own export begins its comment on a model's bout."""


@dataclass(frozen=True, slots=True)
class Event:
    subject: str
    code: str
    modifiers: tuple[str, ...]
    start: float
    end: float
    """Both in the observation's time; equal for a point."""
    media: str = ""
    """The file that an export names beside it."""


@dataclass
class Observation:
    name: str
    playlist: list[str]
    """The first player's files; empty for a live observation or one of pictures."""
    lengths: list[float | None]
    offset: float = 0
    events: list[Event] = field(default_factory=list)
    unclosed: list[Event] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    """Independent variables, by column key."""
    total: float | None = None
    """The playlist's length, which is all that old exports give."""
    listed: bool = True
    """False where the playlist is only those files that the events name."""
    clock_starts: list[float] | None = None
    """Where times are dates: the date at which each file was recorded."""
    other_players: bool = False
    interval: tuple[float, float] | None = None
    """The part of the playlist to which it was limited, without the offset."""
    predicted: int = 0
    """How many of its events are marked as a model's."""

    @property
    def reviewed(self) -> bool:
        return self.variables.get("reviewed", "").strip().lower() in ("yes", "y", "true", "1")


class Mark(NamedTuple):
    """One key press. Exports say whether it starts or stops a state; in projects they alternate."""

    event: Event
    status: str


def pair_up(observation: Observation, marks: Iterable[Mark]) -> None:
    """Add the marks to the observation as points, bouts and unclosed states."""
    running: dict[tuple[str, str, tuple[str, ...]], Event] = {}
    ordered = sorted(marks, key=lambda mark: mark.event.start)
    for event, status in ordered:
        if status == "POINT":
            observation.events.append(event)
            continue
        key = event.subject, event.code, event.modifiers
        opened = running.pop(key, None)
        if opened and status != "START":
            observation.events.append(replace(opened, end=event.start))
        elif status == "STOP":
            observation.unclosed.append(event)
        else:
            observation.unclosed += [opened] if opened else []
            running[key] = event
    observation.unclosed += running.values()
