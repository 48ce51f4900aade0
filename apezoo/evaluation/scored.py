"""What a model said about labelled samples: the input of every metric and plot."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Scored:
    labels: tuple[str, ...]
    multi_label: bool
    targets: np.ndarray
    """0 or 1, [N, C]."""
    scores: np.ndarray
    """The head's answer, [N, C]."""
    videos: np.ndarray
    """A whole number for each sample's video, [N]."""
    embeddings: np.ndarray
    """[N, E]"""
    logit_scores: np.ndarray | None = None
    """The classifier's answer, where the head answers by k-NN and a loss trained both."""
    cameras: np.ndarray | None = None
    """What intervals resample: a name or number for each sample, [N]. By default its video."""
