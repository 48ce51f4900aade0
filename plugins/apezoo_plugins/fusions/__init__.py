"""The built-in fusions."""

from collections.abc import Iterator

from apezoo import Component, hookimpl


@hookimpl
def apezoo_components() -> Iterator[Component]:
    yield Component(
        "fusions", "identity", f"{__name__}.identity:Identity", "One stream's grid, unchanged"
    )
    yield Component(
        "fusions", "avg", f"{__name__}.projected:Average", "The mean of projected streams"
    )
    yield Component(
        "fusions",
        "elementwise",
        f"{__name__}.projected:Elementwise",
        "The normalised product of projected streams",
    )
    yield Component(
        "fusions",
        "conv",
        f"{__name__}.convolutional:Convolutional",
        "A 1x1x1 convolution over all feature maps",
    )
    yield Component(
        "fusions", "concat", f"{__name__}.concatenation:Concatenation", "The streams side by side"
    )
    yield Component(
        "fusions",
        "standardised",
        f"{__name__}.standardised:Standardised",
        "Standardised streams side by side, each with its share of influence",
    )
