"""The built-in namers, and the list of species that they choose from."""

from collections.abc import Iterator
from pathlib import Path

from apezoo import Component, hookimpl
from apezoo_plugins.siglip import LICENCES


@hookimpl
def apezoo_components() -> Iterator[Component]:
    forest = Path(__file__).with_name("forest.yaml")
    yield Component("species", "forest", forest, "Apes, monkeys, people and other forest animals")
    yield Component(
        "namers",
        "siglip",
        f"{__name__}.pictured:Pictured",
        "SigLIP 2 on a few crops of each track",
        licences=LICENCES,
    )
    yield Component(
        "namers",
        "classified",
        f"{__name__}.classified:Classified",
        "Species from a MegaDetector, SpeciesNet or zamba file",
    )
