"""What the CPU and torch paths share: the settings, the pyramid and the checks on images."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, Self

from apezoo.errors import ConfigError, DataError, did_you_mean

FLAT = 2.0**-23  # a squared slope up to this says nothing about motion
_SMALLEST_LEVEL = 16

_POSITIVE = (Real, lambda value: value > 0, "a number above 0")
_NOT_NEGATIVE = (Real, lambda value: value >= 0, "a number from 0 up")
_COUNT = (Integral, lambda value: value >= 1, "a whole number from 1 up")
_RULES: dict[str, tuple[Any, Callable[[Any], bool], str]] = {
    "tau": _POSITIVE,
    "lambda_": _POSITIVE,
    "theta": _POSITIVE,
    "nscales": _COUNT,
    "warps": _COUNT,
    "epsilon": _NOT_NEGATIVE,
    "inner_iterations": _COUNT,
    "outer_iterations": _COUNT,
    "scale_step": (Real, lambda value: 0 < value < 1, "a number between 0 and 1"),
    "gamma": _NOT_NEGATIVE,
    "median_filtering": (Integral, lambda value: value in (1, 3, 5), "1 (off), 3 or 5"),
}


@dataclass(frozen=True)
class Parameters:
    """OpenCV's parameters and defaults, in the order of `DualTVL1OpticalFlow_create`."""

    tau: float = 0.25
    lambda_: float = 0.15
    theta: float = 0.3
    nscales: int = 5
    warps: int = 5
    epsilon: float = 0.01
    inner_iterations: int = 30
    outer_iterations: int = 10
    scale_step: float = 0.8
    gamma: float = 0.0
    median_filtering: int = 5

    def __post_init__(self) -> None:
        for name, (kind, allowed, wanted) in _RULES.items():
            value: Any = getattr(self, name)
            if not (isinstance(value, kind) and allowed(value) and math.isfinite(value)):
                raise ConfigError(f"The flow parameter {name} is {value!r}; give {wanted}.")
            object.__setattr__(self, name, int(value) if kind is Integral else float(value))

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Self:
        known = [field.name for field in fields(cls)]
        for name in keywords:
            if name not in known:
                raise ConfigError(f"'{name}' is not a flow parameter; {did_you_mean(name, known)}")
        return cls(**keywords)

    @property
    def components(self) -> int:
        """Horizontal and vertical motion, and with `gamma` a change of illumination."""
        return 3 if self.gamma else 2

    @property
    def reach(self) -> float:
        """The furthest that one iteration follows the image's slope."""
        return self.lambda_ * self.theta

    @property
    def dual_step(self) -> float:
        return self.tau / self.theta

    def tolerance(self, pixels: int) -> float:
        """The sum of squared changes at which iteration stops."""
        return self.epsilon * self.epsilon * pixels

    def pyramid(self, shape: Sequence[int]) -> list[tuple[int, ...]]:
        """The height and width of each level, finest first."""
        shapes = [tuple(shape)]
        while len(shapes) < self.nscales:
            smaller = tuple(round(side * self.scale_step) for side in shapes[-1])
            if min(smaller) < _SMALLEST_LEVEL:
                break
            shapes.append(smaller)
        return shapes


def check_images(first: Any, second: Any, uint8: Any, axes: str) -> None:
    """Refuse arrays or tensors that are not grey images of one size, laid out as `axes`."""
    for image in first, second:
        if image.ndim != len(axes) or 0 in image.shape[-2:]:
            raise DataError(
                f"Optical flow got an array of shape {list(image.shape)}; give non-empty grey "
                f"images of shape [{', '.join(axes)}], converting colour to grey first."
            )
        if image.dtype != uint8:
            raise DataError(
                f"Optical flow got {image.dtype} pixels; scale them to 0-255 and convert to uint8."
            )
    if first.shape != second.shape:
        raise DataError(
            f"Optical flow got shapes {list(first.shape)} and {list(second.shape)}; "
            "crop or resize the images to one size."
        )
