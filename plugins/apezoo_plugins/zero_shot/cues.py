"""What the zero-shot model's streams, queries and head pass between them."""

from typing import Generic, NamedTuple, TypeVar

Value = TypeVar("Value")


class Travel(NamedTuple, Generic[Value]):
    """One window of the `travel` stream. Speeds are in body lengths a second."""

    across: Value
    up: Value
    growth: Value
    measured: Value
    """0 where the footage shows no motion, as in a single frame."""
    size: Value
    """The body's length as a share of the frame's shorter side; 0 with no box."""


class Expectation(NamedTuple, Generic[Value]):
    """What follows the text's vector in a behaviour's query."""

    still: Value
    slow: Value
    fast: Value
    up: Value
    down: Value
    """These five are the shares of the behaviour's time with each motion."""
    close: Value
    log_share: Value
