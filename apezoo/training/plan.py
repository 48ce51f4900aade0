"""Everything before the first step, with every quick refusal ahead of the slow work."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from apezoo.config.recipe import MACHINE_SETTINGS, Augmentation, Recipe
from apezoo.config.recipe_files import Overrides, RecipeSource, load_recipe
from apezoo.config.sampling import Sampling
from apezoo.console import say
from apezoo.errors import ConfigError, DataError, some
from apezoo.ethogram import NONE_OF_THESE, Ethogram
from apezoo.extraction import Compute
from apezoo.labels.annotations import SPLITS, Annotations, Split
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.labels.label_files import DataSource, read_annotations
from apezoo.labels.scenes import survey
from apezoo.labels.splits import Surveyor
from apezoo.model.objective import Objective
from apezoo.model.recogniser import Recogniser
from apezoo.model.starting_weights import initialise_queries, transfer
from apezoo.samples.input_cache import Mapper
from apezoo.samples.preparation import (
    Footages,
    cached_datasets,
    plan_windows,
    split_for_folds,
    split_usable,
)
from apezoo.samples.window_dataset import WindowDataset, class_counts, targets_of
from apezoo.storage import digest
from apezoo.training.found_animals import Finder, finder_for, view_moves
from apezoo.training.linear_fit import require_linear
from apezoo.zoo.build import EthogramSource, assemble, origin, start, started_from
from apezoo.zoo.catalogue import is_model_folder, list_models, model_folder_in
from apezoo.zoo.load import load
from apezoo.zoo.manifest import Provenance
from apezoo.zoo.model_folder import read_manifest

# A stranger's model must not choose a detector, whose options may name code to run.
NOT_INHERITED = MACHINE_SETTINGS | {"detector"}
DEFAULT_ETHOGRAM = Recipe.model_fields["ethogram"].default


def recipe_for(source: RecipeSource, overrides: Overrides) -> Recipe:
    """A saved model's folder stands for its own recipe, starting from its weights."""
    if isinstance(source, str | Path) and (folder := _saved_model(source)):
        manifest = read_manifest(folder)
        trained = manifest.provenance
        source = manifest.model.model_dump(mode="json") | {
            "start_from": str(folder.resolve()),
            "losses": trained.losses or {"ce": {}},
            "train": {k: v for k, v in trained.train.items() if k not in NOT_INHERITED},
        }
    return load_recipe(source, overrides)


def _saved_model(source: str | Path) -> Path | None:
    """A zoo name stays one beside a folder of that name, as it does for `load`."""
    if source in list_models():
        return None
    folder = model_folder_in(Path(source).expanduser())
    return folder if is_model_folder(folder) else None


@dataclass
class Plan:
    """A recipe and its data, checked against each other."""

    recipe: Recipe
    annotations: Annotations
    ethogram: Ethogram
    footages: Footages
    sampling: Sampling
    """The recipe's, with its frame rate settled."""
    cross_validated: bool = False
    """There are too few cameras to spare any, so each is scored by a fit without it."""

    def __post_init__(self) -> None:
        # Now, since finding the animals or the motion moves the windows' crops.
        self._labelled = {
            split: [footage.labelled_key() for footage in footages]
            for split, footages in self.footages.items()
        }

    def identity(self, settings: Mapping[str, Any]) -> str:
        """Of this data under a recipe's settings, as a run's folder has them written down."""
        train = {k: v for k, v in settings["train"].items() if k not in MACHINE_SETTINGS}
        # Named one by one, so that a field that training ignores cannot stop a resume.
        words = ("name", "species", "source", "licence", "multi_label")
        ethogram = {key: getattr(self.ethogram, key) for key in words}
        ethogram["behaviours"] = [
            {"name": each.name, "descriptions": each.descriptions, "synonyms": each.synonyms}
            for each in self.ethogram
        ]
        return digest({**settings, "train": train}, ethogram, self._labelled)


def plan(
    recipe: Recipe,
    data: DataSource,
    ethogram: EthogramSource | None,
    reading: dict[str, Any],
    surveyor: Surveyor = survey,
) -> Plan:
    if ethogram is None and recipe.ethogram != DEFAULT_ETHOGRAM:
        ethogram = recipe.ethogram
    annotations = read_annotations(data, ethogram=ethogram, **reading)
    cross_validated = False
    if recipe.train.optimiser == "ridge":
        # A parent model may know any of these cameras.
        annotations, cross_validated = split_for_folds(annotations, not recipe.start_from)
    else:
        split_usable(annotations, surveyor)
    for problem in annotations.problems:
        say(problem.message)
    trained = {name for item in annotations.of_split("train") for name in item.behaviours}
    _require_training_clips(annotations, trained, "label some in the training split")

    recipe = recipe.resolved()
    footages, sampling = plan_windows(annotations, recipe.sampling, SPLITS)
    trained = {name for f in footages["train"] for item in f.items for name in item.behaviours}
    cure = f"its runs are under {sampling.min_run} frames, so lower sampling.min_run"
    _require_training_clips(annotations, trained, cure)
    if (
        _may_find_animals(recipe, annotations)
        and not recipe.start_from
        and view_moves(footages["train"])
    ):
        # Everything moves then, so a crop to what moves would fall anywhere.
        sampling = sampling.model_copy(update={"focus": "frame"})
    if ethogram is None and annotations.ethogram is None and recipe.start_from:
        ethogram = _inherited(recipe.start_from, annotations)
    return Plan(
        recipe, annotations, _classes(annotations, ethogram), footages, sampling, cross_validated
    )


