"""Training one recipe with several seeds."""

from pathlib import Path
from typing import Any

from apezoo.config.recipe_files import Overrides, parse_overrides
from apezoo.console import say
from apezoo.errors import OutputError, some
from apezoo.jobs.compare import SEED_FOLDER
from apezoo.labels.label_files import DataSource
from apezoo.model import processes
from apezoo.model.compute import choose_compute
from apezoo.training.plan import recipe_for
from apezoo.training.run_folder import RunFolder
from apezoo.training.train import train


def train_seeds(
    recipe: str,
    data: DataSource,
    out: Path,
    count: int,
    *,
    overrides: Overrides = (),
    resume: bool = False,
    overwrite: bool = False,
    **options: Any,
) -> None:
    """Each has a folder in `out`. They count up from the recipe's seed."""
    changes = parse_overrides(overrides)
    settings = recipe_for(recipe, changes).train
    seeds = range(settings.seed, settings.seed + count)
    folders = {seed: out / SEED_FOLDER.format(seed) for seed in seeds}
    # They would be averaged with these, though they may be of another recipe.
    others = {*out.glob(SEED_FOLDER.format("*")), *out.glob("run.json")} - {*folders.values()}
    if others:
        names = some(sorted(path.name for path in others))
        raise OutputError(f"{out} also holds {names}; move that away, or choose another folder.")
    for folder in folders.values():
        RunFolder(folder).check(resume=resume, overwrite=overwrite)
    with processes.joined(choose_compute(settings.device, settings.precision)):
        for number, (seed, folder) in enumerate(folders.items(), 1):
            say(f"Seed {seed}, {number} of {count}.")
            seeded = changes | {"train.seed": seed}
            train(
                recipe,
                data,
                folder,
                overrides=seeded,
                resume=resume,
                overwrite=overwrite,
                **options,
            )
