"""Plots of what a run was fed, and how it went."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from apezoo.evaluation.plots.canvas import GREY, add_legend, canvas, mark, name_room, short
from apezoo.evaluation.summary import TITLES

MOST_FRAMES = 8

# Each named line's epochs and values.
Lines = dict[str, list[tuple[int, float | None]]]


def training_curves(
    history: Sequence[Mapping[str, Any]], best_epoch: int | None, path: Path
) -> None:
    """Loss, validation scores, learning rate and the losses' statistics, by epoch."""
    epochs = [entry["epoch"] for entry in history]

    def lines(records: Iterable[Mapping[str, Any] | None]) -> Lines:
        found: Lines = {}
        for epoch, record in zip(epochs, records, strict=True):
            for name, value in (record or {}).items():
                found.setdefault(name, []).append((epoch, value))
        return found

    total = lines({"total": entry["loss"]} for entry in history)
    terms = lines(entry.get("terms") for entry in history)
    scores = lines(entry.get("validation") for entry in history)
    optional = {
        "Validation": {
            TITLES[k]: scores[k] for k in ("top1", "class_average", "map") if k in scores
        },
        "Learning rate": lines({"rate": entry["lr"]} for entry in history),
        "Loss statistics": lines(entry.get("statistics") for entry in history),
    }
    panels = {"Training loss": total | terms if len(terms) > 1 else total}
    panels |= {title: drawn for title, drawn in optional.items() if drawn}
    with canvas(path, 3.4 * len(panels), 3.4) as figure:
        row = figure.subplots(1, len(panels), sharex=True, squeeze=False)[0]
        for axes, (title, drawn) in zip(row, panels.items(), strict=True):
            _draw(axes, drawn)
            axes.set_title(title)
            if title == "Validation":
                axes.yaxis.set_major_formatter(PercentFormatter(1))
            if best_epoch is not None:
                axes.axvline(best_epoch, color=GREY, linestyle="--", linewidth=1)
        if best_epoch is not None:
            figure.suptitle(f"The dashed line marks epoch {best_epoch}, whose weights were kept")


def _draw(axes: Axes, lines: Lines) -> None:
    for index, points in enumerate(lines.values()):
        every = max(1, len(points) // 12)
        axes.plot(*np.array(points, float).T, markersize=4, markevery=every, **mark(index))
    if list(lines) not in ([], ["total"], ["rate"]):
        add_legend(axes, axes.get_lines(), list(lines))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.set_xlabel("Epoch")
    axes.grid()


def input_strip(rows: Mapping[str, np.ndarray], title: str, path: Path) -> None:
    """A row of frames, uint8 [T, H, W, 3], for each stream; long clips are thinned evenly."""
    columns = min(MOST_FRAMES, max(len(clip) for clip in rows.values()))
    width = max(4, 1.4 * columns + name_room(list(rows)) + 0.3)
    heading = textwrap.wrap(title, int(10 * width), max_lines=3)
    with canvas(path, width, 1.55 * len(rows) + 0.2 * len(heading) + 0.2) as figure:
        grid = figure.subplots(len(rows), columns, squeeze=False)
        for cells, (name, clip) in zip(grid, rows.items(), strict=True):
            frames = np.linspace(0, len(clip) - 1, min(columns, len(clip))).round().astype(int)
            for axes in cells:
                axes.set(xticks=[], yticks=[], frame_on=False)
            for axes, frame in zip(cells, frames, strict=False):
                axes.imshow(clip[frame])
                axes.set_xlabel(f"frame {frame + 1}", size=7, color=GREY, labelpad=1)
            cells[0].set_ylabel(short(name), rotation=0, ha="right", va="center")
        figure.suptitle("\n".join(heading))
