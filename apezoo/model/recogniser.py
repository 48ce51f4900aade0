"""The one model class: any streams, then a fusion, then a head."""

from collections.abc import Mapping
from functools import partial
from typing import Self

import torch
from torch import Tensor, nn

from apezoo.config.spec import ModelSpec
from apezoo.errors import ConfigError, DataError
from apezoo.extraction import AnyExtractor, Compute, Extractor
from apezoo.interfaces import ClipShape, Encoder, Fusion, Head, Labels, Output, Stream, pool_grid
from apezoo.model.compute import autocast
from apezoo.model.fast_twins import accelerated, forget

# Added to a stream's name among the inputs, for the grid that was made from them earlier.
GRID = ".grid"


class Recogniser(nn.Module):
    def __init__(self, spec: ModelSpec, labels: Labels) -> None:
        """`spec` is resolved. The weights are as the components' constructors leave them."""
        super().__init__()
        self.spec = spec
        self.labels = labels
        self.precision, self._automatic = "fp32", False
        for name in spec.streams:
            if name == "head" or hasattr(nn.ModuleDict(), name):
                raise ConfigError(f"A stream cannot be called '{name}'; give it another name.")
        self.streams = nn.ModuleDict(
            {
                name: stream.build("streams", partial(self._encoder, name))
                for name, stream in spec.streams.items()
            }
        )
        dims = {name: self.stream(name).dim for name in spec.streams}
        self.fusion: Fusion = spec.fusion.build("fusions", dims)
        self.head: Head = spec.head.build("heads", self.fusion.dim, labels)
        for name in self.frozen:
            self.stream(name).requires_grad_(False).eval()

    def _encoder(self, name: str, channels: int) -> Encoder:
        shape = ClipShape(channels, self.spec.sampling.frames, self.spec.size_of(name))
        return self.spec.streams[name].encoder.build("encoders", shape)

    def stream(self, name: str) -> Stream:
        return self.streams[name]  # type: ignore[return-value]

    @property
    def frozen(self) -> list[str]:
        return [name for name, stream in self.spec.streams.items() if stream.frozen]

    @property
    def compute(self) -> Compute:
        tensor = next(self.parameters(), None)
        device = (tensor if tensor is not None else next(self.buffers())).device
        return Compute(str(device), self.precision, self._automatic)

    def compute_of(self, name: str) -> Compute:
        """How this stream's encoder runs."""
        stream = self.stream(name)
        exact = self._automatic and stream.encoder.needs_fp32 and not stream.training
        return Compute(self.compute.device) if exact else self.compute

    @property
    def batch_size(self) -> int:
        return self.batch_size_on(self.compute.device)

    def batch_size_on(self, device: str) -> int:
        """Windows to score at once: few on a CPU, where large batches fall out of its caches."""
        pixels = self.spec.sampling.frames * max(map(self.spec.size_of, self.spec.streams)) ** 2
        budget = (1 << 20) if device == "cpu" else (8 << 20)
        return min(max(budget // pixels, 1), 64)

    def run_on(self, compute: Compute) -> Self:
        self.precision, self._automatic = compute.precision, compute.automatic
        return self.to(compute.device)

    def extractors(self) -> dict[str, tuple[AnyExtractor, int]]:
        """Each stream's extractor and crop size."""
        return {
            name: (self.stream(name).extractor(), self.spec.size_of(name))
            for name in self.spec.streams
        }

    def input_shapes(self) -> dict[str, tuple[tuple[int, ...], torch.dtype]]:
        """What each stream takes for one window."""
        return {
            name: (
                tuple(extractor.shape(self.spec.sampling.frames, size)),
                torch.uint8 if isinstance(extractor, Extractor) else torch.float32,
            )
            for name, (extractor, size) in self.extractors().items()
        }

    def example(self, batch: int = 1) -> dict[str, Tensor]:
        """Random input of the right shape."""
        return {
            name: torch.randint(256, (batch, *shape)).to(dtype)
            for name, (shape, dtype) in self.input_shapes().items()
        }

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for name in self.spec.streams:
            if name in self.frozen:
                self.stream(name).eval()
            elif mode:
                forget(self.stream(name))
        return self

    def encode(self, name: str, clip: Tensor) -> Tensor:
        """One stream's grid. Only encoders run at reduced precision; the grid is float32."""
        stream, compute = self.stream(name), self.compute_of(name)
        if not (stream.training or torch.is_grad_enabled() or clip.is_meta):
            stream = accelerated(stream, compute)
        with autocast(compute):
            grid = stream(clip.to(compute.device, non_blocking=True))
        cells = self.spec.streams[name].pool
        return pool_grid(grid.float(), cells) if cells else grid.float()

    def forward(self, inputs: Mapping[str, Tensor]) -> Output:
        """For each stream by name, a batch of its inputs, such as uint8 clips [B, T, H, W, c]."""
        named = inputs if isinstance(inputs, Mapping) else {}
        grids = {
            name: named[name + GRID].to(self.compute.device)
            if name + GRID in named
            else self._checked_grid(name, named.get(name))
            for name in self.spec.streams
        }
        return self.head(self.fusion(grids))

    def _checked_grid(self, name: str, given: object) -> Tensor:
        shape, dtype = self.input_shapes()[name]
        gave = "no tensor of that name"
        if isinstance(given, Tensor):
            gave = f"{given.dtype} {list(given.shape)}"
            if (given.dtype, given.shape[1:]) == (dtype, shape):
                return self.encode(name, given)
            if (given.dtype, given.ndim - 1, given.shape[-1:]) == (dtype, len(shape), shape[-1:]):
                # Many encoders take other lengths and sizes of clip than their recipe's.
                try:
                    return self.encode(name, given)
                except (RuntimeError, ValueError, AssertionError) as error:
                    gave += f" ({str(error).partition(chr(10))[0]})"
        raise DataError(
            f"The model takes a dict in which '{name}' is {dtype} [batch, "
            f"{', '.join(map(str, shape))}], but got {gave}; the model's `example()` shows one."
        )
