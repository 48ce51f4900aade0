"""Telling sets of weights apart."""

from collections.abc import Mapping

import torch
import xxhash


def weights_key(tensors: Mapping[str, torch.Tensor]) -> str:
    weights = xxhash.xxh3_128()
    for tensor in tensors.values():
        weights.update(tensor.cpu().reshape(-1).view(torch.uint8).numpy().data)
    return weights.hexdigest()
