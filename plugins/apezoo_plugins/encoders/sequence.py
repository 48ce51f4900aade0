"""A small network for series of numbers, such as keypoints or the bands of a spectrogram."""

from torch import Tensor, nn

from apezoo.config.options import Depth, Width
from apezoo.interfaces import ClipShape, Encoder

KERNEL = 3


class Sequence(Encoder):
    """Convolutions over time, which learn from scratch. Each cell of the input is taken alone."""

    def __init__(self, shape: ClipShape, *, width: Width = 64, layers: Depth = 3) -> None:
        super().__init__(shape)
        self.dim = width
        self.layers = nn.Sequential(nn.BatchNorm1d(shape.channels))
        for layer in range(layers):
            step = 2 ** (layer % 4)
            given = width if layer else shape.channels
            self.layers.append(
                nn.Conv1d(given, width, KERNEL, padding=step, dilation=step, bias=False)
            )
            self.layers.extend([nn.BatchNorm1d(width), nn.ReLU()])

    def forward(self, clip: Tensor) -> Tensor:
        series = clip.permute(0, 2, 3, 4, 1)
        return (
            self.layers(series.flatten(0, 2)).unflatten(0, series.shape[:3]).permute(0, 4, 1, 2, 3)
        )
