"""`apezoo.load`."""

import os

from apezoo.config.recipe import Recipe
from apezoo.config.recipe_files import load_recipe
from apezoo.console import say
from apezoo.errors import ConfigError, WeightsError, some
from apezoo.ethogram import Ethogram
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.model.compute import choose_compute
from apezoo.model.recogniser import Recogniser
from apezoo.model.starting_weights import initialise_queries, transfer
from apezoo.zoo.addresses import Found, address_of, fetch
from apezoo.zoo.build import EthogramSource, assemble, describe, labels_of, origin, start
from apezoo.zoo.cards import making_command
from apezoo.zoo.catalogue import list_models
from apezoo.zoo.manifest import Provenance
from apezoo.zoo.model import Model
from apezoo.zoo.model_folder import read_folder, read_papers


def load(
    source: str | os.PathLike[str],
    *,
    revision: str | None = None,
    device: str | None = "auto",
    precision: str = "auto",
    pretrained: bool = True,
    ethogram: EthogramSource | None = None,
) -> Model:
    """A zoo name, a Hub repository as "owner/repo", or a saved model's folder.

    `pretrained=False` gives the bare architecture. `ethogram` gives other classes to that, or to a
    zero-shot model.
    """
    compute = choose_compute(device, precision)
    address = address_of(source, revision)
    behaviours = None if ethogram is None else load_ethogram(ethogram)
    if (pretrained or address.kind != "name") and (found := fetch(address)):
        model = _from_folder(found, pretrained, behaviours)
    else:
        name = address.where if address.kind == "name" else None
        model = _from_recipe(load_recipe(address.where), name, pretrained, behaviours)
    model.recogniser.eval().run_on(compute)
    return model


def _from_recipe(
    recipe: Recipe, name: str | None, pretrained: bool, ethogram: Ethogram | None
) -> Model:
    if pretrained and not recipe.zero_shot:
        command = making_command(recipe) if name else "apezoo train RECIPE --data DATA --out DIR"
        raise WeightsError(
            f"'{recipe.name}' has no trained weights yet; make them with `{command}`, or take the "
            "bare architecture with pretrained=False."
        )
    recipe = recipe.resolved()
    ethogram = ethogram or load_ethogram(recipe.ethogram)
    recogniser = assemble(recipe, ethogram)
    provenance = origin(recipe)
    if pretrained:
        provenance = start(recogniser, recipe, ethogram).model_copy(update={"status": "zero-shot"})
        sources = " and ".join(
            dict.fromkeys([*provenance.weights.values(), *provenance.text_models])
        )
        say(f"Using {sources} zero-shot: it has been trained on no ape footage.")
    on_crops = not recipe.sampling.spread
    return Model(recogniser, describe(recogniser, ethogram, provenance, on_crops=on_crops))


def _from_folder(found: Found, pretrained: bool, ethogram: Ethogram | None) -> Model:
    saved = Model(*read_folder(found.folder), read_papers(found.folder))
    if not pretrained:
        ethogram = ethogram or saved.ethogram
        bare = Recogniser(saved.manifest.model, labels_of(ethogram))
        on_crops = saved.manifest.input == "crops"
        return Model(bare, describe(bare, ethogram, Provenance(), on_crops=on_crops))
    made = saved.manifest.provenance
    say(f"Using {found.description}{_caveat(made)}.")
    if ethogram is None:
        return saved
    if made.status == "zero-shot":
        return _retold(saved, ethogram)
    # Training takes only the labelled behaviours from an ethogram, so it may list more.
    if not set(ethogram.labels) >= set(saved.labels):
        raise ConfigError(
            "A trained model's classes are fixed; leave the ethogram out, or fine-tune the model "
            "with `apezoo train MODEL --data DATA --out DIR`."
        )
    if unseen := [name for name in ethogram.labels if name not in saved.labels]:
        say(f"The model never gives {some(unseen)}, which it was not trained on.")
    return saved


def _caveat(made: Provenance) -> str:
    if made.status == "untrained":
        return "; it is untrained, and its weights are random"
    if made.data == "generated":
        return "; it was trained on generated footage, not on real apes"
    return "; it was made with a changed recipe" if made.modified else ""


def _retold(saved: Model, ethogram: Ethogram) -> Model:
    """The text model comes from the installed recipe: a folder never chooses what is fetched."""
    manifest, made = saved.manifest, saved.manifest.provenance
    recipe = load_recipe(made.recipe).resolved() if made.recipe in list_models() else None
    if not (recipe and recipe.zero_shot and not made.modified and recipe.spec == manifest.model):
        raise ConfigError(
            "This zero-shot model was not made from a recipe that is installed here, and a saved "
            "model may not name a text model to run; load its recipe with the new ethogram."
        )
    recogniser = assemble(recipe, ethogram)
    transfer(saved.recogniser, saved.ethogram, recogniser)
    initialise_queries(recogniser, recipe, ethogram)
    on_crops = manifest.input == "crops"
    return Model(recogniser, describe(recogniser, ethogram, made, on_crops=on_crops))
