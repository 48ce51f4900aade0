"""Reading detectron2's checkpoint files without running anything that they name."""

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from apezoo.plugin_api import WeightsError

NUMBER_TYPES = ("f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "b1")


# numpy's own unpickling trusts the file's account of a type, and can be made to read raw bytes as
# pointers. These stand-ins only record what the file says.
class _Dtype:
    def __init__(self, code: str, *flags: object) -> None:
        self.code, self.byte_order = code, "="

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.byte_order = state[1]


class _Array:
    def __init__(self, *placeholder: object) -> None:
        """Protocols up to 4 make an empty array, and then set its state."""

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, self.shape, self.dtype, self.fortran, self.content = state

    def tensor(self) -> Tensor:
        if self.dtype.code not in NUMBER_TYPES:
            raise ValueError("an array holds something other than numbers")
        dtype = np.dtype(self.dtype.code)
        # Python 2 wrote bytes as strings.
        content = self.content.encode("latin1") if isinstance(self.content, str) else self.content
        values = np.frombuffer(content, dtype.newbyteorder(self.dtype.byte_order))
        shaped = values.reshape(self.shape, order="F" if self.fortran else "C")
        return torch.from_numpy(shaped.astype(dtype))


class _BufferedArray(_Array):
    def __init__(self, content: bytes, dtype: _Dtype, shape: tuple[int, ...], order: str) -> None:
        self.__setstate__((1, shape, dtype, order == "F", content))


def _latin1(text: str, encoding: str) -> bytes:
    """How protocol 2 spells bytes."""
    return text.encode("latin1")


_ALLOWED = {
    "collections.OrderedDict": OrderedDict,
    "_codecs.encode": _latin1,
    "numpy.dtype": _Dtype,
    "numpy.ndarray": _Array,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.numeric._frombuffer": _BufferedArray,
}


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        allowed = _ALLOWED.get(f"{module.replace('numpy._core', 'numpy.core')}.{name}")
        if allowed is None:
            raise WeightsError(
                f"The checkpoint names {module[:60]}.{name[:60]}, which could run code; use a "
                "file that holds only arrays and plain containers."
            )
        return allowed


def read_checkpoint(path: Path) -> dict[str, Tensor]:
    """The tensors of a model zoo `.pkl`, or of the `.pth` that detectron2's trainer writes."""
    try:
        with path.open("rb") as file:
            if file.peek(2).startswith(b"PK"):
                content = torch.load(file, map_location="cpu", weights_only=True)
            else:
                content = _ArraysOnly(file, encoding="latin1").load()
        return {
            name: value.tensor() if isinstance(value, _Array) else value
            for name, value in content.get("model", content).items()
            if isinstance(value, _Array | Tensor)
        }
    except WeightsError:
        raise
    except Exception as error:  # a damaged pickle can raise anything
        raise WeightsError(
            f"{path} is damaged, or is no detectron2 checkpoint of plain arrays "
            f"({type(error).__name__}); delete it, and get the checkpoint again."
        ) from error
