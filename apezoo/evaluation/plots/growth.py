"""The learning curve."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.ticker import PercentFormatter

from apezoo.evaluation.plots.canvas import add_legend, canvas, mark, name_room
from apezoo.evaluation.summary import TITLES

MOST_CLASSES = 12


def learning_curve(curve: Mapping[str, Any], path: Path) -> None:
    """Held-out scores against labelled clips: overall, and for the weakest behaviours."""
    points = curve["points"]
    clips, last = [point["clips"] for point in points], points[-1]["per_class"]
    names = sorted(last, key=last.get)[:MOST_CLASSES][::-1]
    panels = {
        "All behaviours": {TITLES[k]: [p[k] for p in points] for k in TITLES if k in points[0]},
        "Each behaviour (* needs more clips)": {
            name + " *" * (name in curve["need_more"]): [p["per_class"][name] for p in points]
            for name in names
        },
    }
    with canvas(path, 7.6 + name_room(names), 3.6) as figure:
        row = figure.subplots(1, 2, sharey=True)
        for axes, (title, lines) in zip(row, panels.items(), strict=True):
            for index, scores in enumerate(lines.values()):
                axes.plot(clips, scores, markersize=4, clip_on=False, **mark(index))
            beside = {"loc": "center left", "bbox_to_anchor": (1, 0.5)} if axes is row[1] else {}
            add_legend(axes, axes.get_lines(), list(lines), **beside)
            axes.set(title=title, xlabel="Labelled clips or bouts", xlim=(0, None), ylim=(0, 1))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            axes.grid()
        figure.suptitle(f"Held-out scores, by {curve['method']}")
