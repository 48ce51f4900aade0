"""Contract checks for plugin authors. Every built-in component passes them.

    check_stream("difference", {"gain": 2.0})

Each check builds the component as a recipe would, with the options given, and raises
AssertionError with the rule that it breaks.
"""

from apezoo.testing.definitions import check_ethogram, check_recipe
from apezoo.testing.example_video import example_frames
from apezoo.testing.footage import check_detector, check_extractor, check_namer
from apezoo.testing.formats import check_boxes, check_reader, check_writer
from apezoo.testing.model_parts import (
    check_augmentation,
    check_encoder,
    check_fusion,
    check_head,
    check_loss,
    check_queries,
    check_stream,
)

__all__ = [
    "check_augmentation",
    "check_boxes",
    "check_detector",
    "check_encoder",
    "check_ethogram",
    "check_extractor",
    "check_fusion",
    "check_head",
    "check_loss",
    "check_namer",
    "check_queries",
    "check_reader",
    "check_recipe",
    "check_stream",
    "check_writer",
    "example_frames",
]
