"""Whether corrected time budgets' intervals hold, on PanAf500's real bouts with simulated models.

python benchmarks/budget_intervals.py panaf500-bouts.csv

A study is 20,000 clips, each a copy of one of the real ones. A model gives each bout its behaviour
with some probability, and otherwise another: any other alike, or as often as it occurs.
"""

import sys

import numpy as np
import pandas as pd
from scipy import stats

from apezoo.results.study.estimator import Amounts, corrected

COPIES, TRIALS = 45, 2000


def wrong_labels(labels, errors, random):
    wrong = labels.copy()
    while (same := wrong == labels).any():
        pool = labels if errors == "by frequency" else np.unique(labels)
        wrong[same] = random.choice(pool, same.sum())
    return wrong


def trial(truth, model, time, size, random):
    """Each behaviour's interval."""
    weights = np.zeros(len(time))
    weights[random.choice(len(time), size, replace=False)] = len(time) / size
    known = np.zeros(len(time), bool)
    return [
        corrected(Amounts(y, time), Amounts(f, time), weights, known, is_share=True)[1:3]
        for y, f in zip(truth, model, strict=True)
    ]


def main(path):
    bouts, random = pd.read_csv(path), np.random.default_rng(14)
    bouts["seconds"] = bouts.end - bouts.start
    names = bouts.groupby("behaviour").seconds.sum().sort_values(ascending=False).index
    videos = pd.factorize(bouts.video)[0]
    clips = np.concatenate([videos + copy * (videos.max() + 1) for copy in range(COPIES)])
    labels, seconds = (
        np.tile(names.get_indexer(bouts.behaviour), COPIES),
        np.tile(bouts.seconds, COPIES),
    )

    def by_clip(given):
        return np.stack([np.bincount(clips, seconds * (given == n)) for n in range(len(names))])

    truth = by_clip(labels)
    time = truth.sum(0)
    shares = truth.sum(1) / time.sum()
    spread = (truth - shares[:, None] * time).std(1) / time.mean()
    print(", ".join(f"{name} {share:.1%}" for name, share in zip(names, shares, strict=True)))
    print(
        "errors, right, clips | cover, 3 common | cover, 4 rare | worth this many times the clips"
    )
    for errors in ("alike", "by frequency"):
        for right in (0.7, 0.85, 0.95):
            kept = random.random(len(labels)) < right
            model = by_clip(np.where(kept, labels, wrong_labels(labels, errors, random)))
            for size in (50, 100):
                low, high = np.transpose(
                    [trial(truth, model, time, size, random) for _ in range(TRIALS)]
                )
                cover = 100 * ((shares >= low.T) & (shares <= high.T)).mean(0)
                # Beside a t interval from coding clips with no model.
                plain = 2 * stats.t.ppf(0.975, 3 * size - 1) * spread / size**0.5
                worth = (plain / (high - low).mean(1))[:3] ** 2
                print(errors, right, size, "|", cover[:3], cover[3:], worth.round(1), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
