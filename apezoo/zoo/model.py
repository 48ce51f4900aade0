"""The model that users hold."""

from pathlib import Path
from typing import Any

import numpy as np

from apezoo.data.video import probe
from apezoo.ethogram import Ethogram
from apezoo.inference.predictor import Predictor
from apezoo.model.recogniser import Recogniser
from apezoo.zoo.folder import write_folder
from apezoo.zoo.manifest import Manifest


class Model:
    def __init__(self, recogniser: Recogniser, manifest: Manifest) -> None:
        self.recogniser = recogniser
        self.manifest = manifest

    def __repr__(self) -> str:
        origin = self.manifest.provenance
        return f"<apezoo.Model {origin.recipe}, {origin.status}, {len(self.labels)} behaviours>"

    @property
    def labels(self) -> list[str]:
        return list(self.manifest.labels)

    @property
    def ethogram(self) -> Ethogram:
        return self.manifest.ethogram

    @property
    def metrics(self) -> dict[str, Any] | None:
        """What was measured on these weights when they were trained."""
        return self.manifest.metrics

    @property
    def predictor(self) -> Predictor:
        manifest = self.manifest
        on_crops = manifest.input == "crops"
        return Predictor(self.recogniser, on_crops, manifest.temperature, manifest.thresholds)

    def embed(self, video: str | Path) -> np.ndarray:
        return self.predictor.score(probe(Path(video)), None).embeddings

    def save(self, folder: str | Path) -> Path:
        write_folder(Path(folder), self.recogniser, self.manifest, "")
        return Path(folder)
