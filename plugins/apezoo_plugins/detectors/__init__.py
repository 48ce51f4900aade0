"""The built-in detectors."""

from collections.abc import Iterator

from apezoo import Component, hookimpl

INSTALL_DETECTRON2 = (
    "pip install --no-build-isolation git+https://github.com/facebookresearch/detectron2"
)
DETECTORS = [
    ("detr", "detr:Detr", "DETR from the Hub; by default COCO's, which has no ape class", None),
    (
        "mmdet",
        "mmdetection:MMDetection",
        "Any MMDetection config and checkpoint",
        {"mmdet": "pip install 'apezoo[mmdet]'"},
    ),
    (
        "detectron2",
        "detectron:Detectron2",
        "Any detectron2 model that gives boxes, such as DensePose-chimp",
        {"detectron2": INSTALL_DETECTRON2},
    ),
]


@hookimpl
def apezoo_components() -> Iterator[Component]:
    for name, target, summary, requires in DETECTORS:
        yield Component("detectors", name, f"{__name__}.{target}", summary, requires)
