"""Made-up answers of a model, for the tests of metrics and plots."""

import numpy as np
from scipy.special import expit, softmax

from apezoo.evaluation.scored import Scored

SHARES = [0.6, 0.3, 0.095, 0.005]


def scored_from(targets, scores, *, multi_label=False, **fields):
    targets, scores = np.asarray(targets, float), np.asarray(scores)
    defaults = {
        "labels": tuple(f"class {c}" for c in range(targets.shape[1])),
        "videos": np.arange(len(targets)),
        "embeddings": scores,
    }
    return Scored(multi_label=multi_label, targets=targets, scores=scores, **defaults | fields)


def random_scored(seed=0, *, multi_label=False, samples=60, classes=4, decimals=8, **fields):
    """Better than chance, three samples a video; few `decimals` give tied scores."""
    random = np.random.default_rng(seed)
    draws = random.random((samples, classes))
    targets = draws < 0.3 if multi_label else np.eye(classes)[draws.argmax(1)]
    logits = 1.5 * targets + random.normal(size=targets.shape)
    scores = expit(logits - 1) if multi_label else softmax(logits, axis=1)
    fields = {"videos": 10 * (np.arange(samples) // 3)} | fields
    return scored_from(targets, scores.round(decimals), multi_label=multi_label, **fields)
