"""Any MMDetection model that gives boxes."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from apezoo import Detections, Detector
from apezoo.plugin_api import ConfigError, WeightsError, fingerprint
from apezoo_plugins.detectors._animal_classes import ClassNames, kept_classes, of_classes

if TYPE_CHECKING:
    from apezoo.plugin_api import Compute


class MMDetection(Detector):
    """An MMDetection 3 config and its checkpoint. A config is a program: use only one you trust.

    Args:
        config: The config file, or the name of one that comes with mmdet.
        checkpoint: The .pth file.
        classes: The classes to follow. By default, those that may be animals.
    """

    def __init__(self, *, config: str, checkpoint: str, classes: ClassNames | None = None) -> None:
        self.config = config
        self.checkpoint = Path(checkpoint).expanduser()
        self.classes = classes

    def identity(self) -> object:
        if not self.checkpoint.is_file():
            raise WeightsError(f"There is no checkpoint {self.checkpoint}; check the path.")
        return fingerprint(self.checkpoint), fingerprint(self._config_file())

    def load(self, compute: "Compute") -> None:
        from apezoo.plugin_api import checkpoint_meta, load_tensors, mmdet_scope, read_checkpoint

        with mmdet_scope():
            from mmdet.apis import init_detector
            from mmdet.evaluation import get_classes
            from mmengine import Config

            config = Config.fromfile(self._config_file())
            # The palette is named so that no data set is opened in search of one.
            self.model = init_detector(deepcopy(config), palette="coco", device=compute.device)
            self.model.cfg = config
        load_tensors(self.model, read_checkpoint(self.checkpoint), self.checkpoint.name)
        meta = checkpoint_meta(self.checkpoint)
        self.names = list(_named_classes(meta, config) or get_classes("coco"))
        self.kept = kept_classes(self.names, self.classes)

    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        from apezoo.plugin_api import mmdet_scope

        with mmdet_scope():
            from mmdet.apis import inference_detector

            results = inference_detector(self.model, [image[..., ::-1].copy() for image in images])
        found = (result.pred_instances.cpu().numpy() for result in results)
        return [of_classes(f.bboxes, f.scores, f.labels, self.names, self.kept) for f in found]

    def _config_file(self) -> Path:
        from importlib.util import find_spec

        if (path := Path(self.config).expanduser()).is_file():
            return path
        spec = find_spec("mmdet")
        shipped = Path(spec.origin or "" if spec else "").parent / ".mim" / "configs"
        for file in shipped.glob("*/*.py"):
            if self.config in (file.stem, file.name):
                return file
        raise ConfigError(f"There is no MMDetection config {self.config}; check the path.")


def _named_classes(meta: dict[str, Any], config: Any) -> Sequence[str] | None:
    described = config.get("test_dataloader", {}).get("dataset", {}).get("metainfo")
    for source in (meta.get("dataset_meta"), meta, described):
        if names := (source or {}).get("classes") or (source or {}).get("CLASSES"):
            return [names] if isinstance(names, str) else names
    return None
