"""The built-in encoders."""

from collections.abc import Iterator

from apezoo import Component, hookimpl


@hookimpl
def apezoo_components() -> Iterator[Component]:
    yield Component("encoders", "dinov2", f"{__name__}.dinov2:DinoV2", "DINOv2, frame by frame")
    yield Component("encoders", "vjepa2", f"{__name__}.vjepa2:VJepa2", "V-JEPA 2's video encoder")
