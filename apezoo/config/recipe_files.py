"""From a name, a YAML file or a dict, through `extends` and `--set`, to a validated recipe."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from apezoo.config.inheritance import inherit, overlay, recipe_settings
from apezoo.config.recipe import Recipe
from apezoo.config.validation import validate
from apezoo.errors import ConfigError, did_you_mean

RecipeSource = str | Path | Mapping[str, Any] | Recipe
Overrides = Mapping[str, Any] | Iterable[str]


def load_recipe(source: RecipeSource, overrides: Overrides = ()) -> Recipe:
    """Components' options are checked later, by `Recipe.resolved`, which imports them."""
    if isinstance(source, Recipe):
        settings = source.model_dump(mode="json", exclude_unset=True)
    elif isinstance(source, Mapping):
        settings = inherit(dict(source), Path(), ())
    else:
        settings = recipe_settings(source)
    for key in settings:
        if key not in Recipe.model_fields:
            hint = did_you_mean(str(key), [*Recipe.model_fields, "extends"])
            raise ConfigError(f"A recipe has no section '{key}'; {hint}")
    for key, value in parse_overrides(overrides).items():
        for step in reversed(key.split(".")):
            value = {step: value}
        settings = overlay(settings, value)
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
