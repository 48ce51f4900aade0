"""`apezoo.train`: from a recipe and labelled footage to a saved, measured model."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

from apezoo.config.recipe_files import Overrides, RecipeSource
from apezoo.console import say
from apezoo.extraction import Compute
from apezoo.labels.label_files import DataSource
from apezoo.labels.scenes import survey
from apezoo.model import processes
from apezoo.model.compute import choose_compute
from apezoo.openmmlab import import_mmengine
from apezoo.training import found_animals
from apezoo.training.linear_fit import fit_linear
from apezoo.training.plan import Plan, plan, prepare, recipe_for
from apezoo.training.released_runs import released_recipe, released_survey
from apezoo.training.run_folder import RunFolder
from apezoo.training.run_outputs import finish
from apezoo.zoo.build import EthogramSource
from apezoo.zoo.load import load
from apezoo.zoo.model import Model


def train(
    recipe: RecipeSource,
    data: DataSource,
    out: str | Path,
    *,
    overrides: Overrides = (),
    ethogram: EthogramSource | None = None,
    resume: bool = False,
    overwrite: bool = False,
    **reading: Any,
) -> Model:
    """Train a recipe, or fine-tune a saved model, and write `model/`, metrics and plots to `out`.

    `overrides` are as `--set`: {"train.epochs": 10} or ["train.epochs=10"].
    """
    folder = RunFolder(Path(out).expanduser())
    released = resume and folder.released and (folder.checkpoint.exists() or folder.finished)
    settings = recipe_for(released_recipe(recipe, folder.recipe) if released else recipe, overrides)
    compute = choose_compute(settings.train.device, settings.train.precision)
    folder.check(resume=resume, overwrite=overwrite)
    with processes.joined(compute):
        planned = plan(settings, data, ethogram, reading, released_survey if released else survey)
        with folder.locked() if processes.rank() == 0 else nullcontext():
            return _run(planned, compute, folder, resume)


def _run(planned: Plan, compute: Compute, folder: RunFolder, resume: bool) -> Model:
    if resume:
        folder.require_same(planned)
        if folder.finished:
            say(f"The run in {folder.path} is already finished.")
            return load(
                folder.model, device=compute.device, precision=planned.recipe.train.precision
            )
    resuming = resume and folder.checkpoint.exists()
    prepared = prepare(planned, compute)
    if planned.annotations.source != "generated":
        made = prepared.provenance
        kinds = found_animals.kinds_of_animal(planned.footages["train"], compute)
        kinds += made.parent.animals if made.parent else []
        prepared.provenance = made.model_copy(update={"animals": sorted({*kinds})})
    processes.wait()
    if processes.rank() == 0 and not resuming:
        folder.begin(planned)
    processes.wait()
    sizes = ", ".join(f"{len(windows)} {split}" for split, windows in prepared.windows.items())
    settings = planned.recipe.train
    if settings.optimiser == "ridge":
        say(f"Fitting; windows: {sizes}.")
        training, crossed = prepared.windows["train"], planned.cross_validated
        solved = fit_linear(prepared.recogniser, training, settings, cross_validate=crossed)
        return finish(planned, prepared, solved, folder)
    verb = "Resuming" if resuming else "Training"
    say(f"{verb} on {compute.device} in {compute.precision}; windows: {sizes}.")
    # MMEngine takes seconds to import, which a refusal should not wait for.
    import_mmengine()
    from apezoo.training.runner import fit

    record = fit(prepared, settings, folder.checkpoint)
    return finish(planned, prepared, record, folder)
