"""A recipe's settings as plain data, with those of the recipes that it extends."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from apezoo import registry
from apezoo.errors import ConfigError
from apezoo.files.yaml_files import read_yaml

_SUFFIXES = (".yaml", ".yml")
# Sections whose keys are the user's own, so that null removes an entry.
_TABLES = ("streams", "losses", "weights")


def recipe_settings(
    reference: str | Path, folder: Path = Path(), chain: tuple[Path, ...] = ()
) -> dict[str, Any]:
    text = str(reference)
    if isinstance(reference, Path) or text.lower().endswith(_SUFFIXES) or Path(text).name != text:
        path = folder / Path(text).expanduser()
        name = path.stem
    else:
        path, name = registry.find("models", text).load(), text
    if path.resolve() in chain:
        raise ConfigError(f"The recipe {path} extends itself; break the circle of `extends`.")
    settings = read_yaml(path, "recipe")
    return inherit({"name": name, **settings}, path.parent, (*chain, path.resolve()))


def inherit(settings: dict[str, Any], folder: Path, chain: tuple[Path, ...]) -> dict[str, Any]:
    parents = settings.pop("extends", None) or []
    merged: dict[str, Any] = {}
    for parent in parents if isinstance(parents, list) else [parents]:
        merged = merge(merged, recipe_settings(str(parent), folder, chain))
    # A changed recipe must not pass for the one that it extends.
    inherited = {key: value for key, value in merged.items() if key not in ("name", "summary")}
    return overlay(inherited, settings)


def overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = merge(base, changes)
    streams, weights = merged.get("streams"), merged.get("weights")
    if isinstance(streams, dict) and isinstance(weights, dict):
        dropped = {name: None for name, stream in streams.items() if stream is None}
        merged["weights"] = weights | dropped
    for table in _TABLES:
        if isinstance(entries := merged.get(table), dict):
            merged[table] = {key: value for key, value in entries.items() if value is not None}
    return merged


def merge(base: Any, changes: Any) -> Any:
    """Mappings merge key by key, but a component of another `type` inherits no options."""
    if not isinstance(changes, Mapping):
        return changes
    if isinstance(base, str) and base != "random" and "type" not in changes:
        base = {"type": base}
    if not isinstance(base, Mapping):
        return dict(changes)
    if changes.get("type", base.get("type")) != base.get("type"):
        base = {key: base[key] for key in ("encoder", "frozen", "pool", "size") if key in base}
    return {**base, **{key: merge(base.get(key), value) for key, value in changes.items()}}
