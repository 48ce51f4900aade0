"""A model's licence is that of its most restrictive input."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from apezoo import registry
from apezoo.config.spec import ModelSpec
from apezoo.ethogram import Ethogram
from apezoo.labels.panaf_deposit import LICENCE_URL
from apezoo.model.starting_weights import corpus_option
from apezoo.zoo.manifest import Provenance


class Licence(NamedTuple):
    title: str
    non_commercial: bool = False
    link: str = ""
    """For a licence that the Hub has no identifier for."""


NCGL = "non-commercial-government-licence-2.0"
OWN, UNCHECKED = "own", "unknown"
# From the least restrictive to the most.
LICENCES = {
    "cc0-1.0": Licence("CC0 1.0"),
    "mit": Licence("MIT"),
    "apache-2.0": Licence("Apache-2.0"),
    "cc-by-4.0": Licence("CC BY 4.0"),
    "cc-by-sa-3.0": Licence("CC BY-SA 3.0"),
    "cc-by-sa-4.0": Licence("CC BY-SA 4.0"),
    OWN: Licence("not stated"),
    UNCHECKED: Licence("not checked"),
    "cc-by-nc-4.0": Licence("CC BY-NC 4.0", True),
    "cc-by-nc-sa-4.0": Licence("CC BY-NC-SA 4.0", True),
    "non-commercial": Licence("non-commercial terms of its own", True),
    NCGL: Licence("Non-Commercial Government Licence v2", True, LICENCE_URL),
}
DATA = {
    "panaf500": ("PanAf500", NCGL),
    "panaf20k": ("PanAf20K", NCGL),
    "generated": ("generated footage", "apache-2.0"),
}
OWN_DATA = ("the author's own footage", OWN)


def declared() -> dict[str, str]:
    """The licence of each pretrained source that an installed component declares."""
    return {
        _start_name(source, each.name if kind == "encoders" else None): _named(licence)
        for kind in registry.KINDS
        for each in registry.components(kind)
        for source, licence in (each.licences or {}).items()
    }


def inputs_of(
    spec: ModelSpec, extractors: Iterable[str], ethogram: Ethogram, origin: Provenance
) -> dict[str, str]:
    """Each thing that went into the weights, with its key in LICENCES."""
    found = {"apezoo": "apache-2.0"}
    if origin.status == "trained":
        found.update([DATA.get(origin.data, OWN_DATA)])
    encoders = {name: stream.encoder.type for name, stream in spec.streams.items()}
    starts = [_start_name(source, encoders.get(part)) for part, source in origin.weights.items()]
    known = declared()
    for name in (*starts, *origin.text_models, *extractors):
        found[name] = known.get(name, UNCHECKED)
    if origin.queries.get(corpus_option(origin.queries.get("type"))):
        found["the author's text corpus"] = UNCHECKED
    if ethogram.licence:
        found["the ethogram"] = _named(ethogram.licence)
    for name, key in (origin.parent.licences if origin.parent else {}).items():
        found[name] = strictest([key, found.get(name, key)])
    return found


def strictest(keys: Iterable[str]) -> str:
    return max((key if key in LICENCES else UNCHECKED for key in keys), key=list(LICENCES).index)


def hub_metadata(key: str) -> dict[str, str]:
    if key in (NCGL, "non-commercial"):
        link = {"license_link": LICENCES[key].link} if LICENCES[key].link else {}
        return {"license": "other", "license_name": key, **link}
    return {"license": UNCHECKED if key == OWN else key}


def _start_name(source: str, encoder: str | None) -> str:
    """A name such as `kinetics400` means other weights for each encoder."""
    return f"{source} ({encoder})" if encoder and "/" not in source else source


def _named(text: str) -> str:
    key = re.sub(r"[\s_-]+", "-", text.strip().lower())
    if key in LICENCES:
        return key
    return "non-commercial" if re.search(r"\bnc\b|non-?commercial", key) else UNCHECKED
