"""`apezoo.predict`: folders of video into a results folder."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from apezoo.errors import ConfigError, some
from apezoo.extraction import Compute
from apezoo.results import store
from apezoo.results.camera_table import read_camera_table, table_files
from apezoo.results.findings import Results
from apezoo.results.own_files import Paths, as_paths, up_to_date
from apezoo.results.store_layout import Run
from apezoo.results.video_result import VideoResult
from apezoo.storage import digest
from apezoo.tracking.box_choice import BoxesChoice, choose_boxes
from apezoo.tracking.detected_boxes import DetectorSource
from apezoo.tracking.species_choice import NamerSource, choose_species
from apezoo.video.video_files import Videos, find_videos

if TYPE_CHECKING:
    from apezoo.cluster import Cluster
    from apezoo.inference.pipeline import Pipeline
    from apezoo.inference.video_batch import Task
    from apezoo.zoo.model import Model

# Raise it when a change to decoding, tracking or smoothing makes earlier results unlike new ones.
METHOD = 1


def predict(
    model: "Model | str | Path",
    paths: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    boxes: str | Path | None = "auto",
    detector: DetectorSource = None,
    species: str | Sequence[str] | None = None,
    species_list: str | Path | None = None,
    namer: NamerSource = None,
    cameras: Paths = None,
    workers: int | None = None,
    scheduler: Any = None,
    **loading: Any,
) -> Results:
    """Who did what, and when, in videos or folders of them. A rerun skips finished videos.

    `cameras` is a table of their sites and dates. `workers` is a number of processes on this
    machine, and `scheduler` a Dask scheduler's address or a cluster object. The other keywords are
    as in `Model.predict`, or go to `load`.
    """
    if not isinstance(boxes, str | Path | None):
        raise ConfigError("Tracks belong to one video; give them to `Model.predict`.")
    if loading and not isinstance(model, str | Path):
        raise ConfigError(f"The model is loaded already; give {some(loading)} to `apezoo.load`.")
    if workers is not None and (workers < 1 or scheduler is not None):
        raise ConfigError("Give 1 or more workers, or a scheduler, which has its own.")
    videos = find_videos([paths] if isinstance(paths, str | Path) else list(paths))
    out = Path(out).expanduser()
    store.check_folder(out)
    # A fault in the table should not wait for the end of the run.
    read_camera_table(table_files(as_paths(cameras)))
    choice = choose_boxes(boxes, detector, videos.named())
    naming = choose_species(species, species_list, namer, videos.named())
    with ExitStack() as stack:
        cluster = None
        if scheduler is not None:
            from apezoo.cluster import connected

            cluster = stack.enter_context(connected(scheduler))
        loaded, compute = _loaded(model, loading, cluster)
        choice = choice.suiting(loaded.manifest.input)
        pipeline = loaded.pipeline(choice, naming)
        results = _run(loaded, pipeline, compute, videos, choice, out, cluster or workers)
    return up_to_date(results, cameras) if cameras else results


def _loaded(
    model: "Model | str | Path", loading: dict[str, Any], cluster: "Cluster | None"
) -> tuple["Model", Compute]:
    """The model, and what it is to run on. Workers may have a GPU where this machine has none."""
    from apezoo.model.compute import choose_compute
    from apezoo.zoo.load import load

    if not isinstance(model, str | Path):
        return model, model.recogniser.compute
    if cluster is None:
        loaded = load(model, **loading)
        return loaded, loaded.recogniser.compute
    asked = loading.get("device", "auto"), loading.get("precision", "auto")
    compute = cluster.call(choose_compute, *asked)
    here: dict[str, Any] = loading | {"device": "cpu", "precision": "fp32"}
    return load(model, **here), compute


def _run(
    model: "Model",
    pipeline: "Pipeline",
    compute: Compute,
    videos: Videos,
    choice: BoxesChoice,
    out: Path,
    workers: "Cluster | int | None",
) -> Results:
    from apezoo.inference.cores import on_this_machine
    from apezoo.inference.video_batch import Task, run_batch, side_files_key

    def results_of(tasks: Sequence[Task]) -> Iterable[VideoResult]:
        if isinstance(workers, int | None):
            return on_this_machine(pipeline, workers, tasks)
        prepare = partial(_on_worker, pipeline, compute)
        return workers.map(prepare, tasks, lambda task: task.failed(workers.KEPT_DYING))

    settings = {"method": METHOD, "model": _model_key(model), "precision": compute.precision}
    settings |= pipeline.species.settings() if pipeline.species else {}
    run = Run(
        root=str(videos.root),
        model=pipeline.model,
        settings=settings | choice.settings(),
        trained_on=model.manifest.provenance.training_videos,
    )
    boxes = {path: choice.boxes_of(name, compute) for name, path in videos.named().items()}
    with store.opened(out, run, videos) as folder:
        tasks = [
            Task(name, path, boxes[path], side_files_key(model.recogniser, path))
            for name, path in folder.videos.items()
        ]
        return run_batch(folder, tasks, results_of)


def _on_worker(pipeline: "Pipeline", compute: Compute) -> Callable[["Task"], VideoResult]:
    from apezoo.inference.video_batch import attempt

    pipeline.predictor.recogniser.run_on(compute)
    return partial(attempt, pipeline)


def _model_key(model: "Model") -> str:
    """The same for a model wherever it was loaded from."""
    from apezoo.model.weights_key import weights_key

    manifest, tensors = model.manifest, model.recogniser.state_dict()
    facts = manifest.model_dump(mode="json", include={"model", "ethogram", "temperature"})
    # It bears on training alone, and a released folder's key was made without it.
    del facts["model"]["sampling"]["cover"]
    for behaviour in facts["ethogram"]["behaviours"]:
        # The first changes only how results are counted, and the rest only a zero-shot model's.
        unused = (
            ()
            if manifest.provenance.status == "zero-shot"
            else ("looks", "motion", "close", "share")
        )
        for key in ("kind", *unused):
            del behaviour[key]
    if manifest.provenance.status == "zero-shot":
        # These are computed on loading, and their last digits depend on the processor.
        tensors.pop("head.queries", None)
        facts["queries"] = manifest.provenance.queries, manifest.provenance.text_models
    return digest(facts, manifest.thresholds, weights_key(tensors))
