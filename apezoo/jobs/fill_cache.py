"""Filling the cache for a recipe without training it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from os.path import isfile
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from apezoo.config.recipe_files import Overrides, RecipeSource
from apezoo.errors import ConfigError, DataError
from apezoo.extraction import Compute
from apezoo.labels.label_files import DataSource
from apezoo.model import processes
from apezoo.model.compute import choose_compute
from apezoo.samples.input_cache import Job, Mapper
from apezoo.storage import cache_dir, write_text
from apezoo.training.plan import plan, prepare, recipe_for
from apezoo.zoo.build import EthogramSource

if TYPE_CHECKING:
    from apezoo.cluster import Cluster


def extract(
    recipe: RecipeSource,
    data: DataSource,
    *,
    overrides: Overrides = (),
    ethogram: EthogramSource | None = None,
    scheduler: Any = None,
    **reading: Any,
) -> str:
    """Returns a summary of what the cache now holds. `scheduler` is as in `apezoo.predict`."""
    settings = recipe_for(recipe, overrides)
    # Only frozen streams' weights shape the cache, so no others are fetched.
    frozen = {name for name, stream in settings.streams.items() if stream.frozen}
    needed = {part: source for part, source in settings.pretrained.items() if part in frozen}
    settings = settings.model_copy(update={"weights": needed, "queries": None})
    compute = choose_compute(settings.train.device, settings.train.precision)
    with processes.joined(compute), ExitStack() as stack:
        mapper: Mapper = map
        if scheduler is not None:
            from apezoo.cluster import connected

            cluster = stack.enter_context(connected(scheduler))
            _check_workers(cluster, compute)
            mapper = partial(_on_cluster, cluster)
        prepared = prepare(plan(settings, data, ethogram, reading), compute, mapper)
    jobs = [job for windows in prepared.windows.values() for job in windows.jobs]
    paths = {path for job in jobs for path in (*job.crops.values(), *job.features.values())}
    size = sum(path.stat().st_size for path in paths)
    windows = sum(map(len, prepared.windows.values()))
    summary = f"{windows} windows of {len(jobs)} videos take {size / 1e6:,.0f} MB in {cache_dir()}."
    return "\n".join([summary, *prepared.notes])


def _check_workers(cluster: "Cluster", compute: Compute) -> None:
    """They write to this machine's cache, and on its kind of device."""
    cluster.call(choose_compute, compute.device, compute.precision)
    marker = cache_dir(f"shared-{uuid4().hex}")
    write_text(marker, "")
    try:
        if not cluster.call(isfile, str(marker)):
            raise ConfigError(
                f"The workers cannot see {cache_dir()}; set APEZOO_CACHE to the full path of a "
                "folder that they share."
            )
    finally:
        marker.unlink()


def _on_cluster(
    cluster: "Cluster", run: Callable[[Job], None], jobs: Sequence[Job]
) -> Iterable[None]:
    def died(job: Job) -> None:
        raise DataError(f"{job.footage.video.name}: {cluster.KEPT_DYING}")

    return cluster.map(lambda: run, jobs, died)
