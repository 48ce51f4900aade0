"""The plots of a run. Each writes one PNG, to the path given last."""

from apezoo.evaluation.plots.classes import confusion, score_against_share
from apezoo.evaluation.plots.growth import learning_curve
from apezoo.evaluation.plots.history_plots import input_strip, training_curves
from apezoo.evaluation.plots.space import behaviour_space

__all__ = [
    "behaviour_space",
    "confusion",
    "input_strip",
    "learning_curve",
    "score_against_share",
    "training_curves",
]
