"""The file that holds one video's result, with a checksum."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from apezoo.errors import DataError
from apezoo.results.video_result import Origin, VideoResult
from apezoo.storage import atomic_path
from apezoo.video.clock import Stamp
from apezoo.video.tracks import Naming

_PLAIN = ("name", "status", "message", "frames", "duration_s", "width", "height", "frame_rate")
_FAULTS = (SafetensorError, OSError, ValueError, KeyError, TypeError)


def write_result(result: VideoResult, file: Path) -> None:
    facts = {
        key: getattr(result, key) for key in (*_PLAIN, "track_names", "track_species", "stamp")
    }
    arrays = {key: np.ascontiguousarray(array) for key, array in result.arrays.items()}
    text = json.dumps(facts | {"origin": asdict(result.origin)})
    content = save(arrays, {"video": text, "checksum": _checksum(text, arrays)})
    with atomic_path(file) as scratch:
        scratch.write_bytes(content)


def read_result(file: Path, root: Path) -> VideoResult:
    """All of it is checked. Embeddings, which are large, are read again when they are asked for."""
    try:
        with safe_open(file, "np") as opened:
            header, keys = opened.metadata(), opened.keys()
            arrays = {key: opened.get_tensor(key) for key in keys}
        if "checksum" in header:
            whole = header["checksum"] == _checksum(header["video"], arrays)
        else:
            whole = _is_plausible(arrays)
        if whole:
            arrays.pop("embeddings", None)
            return _result(json.loads(header["video"]), root, _Stored(file, keys, arrays))
    except _FAULTS:
        pass
    raise DataError(f"{file} is damaged; run `apezoo predict` again to remake it.")


def read_facts(file: Path, root: Path) -> VideoResult | None:
    """Without its arrays, and unchecked; None if not even that can be read."""
    try:
        with safe_open(file, "np") as opened:
            return _result(json.loads(opened.metadata()["video"]), root, {})
    except _FAULTS:
        return None


def _result(facts: dict[str, Any], root: Path, arrays: Mapping[str, np.ndarray]) -> VideoResult:
    facts["origin"] = Origin(**facts["origin"])
    facts["track_species"] = {k: Naming(*v) for k, v in facts.get("track_species", {}).items()}
    facts["stamp"] = facts.get("stamp") and Stamp(*facts["stamp"])
    return VideoResult(**facts, path=root / facts["name"], arrays=arrays)


def _checksum(text: str, arrays: Mapping[str, np.ndarray]) -> str:
    running = xxhash.xxh3_128(text.encode())
    for key, array in sorted(arrays.items()):
        running.update(f"{key} {array.dtype.str} {array.shape}".encode())
        running.update(array.tobytes())
    return running.hexdigest()


def _is_plausible(arrays: Mapping[str, np.ndarray]) -> bool:
    """Version 0.1 wrote no checksum, but a run of zeros breaks what holds of every result."""
    rising = (np.diff(arrays[k]) > 0 for k in ("times", "window_seconds") if k in arrays)
    filled = (arrays[k].any(1) for k in ("scores", "bout_seconds", "track_boxes") if k in arrays)
    return all(each.all() for each in (*rising, *filled))


class _Stored(Mapping[str, np.ndarray]):
    def __init__(self, file: Path, names: list[str], held: dict[str, np.ndarray]) -> None:
        self.file = file
        self.names = names
        self.held = held

    def __getitem__(self, name: str) -> np.ndarray:
        if name in self.held or name not in self.names:
            return self.held[name]
        with safe_open(self.file, "np") as opened:
            return opened.get_tensor(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)
