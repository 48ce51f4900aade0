from torch import Tensor

from apezoo.interfaces import ClipShape, Encoder


class Unchanged(Encoder):
    """Hands on what its stream gives, for a stream whose extractor already gives features."""

    sees_motion = False

    def __init__(self, shape: ClipShape) -> None:
        super().__init__(shape)
        self.dim = shape.channels

    def forward(self, clip: Tensor) -> Tensor:
        return clip
