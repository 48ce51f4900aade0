"""From a recipe to an untrained recogniser, and the manifest that describes it."""

from dataclasses import replace
from pathlib import Path

from apezoo import registry
from apezoo.config.loading import Overrides, RecipeSource, load_recipe
from apezoo.config.recipe import Recipe
from apezoo.data.ethogram_files import load_ethogram
from apezoo.ethogram import Ethogram
from apezoo.interfaces import Labels
from apezoo.model.recogniser import Recogniser
from apezoo.model.starting import initialise_queries, load_pretrained
from apezoo.zoo.manifest import LOCAL_FILE, Manifest, Provenance, needed_plugins

EthogramSource = str | Path | Ethogram
# How a run is carried out, which does not make it another recipe.
_CIRCUMSTANCES = {"device", "precision", "workers", "seed", "accumulate"}


def build(
    recipe: RecipeSource, overrides: Overrides = (), *, ethogram: EthogramSource | None = None
) -> Recogniser:
    """An untrained torch module with the classes of the recipe's ethogram; no download."""
    resolved = load_recipe(recipe, overrides).resolved()
    return assemble(resolved, load_ethogram(ethogram or resolved.ethogram))


def assemble(recipe: Recipe, ethogram: Ethogram) -> Recogniser:
    return Recogniser(recipe.spec, Labels(tuple(ethogram.labels), ethogram.multi_label))


def start(recogniser: Recogniser, recipe: Recipe, ethogram: Ethogram) -> Provenance:
    """Load the recipe's pretrained parts and queries, and say where they came from."""
    load_pretrained(recogniser, recipe)
    text_models = initialise_queries(recogniser, recipe, ethogram)
    return origin(recipe).model_copy(
        update={
            "weights": {part: public_name(source) for part, source in recipe.pretrained.items()},
            "text_models": [public_name(source) for source in text_models],
        }
    )


def origin(recipe: Recipe) -> Provenance:
    """Which zoo recipe this is, if any, and whether it was changed."""
    if recipe.name not in (model.name for model in registry.components("models")):
        return Provenance()
    published = load_recipe(recipe.name).resolved()
    return Provenance(recipe=recipe.name, modified=_essence(published) != _essence(recipe))


def describe(
    recogniser: Recogniser, ethogram: Ethogram, provenance: Provenance, *, on_crops: bool = True
) -> Manifest:
    if ethogram.name not in (each.name for each in registry.components("ethograms")):
        # A user's file may be named after a site.
        ethogram = replace(ethogram, name="custom")
    return Manifest(
        model=recogniser.spec,
        labels=ethogram.labels,
        ethogram=ethogram,
        input="crops" if on_crops else "frames",
        plugins=needed_plugins(recogniser.spec),
        provenance=provenance,
    )


def _essence(recipe: Recipe) -> object:
    return recipe.model_dump(exclude={"summary": True, "train": _CIRCUMSTANCES})


def public_name(source: str) -> str:
    """A source of weights as a saved model may name it: never by its path."""
    return LOCAL_FILE if Path(source).expanduser().exists() else source
