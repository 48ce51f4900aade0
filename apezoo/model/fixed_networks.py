"""Pretrained networks that are only ever run, such as a detector's.

On a CPU each is compiled once and kept in the cache. That is faster than torch, and later runs
need not import the library that defines the network.
"""

import warnings
from collections.abc import Callable, Mapping
from io import BytesIO

import numpy as np
import torch
from torch import nn

from apezoo.compiled import Compiled
from apezoo.console import say
from apezoo.extraction import Compute
from apezoo.model.compute import autocast, cast_weights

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

    def onnx() -> bytes:
        say("Compiling a network for this processor. This is needed the first time only.")
        file = BytesIO()
        with torch.random.fork_rng(devices=[]), warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")
            torch.onnx.export(
                build().eval(),
                (torch.from_numpy(example),),
                file,  # type: ignore[arg-type]
                input_names=["input"],
                dynamic_axes={"input": dict(free_axes)},
                opset_version=17,
                dynamo=False,
            )
        return file.getvalue()

    try:
        return Compiled(onnx, (key, example.shape), compute.precision, torch.get_num_threads())
    except (RuntimeError, TypeError) as error:
        # A torch that cannot export it costs speed, and changes no answer.
        say(f"A network runs more slowly, as it could not be compiled ({str(error)[:120]}).")
        return _in_torch(build(), compute)


def _in_torch(module: nn.Module, compute: Compute) -> Network:
    module.eval().requires_grad_(False).to(compute.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    cast_weights(getattr(module, "reduced", module), compute.precision)

    @torch.inference_mode()
    def run(array: np.ndarray) -> list[np.ndarray]:
        with autocast(compute):
            outputs = module(torch.from_numpy(np.array(array)).to(compute.device))
        return [each.float().cpu().numpy() for each in outputs]

    return run
