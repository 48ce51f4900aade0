"""`apezoo.summarise`: from results to figures for a paper."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd

from apezoo.errors import ConfigError, DataError, OutputError, some
from apezoo.results.csv_files import write_csv
from apezoo.results.findings import Results
from apezoo.results.own_files import Paths, up_to_date
from apezoo.results.study import summary_plots
from apezoo.results.study.effort import Effort, station_of
from apezoo.results.study.figures import FEWEST_SAMPLED, LEVELS, Record, budget, groups, rates
from apezoo.results.study.population import Population, gather
from apezoo.results.study.sightings import DELTAS, Sightings
from apezoo.storage import write_text

NOTES = "summary_notes.txt"
_SIZE = "clips cameras sampled_clips species source"
_BUDGET = (
    "behaviour share low high basis unit uncorrected_share model_share seconds observed_s "
    f"unsure_s {_SIZE}"
)
COLUMNS = {
    "budget": f"{_BUDGET} more_clips",
    "budget_by_site": f"site {_BUDGET}",
    "budget_by_camera": f"site camera {_BUDGET}",
    "budget_by_hour": f"hour {_BUDGET}",
    "rates": "level site camera hour behaviour per rate low high basis unit uncorrected_rate "
    f"model_rate events effort {_SIZE}",
    "agreement": "behaviour kappa precision recall clips_with_it compared",
    "animals_in_view": "video site camera recorded_at species most_in_view source",
    "independent_events": "site camera species events clips undated_clips most_in_view "
    "camera_days events_per_camera_day basis source",
    "record_table": "Station Species DateTimeOriginal Date Time "
    + "".join(f"delta.time.{unit} " for unit in DELTAS)
    + "Directory FileName n_images site most_in_view behaviours source",
    "stations": "Station site Setup_date Retrieval_date",
}
PLOTS = ("budget", "budget_by_site", "budget_by_camera", "budget_by_hour", "rates")


@dataclass(frozen=True)
class Summary:
    folder: Path
    tables: dict[str, pd.DataFrame]
    """By the names of their files, without `.csv`."""
    notes: list[str]


def summarise(
    results: str | Path | Results | Sequence[str | Path | Results],
    out: str | Path | None = None,
    *,
    cameras: Paths = None,
    data: Paths = None,
    precision: float = 0.05,
    gap_minutes: float = 30,
    **reading: Any,
) -> Summary:
    """Write tables and plots for one results folder or several, in the first's `summary` or `out`.

    `cameras` is a table of cameras, and `data` your own coding; the results folders remember both.
    `precision` is the half-width wanted of a share's interval. Clips of a species at a camera are
    one event until `gap_minutes` pass without one.
    """
    if not 0 < precision < 1:
        raise ConfigError(f"A precision of {precision} is no share; write 5 points as 0.05.")
    if not 0 <= gap_minutes <= 1e6:
        raise ConfigError(f"A gap cannot be {gap_minutes} minutes; 30 is usual.")
    given = [results] if isinstance(results, str | Path | Results) else results
    folders = [up_to_date(each, cameras, data, **reading) for each in given]
    population = gather(folders)
    if not population.clips:
        raise DataError(
            f"{some(each.folder for each in folders)} holds no readable video's results."
        )
    folder = folders[0].folder / "summary" if out is None else Path(out).expanduser()
    _require_ours(folder)
    effort = Effort(population.clips)
    run = "finished" if population.finished else "unfinished"
    records = _records(population, effort, precision, timedelta(minutes=gap_minutes))
    tables = {name: _table(name, rows, run) for name, rows in records.items()}
    notes = [*population.notes, *_notes(population, effort, tables)]
    write_text(folder / NOTES, "\n".join(notes).encode(errors="replace").decode() + "\n")
    for name, table in tables.items():
        cells = table.astype(object).where(table.notna(), None)
        write_csv(folder / f"{name}.csv", [list(table), *cells.values.tolist()])
    warnings = (each.unfinished.partition(". ")[0] or each.model.notice for each in folders)
    _plot(tables, " ".join(dict.fromkeys(warnings)).strip(), folder)
    return Summary(folder, tables, notes)


def _require_ours(folder: Path) -> None:
    names = [*(f"{name}.csv" for name in COLUMNS), *(f"{name}.png" for name in PLOTS)]
    taken = [name for name in names if (folder / name).exists()]
    if taken and not (folder / NOTES).is_file():
        raise OutputError(
            f"{folder} holds {some(taken, 3)}, which would be replaced; choose another --out."
        )


def _records(
    population: Population, effort: Effort, precision: float, gap: timedelta
) -> dict[str, Iterable[Record]]:
    clips, kinds = population.clips, population.kinds
    levels = {level: groups(clips, level) for level in LEVELS}
    sightings = Sightings(clips, gap, effort)
    budgets = {
        f"budget_by_{level}".removesuffix("_by_study"): [
            row for group in members for row in budget(group, kinds, precision)
        ]
        for level, members in levels.items()
    }
    return {
        **budgets,
        "rates": (row for each in levels.values() for g in each for row in rates(g, kinds, effort)),
        "agreement": population.agreement.rows() if any(clip.weight for clip in clips) else [],
        "animals_in_view": sightings.in_view(),
        "independent_events": sightings.independent_events(),
        "record_table": sightings.records(),
        "stations": sightings.operation(),
    }


def _table(name: str, records: Iterable[Record], run: str) -> pd.DataFrame:
    rows, columns = list(records), COLUMNS[name].split()
    if name == "stations":
        columns = list(dict.fromkeys([*columns, *(key for row in rows for key in row)]))
    table = pd.DataFrame(rows, columns=columns).round(6).assign(run=run)
    counts = {"hour", "more_clips", "most_in_view", "events"} & {*table}
    return table.astype(dict.fromkeys(counts, "Int64"))


def _notes(population: Population, effort: Effort, tables: dict[str, pd.DataFrame]) -> list[str]:
    clips, notes = population.clips, []
    bases = pd.concat(table.basis for name, table in tables.items() if name.startswith("budget"))
    if any(clip.weight for clip in clips) and (bases == "uncorrected").any():
        notes.append(
            f"A figure that rests on fewer than {FEWEST_SAMPLED} sampled clips with animals is "
            "uncorrected, as its `basis` says."
        )
    if undated := sum(bool(clip.in_view and not clip.recording.recorded_at) for clip in clips):
        notes.append(
            f"Clips with animals but no date ({undated:,}) are in no independent event or "
            "record; --cameras takes a table of video and recorded_at."
        )
    dated = (clip for clip in clips if effort.days(station_of(clip)))
    if outside := [clip.name for clip in dated if not effort.covers(clip)]:
        notes.append(
            f"Clips outside their camera's dates ({len(outside):,}) are in no rate per "
            f"camera-day ({some(outside, 3)}); check those dates and the clock's offset."
        )
    return notes


def _plot(tables: dict[str, pd.DataFrame], remark: str, folder: Path) -> None:
    shown = {name: tables[name].dropna(subset=[*tables[name]][:1]) for name in PLOTS}
    shown["rates"] = shown["rates"].query("level == 'study' and per == 'observed_hour'")
    for name, table in shown.items():
        path, value = folder / f"{name}.png", "rate" if name == "rates" else "share"
        if table[value].isna().all():
            path.unlink(missing_ok=True)
        elif name == "budget_by_hour":
            summary_plots.by_hour(table, remark, path)
        elif name.startswith("budget_by_"):
            summary_plots.by_place(table, name.removeprefix("budget_by_"), remark, path)
        else:
            label = "Bouts or events per observed hour" if name == "rates" else summary_plots.SHARE
            summary_plots.by_behaviour(table, value, label, remark, path)
