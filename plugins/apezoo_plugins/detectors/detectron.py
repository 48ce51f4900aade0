"""Any detectron2 model that gives boxes."""

from collections.abc import Sequence

import numpy as np
import torch

from apezoo import Detections, Detector
from apezoo.config.options import LocalFile
from apezoo.plugin_api import Compute, ConfigError
from apezoo_plugins.densepose.detectron2_models import (
    ConfigFiles,
    load_config,
    load_model,
    model_input,
)
from apezoo_plugins.detectors._animal_classes import ClassNames, kept_classes, of_classes


class Detectron2(Detector):
    """A detectron2 config and its checkpoint.

    Args:
        config: The YAML config, or a list of the files in its `_BASE_` chain, base first.
        checkpoint: A model zoo .pkl, or a .pth from detectron2's trainer.
        names: The model's classes in order, which a checkpoint does not record. By default
            COCO's where there are 80, and otherwise "class 0" and so on.
        classes: The classes to follow. By default, those that may be animals.
    """

    def __init__(
        self,
        *,
        config: ConfigFiles,
        checkpoint: LocalFile,
        names: ClassNames | None = None,
        classes: ClassNames | None = None,
    ) -> None:
        self.files = config
        self.checkpoint = checkpoint
        self.given_names = names
        self.classes = classes

    def load(self, compute: Compute) -> None:
        self.config = config = load_config(self.files)
        # Only boxes are wanted, and the other heads cost more than they do.
        for head in ("MASK_ON", "KEYPOINT_ON", "DENSEPOSE_ON"):
            config.MODEL[head] = False
        one_stage = config.MODEL.META_ARCHITECTURE == "RetinaNet"
        self.names = self._names(
            config.MODEL["RETINANET" if one_stage else "ROI_HEADS"].NUM_CLASSES
        )
        self.kept = kept_classes(self.names, self.classes)
        self.model = load_model(config, self.checkpoint, compute.device)

    @torch.no_grad()
    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        detections = []
        for image in images:
            found = self.model([model_input(self.config, image)])[0]["instances"].to("cpu")
            parts = found.pred_boxes.tensor, found.scores, found.pred_classes
            boxes, scores, labels = (part.numpy() for part in parts)
            detections.append(of_classes(boxes, scores, labels, self.names, self.kept))
        return detections

    def _names(self, count: int) -> list[str]:
        from detectron2.data.datasets.builtin_meta import COCO_CATEGORIES

        if self.given_names and len(self.given_names) != count:
            raise ConfigError(f"The detector has {count} classes; give as many `names`.")
        coco = [category["name"] for category in COCO_CATEGORIES if category["isthing"]]
        numbered = [f"class {number}" for number in range(count)]
        return self.given_names or (coco if count == len(coco) else numbered)
