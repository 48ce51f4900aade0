"""Recognise great-ape behaviour in camera-trap video.

Names are imported on first use, so that `import apezoo` costs no torch.
"""

from typing import TYPE_CHECKING

from apezoo.lazy_names import lazy_names

if TYPE_CHECKING:
    from apezoo.errors import ApezooError
    from apezoo.ethogram import Behaviour, Ethogram
    from apezoo.extraction import Extractor, Frame, Span, WindowExtractor
    from apezoo.flow import optical_flow
    from apezoo.interfaces import (
        Augmenter,
        Encoder,
        Fusion,
        Head,
        Loss,
        Output,
        QueryInitialiser,
        Stream,
    )
    from apezoo.jobs.compare import compare
    from apezoo.jobs.draw_sample import sample
    from apezoo.jobs.evaluate import evaluate
    from apezoo.jobs.predict import predict
    from apezoo.jobs.summarise import summarise
    from apezoo.labels.annotations import Annotations
    from apezoo.labels.reader import Reader
    from apezoo.registry import Component, hookimpl, register
    from apezoo.reports.page import report
    from apezoo.reports.similarity import similar
    from apezoo.results.export import export
    from apezoo.results.findings import Predictions, Results
    from apezoo.results.writer import Writer
    from apezoo.tracking.box_files import BoxesReader, TrackSource
    from apezoo.tracking.detector import Detections, Detector
    from apezoo.tracking.namer import Namer
    from apezoo.training.own_loop import dataset
    from apezoo.training.train import train
    from apezoo.video.tracks import Track
    from apezoo.zoo.build import build
    from apezoo.zoo.catalogue import list_models
    from apezoo.zoo.load import load
    from apezoo.zoo.model import Model

__version__ = "0.1.0"
__getattr__, __all__ = lazy_names(__name__, __file__)


def __dir__() -> list[str]:
    return __all__
