"""From a recipe to an untrained recogniser, and the manifest that describes it."""

from collections.abc import Iterable
from pathlib import Path

from apezoo.config.recipe import MACHINE_SETTINGS, Recipe
from apezoo.config.recipe_files import Overrides, RecipeSource, load_recipe
from apezoo.config.spec import ModelSpec
from apezoo.errors import ConfigError, DataError
from apezoo.ethogram import Ethogram
from apezoo.interfaces import Labels
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.model.recogniser import Recogniser
from apezoo.model.starting_weights import corpus_option, initialise_queries, load_pretrained
from apezoo.zoo import licences
from apezoo.zoo.catalogue import list_models
from apezoo.zoo.limits import require_plain_options
from apezoo.zoo.manifest import MAX_CLASSES, MAX_TEXT, Manifest, Provenance, needed_plugins
from apezoo.zoo.privacy import holds_path, public_ethogram, public_name

EthogramSource = str | Path | Ethogram
# How a run is carried out, which does not make it another recipe.
_CIRCUMSTANCES = MACHINE_SETTINGS | {"seed", "accumulate"}


def build(
    recipe: RecipeSource, overrides: Overrides = (), *, ethogram: EthogramSource | None = None
) -> Recogniser:
    """An untrained torch module with the classes of the recipe's ethogram; no download."""
    resolved = load_recipe(recipe, overrides).resolved()
    return assemble(resolved, load_ethogram(ethogram or resolved.ethogram))


def assemble(recipe: Recipe, ethogram: Ethogram) -> Recogniser:
    """Whatever could not be saved is refused here, before any training."""
    require_plain_options(recipe.spec)
    _require_no_paths(recipe.spec)
    return Recogniser(recipe.spec, labels_of(ethogram))


def labels_of(ethogram: Ethogram) -> Labels:
    if len(ethogram) > MAX_CLASSES or max(map(len, ethogram.labels)) > MAX_TEXT:
        raise DataError(
            f"A model has at most {MAX_CLASSES} behaviours, with names of up to {MAX_TEXT} "
            "characters; check that the labels are read from the right column."
        )
    return Labels(tuple(ethogram.labels), ethogram.multi_label)


def _require_no_paths(spec: ModelSpec) -> None:
    for _, part in spec.parts():
        for name, value in part.options.items():
            if holds_path(value):
                raise ConfigError(
                    f"The option '{name}' of '{part.type}' is a path, which would be saved with "
                    "the model; its plugin should declare it as apezoo.config.options.LocalFile."
                )


def start(recogniser: Recogniser, recipe: Recipe, ethogram: Ethogram) -> Provenance:
    """Load the recipe's pretrained parts and queries, and say where they came from."""
    load_pretrained(recogniser, recipe)
    return started_from(recipe, origin(recipe), initialise_queries(recogniser, recipe, ethogram))


def started_from(recipe: Recipe, made: Provenance, text_models: Iterable[str]) -> Provenance:
    queries = recipe.queries.model_dump(mode="json") if recipe.queries else {}
    if isinstance(queries.get("model"), str):
        queries["model"] = public_name(queries["model"])
    return made.model_copy(
        update={
            "weights": {part: public_name(source) for part, source in recipe.pretrained.items()},
            "text_models": [public_name(source) for source in text_models],
            "queries": queries,
        }
    )


def origin(recipe: Recipe) -> Provenance:
    """Which zoo recipe this is, if any, and whether it was changed."""
    if recipe.name not in list_models():
        return Provenance()
    published = load_recipe(recipe.name).resolved()
    return Provenance(recipe=recipe.name, modified=_essence(published) != _essence(recipe))


def describe(
    recogniser: Recogniser, ethogram: Ethogram, provenance: Provenance, *, on_crops: bool = True
) -> Manifest:
    spec, ethogram = recogniser.spec, public_ethogram(ethogram)
    extractors = [public_name(s) for name in spec.streams for s in recogniser.stream(name).sources]
    inputs = licences.inputs_of(spec, extractors, ethogram, provenance)
    return Manifest(
        model=spec,
        labels=ethogram.labels,
        ethogram=ethogram,
        input="crops" if on_crops else "frames",
        plugins=needed_plugins(spec),
        licence=licences.strictest(inputs.values()),
        provenance=provenance.model_copy(update={"licences": inputs}),
    )


def _essence(recipe: Recipe) -> object:
    # The paper's corpus is a book that we cannot ship, so bringing one is no change.
    corpus = corpus_option(recipe.queries.type if recipe.queries else None)
    leave_out = {"summary": True, "train": _CIRCUMSTANCES, "queries": {corpus}}
    return recipe.model_dump(exclude=leave_out)  # type: ignore[arg-type]
