"""Filling the cache for a recipe without training it."""

from typing import Any

from apezoo.config.loading import Overrides, RecipeSource
from apezoo.data.filling import Mapper
from apezoo.model.compute import choose_compute
from apezoo.storage import cache_dir
from apezoo.training import processes
from apezoo.training.preparation import plan, prepare, recipe_for
from apezoo.zoo.building import EthogramSource
from apezoo.zoo.evaluating import DataSource


def extract(
    recipe: RecipeSource,
    data: DataSource,
    *,
    overrides: Overrides = (),
    ethogram: EthogramSource | None = None,
    mapper: Mapper = map,
    **reading: Any,
) -> str:
    """Returns a summary of what the cache now holds."""
    settings = recipe_for(recipe, overrides)
    # Only frozen streams' weights shape the cache, so no others are fetched.
    frozen = {name for name, stream in settings.streams.items() if stream.frozen}
    needed = {part: source for part, source in settings.pretrained.items() if part in frozen}
    settings = settings.model_copy(update={"weights": needed, "queries": None})
    compute = choose_compute(settings.train.device, settings.train.precision)
    with processes.joined(compute):
        prepared = prepare(plan(settings, data, ethogram, reading), compute, mapper)
    jobs = [job for windows in prepared.windows.values() for job in windows.jobs]
    paths = {path for job in jobs for path in (*job.crops.values(), *job.features.values())}
    size = sum(path.stat().st_size for path in paths)
    windows = sum(map(len, prepared.windows.values()))
    summary = f"{windows} windows of {len(jobs)} videos take {size / 1e6:,.0f} MB in {cache_dir()}."
    return "\n".join([summary, *prepared.notes])
