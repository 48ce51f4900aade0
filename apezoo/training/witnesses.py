"""From "some animal here does this" to which one: multiple-instance learning."""

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from apezoo.ethogram import NONE_OF_THESE
from apezoo.samples.sample_layout import means
from apezoo.training.ridge import Choice, Examples, choose, held_out

ROUNDS = 4


def attribute(examples: Examples) -> tuple[Examples, Choice]:
    """With each label given to the animal most like it, and the settings that suit that.

    Animals are judged by regressions that never saw their scene, which cannot merely repeat the
    last round's guess.
    """
    choice = choose(examples)
    layout = examples.layout
    if len(np.unique(layout.animal)) == len(np.unique(layout.item)):
        return examples, choice
    for _ in range(ROUNDS):
        examples = replace(examples, targets=_shared_out(examples, held_out(examples, choice)))
    return examples, choose(examples)


def _shared_out(examples: Examples, answers: np.ndarray) -> np.ndarray:
    _, firsts, animal = np.unique(examples.layout.animal, return_index=True, return_inverse=True)
    likeness, items = means(answers, animal), examples.layout.item[firsts]
    targets = examples.truth[firsts].copy()
    # What is said of no behaviour is said of every animal.
    names = examples.labels.names
    nothing = names.index(NONE_OF_THESE) if NONE_OF_THESE in names else -1
    for animals in np.split(np.arange(len(items)), np.flatnonzero(np.diff(items)) + 1):
        acts = np.flatnonzero(targets[animals[0]])
        if len(animals) > 1 and len(acts) and acts[0] != nothing:
            cells = np.ix_(animals, acts)
            does = _doers(likeness[cells], examples.labels.multi_label)
            targets[cells] = does
            targets[animals[~does.any(1)]] = np.nan
    return targets[animal]


def _doers(likeness: np.ndarray, multi_label: bool) -> np.ndarray:
    """Bool [animals, the item's behaviours]. An animal with none may do anything, or be a stump."""
    does = np.zeros(likeness.shape, bool)
    does[linear_sum_assignment(likeness, maximize=True)] = True
    if multi_label:
        # One animal can do several things.
        does |= likeness > 0.5
        spare = np.flatnonzero(~does.any(0))
        does[likeness[:, spare].argmax(0), spare] = True
    return does
