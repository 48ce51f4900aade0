"""DETR, through transformers."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from apezoo import Detections, Detector
from apezoo.plugin_api import fingerprint
from apezoo_plugins.detectors._classes import ClassNames, kept_classes

if TYPE_CHECKING:
    from apezoo.plugin_api import Compute

# A narrow strip of video would otherwise be enlarged without bound.
LONGEST_ASPECT = 2.0


class Detr(Detector):
    """A DETR checkpoint from the Hub, or from a folder.

    Args:
        model: A Hub repository or a folder.
        size: Frames are scaled until their shorter side has this many pixels.
        classes: The classes to follow. By default, those that may be animals.
    """

    threshold = 0.7

    def __init__(
        self,
        *,
        model: str = "facebook/detr-resnet-50",
        size: Annotated[int, Field(ge=64, le=1600)] = 400,
        classes: ClassNames | None = None,
    ) -> None:
        folder = Path(model).expanduser()
        self.model = str(folder.absolute()) if folder.is_dir() else model
        self.size = size
        self.classes = classes

    def identity(self) -> object:
        folder = Path(self.model)
        files = sorted(folder.glob("[!.]*")) if folder.is_dir() else []
        return [fingerprint(file) for file in files if file.is_file()]

    def load(self, compute: "Compute") -> None:
        # Imported here, so that a wrong option is refused without waiting for torch.
        from apezoo_plugins.detectors._detr_network import DetrNetwork

        self.network = DetrNetwork(self.model, compute)
        self.kept = kept_classes(self.network.names, self.classes)

    def input_size(self, width: int, height: int) -> tuple[int, int]:
        scale = self.size / max(min(width, height), max(width, height) / LONGEST_ASPECT)
        return max(round(width * scale), 1), max(round(height * scale), 1)

    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        chances, boxes = self.network(images)
        # The network shares its belief in one ape among several wrong names, so they are pooled.
        chances = chances[..., self.kept]
        names = np.array(self.network.names)[self.kept][chances.argmax(-1)].tolist()
        return list(map(Detections, boxes, chances.sum(-1).clip(0, 1), names))
