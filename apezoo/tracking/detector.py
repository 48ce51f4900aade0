"""The Detector interface: from images to boxes round whatever may be an animal."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from apezoo.extraction import Compute


class Detections(NamedTuple):
    """What was found in one image."""

    boxes: np.ndarray
    """float [N, 4]: left, top, right, bottom, in the image's pixels."""
    confidences: np.ndarray
    """[N], from 0 to 1. Include doubtful boxes; they carry a track through hard frames."""
    classes: Sequence[str]
    """The detector's own name for each."""

    def only(self, places: np.ndarray) -> "Detections":
        """The boxes at these places."""
        classes = [self.classes[place] for place in places]
        return Detections(self.boxes[places], self.confidences[places], classes)

    def joined(self, others: "Detections") -> "Detections":
        """These boxes, and then the others."""
        return Detections(
            np.vstack([self.boxes, others.boxes]),
            np.hstack([self.confidences, others.confidences]),
            [*self.classes, *others.classes],
        )


class Detector(ABC):
    """Its options are its constructor's keyword-only parameters.

    The constructor neither downloads nor reads files, and what it makes is picklable.
    """

    threshold: ClassVar[float] = 0.5
    """The confidence from which a box starts a track, unless the user sets another."""
    general: ClassVar[bool] = False
    """It learnt from everyday photographs, and takes images of any size at one scale. It is then
    shown only the part of a frame that has changed, brightened, and in grey after a miss."""

    def identity(self) -> object:
        """Whatever decides its boxes beside its options, such as a hash of a file."""
        return None

    def load(self, compute: "Compute") -> None:  # noqa: B027
        """Get the weights ready. Called once in each process, before the first `detect`."""

    def input_size(self, width: int, height: int) -> tuple[int, int]:
        """The size at which frames of this size should be decoded for it."""
        return width, height

    @abstractmethod
    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        """For each of a few uint8 RGB images of one size, [H, W, 3]."""
