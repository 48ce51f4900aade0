"""Appearance."""

import numpy as np
import torch
from torch import Tensor

from apezoo import Extractor, Frame
from apezoo.config.options import Fraction
from apezoo.interfaces import EncoderFactory, Stream

LUMINANCE = (0.299, 0.587, 0.114)


class Pixels(Extractor):
    def render(self, frame: Frame) -> np.ndarray:
        return frame.image


class RgbStream(Stream):
    """The frames as they are.

    In training, `jitter` varies each window's brightness and contrast by up to that share, and
    `grey` is the share of windows shown without colour, as infrared footage is.
    """

    def __init__(
        self, encoder: EncoderFactory, *, jitter: Fraction = 0.0, grey: Fraction = 0.0
    ) -> None:
        super().__init__(encoder)
        self.jitter = jitter
        self.grey = grey

    def extractor(self) -> Extractor:
        return Pixels()

    def normalise(self, clip: Tensor) -> Tensor:
        colours = clip.float()
        if self.training and (self.jitter or self.grey):
            colours = self._vary(colours)
        mean, std = colours.new_tensor([self.encoder.mean, self.encoder.std]) * 255
        return (colours - mean) / std

    def _vary(self, colours: Tensor) -> Tensor:
        draws = torch.rand(3, len(colours), 1, 1, 1, 1, device=colours.device)
        brightness, contrast = 1 + self.jitter * (2 * draws[:2] - 1)
        luminance = (colours * colours.new_tensor(LUMINANCE)).sum(-1, keepdim=True)
        colours = torch.where(draws[2] < self.grey, luminance, colours)
        level = luminance.mean((1, 2, 3), keepdim=True)
        return (brightness * (level + contrast * (colours - level))).clamp(0, 255)
