"""Checks of the components that are YAML files: ethograms and recipes."""

from apezoo.config.recipe_files import load_recipe
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.testing._contract import require
from apezoo.zoo import limits
from apezoo.zoo.build import labels_of


def check_ethogram(name: str) -> None:
    ethogram = load_ethogram(name)
    for behaviour in ethogram:
        require(behaviour.descriptions, f"'{behaviour.name}' needs a description, for queries")
        for word in behaviour.synonyms:
            require(ethogram.find(word) == behaviour, f"'{word}' must mean one behaviour")
    require(ethogram.source and ethogram.licence, "it must give its source and licence")


def check_recipe(name: str) -> None:
    """That it resolves, builds, and stays within what a saved model may ask for."""
    recipe = load_recipe(name).resolved()
    limits.require_plain_options(recipe.spec)
    outline = limits.outline(recipe.spec, labels_of(load_ethogram(recipe.ethogram)))
    limits.require_modest(outline)
    require(not recipe.queries or outline.head.queries is not None, "the head has no queries")
