"""Which weights a network gets. Random ones are given only when asked for."""

import zlib
from collections.abc import Sequence
from math import prod, sqrt

import numpy as np
import torch
from torch import Tensor, nn

from apezoo.config.options import stored_file
from apezoo.plugin_api import load_tensors, published_file
from apezoo_plugins.densepose.checkpoints import read_checkpoint

PUBLISHED = (
    "https://dl.fbaipublicfiles.com/densepose/evolution/"
    "densepose_R_50_FPN_DL_WC1M_3x_Atop10P_CA_B_uv/256452095/model_final_d689e2.pkl"
)

# PUBLISHED, the value of a LocalFile option, or the seed of a random start.
Weights = str | int


def fill(network: nn.Module, weights: Weights) -> None:
    if isinstance(weights, int):
        wanted = network.state_dict().items()
        tensors = {name: _random(name, tensor.shape, weights) for name, tensor in wanted}
    else:
        path = published_file(PUBLISHED) if weights == PUBLISHED else stored_file(weights)
        tensors = read_checkpoint(path)
    load_tensors(network, tensors, "The checkpoint")


def _random(name: str, shape: Sequence[int], seed: int) -> Tensor:
    """Drawn by name, so that a layer gets the same values in any network that has it."""
    if len(shape) < 2:
        # A variance of 4 keeps the residual sums from growing with depth.
        constant = {"weight": 1.0, "running_var": 4.0}.get(name.rpartition(".")[2], 0.0)
        return torch.full(tuple(shape), constant)
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    values = torch.from_numpy(rng.standard_normal(shape, np.float32))
    if "_lowres" in name:
        # An output layer is centred over its inputs, or one label could win everywhere.
        return 0.01 * (values - values.mean(0))
    return values.mul_(sqrt(2 / prod(shape[1:])))
