"""The built-in streams."""

from collections.abc import Iterator

from apezoo import Component, hookimpl


@hookimpl
def apezoo_components() -> Iterator[Component]:
    yield Component(
        "streams",
        "densepose",
        "apezoo_plugins.densepose.stream:DensePoseStream",
        "Body parts and surface coordinates (IUV) from DensePose-chimp",
    )
