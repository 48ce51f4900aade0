"""Giving a recogniser its starting weights: pretrained parts, queries, or another model's."""

from contextlib import nullcontext

import torch

from apezoo import registry
from apezoo.config.recipe import Recipe
from apezoo.config.spec import Part, offering_random
from apezoo.errors import ConfigError, WeightsError, some
from apezoo.ethogram import Ethogram
from apezoo.interfaces import Labels, Pretrainable
from apezoo.model.compute import choose_compute
from apezoo.model.recogniser import Recogniser


def load_pretrained(recogniser: Recogniser, recipe: Recipe) -> None:
    for name, source in recipe.pretrained.items():
        if name in recipe.streams:
            _require_fit(name, recipe.streams[name].encoder, source)
    for part, source in recipe.pretrained.items():
        module: Pretrainable = (
            recogniser.head if part == "head" else recogniser.stream(part).encoder
        )
        with nullcontext() if recipe.zero_shot else offering_random():
            module.load_pretrained(source)


def _require_fit(stream: str, encoder: Part, source: str) -> None:
    """From the checkpoint's description alone, so before any weights are downloaded."""
    options = encoder.options | encoder.options_from(source)
    needed = Part(type=encoder.type, **options).resolved("encoders").options
    if misfits := [name for name, value in needed.items() if value != encoder.options[name]]:
        theirs = ", ".join(f"{name} {str(needed[name])[:80]}" for name in misfits)
        raise WeightsError(
            f"'{source}' has {theirs}, unlike the encoder of the stream '{stream}'; leave "
            f"{some(misfits)} out of the recipe, or choose other weights."
        )


def initialise_queries(recogniser: Recogniser, recipe: Recipe, ethogram: Ethogram) -> list[str]:
    """Returns the pretrained models that the queries came from."""
    if recipe.queries is None:
        return []
    queries = recogniser.head.queries
    if queries is None:
        raise ConfigError(
            f"The head '{recipe.head.type}' has no queries; remove `queries` or change the head."
        )
    initialiser = recipe.queries.build("queries")
    initialiser.compute = choose_compute(recipe.train.device, recipe.train.precision)
    # Whether its result was cached must not change the random numbers that training draws.
    with torch.random.fork_rng(devices=[]):
        values = initialiser(ethogram, queries.shape[1])
    with torch.no_grad():
        queries.copy_(values)
    return initialiser.sources


def corpus_option(initialiser: str | None) -> str:
    """The option by which this query initialiser takes the user's own text, if it has one."""
    installed = (each for each in registry.components("queries") if each.name == initialiser)
    return next((each.load().corpus_option for each in installed), "")


def transfer(parent: Recogniser, known: Ethogram, child: Recogniser) -> list[str]:
    """Copy a trained model's weights, and the rows of the classes that both know by name."""
    matches = {
        row: known.labels.index(behaviour.name)
        for row, name in enumerate(child.labels.names)
        if (behaviour := known.find(name))
    }
    theirs, ours = parent.state_dict(), child.state_dict()
    by_class = _per_class_tensors(child)
    # A gallery is empty until it is filled from the new training clips.
    shared = [key for key, tensor in ours.items() if tensor.numel()]
    # A new fusion or head starts afresh, but fine-tuning means the same streams.
    same_top = (parent.spec.fusion.type, parent.spec.head.type) == (
        child.spec.fusion.type,
        child.spec.head.type,
    )
    shared = [key for key in shared if same_top or key.startswith("streams.")]
    misfits = [
        key
        for key in shared
        if key not in theirs
        or theirs[key].shape[key in by_class :] != ours[key].shape[key in by_class :]
    ]
    if misfits:
        raise WeightsError(
            f"The saved model has another architecture than this recipe ({some(misfits, 2)}); "
            "give the model's folder in place of the recipe."
        )
    for key in shared:
        if key in by_class:
            ours[key][list(matches)] = theirs[key][list(matches.values())].to(ours[key])
        else:
            ours[key].copy_(theirs[key])
    return [child.labels.names[row] for row in matches] if same_top else []


def _per_class_tensors(recogniser: Recogniser) -> set[str]:
    """Those of the head that grow a row when a class is added."""
    more = Labels((*recogniser.labels.names, ""), recogniser.labels.multi_label)
    with torch.device("meta"):
        wider = recogniser.spec.head.build("heads", recogniser.fusion.dim, more).state_dict()
    return {
        f"head.{key}"
        for key, tensor in recogniser.head.state_dict().items()
        if wider[key].shape[:1] != tensor.shape[:1]
    }
