"""After the last epoch: calibrate on validation, score the test split once, plot and save."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from apezoo.console import say
from apezoo.evaluation import plots
from apezoo.evaluation.answers import sample_starts, score
from apezoo.evaluation.calibration import calibrate, choose_thresholds, fit_temperature
from apezoo.evaluation.exposure import cross_validated, video_hashes
from apezoo.evaluation.scored import Scored
from apezoo.evaluation.summary import CROSS_VALIDATION
from apezoo.extraction import Extractor
from apezoo.labels.annotations import Split
from apezoo.model import processes
from apezoo.model.recogniser import Recogniser
from apezoo.samples import array_cache
from apezoo.samples.window_dataset import WindowDataset
from apezoo.storage import write_json
from apezoo.training.learning_curve import advice, last_layer_curve, learning_curve
from apezoo.training.linear_fit import LinearFit
from apezoo.training.plan import Plan, Prepared
from apezoo.training.run_folder import RunFolder
from apezoo.video.crop_plan import CropPlan
from apezoo.zoo.assessment import assess, draw, metrics_of
from apezoo.zoo.build import describe
from apezoo.zoo.manifest import Provenance
from apezoo.zoo.model import Model
from apezoo.zoo.sample_table import write_samples

if TYPE_CHECKING:
    from apezoo.training.hooks import TrainingHistory

# t-SNE shows no more than this, and scoring every training video again would cost an epoch.
PLOTTED_VIDEOS = 300
STRIP_FRAMES = 8


def finish(
    plan: Plan, prepared: Prepared, record: "TrainingHistory | LinearFit", folder: RunFolder
) -> Model:
    recogniser, windows = prepared.recogniser, prepared.windows
    on_crops = plan.annotations.boxed or prepared.provenance.found_animals
    provenance = _provenance(plan, prepared, record)
    manifest = describe(recogniser, plan.ethogram, provenance, on_crops=on_crops)
    if isinstance(record, LinearFit):
        validation = record.validation
    else:
        validation = (
            score(recogniser, windows["validation"]) if len(windows["validation"]) else None
        )
    calibration = _calibration(validation, sharpened=isinstance(record, LinearFit))
    model = Model(recogniser, manifest.model_copy(update=calibration))

    split, scored, metrics = _scores(plan, prepared, record, model)
    model.manifest = model.manifest.model_copy(update={"metrics": metrics})
    shown = score(recogniser, _some_of(windows["train"], model.labels))

    if processes.rank() == 0:
        model.save(folder.model)
        if isinstance(record, LinearFit):
            curve = learning_curve(record.examples, record.choice, "cross-validation")
        else:
            write_json(folder.history, record.history)
            curve = last_layer_curve(shown, validation or scored) if split != "train" else None
        if curve:
            write_json(folder.learning_curve, curve)
            say(advice(curve))
        write_samples(folder.samples, plan.footages[split], scored, model.manifest.thresholds)
        write_json(folder.metrics, metrics)
        shown_apart = shown if split != "train" else None
        draw_run(model, windows["train"], shown_apart, scored, record, curve, folder.plots)
        # Saved again, as a plot that fails must not cost the weights.
        model.take_plots(folder.path)
        model.save(folder.model)
        folder.checkpoint.unlink(missing_ok=True)
    processes.wait()
    return model


def _provenance(
    plan: Plan, prepared: Prepared, record: "TrainingHistory | LinearFit"
) -> Provenance:
    footages, begun = plan.footages["train"], prepared.provenance
    samples = prepared.windows["train"].targets[sample_starts(footages)]
    facts = {
        "status": "trained",
        "data": plan.annotations.source,
        "losses": plan.recipe.losses,
        "train": plan.recipe.train.model_dump(exclude={"curves", "detector"}),
        "trained_classifier": prepared.objective.trains_classifier,
        "class_shares": samples.mean(0).tolist(),
        "training_videos": sorted({*begun.training_videos, *video_hashes(footages)}),
    }
    if isinstance(record, LinearFit):
        return begun.model_copy(update=facts | {"chosen": record.chosen, "losses": {}})
    return begun.model_copy(update=facts | {"best_epoch": record.best_epoch})


def _scores(
    plan: Plan, prepared: Prepared, record: "TrainingHistory | LinearFit", model: Model
) -> tuple[Split, Scored, dict[str, Any]]:
    """On the best evidence that there is, with the split whose videos were scored."""
    preference: tuple[Split, ...] = ("test", "validation", "train")
    split = next(name for name in preference if len(prepared.windows[name]))
    notes = [*prepared.notes, *filter(None, [prepared.missed.get(split)])]
    if isinstance(record, LinearFit) and (scored := record.cross_validation):
        footages = plan.footages[split]
        metrics = metrics_of(model, plan.annotations, footages, scored, notes)
        seen = cross_validated([footage.video for footage in footages])
        return split, scored, metrics | {"split": CROSS_VALIDATION, "cameras": seen}
    if split != "test":
        notes.append(f"There is no test split; scores on the {split} split are optimistic.")
    return split, *assess(model, plan.annotations, prepared.windows[split], split, notes)


def draw_run(
    model: Model,
    training: WindowDataset,
    shown: Scored | None,
    scored: Scored,
    record: "TrainingHistory | LinearFit",
    curve: dict[str, Any] | None,
    folder: Path,
) -> None:
    draw(model, shown, scored, model.metrics or {}, folder)
    if not isinstance(record, LinearFit):
        plots.training_curves(record.history, record.best_epoch, folder / "training.png")
    if curve:
        plots.learning_curve(curve, folder / "learning-curve.png")
    _draw_inputs(model.recogniser, training, folder / "inputs.png")


def _some_of(training: WindowDataset, labels: list[str]) -> WindowDataset:
    jobs = training.jobs[:: max(len(training.jobs) // PLOTTED_VIDEOS, 1)]
    return WindowDataset(jobs, training.extractors, labels)


def _calibration(scored: Scored | None, *, sharpened: bool) -> dict[str, Any]:
    if scored is None:
        return {}
    temperature = 1.0 if sharpened else fit_temperature(scored)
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
