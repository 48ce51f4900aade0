"""Torch's file format from before 1.6, in which MMDetection's checkpoints are published.

Current torch reads it only by running whatever it names, so it is read here as plain data.
"""

import pickle
import struct
from collections import OrderedDict
from pathlib import Path
from typing import Any, BinaryIO

import torch
from torch import Tensor

MAGIC = 0x1950A86A20F9469CFC6C
_DTYPES = {
    "FloatStorage": torch.float32,
    "DoubleStorage": torch.float64,
    "HalfStorage": torch.float16,
    "BFloat16Storage": torch.bfloat16,
    "LongStorage": torch.int64,
    "IntStorage": torch.int32,
    "ByteStorage": torch.uint8,
    "BoolStorage": torch.bool,
}


class Inert:
    """Stands in for any class or function that a checkpoint names, and does nothing."""

    def __new__(cls, *arguments: object, **options: object) -> "Inert":
        return super().__new__(cls)

    def __init__(self, *arguments: object, **options: object) -> None: ...

    def __setstate__(self, state: object) -> None: ...


def read_old_checkpoint(path: Path) -> Any:
    """The file is five pickles, of which the fourth is the content, and then each storage."""
    with path.open("rb") as file:
        magic, _, _ = (_Reader(file).load() for _ in range(3))
        if magic != MAGIC:
            raise ValueError("torch did not write this file")
        start, survey = file.tell(), _Reader(file)
        survey.load()
        storages = {}
        for key in _Reader(file).load():
            dtype = survey.dtypes[key]
            size = struct.unpack("<Q", file.read(8))[0] * dtype.itemsize
            if size > path.stat().st_size - file.tell():
                raise ValueError("the file is cut short")
            storages[key] = torch.empty(size // dtype.itemsize, dtype=dtype)
            file.readinto(storages[key].view(torch.uint8).numpy().data)
        file.seek(start)
        return _Reader(file, storages).load()


class _Reader(pickle.Unpickler):
    """With no storages yet, it only notes their types."""

    def __init__(self, file: BinaryIO, storages: dict[str, Tensor] | None = None) -> None:
        super().__init__(file, encoding="latin1")
        self.storages = storages
        self.dtypes: dict[str, torch.dtype] = {}

    def persistent_load(self, saved: Any) -> Tensor | None:
        _, dtype, key, *_ = saved
        self.dtypes[key] = dtype
        return None if self.storages is None else self.storages[key]

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if module == "torch" and name in _DTYPES:
            return _DTYPES[name]
        if module == "torch._utils" and name.startswith("_rebuild_tensor"):
            return lambda storage, offset, shape, strides, *_: (
                None if storage is None else torch.as_strided(storage, shape, strides, offset)
            )
        if (module, name) == ("torch._utils", "_rebuild_parameter"):
            return lambda tensor, *_: tensor
        # A class of its own, since a pickle can set attributes on what it is given.
        return type("Inert", (Inert,), {})
