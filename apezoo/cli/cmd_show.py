from typing import Any

import click

from apezoo import registry
from apezoo.cli.shared_options import json_option, print_json, set_option
from apezoo.errors import PluginError, did_you_mean


@click.command()
@click.argument("name")
@set_option
@json_option
def command(name: str, overrides: tuple[str, ...], as_json: bool) -> None:
    """Show a component's options, an ethogram, or a recipe fully resolved.

    NAME is a name from `apezoo list`, or a recipe file.
    """
    import yaml

    from apezoo.config.recipe_files import load_recipe

    if name.lower().endswith((".yaml", ".yml")):
        shown = [load_recipe(name, overrides).resolved().model_dump(mode="json")]
    else:
        shown = [_details(component, overrides) for component in _named(name)]
    if as_json:
        print_json(shown[0] if len(shown) == 1 else shown)
    else:
        click.echo(
            yaml.safe_dump_all(shown, sort_keys=False, allow_unicode=True, width=100), nl=False
        )


def _named(name: str) -> list[registry.Component]:
    everything = [each for kind in registry.KINDS for each in registry.components(kind)]
    if found := [registry.find(each.kind, name) for each in everything if each.name == name]:
        return found
    raise PluginError(
        f"Nothing is named '{name}'; {did_you_mean(name, {each.name for each in everything})}"
    )


def _details(component: registry.Component, overrides: tuple[str, ...]) -> dict[str, Any]:
    from apezoo.config.option_help import describe_component
    from apezoo.config.recipe_files import load_recipe

    if component.kind == "models":
        return load_recipe(component.name, overrides).resolved().model_dump(mode="json")
    if component.kind == "ethograms":
        from pydantic_core import to_jsonable_python

        from apezoo.labels.ethogram_files import load_ethogram

        return to_jsonable_python(load_ethogram(component.name))
    if component.kind == "species":
        from apezoo.tracking.species_list import load_species

        return load_species(component.name).model_dump(mode="json", exclude_defaults=True)
    if component.kind == "commands":
        return {"name": component.name, "description": component.summary}
    return describe_component(component)
