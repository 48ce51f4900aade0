"""The built-in fusions."""

from collections.abc import Iterator

from apezoo import Component, hookimpl

_FUSIONS = {
    "identity": ("identity:Identity", "One stream's grid, unchanged"),
    "avg": ("same_width:Average", "The mean of projected streams"),
    "elementwise": ("same_width:Elementwise", "The normalised product of projected streams"),
    "conv": ("convolutional:Convolutional", "A 1x1x1 convolution over all feature maps"),
    "concat": ("concatenation:Concatenation", "The streams side by side"),
    "standardised": (
        "standardised:Standardised",
        "Standardised streams side by side, each with its share of influence",
    ),
}


@hookimpl
def apezoo_components() -> Iterator[Component]:
    for name, (target, summary) in _FUSIONS.items():
        yield Component("fusions", name, f"{__name__}.{target}", summary)