def _inherited(parent: str, annotations: Annotations) -> Ethogram | None:
    """The parent model's words for the behaviours, if it knows any of them."""
    if not (folder := _saved_model(parent)):
        return None
    known = read_manifest(folder).ethogram
    if not any(map(known.find, annotations.labels)):
        return None
    return replace(known, multi_label=annotations.multi_label)


def _require_training_clips(annotations: Annotations, trained: set[str], cure: str) -> None:
    if absent := sorted(set(annotations.labels) - trained):
        raise DataError(f"There are no training clips of {some(absent)}; {cure}, or leave it out.")
    if len(trained) < 2 and not (annotations.multi_label and trained):
        raise DataError("Training needs at least two behaviours to tell apart; label another.")


def _classes(annotations: Annotations, named: EthogramSource | None) -> Ethogram:
    """The data's classes, with the descriptions and order of the ethogram that fits them."""
    labels = annotations.labels
    known = load_ethogram(named) if named is not None else annotations.ethogram
    if known is None:
        known = load_ethogram(DEFAULT_ETHOGRAM)
        if not set(labels) - {NONE_OF_THESE} <= set(known.labels):
            known = Ethogram.of(labels)
    order = {name: position for position, name in enumerate(known.labels)}
    labels.sort(key=lambda name: order.get(name, len(order)))
    multi_label = annotations.multi_label or known.multi_label
    return annotations.marked(replace(known.covering(labels), multi_label=multi_label))


@dataclass
class Prepared:
    recogniser: Recogniser
    objective: Objective
    provenance: Provenance
    windows: dict[Split, WindowDataset]
    notes: list[str]
    missed: dict[Split, str]
    """For each split with videos in which the detector found no animal, a note that says so."""


def prepare(plan: Plan, compute: Compute, mapper: Mapper = map) -> Prepared:
    """Build and start the model, then fill the cache."""
    recipe, ethogram = plan.recipe, plan.ethogram
    torch.manual_seed(recipe.train.seed)
    recogniser = assemble(recipe.model_copy(update={"sampling": plan.sampling}), ethogram)
    counts = class_counts(targets_of(plan.footages["train"], ethogram.labels), ethogram.multi_label)
    objective = Objective(recipe.loss_terms, counts).to(compute.device)
    if not (objective.trains_classifier or recogniser.head.has_gallery):
        raise ConfigError(
            f"These losses never train the classifier of the head '{recipe.head.type}'; add the "
            "loss ce, or set head to knn."
        )
    if recipe.train.optimiser == "ridge":
        require_linear(recogniser)
        assert recogniser.head.classifier is not None
        torch.nn.init.zeros_(recogniser.head.classifier.weight)
    provenance = _start(recogniser, plan)
    recogniser.run_on(compute)
    # On a copy, only so that a loss that cannot work with this head says so before extraction.
    deepcopy(objective).constrain(deepcopy(recogniser.head))

    finder = _finder(plan, compute)
    missed = finder.follow(plan.footages) if finder else {}
    provenance = provenance.model_copy(update={"found_animals": finder is not None})
    augment = recipe.train.augment
    if recipe.train.optimiser == "ridge":
        augment = Augmentation(mirror=False)
    windows, notes = cached_datasets(recogniser, plan.footages, augment, mapper)
    return Prepared(recogniser, objective, provenance, windows, notes, missed)


def _may_find_animals(recipe: Recipe, annotations: Annotations) -> bool:
    wanted = recipe.train.optimiser == "ridge" and recipe.train.find_animals != "never"
    return wanted and not annotations.boxed


def _finder(plan: Plan, compute: Compute) -> Finder | None:
    if not _may_find_animals(plan.recipe, plan.annotations):
        return None
    return finder_for(plan.recipe.train, plan.footages["train"], plan.sampling, compute)


def _start(recogniser: Recogniser, plan: Plan) -> Provenance:
    recipe = plan.recipe
    if recipe.start_from is None:
        return start(recogniser, recipe, plan.ethogram)
    parent = load(recipe.start_from, device="cpu")
    text_models = initialise_queries(recogniser, recipe, plan.ethogram)
    kept = transfer(parent.recogniser, parent.ethogram, recogniser)
    fresh = [name for name in plan.ethogram.labels if name not in kept]
    matched = {each.name for name in plan.ethogram.labels if (each := parent.ethogram.find(name))}
    dropped = [name for name in parent.ethogram.labels if name not in matched]
    say(
        f"Fine-tuning: kept {some(kept, 12) or 'no class'}; new: {some(fresh, 12) or 'none'}; "
        f"dropped, as these labels lack them: {some(dropped, 50) or 'none'}."
    )
    inherited = parent.manifest.provenance
    made = started_from(recipe.model_copy(update={"weights": {}}), origin(recipe), text_models)
    return made.model_copy(
        update={
            "parent": inherited.model_copy(update={"training_videos": []}),
            "training_videos": inherited.training_videos,
        }
    )
