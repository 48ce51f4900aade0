"""Pretrained networks that are only ever run, such as a detector's.

On a CPU each is exported to ONNX once, kept in the cache, and run in fp32. That is faster than
torch, and later runs need not import the library that defines the network.
"""

import warnings
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch
from torch import nn

from apezoo.console import say
from apezoo.extraction import Compute
from apezoo.model.compute import autocast, cast_weights
from apezoo.storage import (
    atomic_path,
    cache_dir,
    digest,
    fingerprint,
    recall,
    remember,
    taking_turns,
)

Network = Callable[[np.ndarray], list[np.ndarray]]


def fixed_network(
    build: Callable[[], nn.Module],
    key: object,
    example: np.ndarray,
    free_axes: Mapping[int, str],
    compute: Compute,
) -> Network:
    """A function from one array to several, for a module that is built only if it is needed.

    `key` stands for the module's code and weights. Inputs may differ from `example` along
    `free_axes`.
    """
    if compute.device != "cpu":
        return _in_torch(build(), compute)
    stem = cache_dir("networks", digest(key, example.shape))
    with taking_turns(stem), torch.random.fork_rng(devices=[]):
        if network := _opened(stem):
            return network
        module = build().eval()
        _export(module, example, free_axes, stem)
    return _opened(stem) or _in_torch(module, Compute())


def _export(
    module: nn.Module, example: np.ndarray, free_axes: Mapping[int, str], stem: Path
) -> None:
    path = stem.with_suffix(".onnx")
    try:
        with atomic_path(path) as scratch, warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")
            torch.onnx.export(
                module,
                (torch.from_numpy(example),),
                str(scratch),
                input_names=["input"],
                dynamic_axes={"input": dict(free_axes)},
                opset_version=17,
                dynamo=False,
            )
        remember(stem, fingerprint(path).encode())
    except Exception as error:
        # A full cache, or a torch that cannot export it, costs speed and changes no answer.
        say(f"A network runs more slowly, as it could not be compiled ({str(error)[:120]}).")


def _opened(stem: Path) -> Network | None:
    from apezoo.onnx_sessions import open_session

    path = stem.with_suffix(".onnx")
    # Damaged weights would load, and give wrong answers.
    if not path.is_file() or recall(stem) != fingerprint(path).encode():
        return None
    session = open_session(path, torch.get_num_threads())
    return lambda array: session.run(None, {"input": np.ascontiguousarray(array)})


def _in_torch(module: nn.Module, compute: Compute) -> Network:
    module.eval().requires_grad_(False).to(compute.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    cast_weights(getattr(module, "reduced", module), compute.precision)

    @torch.inference_mode()
    def run(array: np.ndarray) -> list[np.ndarray]:
        with autocast(compute):
            outputs = module(torch.from_numpy(np.array(array)).to(compute.device))
        return [each.float().cpu().numpy() for each in outputs]

    return run
