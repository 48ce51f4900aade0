"""Choosing which whole groups to hold out, so that each side gets its share of each class."""

from collections.abc import Sequence

import numpy as np

TRAIN = -1
# Rare classes are brought to the held-out sides only while training keeps this share.
LEAST_TRAINING_SHARE = 0.5


def hold_out(counts: np.ndarray, sizes: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """For each group, the place in `shares` of its side, or TRAIN. Earlier sides come first.

    `counts` is items per group and class, and `sizes` items per group. Groups are tried in the
    order given, and the last group that has a class never leaves training.
    """
    # Ordered by rarity and content, so that respelling a label cannot change the split.
    order = sorted(range(counts.shape[1]), key=lambda c: _rarity(counts[:, c]))
    division = _Division(counts[:, order], sizes, shares)
    for side in range(len(shares)):
        for label in range(counts.shape[1]):
            division.cover(side, label)
        division.start(side)
    for side in range(len(shares)):
        division.fill(side)
    return division.sides


def _rarity(column: np.ndarray) -> tuple[int, bytes]:
    return int(np.count_nonzero(column)), column.tobytes()


class _Division:
    def __init__(self, counts: np.ndarray, sizes: np.ndarray, shares: Sequence[float]) -> None:
        # The last column is the group's share of everything, and weighs as much as all classes.
        table = np.column_stack([counts, sizes]).astype(float)
        self.parts = table / table.sum(axis=0)
        self.weights = np.append(np.ones(counts.shape[1]), max(counts.shape[1], 1))
        self.has = table > 0
        self.in_training = self.has.sum(axis=0)
        self.shares = shares
        self.held = np.zeros((len(shares), table.shape[1]))
        self.sides = np.full(len(table), TRAIN)

    def cover(self, side: int, label: int) -> None:
        """Bring a class to a side that lacks it."""
        if not self.held[side, label]:
            room = 1 - LEAST_TRAINING_SHARE - self.held[:, -1].sum() + 1e-9
            self._move_best(side, self.has[:, label] & (self.parts[:, -1] <= room))

    def start(self, side: int) -> None:
        """Give an empty side a group, however large."""
        if not self.held[side, -1]:
            self._move_best(side, np.ones(len(self.sides), bool))

    def fill(self, side: int) -> None:
        for group in np.flatnonzero(self.sides == TRAIN).tolist():
            if self._cost(side, group) < 0 and self._spare(group):
                self._move(side, group)

    def _move_best(self, side: int, allowed: np.ndarray) -> None:
        groups = np.flatnonzero(allowed & (self.sides == TRAIN))
        if len(groups := groups[self._spare(groups)]):
            brought = (self.has[groups] & (self.held[side] == 0)).sum(axis=1)
            # Among groups that fit, the order given decides, so long videos are not favoured.
            excess = np.maximum(self._cost(side, groups), 0).round(9)
            self._move(side, groups[np.lexsort((-brought, excess))[0]])

    def _cost(self, side: int, groups: np.ndarray | int) -> np.ndarray:
        """The change in the side's squared distance from its share, were the group to join."""
        parts = self.parts[groups]
        return (parts * (parts + 2 * (self.held[side] - self.shares[side]))) @ self.weights

    def _spare(self, groups: np.ndarray | int) -> np.ndarray:
        return (self.in_training > self.has[groups]).all(axis=-1)

    def _move(self, side: int, group: np.ndarray | int) -> None:
        self.sides[group] = side
        self.held[side] += self.parts[group]
        self.in_training -= self.has[group]
