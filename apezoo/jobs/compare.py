"""`apezoo compare`: runs side by side, each against the first on the same test footage."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import t

from apezoo.console import say
from apezoo.errors import DataError
from apezoo.evaluation import weighted_scores
from apezoo.evaluation.intervals import TAIL, Statistic, jackknife
from apezoo.evaluation.scored import Scored
from apezoo.zoo.sample_table import FILE, read_samples

SEED_FOLDER = "seed-{}"


class Experiment(NamedTuple):
    """One recipe's runs, which differ in their seed."""

    name: str
    keys: pd.DataFrame
    seeds: list[Scored]

    @property
    def footage(self) -> set[tuple[str, str]]:
        return set(zip(self.keys["video"], np.asarray(self.seeds[0].cameras), strict=True))

    @property
    def truth(self) -> pd.DataFrame:
        classes = pd.DataFrame(self.seeds[0].targets, columns=list(self.seeds[0].labels))
        keys = pd.MultiIndex.from_frame(self.keys)
        return classes.set_index(keys).sort_index().sort_index(axis=1)


def compare(*runs: str | Path) -> pd.DataFrame:
    """A row for each run and score: its `mean` and `sd` over the seeds, and its `difference`
    from the first run, with the `low` and `high` ends of a paired 95% interval.

    A run is a folder from `train`, with or without `--seeds`, or from `evaluate --out`.
    """
    if not runs:
        raise DataError("There is nothing to compare; give the folder of each run.")
    first, *others = experiments = [_read(Path(run).expanduser()) for run in runs]
    for other in others:
        _require_same_footage(first, other)
    # As in a run's own intervals, videos stand in where there is only one camera.
    by_camera = len({camera for _, camera in first.footage}) > 1
    units = np.unique([camera if by_camera else video for video, camera in first.footage])
    multi_label = any(each.seeds[0].multi_label for each in experiments)
    names = ["map"] if multi_label else ["top1", "class_average"]

    def statistics(experiment: Experiment) -> list[Statistic]:
        places = experiment.seeds[0].cameras if by_camera else experiment.keys["video"]
        unit = np.searchsorted(units, np.asarray(places, str))
        return [_statistic(scored, unit, multi_label) for scored in experiment.seeds]

    rows, baseline = [], statistics(first)
    for experiment in experiments:
        seeds = statistics(experiment)
        scores = _scores(seeds, len(units))
        columns = {"mean": scores.mean(0), "sd": pd.DataFrame(scores).std().to_numpy()}
        if experiment is not first:
            columns |= _difference(seeds, baseline, len(units), len(experiment.keys))
        about = {"run": experiment.name, "score": names, "seeds": len(seeds)}
        rows.append(pd.DataFrame(about | columns))
    table = pd.concat(rows, ignore_index=True)
    table = table.reindex(
        columns=["run", "score", "seeds", "mean", "sd", "difference", "low", "high"]
    )
    table.attrs["resampled"] = {"cameras" if by_camera else "videos": len(units)}
    return table


def _read(folder: Path) -> Experiment:
    members = sorted(path for path in folder.glob(SEED_FOLDER.format("*")) if path.is_dir())
    if members and (folder / FILE).exists():
        raise DataError(f"{folder} holds both a run and a run for each seed; move one away.")
    tables = []
    for member in members or [folder]:
        if not (member / FILE).is_file():
            raise DataError(
                f"{member} has no {FILE}; finish the run, or write that with `apezoo evaluate "
                "MODEL --data DATA --out DIR`."
            )
        keys, scored = read_samples(member / FILE)
        tables.append(Experiment(str(member), keys, [scored]))
    if any(not each.keys.equals(tables[0].keys) for each in tables):
        raise DataError(
            f"The seeds in {folder} were scored on different samples; train them again."
        )
    return Experiment(str(folder), tables[0].keys, [each.seeds[0] for each in tables])


def _require_same_footage(first: Experiment, other: Experiment) -> None:
    ours, theirs = first.truth, other.truth
    same_windows = ours.index.equals(theirs.index)
    fault = None
    if first.footage != other.footage:
        fault = "videos or cameras"
    elif not ours.columns.equals(theirs.columns) or (same_windows and not ours.equals(theirs)):
        fault = "labels"
    if fault:
        raise DataError(
            f"{first.name} and {other.name} were scored on different {fault}, so they cannot be "
            "paired; score both on the same data with `apezoo evaluate --out`."
        )
    if not same_windows:
        say(f"{other.name} cuts the same videos into other windows than {first.name} does.")


def _statistic(scored: Scored, unit: np.ndarray, multi_label: bool) -> Statistic:
    truth = scored.targets > 0.5
    present = weighted_scores.tally(truth, unit)
    if multi_label:
        per_class = weighted_scores.average_precision(truth, scored.scores, unit)
    else:
        said = scored.scores.argmax(1)[:, None] == np.arange(truth.shape[1])
        per_class = weighted_scores.recall(truth, said, unit)

    def statistic(weights: np.ndarray) -> np.ndarray:
        samples, scores = present @ weights, np.nan_to_num(per_class(weights))
        counts = [samples > 0] if multi_label else [samples, samples > 0]
        return np.stack([weighted_scores.ratio((scores * n).sum(0), n.sum(0)) for n in counts])

    return statistic


def _scores(seeds: Iterable[Statistic], units: int) -> np.ndarray:
    """[seeds, scores]"""
    return np.stack([statistic(np.ones((units, 1)))[:, 0] for statistic in seeds])


def _difference(
    ours: list[Statistic], theirs: list[Statistic], units: int, samples: int
) -> dict[str, np.ndarray]:
    """The luck of the test cameras is paired; that of each side's seeds adds to it, as by Welch."""

    def gap(weights: np.ndarray) -> np.ndarray:
        means = (np.mean([each(weights) for each in side], axis=0) for side in (ours, theirs))
        return np.subtract(*means)

    difference = _scores([gap], units)[0]
    if units == 1:
        return {"difference": difference}
    parts = [(jackknife(gap, units, samples), units - 1)]
    for side in (ours, theirs):
        if len(side) > 1:
            parts.append((_scores(side, units).var(0, ddof=1) / len(side), len(side) - 1))
    variance = np.sum([part for part, _ in parts], axis=0)
    freedom = weighted_scores.ratio(
        variance**2, np.sum([part**2 / n for part, n in parts], axis=0), 1
    )
    margin = t.isf(TAIL, freedom) * np.sqrt(variance)
    low, high = np.clip([difference - margin, difference + margin], -1, 1)
    return {"difference": difference, "low": low, "high": high}
