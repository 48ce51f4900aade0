"""Which of a detector's classes may be an animal."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field

from apezoo import Detections
from apezoo.plugin_api import ConfigError, did_you_mean, label_key

# A detector that knows no ape calls one by any of these names.
APE_LIKE = frozenset(
    {"person", "bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra"}
    | {"giraffe", "teddy_bear"}
)
NOT_ANIMALS = frozenset({"person", "human", "vehicle", "background", "n/a"})

# An option's type: one class name, or several.
ClassNames = Annotated[
    list[str],
    Field(min_length=1),
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]


def kept_classes(names: Sequence[str], asked: Sequence[str] | None) -> np.ndarray:
    """The places of the classes that were asked for, or else of those that may be animals."""
    keys = [label_key(name) for name in names]
    for name in asked or ():
        if label_key(name) not in keys:
            raise ConfigError(f"The detector has no class '{name}'; {did_you_mean(name, names)}")
    if asked:
        wanted = set(map(label_key, asked))
    elif set(keys) >= APE_LIKE:
        wanted = set(APE_LIKE)
    else:
        wanted = set(keys) - NOT_ANIMALS or set(keys)
    return np.flatnonzero([key in wanted for key in keys])


def of_classes(
    boxes: np.ndarray,
    scores: np.ndarray,
    labels: np.ndarray,
    names: Sequence[str],
    kept: np.ndarray,
) -> Detections:
    """The boxes whose labels, which are places in `names`, are among `kept`."""
    wanted = np.isin(labels, kept)
    return Detections(boxes[wanted], scores[wanted], [names[label] for label in labels[wanted]])
