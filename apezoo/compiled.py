"""ONNX networks, compiled for this processor by OpenVINO and kept in the cache."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from apezoo.errors import OutputError
from apezoo.storage import (
    atomic_path,
    cache_dir,
    digest,
    fingerprint,
    recall,
    remember,
    taking_turns,
)

# Importing OpenVINO imports its converter if it can, and that sends usage statistics.
CONVERTER = "openvino.tools.ovc"
PRECISIONS = {"fp32": "f32", "bf16": "bf16"}


@cache
def _openvino() -> Any:
    loaded = sys.modules.setdefault(CONVERTER, None)  # type: ignore[arg-type]
    try:
        import openvino
    finally:
        if loaded is None:
            del sys.modules[CONVERTER]
    return openvino


@cache
def _core() -> Any:
    return _openvino().Core()


class Compiled:
    """A function from one array to several. `onnx` is called only if the cache lacks `key`."""

    def __init__(
        self, onnx: Callable[[], bytes], key: object, precision: str = "fp32", threads: int = 1
    ) -> None:
        self._settings = {
            "INFERENCE_PRECISION_HINT": PRECISIONS[precision],
            "INFERENCE_NUM_THREADS": threads,
            # Pinned threads of several processes would all sit on the first core.
            "ENABLE_CPU_PINNING": False,
        }
        processor = [
            _core().get_property("CPU", name)
            for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
        ]
        stem = cache_dir("networks", digest(key, precision, processor, _openvino().__version__))
        with taking_turns(stem):
            self._model = self._cached(stem) or self._compile(onnx(), stem)

    def __call__(self, array: np.ndarray) -> list[np.ndarray]:
        # A request of its own, since threads may share the network.
        return list(self._model.create_infer_request().infer(np.ascontiguousarray(array)).values())

    def _cached(self, stem: Path) -> Any:
        path = stem.with_suffix(".blob")
        # Damaged weights would load, and give wrong answers.
        if not path.is_file() or recall(stem) != fingerprint(path).encode():
            return None
        # The model reads its weights from this map for as long as it lives.
        self._mapped = np.memmap(path, np.uint8, "c")
        tensor = _openvino().Tensor(self._mapped, shared_memory=True)
        return _core().import_model(tensor, "CPU", self._settings)

    def _compile(self, onnx: bytes, stem: Path) -> Any:
        model = _core().compile_model(_core().read_model(onnx), "CPU", self._settings)
        path = stem.with_suffix(".blob")
        with suppress(OutputError):
            with atomic_path(path) as scratch:
                scratch.write_bytes(model.export_model().getbuffer())
            remember(stem, fingerprint(path).encode())
        return model
