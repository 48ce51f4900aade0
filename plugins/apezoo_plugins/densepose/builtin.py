"""IUV from DensePose-chimp, run in torch and torchvision alone."""

from collections.abc import Sequence
from functools import lru_cache, partial

import torch

from apezoo import Frame
from apezoo.plugin_api import DTYPES, Box, Compute
from apezoo_plugins.densepose.iuv import Body, IuvExtractor
from apezoo_plugins.densepose.network import SHORT_EDGE, DensePoseNetwork
from apezoo_plugins.densepose.weights import PUBLISHED, Weights, fill


class BuiltinExtractor(IuvExtractor):
    neural = True

    def __init__(self, weights: Weights = PUBLISHED, short_edge: int = SHORT_EDGE) -> None:
        self.weights = weights
        self.short_edge = short_edge

    def bodies(self, frame: Frame, boxes: Sequence[Box], compute: Compute) -> list[Body]:
        charts = load_network(self.weights, compute)(frame.image, boxes, self.short_edge)
        return [partial(chart.iuv, box) for chart, box in zip(charts, boxes, strict=True)]


# Kept by the process rather than the extractor, so that each unpickled copy need not load it.
@lru_cache(maxsize=2)
def load_network(weights: Weights, compute: Compute) -> DensePoseNetwork:
    with torch.device("meta"):
        network = DensePoseNetwork()
    fill(network.to_empty(device="cpu"), weights)
    # Cast once, where autocast would cast every weight again for each frame.
    return network.for_inference(compute.device, DTYPES[compute.precision])
