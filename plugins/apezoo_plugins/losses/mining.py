"""Choosing triplets from the distances within a batch."""

from typing import NamedTuple

import torch
from torch import Tensor


class Triplets(NamedTuple):
    """Three tensors that broadcast together. Masks keep shapes fixed, so a GPU never waits."""

    to_positive: Tensor
    to_negative: Tensor
    valid: Tensor


def _partners(targets: Tensor) -> tuple[Tensor, Tensor]:
    """Samples are alike when they show the same behaviour, or the same set of them."""
    same = (targets[:, None] == targets).all(-1)
    itself = torch.eye(len(targets), dtype=torch.bool, device=targets.device)
    return same & ~itself, ~same


def batch_hard(distances: Tensor, targets: Tensor) -> Triplets:
    """Each anchor with its furthest positive and its nearest negative."""
    positive, negative = _partners(targets)
    valid = positive.any(1) & negative.any(1)
    furthest = distances.where(positive, 0).amax(1)
    nearest = distances.where(negative, torch.inf).amin(1)
    return Triplets(furthest, nearest.where(valid, 1), valid)


def batch_all(distances: Tensor, targets: Tensor) -> Triplets:
    """Each anchor with every positive and every negative."""
    positive, negative = _partners(targets)
    valid = positive[:, :, None] & negative[:, None, :]
    return Triplets(distances[:, :, None], distances[:, None, :], valid)


MINERS = {"batch-hard": batch_hard, "batch-all": batch_all}
