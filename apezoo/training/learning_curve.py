"""How the score grows with labelled clips, and which behaviours need more."""

from dataclasses import replace
from typing import Any

import numpy as np

from apezoo.errors import some
from apezoo.evaluation.answers import by_sample
from apezoo.evaluation.metrics import measure
from apezoo.evaluation.scored import Scored
from apezoo.interfaces import Labels
from apezoo.samples.sample_layout import Layout
from apezoo.training.ridge import Choice, Examples, chances, held_out

SHARES = (0.125, 0.25, 0.5, 1.0)
# A share of the clips is drawn this often, or once where there are many windows.
DRAWS = 4
MANY = 3000
GOOD_ENOUGH = 0.9
# A behaviour needs more clips if the last doubling gained this much, or if it has few.
RISING = 0.02
FEW = 20
LAST_LAYER = "the last layer alone, refitted on the trained model's embeddings"


def learning_curve(examples: Examples, choice: Choice, method: str) -> dict[str, Any] | None:
    """Held-out scores from shares of the labelled items, each behaviour thinned alike."""
    judged, rounds = examples.answerable(), list(examples.rounds())
    if not judged.any():
        return None
    labels, layout, random = examples.labels, examples.layout, np.random.default_rng(0)
    _, firsts, item = np.unique(layout.item, return_index=True, return_inverse=True)
    truth = examples.truth[firsts]
    taught = np.isin(np.arange(len(truth)), item[examples.taught])
    points: list[dict[str, Any]] = []
    for share in SHARES:
        runs: list[dict[str, Any]] = []
        for _ in range(1 if share == 1 or len(item) > MANY else DRAWS):
            kept = (_places(truth, random) < share)[item]
            fewer = replace(examples, targets=np.where(kept[:, None], examples.targets, np.nan))
            scores = chances(held_out(fewer, choice)[judged], labels.multi_label)
            scored = by_sample(labels, layout.only(judged), examples.truth[judged], scores)
            clips = np.mean([len(np.unique(item[learnt & kept])) for learnt, _ in rounds])
            runs.append(measure(scored, train_shares=truth.mean(0), intervals=False) | {"n": clips})
        if not runs[0]["per_class"]:
            return None
        overall = ["map"] if labels.multi_label else ["top1", "class_average"]
        points.append(
            {"clips": round(np.mean([run["n"] for run in runs]))}
            | {key: float(np.mean([run[key] for run in runs])) for key in overall}
            | {"per_class": _mean_of([run["per_class"] for run in runs])}
        )
    counts = dict(zip(labels.names, truth[taught].sum(0).astype(int).tolist(), strict=True))
    half, whole = (point["per_class"] for point in points[-2:])
    weak = sorted(
        (name for name in counts if whole.get(name, 0) < GOOD_ENOUGH),
        key=lambda name: whole.get(name, 0),
    )
    wanting = [n for n in weak if counts[n] < FEW or n not in whole or whole[n] - half[n] >= RISING]
    return {
        "method": method,
        "points": points,
        "clips": counts,
        "need_more": wanting,
        "levelled_off": [name for name in weak if name not in wanting],
    }


def last_layer_curve(training: Scored, held: Scored) -> dict[str, Any] | None:
    """For a model that is too dear to train again."""
    truth = np.vstack([training.targets, held.targets])
    folds = np.repeat([0, 1], [len(training.targets), len(held.targets)])
    videos = np.concatenate([training.videos, held.videos + training.videos.max() + 1])
    items = np.unique(np.column_stack([videos, truth]), axis=0, return_inverse=True)[1].ravel()
    features = np.vstack([training.embeddings, held.embeddings])
    examples = Examples(
        Labels(training.labels, training.multi_label),
        (features.shape[1],),
        features,
        truth,
        Layout(videos, items, np.arange(len(truth)), items),
        folds,
        np.where(folds[:, None], np.nan, truth),
    )
    return learning_curve(examples, Choice((1.0,), 0.3), LAST_LAYER)


def advice(curve: dict[str, Any]) -> str:
    *_, half, whole = curve["points"]
    key, title = ("map", "mAP") if "map" in whole else ("class_average", "class average")
    said = (
        f"Learning curve: the held-out {title} is {half[key]:.0%} with {half['clips']} labelled "
        f"clips, and {whole[key]:.0%} with {whole['clips']}."
    )
    if names := curve["need_more"]:
        counted = [f"{name} ({curve['clips'][name]} now)" for name in names]
        said += f" Label more of {some(counted, 8)}."
    if names := curve["levelled_off"]:
        said += f" More of the same has stopped helping {some(names, 8)}."
    return said


def _places(truth: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each item's random place from 0 to 1, among those with the same rarest behaviour."""
    rarest = np.where(truth > 0, truth.sum(0), np.inf).argmin(1)
    places = np.zeros(len(truth))
    for kind in np.unique(rarest):
        members = np.flatnonzero(rarest == kind)
        places[members] = random.permutation(len(members)) / len(members)
    return places


def _mean_of(scores: list[dict[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([each[name] for each in scores])) for name in scores[0]}
