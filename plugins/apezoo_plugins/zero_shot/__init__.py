"""The parts of the `zero-shot` model."""

from collections.abc import Iterator

from apezoo import Component, hookimpl
from apezoo_plugins.siglip import LICENCES

_PARTS = {
    ("streams", "appearance"): ("appearance:AppearanceStream", "SigLIP 2's view of the animal"),
    ("streams", "travel"): ("travel:TravelStream", "The animal's speed against its surroundings"),
    ("encoders", "unchanged"): ("unchanged:Unchanged", "A stream's own features; no weights"),
    ("heads", "looks-and-motion"): (
        "looks_and_motion:LooksAndMotion",
        "Posture, motion and how common each behaviour is",
    ),
    ("queries", "siglip"): (
        "siglip_prompts:SiglipQueries",
        "Looks, motion and shares from the ethogram",
    ),
}


@hookimpl
def apezoo_components() -> Iterator[Component]:
    for (kind, name), (target, summary) in _PARTS.items():
        yield Component(kind, name, f"{__name__}.{target}", summary, licences=LICENCES)
