"""A summary's plots. Corrected figures are filled and have intervals; the others are hollow."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from apezoo.evaluation.plots.canvas import COLOURS, GREY, canvas, name_room, short

MOST_PANELS, MOST_ROWS, ACROSS = 12, 60, 4
SHARE = "Share of observed time"


def by_behaviour(table: pd.DataFrame, value: str, label: str, remark: str, path: Path) -> None:
    table = table.sort_values(value, ascending=False, kind="stable").head(MOST_ROWS)
    names = table.behaviour.tolist()
    with canvas(path, 5 + name_room(names), 1.5 + 0.3 * len(names)) as figure:
        axes = figure.subplots()
        _dots(axes, table, value, range(len(names)))
        _name_rows(axes, names)
        axes.set_xlabel(label)
        _explain(figure, [axes], remark)


def by_place(table: pd.DataFrame, column: str, remark: str, path: Path) -> None:
    """A panel for each behaviour, and a row for each site or camera."""
    places = table.drop_duplicates(["site", column])
    if len(places) > MOST_ROWS:
        remark += f" Only the {MOST_ROWS} with the most observed time are shown."
    places = places.nlargest(MOST_ROWS, "observed_s").sort_index()[list({"site": 0, column: 0})]
    table, names = places.merge(table), places[column].tolist()
    behaviours, down, across = _panels(table)
    height = 0.9 + down * (0.7 + 0.22 * len(names))
    with canvas(path, max(2.2 * across + name_room(names), 6), height) as figure:
        panels = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
        for axes, name in zip(panels, behaviours, strict=False):
            _dots(axes, table[table.behaviour == name], "share", range(len(names)))
            axes.set_title(short(name))
            axes.tick_params(labelbottom=True)
        _name_rows(panels[0], names)
        _explain(figure, [*panels], f"{SHARE}. {remark}")


def by_hour(table: pd.DataFrame, remark: str, path: Path) -> None:
    behaviours, down, across = _panels(table)
    with canvas(path, max(2.7 * across, 6), 0.9 + 1.9 * down) as figure:
        panels = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
        for axes, name in zip(panels, behaviours, strict=False):
            rows = table[table.behaviour == name]
            _dots(axes, rows, "share", rows.hour + 0.5, upright=True)
            axes.set(title=short(name), xlim=(0, 24), xticks=range(0, 25, 6))
            axes.tick_params(labelbottom=True)
        _explain(figure, [*panels], f"{SHARE}, by hour of the day. {remark}")


def _panels(table: pd.DataFrame) -> tuple[list[str], int, int]:
    behaviours = table.groupby("behaviour").seconds.sum().nlargest(MOST_PANELS).index.tolist()
    down = math.ceil(len(behaviours) / ACROSS)
    return behaviours, down, math.ceil(len(behaviours) / down)


def _dots(
    axes: Axes, rows: pd.DataFrame, value: str, places: Sequence[float], upright: bool = False
) -> None:
    rows = rows.assign(place=list(places))
    mended, plain = rows[rows.basis == "corrected"], rows[rows.basis != "corrected"]
    (axes.vlines if upright else axes.hlines)(mended.place, mended.low, mended.high, COLOURS[0])
    for part, column, style in (
        (mended, f"model_{value}", {"marker": "x", "color": GREY, "label": "The model alone"}),
        (mended, value, {"marker": "o", "color": COLOURS[0], "label": "Corrected, 95% interval"}),
        (plain, value, {"marker": "o", "color": COLOURS[5], "mfc": "none", "label": "Uncorrected"}),
    ):
        if len(part):
            points = (part.place, part[column]) if upright else (part[column], part.place)
            axes.plot(*points, linestyle="", markersize=5, clip_on=False, **style)  # type: ignore[arg-type]
    axis = axes.yaxis if upright else axes.xaxis
    axis.grid(True)
    if value == "share":
        axis.set_major_formatter(PercentFormatter(1))
    axes.update_datalim([(0, 0)])


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [short(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)


def _explain(figure: Figure, panels: Sequence[Axes], remark: str) -> None:
    handles = {str(line.get_label()): line for axes in panels for line in axes.lines}
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=3)
    for axes in panels:
        axes.set_visible(bool(axes.lines))
    if remark:
        figure.suptitle(textwrap.fill(remark.strip(), round(13 * figure.get_figwidth())), size=9)
