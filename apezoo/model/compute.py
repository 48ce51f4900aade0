"""Choosing the device and the precision from what the hardware has."""

import os
import re
import shutil
from functools import cache

import torch

from apezoo.errors import ConfigError
from apezoo.extraction import Compute

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_REINSTALL = (
    "pip install --force-reinstall torch torchvision --index-url "
    "https://download.pytorch.org/whl/{build}"
)


def choose_compute(device: str | torch.device | None = "auto", precision: str = "auto") -> Compute:
    """Settles `auto`, and refuses what this machine lacks."""
    chosen = _device(str(device or "auto"))
    if precision == "auto":
        return Compute(chosen, _fastest_precision(chosen), automatic=True)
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


def cast_weights(module: torch.nn.Module, precision: str) -> None:
    """Autocast would otherwise convert every weight again on every call."""
    for layer in module.modules():
        if isinstance(layer, torch.nn.Linear | torch.nn.Conv2d | torch.nn.Conv3d):
            weight = layer.weight.to(DTYPES[precision])
            layer.weight = torch.nn.Parameter(weight, requires_grad=False)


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
    if asked.startswith("cuda"):
        _require_kernels(asked)
    return asked


def run_kernels(device: str) -> None:
    """Torch lists a GPU even when its build has no code for it; only running some shows that."""
    ones = torch.ones(1, 1, 2, 2, device=device)
    torch.conv2d(ones + ones, ones).item()


@cache
def _require_kernels(device: str) -> None:
    try:
        run_kernels(device)
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        if "memory" in cause or "busy" in cause:
            raise ConfigError(f"{device} is taken ({cause}); choose another device.") from error
        # CUDA 13 dropped everything before Turing, such as the V100.
        build = "cu126" if torch.cuda.get_device_capability(device) < (7, 5) else "cu130"
        raise ConfigError(
            f"This build of torch cannot run on the {torch.cuda.get_device_name(device)} "
            f"({cause}); run `{_REINSTALL.format(build=build)}`, or choose the device cpu."
        ) from error


def unused_gpu() -> str | None:
    """Why torch cannot use the NVIDIA driver that this machine has, with the cure."""
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if torch.cuda.is_available() or hidden or not shutil.which("nvidia-smi"):
        return None
    if torch.version.cuda is None:
        return (
            "This machine has NVIDIA's driver, but this build of torch has no CUDA, as pip's has "
            f"none on Windows; run `{_REINSTALL.format(build='cu130')}` (cu126 for a V100)."
        )
    return (
        f"This machine has NVIDIA's driver, but torch, built for CUDA {torch.version.cuda}, finds "
        f"no GPU; if it has one, update the driver or run `{_REINSTALL.format(build='cu126')}`."
    )


def is_out_of_memory(error: BaseException) -> bool:
    """On a CPU, torch raises a plain RuntimeError."""
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or "CPUAllocator" in str(error)


def _fastest_precision(device: str) -> str:
    if device.startswith("cuda"):
        major, _ = torch.cuda.get_device_capability(device)
        return "bf16" if major >= 8 else "fp16" if major == 7 else "fp32"
    # Elsewhere bf16 is emulated, which is slower than fp32.
    native = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return "bf16" if native and torch.backends.mkldnn.is_available() else "fp32"
