"""Plots of how each class fares."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from apezoo.evaluation.metrics import bands
from apezoo.evaluation.plots.canvas import (
    GREY,
    add_legend,
    canvas,
    mark,
    name_room,
    short,
    swatch,
)
from apezoo.evaluation.scored import Scored
from apezoo.evaluation.weighted_scores import ratio

# In the order of the palette, so that head and tail get its two most distinct colours.
BANDS = ("head", "tail", "middle")


def confusion_counts(scored: Scored) -> np.ndarray:
    """Samples of each true class (row) for which each class (column) was said."""
    truth = scored.targets > 0.5
    top = scored.scores.argmax(1)[:, None] == np.arange(len(scored.labels))
    said = scored.scores >= 0.5 if scored.multi_label else top
    # Two behaviours that are both labelled and both found are no confusion.
    mistakes = truth.T @ (said & ~truth).astype(float)
    return mistakes.astype(int) + np.diag((said & truth).sum(0))


def confusion(scored: Scored, path: Path) -> None:
    """Counts, shaded by their share of the row, so that rare classes show as clearly as common."""
    counts, support = confusion_counts(scored), (scored.targets > 0.5).sum(0)
    shares = ratio(counts, support[:, None])
    names = [short(name) for name in scored.labels]
    digits = len(str(counts.max()))
    side = max(
        2.6, min(0.5 * len(names), 6), (0.06 * digits + 0.06) * len(names), 0.17 * len(names)
    )
    room = name_room(names)
    with canvas(path, side + room + 2.2, side + room + 1) as figure:
        axes = figure.subplots()
        image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        size = 9 if len(names) <= 12 else 6.5
        for row, column in np.argwhere(counts):
            ink = "white" if shares[row, column] > 0.55 else "black"
            text = str(counts[row, column])
            axes.text(
                column, row, text, ha="center", va="center", color=ink, size=size, in_layout=False
            )
        ticks = np.arange(len(names))
        axes.set_xticks(ticks, names, rotation=90)
        axes.set_yticks(ticks, [f"{name} ({n:,})" for name, n in zip(names, support, strict=True)])
        axes.set(title="Confusion matrix", ylabel="Labelled behaviour (samples)")
        axes.set_xlabel(
            "Behaviour scored 0.5 or more" if scored.multi_label else "Predicted behaviour"
        )
        axes.spines[:].set(visible=True, color="#cccccc")
        figure.colorbar(image, label="Share of the row", format=PercentFormatter(1), shrink=0.6)


def score_against_share(
    metrics: Mapping[str, Any], train_shares: Sequence[float], labels: Sequence[str], path: Path
) -> None:
    """A row for each class, commonest first: its share of training beside its accuracy or AP."""
    multi_label = "map" in metrics
    shares = np.asarray(train_shares, float)
    band = [BANDS.index(each) for each in bands(train_shares, multi_label)]
    order = np.argsort(-shares, kind="stable")
    intervals = metrics.get("intervals", {}).get("per_class", {})
    with canvas(path, 8 + name_room(labels), 1.6 + 0.23 * max(len(labels), 4)) as figure:
        left, right = figure.subplots(1, 2, sharey=True, width_ratios=(2, 3))
        colours = [mark(band[c])["color"] for c in order]
        bars = left.barh(range(len(order)), shares[order], color=colours)
        left.bar_label(bars, [f"{share:.1%}" for share in shares[order]], padding=3, size=8)
        left.set_yticks(range(len(order)), [short(labels[c]) for c in order])
        left.set(xlabel="Share of training samples", xticks=[], ylim=(len(order) - 0.4, -0.6))
        left.margins(x=0.25)
        left.spines["bottom"].set_visible(False)

        for row, c in enumerate(order):
            if (score := metrics["per_class"].get(labels[c])) is None:
                right.text(0.01, row, "no samples to score", va="center", color=GREY, size=8)
                continue
            right.plot(score, row, **mark(band[c]))
            if bounds := intervals.get(labels[c]):
                right.plot(bounds, [row, row], color=colours[row], alpha=0.6)
        title = "Average precision" if multi_label else "Accuracy"
        spread = ", with its 95% interval over videos" if intervals else ""
        right.set(xlabel=title + spread, xlim=(-0.02, 1.02))
        right.xaxis.set_major_formatter(PercentFormatter(1))
        right.grid()

        used = dict.fromkeys(band[c] for c in order)
        handles, names = [swatch(b) for b in used], [BANDS[b] for b in used]
        if (mean := metrics["map" if multi_label else "class_average"]) is not None:
            handles.append(right.axvline(mean, color=GREY, linestyle="--", linewidth=1))
            names.append(f"{'mAP' if multi_label else 'class average'} {mean:.1%}")
        add_legend(figure, handles, names, loc="outside lower center", ncols=len(names))
        protocol = f" (protocol {metrics['protocol']})" if metrics.get("protocol") else ""
        figure.suptitle(f"{title} against class share{protocol}")
