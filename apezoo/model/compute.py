"""Choosing the device and the precision from what the hardware has."""

import os
import re

import torch

from apezoo.errors import ConfigError
from apezoo.extraction import Compute

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def choose_compute(device: str | torch.device | None = "auto", precision: str = "auto") -> Compute:
    """Settles `auto`, and refuses what this machine lacks."""
    chosen = _device(str(device or "auto"))
    if precision == "auto":
        return Compute(chosen, _fastest_precision(chosen))
    if precision not in DTYPES:
        raise ConfigError(f"'{precision}' is no precision; choose auto, fp32, bf16 or fp16.")
    if precision == "fp16" and not chosen.startswith("cuda"):
        raise ConfigError("fp16 needs a CUDA device; leave the precision at auto.")
    return Compute(chosen, precision)


def autocast(compute: Compute) -> torch.autocast:
    """A context in which networks run at this precision."""
    reduced = compute.precision != "fp32"
    dtype = DTYPES[compute.precision] if reduced else None
    return torch.autocast(torch.device(compute.device).type, dtype, enabled=reduced)


def _device(asked: str) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", asked):
        raise ConfigError(f"'{asked}' is no device; choose auto, cpu, mps, cuda or cuda:N.")
    if asked == "auto":
        # Apple's GPU lacks some 3-D operators, so it is used only on request.
        asked = "cuda" if torch.cuda.is_available() else "cpu"
    if asked == "cuda":
        asked = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    absent_gpu = asked.startswith("cuda") and int(asked[5:]) >= torch.cuda.device_count()
    if absent_gpu or (asked == "mps" and not torch.backends.mps.is_available()):
        raise ConfigError(f"This machine has no device {asked}; leave the device at auto.")
    return asked


def _fastest_precision(device: str) -> str:
    if device.startswith("cuda"):
        major, _ = torch.cuda.get_device_capability(device)
        return "bf16" if major >= 8 else "fp16" if major == 7 else "fp32"
    # Elsewhere bf16 is emulated, which is slower than fp32.
    native = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return "bf16" if native and torch.backends.mkldnn.is_available() else "fp32"
