"""Keeping paths out of saved models: camera folders are often named after coordinates."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from apezoo import registry
from apezoo.console import say
from apezoo.ethogram import Behaviour, Ethogram
from apezoo.zoo.manifest import Manifest, Provenance

LOCAL_FILE = "a local file"
_WEB_ADDRESS = re.compile(r"https?://\S+|\b10\.\d{4,9}/\S+")
_PATH = re.compile(
    r"""\b[a-z]:[\\/]\w | \\\\\w | \w\\[\w .-]+\\ | \b(file|smb|s3|gs)://   # drives and shares
    | (?<![\w/.)]) (~\w*|\.\.?)/[\w.]                                    # ~/a, ./a, ../a
    | (?<![\w/.)]) /\w[^\s/]*/                                           # /a/b
    | \w\.(avi|mp4|mov|mts|mkv|jpe?g|png|csv|tsv|xlsx?|ods|boris|ya?ml|json|docx?|pdf|txt
          |pth?|pkl|np[yz]|safetensors)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def path_in(text: str) -> str | None:
    """The start of the first path or file name in this text. Web addresses are no paths."""
    found = _PATH.search(_WEB_ADDRESS.sub(" ", text))
    return found and found.string[found.start() :][:40].partition("\n")[0]


def public_name(source: str) -> str:
    """A source of weights as a saved model may name it: never by its path."""
    return LOCAL_FILE if Path(source).expanduser().exists() or path_in(source) else source


def holds_path(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(holds_path, value))
    return isinstance(value, Path) or (isinstance(value, str) and bool(path_in(value)))


def without_paths(value: Any) -> Any:
    """Plain data, with each text that holds a path replaced whole, as paths may hold spaces."""
    if isinstance(value, Mapping):
        return {key: without_paths(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [without_paths(each) for each in value]
    return LOCAL_FILE if holds_path(value) else value


def public_manifest(manifest: Manifest) -> Manifest:
    """The last look before saving: a plugin's loss options or notes may hold anything."""
    provenance = Provenance.model_validate(without_paths(manifest.provenance.model_dump()))
    metrics = without_paths(manifest.metrics)
    return manifest.model_copy(update={"provenance": provenance, "metrics": metrics})


def public_ethogram(ethogram: Ethogram) -> Ethogram:
    """A user's file may be named after a site, and may cite other files."""
    registered = ethogram.name in (each.name for each in registry.components("ethograms"))
    # Unlike a description, a source that has any slash is more likely a folder than prose.
    is_path = path_in(ethogram.source) or re.search(r"[\\/]", _WEB_ADDRESS.sub("", ethogram.source))
    public = replace(
        ethogram,
        behaviours=tuple(map(_public_behaviour, ethogram)),
        species="" if path_in(ethogram.species) else ethogram.species,
        source=LOCAL_FILE if is_path else ethogram.source,
        licence=without_paths(ethogram.licence),
    )
    if public != ethogram:
        say(
            "Some of the ethogram's text names a file or folder, so the model leaves that text out."
        )
    return public if registered else replace(public, name="custom")


def _public_behaviour(behaviour: Behaviour) -> Behaviour:
    return replace(
        behaviour,
        descriptions=tuple(text for text in behaviour.descriptions if not path_in(text)),
        looks=tuple(text for text in behaviour.looks if not path_in(text)),
        synonyms=tuple(text for text in behaviour.synonyms if not path_in(text)),
    )
