"""What a stranger's model may ask of this machine, found on the meta device before it is built."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from apezoo.config.spec import ModelSpec
from apezoo.errors import ConfigError
from apezoo.interfaces import Labels, pool_grid
from apezoo.model.recogniser import GRID, Recogniser

MAX_WEIGHT_BYTES = 8 << 30
MAX_UNSAVED_BYTES = 64 << 20
MAX_WORKING_BYTES = 2 << 30


class Uninitialised(TorchFunctionMode):
    """Skips drawing random weights that are about to be replaced, which takes seconds."""

    # Not a tensor's own methods: trunc_normal_ calls those until the values are in range.
    _DRAWS = (nn.init.uniform_, nn.init.normal_, nn.init.kaiming_uniform_)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func in self._DRAWS:
            return args[0] if args else kwargs["tensor"]
        return func(*args, **(kwargs or {}))


def outline(spec: ModelSpec, labels: Labels) -> Recogniser:
    """The recogniser with shapes but no memory."""
    with torch.device("meta"), Uninitialised():
        return Recogniser(spec, labels).eval()


def require_plain_options(spec: ModelSpec) -> None:
    """A mapping could be a config that some library would build, and so run."""
    for _, part in spec.parts():
        for name, value in part.options.items():
            if not _is_plain(value):
                raise ConfigError(
                    f"The option '{name[:60]}' of '{part.type}' is nested; a model's options can "
                    "only be numbers, text, true, false, null, and lists of those."
                )


def _is_plain(value: object, depth: int = 2) -> bool:
    if isinstance(value, list | tuple):
        return depth > 0 and all(_is_plain(each, depth - 1) for each in value)
    return value is None or isinstance(value, str | int | float | Path)


def unsaved_tensors(module: nn.Module) -> Iterator[tuple[str, Tensor]]:
    """Those that no weights file holds, so that its size does not bound them."""
    saved = module.state_dict().keys()
    yield from ((name, each) for name, each in module.named_buffers() if name not in saved)
    for prefix, member in module.named_modules():
        for name, value in vars(member).items():
            if isinstance(value, Tensor):
                yield f"{prefix}.{name}".lstrip("."), value


def require_modest(model: Recogniser) -> None:
    """`model` is an outline. Small weights can still ask for huge buffers or activations."""
    weights = sum(tensor.nbytes for tensor in model.state_dict().values())
    _limit("weights", weights, MAX_WEIGHT_BYTES)
    _limit("unsaved buffers", sum(t.nbytes for _, t in unsaved_tensors(model)), MAX_UNSAVED_BYTES)
    spec, sampling = model.spec, model.spec.sampling
    overlap = min(sampling.span, sampling.frames * sampling.span / (sampling.hop or sampling.span))
    window = sum(math.prod(shape) * each.itemsize for shape, each in model.input_shapes().values())
    _limit("overlapping windows", overlap * window / sampling.frames, MAX_WORKING_BYTES)
    # A plugin's forward pass may need real values; then only what came before is counted.
    with torch.device("meta"), torch.no_grad(), _Watching() as watch, suppress(Exception):
        grids = {}
        for name, clip in model.example(model.batch_size_on("cpu")).items():
            grid = model.stream(name)(clip)
            grids[name + GRID] = pool_grid(grid, spec.streams[name].pool or _WHOLE)
        model(grids)
    _limit("working memory", watch.largest, MAX_WORKING_BYTES)


_WHOLE = (None, None, None)


def _limit(what: str, size: float, most: int) -> None:
    if size > most:
        raise ConfigError(
            f"The model needs {size / 2**30:,.2f} GiB for {what}, over the limit of "
            f"{most / 2**30:.3g} GiB; use a smaller model, or smaller windows."
        )


class _Watching(TorchFunctionMode):
    """Notes the largest tensor made, and stops the work once that is over the limit."""

    largest = 0

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Mapping | None = None
    ) -> Any:
        if func is nn.functional.multi_head_attention_forward:
            # On a CPU it keeps every head's attention matrix, which its result does not show.
            queries, keys, _, _, heads = args[:5]
            self._note(4 * heads * len(queries) * math.prod(keys.shape[:-1]))
        result = func(*args, **(kwargs or {}))
        for each in result if isinstance(result, tuple) else [result]:
            if isinstance(each, Tensor):
                self._note(each.nbytes)
        return result

    def _note(self, size: int) -> None:
        self.largest = max(self.largest, size)
        if size > MAX_WORKING_BYTES:
            raise MemoryError
