"""IUV computed elsewhere, read from a file beside each video."""

import io
import os
import tokenize
import zipfile
import zlib
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from apezoo import Frame
from apezoo.plugin_api import Box, Compute, DataError
from apezoo_plugins.densepose.iuv import PARTS, Body, IuvExtractor

LONGEST_HEADER = 4096
# What zipfile and numpy raise for a damaged, encrypted or foreign file.
UNREADABLE = (
    *(OSError, EOFError, ValueError, RuntimeError, SyntaxError),
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError),
)


class SidecarExtractor(IuvExtractor):
    def files(self, video: Path) -> list[Path]:
        return [sidecar_of(video)]

    def bodies(self, frame: Frame, boxes: Sequence[Box], compute: Compute) -> list[Body]:
        whole = read_map(sidecar_of(frame.video), frame.index, frame.image.shape[:2])
        return [partial(_pick, whole[y0:y1, x0:x1]) for x0, y0, x1, y1 in boxes]


def _pick(iuv: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return iuv.take(rows, axis=0).take(columns, axis=1)


def sidecar_of(video: Path) -> Path:
    path = video.with_suffix(".iuv.npz")
    if not path.is_file():
        raise DataError(
            f"The densepose stream reads IUV maps from files, but {path} is missing; put it "
            "beside the video, or train with `source: builtin`."
        )
    return path


def read_map(path: Path, index: int, frame_size: tuple[int, ...]) -> np.ndarray:
    """One frame's map. No more bytes are inflated than a map of the frame's size can hold."""
    shape = (*frame_size, 3)
    try:
        status = path.stat()
        archive = _archive(path, (os.getpid(), status.st_ino, status.st_ctime_ns, status.st_size))
        with archive.open(_member(archive, index)) as member:
            content = io.BytesIO(member.read(int(np.prod(shape)) + LONGEST_HEADER))
        npy.read_magic(content)
        found, _, dtype = npy.read_array_header_1_0(content)
        if (found, dtype) != (shape, np.uint8):
            raise DataError(
                f"Frame {index} of {path} is {dtype.name} {list(found)}; save it as uint8 "
                f"{list(shape)}, the height and width of the upright video by I, U and V."
            )
        content.seek(0)
        iuv = npy.read_array(content, allow_pickle=False)
    except UNREADABLE as error:
        raise DataError(
            f"{path} cannot be read ({error}); write it again with numpy.savez_compressed."
        ) from error
    if (highest := iuv[..., 0].max()) > PARTS:
        raise DataError(
            f"Frame {index} of {path} has the part index {highest}; the first channel must be I, "
            f"from 0 to {PARTS}, so check the order and scale of the channels."
        )
    return iuv


def _member(archive: zipfile.ZipFile, index: int) -> zipfile.ZipInfo:
    try:
        member = archive.getinfo(f"{index}.npy")
    except KeyError:
        raise DataError(
            f'{archive.filename} has no array named "{index}"; save one for every frame of the '
            'video, named "0", "1" and so on, with zeros where there is no animal.'
        ) from None
    # zipfile bounds what it inflates only for the two methods that numpy writes.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("its compression is not numpy's")
    return member


# Listing an archive for each frame would take quadratic time. The stamp tells apart a rewritten
# file, and a forked process, which would share its parent's position in the file.
@lru_cache(maxsize=2)
def _archive(path: Path, stamp: tuple[int, ...]) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(path)
    # Maps counted from 1 would otherwise be read, silently, one frame late.
    _member(archive, 0)
    return archive
