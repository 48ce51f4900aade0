import platform
from collections.abc import Callable
from importlib import import_module, metadata

import click

from apezoo import __version__, registry
from apezoo.cli.shared_options import json_option, print_json, print_table

_REINSTALL = "pip install --force-reinstall --no-deps opencv-contrib-python-headless"
HEADLESS_CURE = (
    f"OpenCV needs libGL, which this machine lacks; run `{_REINSTALL}`, or install libgl1."
)


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Check the installation, and say how to mend what is wrong."""
    checks: dict[str, Callable[[], str]] = {
        "apezoo": lambda: f"{__version__} on Python {platform.python_version()}",
        "torch": _torch,
        "gpu": _gpu,
        "video": _video,
        "opencv": _opencv,
        "flow": _flow,
        "mmaction2": _mmaction,
        "transformers": lambda: import_module("transformers").__version__,
        "plugins": _plugins,
        "cache": _cache,
    }
    results = []
    for name, check in checks.items():
        try:
            results.append({"name": name, "ok": True, "detail": check()})
        except Exception as error:
            detail = HEADLESS_CURE if "libGL" in str(error) else str(error)
            results.append({"name": name, "ok": False, "detail": detail})
    if as_json:
        print_json(results)
    else:
        print_table(("ok" if r["ok"] else "FAILED", r["name"], r["detail"]) for r in results)
    if not all(result["ok"] for result in results):
        raise SystemExit(1)


def _torch() -> str:
    import torch
    import torchvision

    from apezoo.model.compute import choose_compute, run_kernels

    compute = choose_compute()
    run_kernels(compute.device)
    return (
        f"{torch.__version__} with torchvision {torchvision.__version__}; {compute.device} in "
        f"{compute.precision}, {torch.get_num_threads()} threads"
    )


def _gpu() -> str:
    import torch

    from apezoo.model.compute import choose_compute, unused_gpu

    if fault := unused_gpu():
        raise RuntimeError(fault)
    devices = [choose_compute(f"cuda:{n}").device for n in range(torch.cuda.device_count())]
    return ", ".join(map(torch.cuda.get_device_name, devices)) or "none; the CPU does the work"


def _video() -> str:
    import av

    av.Codec("h264", "r")
    av.Codec("libx264", "w")
    return f"PyAV {av.__version__}, reading and writing H.264"


def _opencv() -> str:
    import cv2

    if hasattr(getattr(cv2, "optflow", None), "DualTVL1OpticalFlow_create"):
        return f"{cv2.__version__}, with the reference TV-L1"
    return f"{cv2.__version__}; only the `opencv` flow backend is missing (`{_REINSTALL}` adds it)"


def _flow() -> str:
    import numpy as np

    from apezoo.flow import optical_flow

    optical_flow(*np.zeros((2, 32, 32), np.uint8))
    return f"compiled by Numba {metadata.version('numba')}"


def _mmaction() -> str:
    from apezoo.openmmlab import mmaction_models

    mmaction_models()
    return f"{metadata.version('mmaction2')} on MMEngine {metadata.version('mmengine')}"


def _plugins() -> str:
    if problems := registry.problems():
        raise RuntimeError(" ".join(problems))
    found = [each for kind in registry.KINDS for each in registry.components(kind)]
    for component in found:
        if not component.missing:
            component.load()
    return f"{len(found)} components from {', '.join(sorted({c.distribution for c in found}))}"


def _cache() -> str:
    import shutil
    import tempfile

    from apezoo.storage import cache_dir

    cache_dir().mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=cache_dir()).close()
    free = shutil.disk_usage(cache_dir()).free
    return f"{cache_dir()}, {free / 1e9:.0f} GB free; APEZOO_CACHE moves it"
