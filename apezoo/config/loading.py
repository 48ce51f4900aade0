"""From a name, a YAML file or a dict, through `extends` and `--set`, to a validated recipe."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from apezoo import registry
from apezoo.config.recipe import Recipe
from apezoo.config.validation import validate
from apezoo.config.yaml_files import read_yaml
from apezoo.errors import ConfigError, did_you_mean

RecipeSource = str | Path | Mapping[str, Any] | Recipe
Overrides = Mapping[str, Any] | Iterable[str]

_SUFFIXES = (".yaml", ".yml")
# Sections whose keys are the user's own, so that null removes an entry.
_TABLES = ("streams", "losses", "weights")


def load_recipe(source: RecipeSource, overrides: Overrides = ()) -> Recipe:
    """Components' options are checked later, by `Recipe.resolved`, which imports them."""
    if isinstance(source, Recipe):
        settings = source.model_dump(mode="json", exclude_unset=True)
    elif isinstance(source, Mapping):
        settings = _inherit(dict(source), Path(), ())
    else:
        settings = _read(source, Path(), ())
    for key, value in parse_overrides(overrides).items():
        for step in reversed(key.split(".")):
            value = {step: value}
        settings = _overlay(settings, value)
    return validate(Recipe, settings, f"the recipe '{settings.get('name', 'custom')}'")


def parse_overrides(overrides: Overrides) -> dict[str, Any]:
    if isinstance(overrides, Mapping):
        return dict(overrides)
    parsed = {}
    for text in [overrides] if isinstance(overrides, str) else overrides:
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise ConfigError(f"'{text}' sets nothing; write it like train.epochs=10.")
        try:
            parsed[key.strip()] = yaml.safe_load(value)
        except yaml.YAMLError:
            raise ConfigError(f"The value in '{text}' is not valid YAML; quote it.") from None
    return parsed


def _read(reference: str | Path, folder: Path, chain: tuple[Path, ...]) -> dict[str, Any]:
    text = str(reference)
    if isinstance(reference, Path) or text.lower().endswith(_SUFFIXES) or Path(text).name != text:
        path = folder / Path(text).expanduser()
        name = path.stem
    else:
        path, name = registry.find("models", text).load(), text
    if path.resolve() in chain:
        raise ConfigError(f"The recipe {path} extends itself; break the circle of `extends`.")
    settings = read_yaml(path, "recipe")
    return _inherit({"name": name, **settings}, path.parent, (*chain, path.resolve()))


def _inherit(settings: dict[str, Any], folder: Path, chain: tuple[Path, ...]) -> dict[str, Any]:
    parents = settings.pop("extends", None) or []
    for key in settings:
        if key not in Recipe.model_fields:
            hint = did_you_mean(str(key), [*Recipe.model_fields, "extends"])
            raise ConfigError(f"A recipe has no section '{key}'; {hint}")
    merged: dict[str, Any] = {}
    for parent in parents if isinstance(parents, list) else [parents]:
        merged = merge(merged, _read(str(parent), folder, chain))
    # A changed recipe must not pass for the one that it extends.
    inherited = {key: value for key, value in merged.items() if key not in ("name", "summary")}
    return _overlay(inherited, settings)


def _overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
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
