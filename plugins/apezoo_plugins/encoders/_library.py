"""Running a backbone from a library, whose output is known only by trying it."""

from collections.abc import Callable, Mapping
from math import isqrt
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from apezoo import ApezooError
from apezoo.interfaces import ClipShape, Encoder
from apezoo.plugin_api import ConfigError, WeightsError

# The largest published backbones take under half of this.
MAX_STEPS = 50_000


class LibraryEncoder(Encoder):
    """Subclasses say how the backbone is made and run. It is tried without memory first."""

    def set_up(self, shape: ClipShape, title: str) -> None:
        self.shape, self.title = shape, title
        try:
            with torch.device("meta"), torch.no_grad(), _Building():
                # Some return nothing from `eval`.
                (backbone := self.make(shape)).eval()
                clip = torch.empty(2, shape.frames, shape.size, shape.size, shape.channels)
                self.dim = self.run(backbone, clip).shape[-1]
        except ApezooError:
            raise
        except Exception as error:
            cause = str(error).strip().partition("\n")[0][:160] or type(error).__name__
            raise ConfigError(
                f"{title} cannot run on {shape.frames} frames of {shape.size} px and "
                f"{shape.channels} channels ({cause}); change sampling.frames or sampling.size, "
                "or choose another backbone."
            ) from error
        with _Building():
            self.backbone = self.make(shape)

    def make(self, shape: ClipShape) -> nn.Module:
        raise NotImplementedError

    def run(self, backbone: Any, clip: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, clip: Tensor) -> Tensor:
        return self.run(self.backbone, clip)

    def require_same_tensors(self, published: ClipShape, source: str) -> None:
        """Position tables, for one, may tie the weights to the clips that they were trained on."""
        with torch.device("meta"), _Building():
            theirs = self.make(published)
        if _shapes(theirs) != _shapes(self.backbone):
            wanted = {"sampling.frames": published.frames, "sampling.size": published.size}
            ours = (self.shape.frames, self.shape.size)
            changes = [f"{k}={v}" for (k, v), x in zip(wanted.items(), ours, strict=True) if v != x]
            cure = f"set {' and '.join(changes)}" if changes else "use it in an rgb stream"
            raise WeightsError(f"'{source}' fits only clips like those of its training; {cure}.")


class Patches(NamedTuple):
    steps: int
    side: int


def patches_in(tokens: int, side: int | None) -> Patches:
    """How a run of tokens is laid out, given the patches along a side if that is known."""
    if not side or tokens < side**2:
        return Patches(1, isqrt(tokens))
    return Patches(tokens // side**2, side)


def _shapes(module: nn.Module) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in module.state_dict().items()}


class _Building(TorchFunctionMode):
    """Bounds the work, as a saved model's options come from a stranger."""

    steps = 0

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Mapping | None = None
    ) -> Any:
        self.steps += 1
        if self.steps > MAX_STEPS or (func is torch.linspace and args[2:] and args[2] > MAX_STEPS):
            raise ConfigError("The backbone has far more layers than any published; use fewer.")
        if func is torch.linspace:
            # Backbones read their rates of stochastic depth from it, and meta tensors hold none.
            return func(*args, **{**(kwargs or {}), "device": "cpu"})
        if func is Tensor.cpu and args[0].is_meta and not args[0].ndim:
            # MMEngine notes each parameter's mean as it initialises them.
            return torch.zeros((), device="cpu")
        return func(*args, **(kwargs or {}))
