"""Working as one of several processes under torchrun."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
import torch.distributed as dist
from torch import Tensor

from apezoo.extraction import Compute

# Processes wait for each other while the cache fills, which can take hours.
PATIENCE = timedelta(days=2)


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def count() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def wait() -> None:
    if dist.is_initialized():
        dist.barrier()


@contextmanager
def joined(compute: Compute) -> Iterator[None]:
    """Started here, because MMEngine's own start-up asks for an NVIDIA driver even on CPUs."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1 or dist.is_initialized():
        yield
        return
    on_gpu = compute.device.startswith("cuda")
    if on_gpu:
        torch.cuda.set_device(compute.device)
    dist.init_process_group("nccl" if on_gpu else "gloo", timeout=PATIENCE)
    try:
        yield
    finally:
        dist.destroy_process_group()


class _Gather(torch.autograd.Function):
    @staticmethod
    def forward(ctx: torch.autograd.function.FunctionCtx, local: Tensor) -> Tensor:
        parts = [torch.empty_like(local) for _ in range(count())]
        dist.all_gather(parts, local)
        return torch.cat(parts)

    @staticmethod
    def backward(ctx: torch.autograd.function.FunctionCtx, gradient: Tensor) -> Tensor:
        # Every process computes the same loss, and DDP then divides by their number.
        return gradient.chunk(count())[rank()] * count()


def gathered(local: Tensor) -> Tensor:
    """The global batch; gradients are those that one process would get from it."""
    return _Gather.apply(local.contiguous()) if count() > 1 else local
