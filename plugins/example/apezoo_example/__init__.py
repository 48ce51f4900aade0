"""What the plugin adds. This module is imported for every listing, so it imports nothing heavy."""

from collections.abc import Iterator
from pathlib import Path

from apezoo import Component, hookimpl

HERE = Path(__file__).parent


@hookimpl
def apezoo_components() -> Iterator[Component]:
    yield Component("streams", "difference", f"{__name__}.stream:DifferenceStream", "What changes")
    yield Component("streams", "height", f"{__name__}.heights:HeightStream", "How high it is")
    yield Component("encoders", "resnet-stem", f"{__name__}.encoder:ResNetStem", "Half a ResNet")
    yield Component("losses", "poly", f"{__name__}.loss:Poly", "Cross-entropy plus 1 - p")
    yield Component("ethograms", "orangutan", HERE / "orangutan.yaml", "6 orangutan behaviours")
    yield Component("models", "orangutan-small", HERE / "recipe.yaml", "RGB and frame difference")
