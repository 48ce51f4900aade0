"""Faster twins of streams, for when no gradient is needed.

A twin shares the stream's tensors wherever it can, and is made again when they change.
"""

from copy import copy, deepcopy
from functools import cached_property
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn

from apezoo.extraction import Compute
from apezoo.interfaces import Stream
from apezoo.model.compute import cast_weights, choose_compute

USUAL_ROWS = 1024


class _Twin(NamedTuple):
    made_from: object
    stream: Stream


class _PackedLinear(nn.Linear):
    """oneDNN would otherwise rearrange the weights for its bf16 kernels on every call."""

    @cached_property
    def _packed(self) -> Tensor:
        return torch.ops.mkldnn._reorder_linear_weight(self.weight, USUAL_ROWS)

    def forward(self, rows: Tensor) -> Tensor:
        bias = None if self.bias is None else self.bias.bfloat16()
        with torch.autocast("cpu", enabled=False):
            return torch.ops.mkldnn._linear_pointwise(
                rows.bfloat16(), self._packed, bias, "none", [], ""
            )


# Kept outside the model, so that they are neither saved, copied nor pickled with it.
_twins: WeakKeyDictionary[Stream, _Twin] = WeakKeyDictionary()


def accelerated(stream: Stream, compute: Compute) -> Stream:
    state = compute, [(each.data_ptr(), _edits(each)) for each in _tensors(stream)]
    if stream not in _twins or _twins[stream].made_from != state:
        _twins[stream] = _Twin(state, _twin(stream, compute))
    return _twins[stream].stream


def forget(stream: Stream) -> None:
    """For changes that torch does not count, such as a fused optimiser's."""
    _twins.pop(stream, None)


def _tensors(module: nn.Module) -> list[Tensor]:
    return list(chain(module.parameters(), module.buffers()))


def _edits(tensor: Tensor) -> int:
    return 0 if tensor.is_inference() else tensor._version


def _twin(stream: Stream, compute: Compute) -> Stream:
    shared = {id(tensor): tensor for tensor in _tensors(stream.encoder)}
    encoder = deepcopy(stream.encoder, shared)
    encoder.simplify()
    cast_weights(encoder, compute.precision)
    if compute == choose_compute("cpu") == Compute("cpu", "bf16"):
        for layer in encoder.modules():
            if type(layer) is nn.Linear:
                layer.__class__ = _PackedLinear
    twin = copy(stream)
    twin._modules = {**stream._modules, "encoder": encoder}
    return twin
