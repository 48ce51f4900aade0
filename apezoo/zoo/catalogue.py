"""The zoo's names, and where each one's weights are. It needs neither torch nor the network."""

import os
import re
from pathlib import Path
from typing import Literal, NamedTuple

from huggingface_hub import constants

from apezoo import registry
from apezoo.config.inheritance import recipe_settings
from apezoo.errors import ConfigError
from apezoo.storage import home_dir, packaged

CONFIG, WEIGHTS, CARD = "config.json", "model.safetensors", "README.md"
NAMESPACE = "APEZOO_HUB_NAMESPACE"
PIN_KEY = "pinned_weights"
_HUB_NAME = r"[A-Za-z0-9_](?:[A-Za-z0-9_.-]{0,94}[A-Za-z0-9_])?"
REPOSITORY = re.compile(f"{_HUB_NAME}/{_HUB_NAME}")


class Pin(NamedTuple):
    repo: str
    commit: str

    def __str__(self) -> str:
        return f"{self.repo}@{self.commit}"


class Place(NamedTuple):
    """Somewhere that a zoo name's weights may be."""

    kind: Literal["namespace", "pinned", "reproduced", "zero-shot"]
    where: str = ""
    """A repository or a folder."""
    revision: str | None = None


def list_models() -> list[str]:
    return [model.name for model in registry.components("models")]


def is_model_folder(folder: Path) -> bool:
    return (folder / CONFIG).is_file() and (folder / WEIGHTS).is_file()


def model_folder_in(folder: Path) -> Path:
    """A training run stands for the model in it."""
    is_run = not (folder / CONFIG).exists() and is_model_folder(folder / "model")
    return folder / "model" if is_run else folder


def reproduced_folder(name: str) -> Path:
    return home_dir("models", name)


def card_path(name: str) -> Path:
    """A plugin keeps a recipe's card beside it."""
    model = registry.find("models", name)
    if model.distribution == "apezoo":
        return packaged("model_cards") / f"{name}.md"
    return Path(model.load()).with_suffix(".md")


def pin_of(name: str) -> Pin | None:
    path = card_path(name)
    text = path.read_text(encoding="utf-8") if path.is_file() else ""
    if not (line := re.search(rf"^{PIN_KEY}:(.*)", text, re.MULTILINE)):
        return None
    repo, _, commit = line[1].strip().strip("'\"").partition("@")
    # A branch or tag could be moved to other weights.
    if not (REPOSITORY.fullmatch(repo) and re.fullmatch("[0-9a-f]{40}", commit)):
        raise ConfigError(f"In {path}, write {PIN_KEY} as OWNER/REPO@COMMIT, with the full hash.")
    return Pin(repo, commit)


def namespace() -> str | None:
    owner = os.environ.get(NAMESPACE, "").strip().strip("/")
    if owner and not re.fullmatch(_HUB_NAME, owner):
        raise ConfigError(f"{NAMESPACE} is '{owner}'; set it to a Hub user or organisation alone.")
    return owner or None


def places(name: str) -> list[Place]:
    """In the order that `load` tries them."""
    if recipe_settings(name).get("zero_shot"):
        return [Place("zero-shot")]
    found = []
    if owner := namespace():
        found.append(Place("namespace", f"{owner}/{name}"))
    if pin := pin_of(name):
        found.append(Place("pinned", *pin))
    if is_model_folder(reproduced_folder(name)):
        found.append(Place("reproduced", str(reproduced_folder(name))))
    return found


def known_weights(name: str) -> Place | None:
    """The first place that is known to have them; a namespace counts once it has been used."""
    known = (p for p in places(name) if p.kind != "namespace" or is_cached(p.where))
    return next(known, None)


def is_cached(repo: str) -> bool:
    folder = Path(constants.HF_HUB_CACHE, f"models--{repo.replace('/', '--')}", "snapshots")
    return any(map(is_model_folder, folder.glob("*")))
