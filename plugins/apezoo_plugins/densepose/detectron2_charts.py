"""IUV from any DensePose chart model, run by detectron2 on the given boxes."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import torch

from apezoo import Frame
from apezoo.plugin_api import Box, Compute, ConfigError, autocast
from apezoo_plugins.densepose.charts import Chart
from apezoo_plugins.densepose.detectron2_models import load_config, load_model, model_input, require
from apezoo_plugins.densepose.iuv import PARTS, Body, IuvExtractor
from apezoo_plugins.densepose.network import scaled_boxes
from apezoo_plugins.densepose.weights import Weights


class Detectron2Extractor(IuvExtractor):
    neural = True

    def __init__(self, config: Sequence[str], weights: Weights) -> None:
        self.config = tuple(config)
        self.weights = weights

    def bodies(self, frame: Frame, boxes: Sequence[Box], compute: Compute) -> list[Body]:
        config, model = _load(self.config, self.weights, compute.device)
        from detectron2.structures import Boxes, Instances

        inputs = model_input(config, frame.image)
        size = inputs["image"].shape[1:]
        given = Instances(
            size,
            pred_boxes=Boxes(scaled_boxes(boxes, frame.image.shape, size)),
            pred_classes=torch.zeros(len(boxes), dtype=torch.long),
        )
        with torch.no_grad(), autocast(compute):
            found = model.inference([inputs], [given], do_postprocess=False)[0].pred_densepose
        outputs = (each.float() for each in (found.coarse_segm, found.fine_segm, found.u, found.v))
        charts = map(Chart, *outputs)
        return [partial(chart.iuv, box) for chart, box in zip(charts, boxes, strict=True)]


@lru_cache(maxsize=1)
def _load(files: tuple[str, ...], weights: Weights, device: str) -> tuple[Any, Any]:
    require("detectron2", "densepose")
    config = load_config(files)
    model = config.MODEL
    if not (
        model.get("DENSEPOSE_ON")
        and model.ROI_HEADS.NAME == "DensePoseROIHeads"
        and model.ROI_DENSEPOSE_HEAD.PREDICTOR_NAME.startswith("DensePoseChart")
        and model.ROI_DENSEPOSE_HEAD.NUM_PATCHES == PARTS
    ):
        raise ConfigError(
            f"The detectron2 config is no DensePose chart model of {PARTS} parts, so it gives no "
            "IUV; choose one from DensePose's `configs` or `configs/evolution`, not `configs/cse`."
        )
    return config, load_model(config, weights, device)
