"""Everything before the first step, with every quick refusal ahead of the slow work."""

from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from apezoo.config.loading import Overrides, RecipeSource, load_recipe
from apezoo.config.recipe import MACHINE_SETTINGS, Recipe
from apezoo.console import say
from apezoo.data.annotations import SPLITS, Annotations, Split
from apezoo.data.dataset import Windows, class_counts, targets_of
from apezoo.data.ethogram_files import load_ethogram
from apezoo.data.filling import Inputs, Job, Mapper
from apezoo.data.footage import Footage, apply_focus, plan_split, probe_videos, usual_rate
from apezoo.data.reading import read_annotations, require_usable
from apezoo.data.splits import assign_splits
from apezoo.errors import ConfigError, DataError, some
from apezoo.ethogram import Ethogram
from apezoo.extraction import Compute
from apezoo.model.objective import Objective
from apezoo.model.recogniser import Recogniser
from apezoo.model.starting import initialise_queries, transfer
from apezoo.storage import digest
from apezoo.training import processes
from apezoo.zoo.building import EthogramSource, assemble, origin, start, started_from
from apezoo.zoo.catalogue import list_models
from apezoo.zoo.evaluating import DataSource
from apezoo.zoo.folder import is_model_folder, read_manifest
from apezoo.zoo.loading import load
from apezoo.zoo.manifest import Provenance

DEFAULT_ETHOGRAM = Recipe.model_fields["ethogram"].default


def recipe_for(source: RecipeSource, overrides: Overrides) -> Recipe:
    """A saved model's folder stands for its own recipe, starting from its weights."""
    if isinstance(source, str | Path) and (folder := _saved_model(source)):
        manifest = read_manifest(folder)
        trained = manifest.provenance
        source = manifest.model.model_dump(mode="json") | {
            "start_from": str(folder.resolve()),
            "losses": trained.losses or {"ce": {}},
            "train": {k: v for k, v in trained.train.items() if k not in MACHINE_SETTINGS},
        }
    return load_recipe(source, overrides)


def _saved_model(source: str | Path) -> Path | None:
    """A zoo name stays one beside a folder of that name, as it does for `load`."""
    if source in list_models():
        return None
    path = Path(source).expanduser()
    return next(filter(is_model_folder, (path, path / "model")), None)


@dataclass
class Plan:
    """A recipe and its data, checked against each other."""

    recipe: Recipe
    annotations: Annotations
    ethogram: Ethogram
    footages: dict[Split, list[Footage]]
    frame_rate: float

    @property
    def identity(self) -> str:
        """Differs whenever resuming would mix two experiments."""
        settings = self.recipe.model_dump(exclude={"train": MACHINE_SETTINGS})
        labelled = {
            split: [footage.labelled_key() for footage in footages]
            for split, footages in self.footages.items()
        }
        return digest(settings, asdict(self.ethogram), labelled)


def plan(
    recipe: Recipe, data: DataSource, ethogram: EthogramSource | None, reading: dict[str, Any]
) -> Plan:
    if ethogram is None and recipe.ethogram != DEFAULT_ETHOGRAM:
        ethogram = recipe.ethogram
    annotations = read_annotations(data, ethogram=ethogram, **reading)
    require_usable(annotations)
    for remark in assign_splits(annotations):
        say(remark)
    require_usable(annotations)
    for problem in annotations.problems:
        say(problem.message)
    trained = {name for item in annotations.of_split("train") for name in item.behaviours}
    _require_training_clips(annotations, trained, "label some in the training split")

    recipe = recipe.resolved()
    infos = probe_videos(annotations, SPLITS)
    rate = recipe.sampling.frame_rate or usual_rate(
        info for name, info in infos.items() if annotations.videos[name].split == "train"
    )
    sampling = recipe.sampling.model_copy(update={"frame_rate": rate})
    footages = {split: plan_split(annotations, infos, sampling, split) for split in SPLITS}
    trained = {name for f in footages["train"] for item in f.items for name in item.behaviours}
    cure = f"its runs are under {sampling.min_run} frames, so lower sampling.min_run"
    _require_training_clips(annotations, trained, cure)
    if ethogram is None and annotations.ethogram is None and recipe.start_from:
        ethogram = _inherited(recipe.start_from, annotations)
    return Plan(recipe, annotations, _classes(annotations, ethogram), footages, rate)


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
        if not set(labels) <= set(known.labels):
            known = Ethogram.of(labels)
    order = {name: position for position, name in enumerate(known.labels)}
    labels.sort(key=lambda name: order.get(name, len(order)))
    multi_label = annotations.multi_label or known.multi_label
    return replace(known.covering(labels), multi_label=multi_label)


@dataclass
class Prepared:
    recogniser: Recogniser
    objective: Objective
    provenance: Provenance
    windows: dict[Split, Windows]
    notes: list[str]


def prepare(plan: Plan, compute: Compute, mapper: Mapper = map) -> Prepared:
    """Build and start the model, then fill the cache."""
    recipe, ethogram = plan.recipe, plan.ethogram
    sampling = recipe.sampling.model_copy(update={"frame_rate": plan.frame_rate})
    torch.manual_seed(recipe.train.seed)
    recogniser = assemble(recipe.model_copy(update={"sampling": sampling}), ethogram)
    counts = class_counts(targets_of(plan.footages["train"], ethogram.labels), ethogram.multi_label)
    objective = Objective(recipe.loss_terms, counts).to(compute.device)
    if not (objective.trains_classifier or recogniser.head.has_gallery):
        raise ConfigError(
            f"These losses never train the classifier of the head '{recipe.head.type}'; add the "
            "loss ce, or set head to knn."
        )
    provenance = _start(recogniser, plan)
    recogniser.run_on(compute)
    # On a copy, only so that a loss that cannot work with this head says so before extraction.
    deepcopy(objective).constrain(deepcopy(recogniser.head))

    apply_focus([footage for each in plan.footages.values() for footage in each], sampling)
    inputs = Inputs(recogniser)
    augment = recipe.train.augment
    jobs: dict[Split, list[Job]] = {
        split: [inputs.of(f, mirror=augment.mirror and split == "train") for f in footages]
        for split, footages in plan.footages.items()
    }
    everything = [job for each in jobs.values() for job in each]
    inputs.fill(everything[processes.rank() :: processes.count()], mapper)
    processes.wait()
    # Machines that share no disk each need the rest too.
    inputs.fill(everything, mapper)
    windows = {
        split: Windows(each, inputs.extractors, ethogram.labels, augment)
        for split, each in jobs.items()
    }
    return Prepared(recogniser, objective, provenance, windows, inputs.faults(everything))


def _start(recogniser: Recogniser, plan: Plan) -> Provenance:
    recipe = plan.recipe
    if recipe.start_from is None:
        return start(recogniser, recipe, plan.ethogram)
    parent = load(recipe.start_from, device="cpu")
    text_models = initialise_queries(recogniser, recipe, plan.ethogram)
    kept = transfer(parent.recogniser, parent.ethogram, recogniser)
    fresh = [name for name in plan.ethogram.labels if name not in kept]
    say(f"Fine-tuning: kept {some(kept, 12) or 'no class'}; new: {some(fresh, 12) or 'none'}.")
    inherited = parent.manifest.provenance
    made = started_from(recipe.model_copy(update={"weights": {}}), origin(recipe), text_models)
    return made.model_copy(
        update={
            "parent": inherited.model_copy(update={"training_videos": []}),
            "training_videos": inherited.training_videos,
        }
    )
