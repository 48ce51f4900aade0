"""Recognise great-ape behaviour in camera-trap video.

Names are imported on first use, so that `import apezoo` costs no torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from apezoo.data.annotations import Annotations as Annotations
    from apezoo.data.reader import Reader as Reader
    from apezoo.data.tracks import Track as Track
    from apezoo.errors import ApezooError as ApezooError
    from apezoo.ethogram import Behaviour as Behaviour
    from apezoo.ethogram import Ethogram as Ethogram
    from apezoo.extraction import Extractor as Extractor
    from apezoo.extraction import Frame as Frame
    from apezoo.flow import optical_flow as optical_flow
    from apezoo.inference.boxes import Boxes as Boxes
    from apezoo.inference.boxes import BoxesReader as BoxesReader
    from apezoo.inference.detector import Detections as Detections
    from apezoo.inference.detector import Detector as Detector
    from apezoo.inference.exporting import export as export
    from apezoo.inference.results import Predictions as Predictions
    from apezoo.inference.results import Results as Results
    from apezoo.inference.writer import Writer as Writer
    from apezoo.interfaces import Encoder as Encoder
    from apezoo.interfaces import Fusion as Fusion
    from apezoo.interfaces import Head as Head
    from apezoo.interfaces import Loss as Loss
    from apezoo.interfaces import Output as Output
    from apezoo.interfaces import QueryInitialiser as QueryInitialiser
    from apezoo.interfaces import Stream as Stream
    from apezoo.registry import Component as Component
    from apezoo.registry import hookimpl as hookimpl
    from apezoo.registry import register as register
    from apezoo.reports.page import report as report
    from apezoo.reports.similarity import similar as similar
    from apezoo.training.run import train as train
    from apezoo.zoo.building import build as build
    from apezoo.zoo.catalogue import list_models as list_models
    from apezoo.zoo.evaluating import evaluate as evaluate
    from apezoo.zoo.loading import load as load
    from apezoo.zoo.model import Model as Model
    from apezoo.zoo.predicting import predict as predict

__version__ = "0.1.0"

_HOMES = {
    "data.annotations": ["Annotations"],
    "data.reader": ["Reader"],
    "data.tracks": ["Track"],
    "errors": ["ApezooError"],
    "ethogram": ["Behaviour", "Ethogram"],
    "extraction": ["Extractor", "Frame"],
    "flow": ["optical_flow"],
    "inference.exporting": ["export"],
    "inference.writer": ["Writer"],
    "inference.boxes": ["Boxes", "BoxesReader"],
    "inference.detector": ["Detections", "Detector"],
    "inference.results": ["Predictions", "Results"],
    "interfaces": ["Encoder", "Fusion", "Head", "Loss", "Output", "QueryInitialiser", "Stream"],
    "registry": ["Component", "hookimpl", "register"],
    "reports.page": ["report"],
    "reports.similarity": ["similar"],
    "training.run": ["train"],
    "zoo.building": ["build"],
    "zoo.catalogue": ["list_models"],
    "zoo.evaluating": ["evaluate"],
    "zoo.loading": ["load"],
    "zoo.model": ["Model"],
    "zoo.predicting": ["predict"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'apezoo' has no attribute '{name}'")
    return getattr(import_module(f"apezoo.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
