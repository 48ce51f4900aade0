"""After the last epoch: calibrate on validation, score the test split once, plot and save."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from apezoo.evaluation import plots
from apezoo.evaluation.answers import sample_starts, score
from apezoo.evaluation.calibration import calibrate, choose_thresholds, fit_temperature
from apezoo.evaluation.exposure import video_hashes
from apezoo.evaluation.scored import Scored
from apezoo.extraction import Extractor
from apezoo.labels.annotations import Split
from apezoo.model import processes
from apezoo.model.recogniser import Recogniser
from apezoo.samples import array_cache
from apezoo.samples.window_dataset import WindowDataset
from apezoo.storage import write_json
from apezoo.training.plan import Plan, Prepared
from apezoo.training.run_folder import RunFolder
from apezoo.video.crop_plan import CropPlan
from apezoo.zoo.assessment import assess, draw
from apezoo.zoo.build import describe
from apezoo.zoo.model import Model
from apezoo.zoo.sample_table import write_samples

if TYPE_CHECKING:
    from apezoo.training.hooks import TrainingHistory

# t-SNE shows no more than this, and scoring every training video again would cost an epoch.
PLOTTED_VIDEOS = 300
STRIP_FRAMES = 8


def finish(plan: Plan, prepared: Prepared, record: "TrainingHistory", folder: RunFolder) -> Model:
    recogniser, windows = prepared.recogniser, prepared.windows
    training = windows["train"]
    samples = training.targets[sample_starts(plan.footages["train"])]
    provenance = prepared.provenance.model_copy(
        update={
            "status": "trained",
            "data": plan.annotations.source,
            "losses": plan.recipe.losses,
            "train": plan.recipe.train.model_dump(exclude={"curves"}),
            "best_epoch": record.best_epoch,
            "trained_classifier": prepared.objective.trains_classifier,
            "class_shares": samples.mean(0).tolist(),
            "training_videos": sorted(
                {*prepared.provenance.training_videos, *video_hashes(plan.footages["train"])}
            ),
        }
    )
    manifest = describe(recogniser, plan.ethogram, provenance, on_crops=plan.annotations.boxed)
    model = Model(recogniser, manifest.model_copy(update=_calibration(recogniser, windows)))

    preference: tuple[Split, ...] = ("test", "validation", "train")
    split = next(name for name in preference if len(windows[name]))
    notes = list(prepared.notes)
    if split != "test":
        notes.append(f"There is no test split; scores on the {split} split are optimistic.")
    scored, metrics = assess(model, plan.annotations, windows[split], split, notes)
    model.manifest = model.manifest.model_copy(update={"metrics": metrics})
    shown = score(recogniser, _some_of(training, model.labels))

    if processes.rank() == 0:
        model.save(folder.model)
        write_json(folder.history, record.history)
        footages = plan.footages[split]
        write_samples(folder.samples, footages, scored, model.manifest.thresholds)
        write_json(folder.metrics, metrics)
        draw_run(model, training, shown, scored, record, folder.plots)
        # Saved again, as a plot that fails must not cost the weights.
        model.take_plots(folder.path)
        model.save(folder.model)
        folder.checkpoint.unlink()
    processes.wait()
    return model


def draw_run(
    model: Model,
    training: WindowDataset,
    shown: Scored,
    scored: Scored,
    record: "TrainingHistory",
    folder: Path,
) -> None:
    draw(model, shown, scored, model.metrics or {}, folder)
    plots.training_curves(record.history, record.best_epoch, folder / "training.png")
    _draw_inputs(model.recogniser, training, folder / "inputs.png")


def _some_of(training: WindowDataset, labels: list[str]) -> WindowDataset:
    jobs = training.jobs[:: max(len(training.jobs) // PLOTTED_VIDEOS, 1)]
    return WindowDataset(jobs, training.extractors, labels)


def _calibration(recogniser: Recogniser, windows: dict[Split, WindowDataset]) -> dict[str, Any]:
    if not len(windows["validation"]):
        return {}
    scored = score(recogniser, windows["validation"])
    temperature = fit_temperature(scored)
    if not scored.multi_label:
        return {"temperature": temperature}
    calibrated = replace(scored, scores=calibrate(scored.scores, temperature, True))
    return {"temperature": temperature, "thresholds": choose_thresholds(calibrated)}


def _draw_inputs(recogniser: Recogniser, training: WindowDataset, path: Path) -> None:
    job, window = training.places[len(training) // 2]
    footage = job.footage
    pictures = {
        n: each for n, (each, _) in training.extractors.items() if isinstance(each, Extractor)
    }
    if not pictures:
        return
    rows = footage.plan.rows_of_window[window]
    clips = {n: array_cache.read(job.crops[n])[rows] for n in pictures if n in job.crops}
    if frozen := {name: training.extractors[name] for name in pictures if name not in clips}:
        alone = CropPlan(footage.info, [footage.windows[window]], footage.rate)
        clips |= dict(alone.clips(frozen, recogniser.compute))[0]
    frames = np.unique(np.linspace(0, len(rows) - 1, STRIP_FRAMES).astype(int))
    strips = {
        name: np.stack([extractor.preview(image) for image in clips[name][frames]])
        for name, extractor in pictures.items()
    }
    plots.input_strip(strips, ", ".join(footage.items[window].behaviours), path)
