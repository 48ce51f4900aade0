"""Arrays on disk: written in blocks then renamed, read by memory map, never pickled.

An entry is a .npy file followed by its checksum, which numpy passes over.
"""

import io
import threading
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

import numpy as np
import xxhash
from numpy.lib import format as npy

from apezoo.storage import CHECKSUM_BYTES, atomic_path, cache_dir, digest

# Raise it when decoding or cropping changes what is extracted.
VERSION = 3
BLOCK_BYTES = 1 << 20
# numpy reads a header with Python's parser, which early releases of 3.11 share between threads.
_PARSING = threading.Lock()


def entry(kind: str, *key: object, precision: str = "") -> Path:
    name = digest(VERSION, *key)
    return cache_dir(kind, name[:2], f"{name}{'-' if precision else ''}{precision}.npy")


def is_filled(path: Path) -> bool:
    """False too for a damaged file, such as one that a power cut left full of zeros."""
    try:
        status = path.stat()
        return _is_whole(path, status.st_size, status.st_ino, status.st_ctime_ns)
    except OSError:
        return False


@lru_cache(maxsize=1 << 18)
def _is_whole(path: Path, size: int, *stamp: int) -> bool:
    checksum, content = xxhash.xxh3_128(), size - CHECKSUM_BYTES
    with path.open("rb") as file:
        for start in range(0, content, BLOCK_BYTES):
            checksum.update(file.read(min(BLOCK_BYTES, content - start)))
        return file.read() == checksum.digest()


@lru_cache(maxsize=128)
def read(path: Path) -> np.ndarray:
    with _PARSING:
        return np.load(path, mmap_mode="r")


def write(paths: Mapping[str, Path], rows: int, blocks: Iterable[Mapping[str, np.ndarray]]) -> None:
    """Fill several files of `rows` rows from one stream of blocks."""
    # Windows cannot replace a file that is mapped.
    read.cache_clear()
    with ExitStack() as stack:
        files, checksums = {}, {}
        for block in blocks:
            for name, array in block.items():
                if name not in files:
                    scratch = stack.enter_context(atomic_path(paths[name], durable=False))
                    files[name] = stack.enter_context(scratch.open("wb"))
                    header = _header(array, rows)
                    files[name].write(header)
                    checksums[name] = xxhash.xxh3_128(header)
                content = np.ascontiguousarray(array).data
                files[name].write(content)
                checksums[name].update(content)
        for name, file in files.items():
            file.write(checksums[name].digest())


def _header(block: np.ndarray, rows: int) -> bytes:
    layout = {"descr": npy.dtype_to_descr(block.dtype), "fortran_order": False}
    npy.write_array_header_1_0(header := io.BytesIO(), layout | {"shape": (rows, *block.shape[1:])})
    return header.getvalue()
