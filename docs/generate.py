"""Writes model_cards/*.md and docs/reference.md from the registry: `python docs/generate.py`."""

import inspect
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from apezoo import plugin_api, registry
from apezoo.config.option_help import describe_component, describe_options
from apezoo.config.recipe import Augmentation, Recipe, Training
from apezoo.config.recipe_files import load_recipe
from apezoo.config.sampling import Sampling
from apezoo.config.spec import StreamSpec
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.storage import write_text
from apezoo.zoo.cards import making_command, zoo_card
from apezoo.zoo.catalogue import pin_of

ROOT = Path(__file__).resolve().parent.parent
SECTIONS = {
    "Top level": Recipe,
    "`streams.NAME`": StreamSpec,
    "`sampling`": Sampling,
    "`train`": Training,
    "`train.augment`": Augmentation,
}


def built_in(kind: str) -> list[registry.Component]:
    return [each for each in registry.components(kind) if each.distribution == "apezoo"]


def pages() -> dict[Path, str]:
    """Each generated file with its text. A card keeps the pin that it has."""
    names = [model.name for model in built_in("models")]
    cards = {ROOT / "model_cards" / f"{name}.md": zoo_card(name, pin_of(name)) for name in names}
    return cards | {
        ROOT / "model_cards" / "README.md": "\n\n".join(zoo_table()) + "\n",
        ROOT / "docs" / "reference.md": "\n\n".join(reference()) + "\n",
    }


def zoo_table() -> Iterator[str]:
    yield "# The zoo"
    yield (
        "A name that loads today works in `apezoo predict` and `apezoo.load` as it is. The others "
        "have no published weights yet, and the table gives the command that makes them. "
        "[Measurements](../docs/measurements.md) has the scores that apezoo has measured, and "
        "each card has those of its paper."
    )
    header = [
        "Name",
        "Loads today",
        "What it is",
        "Streams",
        "Fusion",
        "Head",
        "Losses",
        "Protocol",
    ]
    rows = [recipe_row(model) for model in built_in("models")]
    yield table(header, sorted(rows, key=lambda row: not row[1].startswith("Yes")))


def reference() -> Iterator[str]:
    yield "# Reference"
    yield (
        "Every built-in component and option. `python docs/generate.py` writes this page "
        "from the registry; `apezoo list` and `apezoo show NAME` also cover installed plugins."
    )
    yield "[The zoo's table](../model_cards/README.md) compares the recipes."
    yield "## Recipe options"
    yield (
        "A recipe may start with `extends`: a recipe's name or file, or a list of them. A "
        "component is given as its name, or as a mapping of `type` and its options."
    )
    for title, model in SECTIONS.items():
        yield f"### {title}"
        yield options_table(describe_options(model))
    yield "## Ethograms"
    rows = [
        [f"`{each.name}`", each.summary, ", ".join(load_ethogram(each.name).labels)]
        for each in built_in("ethograms")
    ]
    yield table(["Name", "What it is", "Behaviours"], rows)
    for kind, noun in registry.KINDS.items():
        if kind not in ("models", "ethograms", "species", "commands") and built_in(kind):
            yield f"## {noun.capitalize()}{'es' if noun.endswith('s') else 's'}"
            for component in built_in(kind):
                yield from component_section(component)
    yield "## Plugin API"
    yield "What a [plugin](plugins.md) may import from `apezoo.plugin_api`."
    yield table(["Name", "What it is"], list(map(helper_row, plugin_api.__all__)))


def helper_row(name: str) -> list[str]:
    helper = getattr(plugin_api, name)
    if not getattr(helper, "__module__", "").startswith("apezoo"):
        return [f"`{name}`", "A constant, a type or a click option."]
    if inspect.isfunction(helper):
        name += f"({', '.join(inspect.signature(helper).parameters)})"
    return [f"`{name}`", inspect.cleandoc(helper.__doc__ or "").partition("\n")[0]]


def recipe_row(model: registry.Component) -> list[str]:
    recipe = load_recipe(model.name)
    streams = [f"{each.type} on {each.encoder.type}" for each in recipe.streams.values()]
    return [
        f"[`{model.name}`]({model.name}.md)",
        "Yes" if recipe.zero_shot or pin_of(model.name) else f"No: `{making_command(recipe)}`",
        model.summary,
        ", ".join(streams),
        recipe.fusion.type,
        recipe.head.type,
        "" if recipe.zero_shot else ", ".join(recipe.losses),
        recipe.sampling.name,
    ]


def component_section(component: registry.Component) -> Iterator[str]:
    # The page must be the same whichever optional packages are installed.
    described = describe_component(replace(component, requires=None))
    yield f"### `{component.name}`"
    summary = component.summary.rstrip(".")
    description, _, arguments = described["description"].partition("\n\nArgs:\n")
    if not description.startswith(summary):
        yield f"{summary}."
    yield re.sub(r"(?<!\n)\n(?!\n)", " ", description.rstrip(".") + ".")
    for name, meaning in re.findall(r"^    (\w+): (.*(?:\n     .*)*)", arguments, re.MULTILINE):
        described["options"][name]["help"] = " ".join(meaning.split())
    if component.requires:
        yield f"It needs {', '.join(component.requires)}."
    if described["options"]:
        yield options_table(described["options"])


def options_table(options: dict[str, dict]) -> str:
    rows = [
        [f"`{name}`", accepts(option), default_of(option), option.get("help", "")]
        for name, option in options.items()
    ]
    columns = 4 if any(row[3] for row in rows) else 3
    header = ["Option", "Accepts", "Default", "Meaning"]
    return table(header[:columns], [row[:columns] for row in rows])


def accepts(option: dict) -> str:
    return option["accepts"].replace("or null or null", "or null; or null")


def default_of(option: dict) -> str:
    if "default" not in option:
        return "required"
    value = option["default"]
    if isinstance(value, dict) and "type" not in value and len(value) > 1:
        return "see below"
    value = value.get("type", value) if isinstance(value, dict) else value
    return f"`{value if value and isinstance(value, str) else json.dumps(value)}`"


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in row)} |" for row in lines)


if __name__ == "__main__":
    written = pages()
    for path, text in written.items():
        write_text(path, text)
    print(f"Wrote {len(written) - 2} cards and the reference.")
    for path in sorted(set((ROOT / "model_cards").glob("*.md")) - set(written)):
        print(f"{path.name} has no recipe; delete it.")
