"""DETR, through transformers."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from apezoo import Detections, Detector
from apezoo.plugin_api import cached_json, read_json
from apezoo_plugins._model_names import model_key
from apezoo_plugins.detectors._animal_classes import ClassNames, kept_classes

if TYPE_CHECKING:
    from torch import nn

    from apezoo.plugin_api import Compute

# A narrow strip of video would otherwise be enlarged without bound.
LONGEST_ASPECT = 2.0
# Raise it when DetrNetwork changes, so that its compiled copy is made again.
VERSION = 1


class Detr(Detector):
    """A DETR checkpoint from the Hub, or from a folder.

    Args:
        model: A Hub repository or a folder.
        size: Frames are scaled until their shorter side has this many pixels.
        classes: The classes to follow. By default, those that may be animals.
    """

    general = True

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
        return model_key(self.model) if Path(self.model).is_dir() else []

    def load(self, compute: "Compute") -> None:
        # Imported here, so that a wrong option is refused without waiting for torch.
        from apezoo.plugin_api import fixed_network, hub_folder

        key = "detr", VERSION, model_key(self.model)
        example = np.zeros((1, 96, 128, 3), np.uint8)
        self.network = fixed_network(self._module, key, example, {1: "rows", 2: "columns"}, compute)
        labels = cached_json(
            key, lambda: read_json(hub_folder(self.model) / "config.json")["id2label"]
        )
        self.names = [labels[number] for number in sorted(labels, key=int)]
        self.kept = kept_classes(self.names, self.classes)

    def _module(self) -> "nn.Module":
        from apezoo_plugins.detectors._detr_network import DetrNetwork

        return DetrNetwork(self.model)

    def input_size(self, width: int, height: int) -> tuple[int, int]:
        scale = self.size / max(min(width, height), max(width, height) / LONGEST_ASPECT)
        return max(round(width * scale), 1), max(round(height * scale), 1)

    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        return list(map(self._detections, images))

    def _detections(self, image: np.ndarray) -> Detections:
        [chances], [boxes] = self.network(image[None])
        # The network shares its belief in one ape among several wrong names, so they are pooled.
        chances = chances[:, self.kept]
        names = np.array(self.names)[self.kept][chances.argmax(-1)].tolist()
        return Detections(boxes * np.tile(image.shape[1::-1], 2), chances.sum(-1).clip(0, 1), names)
