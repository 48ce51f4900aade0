"""The built-in heads."""

from collections.abc import Iterator

from apezoo import Component, hookimpl


@hookimpl
def apezoo_components() -> Iterator[Component]:
    yield from ()
