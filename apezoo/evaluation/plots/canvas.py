"""The look that the plots share, applied without pyplot and undone afterwards."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.lines import Line2D

from apezoo.storage import atomic_path

# Okabe and Ito's colours, which stay apart under colour blindness, without their faint yellow.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
GREY = "#777777"
# Nine shapes against seven colours give 63 different pairs.
MARKERS = "os^Dv*PX<"
LONGEST_NAME = 32
# Matplotlib's own font has no Japanese or Chinese; one of these is on most machines that need it.
CJK_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "Microsoft YaHei")

STYLE = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e5e5e5",
    "legend.frameon": False,
}


@contextmanager
def canvas(path: Path | str, width: float, height: float) -> Iterator[Figure]:
    """A figure of this size in inches, saved when the block ends."""
    fonts = ["DejaVu Sans", *sorted(set(CJK_FONTS) & set(get_font_names()))]
    with matplotlib.style.context({**STYLE, "font.family": fonts}, after_reset=True):
        figure = Figure(figsize=(width, height), dpi=130, layout="constrained")
        yield figure
        with atomic_path(Path(path)) as scratch:
            figure.savefig(scratch, format="png", bbox_inches="tight")


def short(name: str) -> str:
    """One line. A long name loses its middle, since related behaviours differ at either end."""
    name, half = " ".join(name.split()), LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def mark(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def swatch(index: int) -> Line2D:
    return Line2D([], [], linestyle="", **mark(index))


def add_legend(
    owner: Figure | Axes, handles: Sequence[Artist], names: Sequence[str], **options: Any
) -> None:
    # Named afterwards, because a legend drops a label that starts with an underscore.
    legend = owner.legend(handles, [" "] * len(names), **options)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(short(name))


def name_room(names: Sequence[str]) -> float:
    """Inches for the longest of these names."""
    return 0.075 * max((len(short(name)) for name in names), default=0)
