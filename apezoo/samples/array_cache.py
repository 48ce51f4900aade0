"""Arrays on disk: written in blocks then renamed, read by memory map, never pickled."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from apezoo.storage import atomic_path, cache_dir, digest

# Raise it when decoding or cropping changes what is extracted.
VERSION = 2


def entry(kind: str, *key: object, precision: str = "") -> Path:
    name = digest(VERSION, *key)
    return cache_dir(kind, name[:2], f"{name}{'-' if precision else ''}{precision}.npy")


def is_filled(path: Path) -> bool:
    """False too for a file cut short, as by an interrupted copy of the cache."""
    try:
        np.load(path, mmap_mode="r")
    except (OSError, ValueError, EOFError):
        return False
    return True


@lru_cache(maxsize=128)
def read(path: Path) -> np.ndarray:
    return np.load(path, mmap_mode="r")


def write(paths: Mapping[str, Path], rows: int, blocks: Iterable[Mapping[str, np.ndarray]]) -> None:
    """Fill several files of `rows` rows from one stream of blocks."""
    with ExitStack() as stack:
        files = {}
        for block in blocks:
            for name, array in block.items():
                if name not in files:
                    scratch = stack.enter_context(atomic_path(paths[name], durable=False))
                    files[name] = stack.enter_context(scratch.open("wb"))
                    header = {
                        "descr": npy.dtype_to_descr(array.dtype),
                        "fortran_order": False,
                        "shape": (rows, *array.shape[1:]),
                    }
                    npy.write_array_header_1_0(files[name], header)
                files[name].write(np.ascontiguousarray(array).data)
    read.cache_clear()
