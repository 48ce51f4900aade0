"""The built-in ethograms."""

from collections.abc import Iterator
from pathlib import Path

from apezoo import Component, hookimpl

_SUMMARIES = {
    "gorilla": "12 gorilla behaviours, one at a time",
    "panaf20k": "PanAf20K's 18 chimpanzee behaviours, several at a time",
    "panaf500": "PanAf500's 9 great-ape postures and movements, one at a time",
}


@hookimpl
def apezoo_components() -> Iterator[Component]:
    for name, summary in _SUMMARIES.items():
        yield Component("ethograms", name, Path(__file__).with_name(f"{name}.yaml"), summary)
