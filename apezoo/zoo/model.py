"""The model that users hold."""

from pathlib import Path
from typing import Any

import numpy as np

from apezoo.ethogram import Ethogram
from apezoo.inference.description import ModelDescription
from apezoo.inference.pipeline import BoxesSource, Pipeline
from apezoo.inference.predictor import Predictor
from apezoo.inference.results import Predictions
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

    @property
    def description(self) -> ModelDescription:
        manifest, origin = self.manifest, self.manifest.provenance
        return ModelDescription(
            name=origin.recipe + " (modified)" * origin.modified,
            status=origin.status,
            ethogram=manifest.ethogram,
            input=manifest.input,
            sampling=manifest.model.sampling.describe(),
            calibrated=manifest.temperature != 1,
            thresholds=manifest.thresholds,
            generated=origin.data == "generated",
        )

    def predict(self, video: str | Path, boxes: BoxesSource = "auto") -> Predictions:
        """Who did what, and when, in one video.

        `boxes` is "auto" (animals are detected if the model was trained on crops), "none" or None
        (whole frames), a file or folder of boxes, or a list of `Track`.
        """
        return Pipeline(self.predictor, self.description).predict(Path(video), boxes)

    def embed(self, video: str | Path, boxes: BoxesSource = None) -> np.ndarray:
        """[windows, width]: of whole frames, or with `boxes` as `predict` takes them."""
        return self.predict(video, boxes).embeddings

    def save(self, folder: str | Path) -> Path:
        write_folder(Path(folder), self.recogniser, self.manifest, "")
        return Path(folder)
