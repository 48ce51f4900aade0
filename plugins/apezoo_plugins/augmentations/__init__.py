"""The built-in augmentations, beside mirroring and zoom."""

from collections.abc import Iterator

from apezoo import Component, hookimpl


@hookimpl
def apezoo_components() -> Iterator[Component]:
    yield Component(
        "augmentations", "erase", f"{__name__}.erase:Erase", "Hide a part, as foliage does"
    )
