"""A t-SNE map of the embeddings."""

from pathlib import Path

import numpy as np
from sklearn.manifold import TSNE

from apezoo.evaluation.plots.canvas import add_legend, canvas, mark, name_room, swatch
from apezoo.evaluation.scored import Scored

MOST_POINTS = 800
LEGEND_ROWS = 24


def behaviour_space(train: Scored | None, test: Scored, path: Path) -> None:
    """Training and held-out samples side by side, in one space."""
    given = {"Training": train, "Held out": test}
    splits = {title: each for title, each in given.items() if each is not None}
    frequency = sum(each.targets.sum(0) for each in splits.values())
    classes = [_shown_class(each, np.asarray(frequency)) for each in splits.values()]
    chosen = [subsample(each, MOST_POINTS // len(splits)) for each in classes]
    embeddings = [each.embeddings[rows] for each, rows in zip(splits.values(), chosen, strict=True)]
    points = np.split(project(np.concatenate(embeddings)), [len(chosen[0])])

    names = [*test.labels, "(no behaviour)"]
    # Commonest first, so that rare classes are drawn on top.
    seen, sizes = np.unique(np.concatenate(classes), return_counts=True)
    order = seen[np.argsort(-sizes, kind="stable")]
    columns = max(1, -(-len(order) // LEGEND_ROWS))
    with canvas(path, 4.8 * len(splits) + columns * (name_room(names) + 0.7), 5.2) as figure:
        panels = figure.subplots(1, len(splits), sharex=True, sharey=True, squeeze=False)[0]
        for axes, title, every, rows, xy in zip(
            panels, splits, classes, chosen, points, strict=False
        ):
            for c in order:
                axes.scatter(*xy[every[rows] == c].T, s=30, alpha=0.8, linewidths=0, **mark(c))
            count = f"{len(rows):,}" + (f" of {len(every):,}" if len(rows) < len(every) else "")
            axes.set(title=f"{title} samples ({count})", xticks=[], yticks=[])
            axes.spines[:].set(visible=True, color="#cccccc")
        add_legend(
            figure,
            [swatch(c) for c in order],
            [names[c] for c in order],
            loc="outside right center",
            ncols=columns,
        )
        rule = "\nEach sample is marked by its rarest behaviour" if test.multi_label else ""
        figure.suptitle(f"Behaviour space (t-SNE){rule}", x=0.01, ha="left")


def _shown_class(scored: Scored, frequency: np.ndarray) -> np.ndarray:
    """Each sample's rarest class, or C for a sample with none."""
    truth = scored.targets > 0.5
    return np.where(truth.any(1), np.where(truth, frequency, np.inf).argmin(1), len(frequency))


def subsample(classes: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` rows, thinning the commonest classes first so that rare ones stay visible."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    grouped = shuffled[np.argsort(classes[shuffled], kind="stable")]
    turn = np.arange(len(classes)) - np.searchsorted(classes[grouped], classes[grouped])
    return np.sort(grouped[np.argsort(turn, kind="stable")[:most]])


def project(embeddings: np.ndarray) -> np.ndarray:
    """[N, 2]. Equal embeddings land on one point, where t-SNE would scatter them."""
    distinct, row = np.unique(np.nan_to_num(embeddings).astype(float), axis=0, return_inverse=True)
    if len(distinct) < 2:
        return np.zeros((len(embeddings), 2))
    distinct -= distinct.mean(0)
    distinct /= np.abs(distinct).max()
    if len(distinct) < 8 or distinct.shape[1] < 2:
        # Too few for t-SNE: take the principal components.
        left, spread, _ = np.linalg.svd(distinct, full_matrices=False)
        return np.pad(left * spread, [(0, 0), (0, 1)])[row, :2]
    tsne = TSNE(perplexity=min(30, len(distinct) / 4), max_iter=500, random_state=0)
    return tsne.fit_transform(distinct)[row]
