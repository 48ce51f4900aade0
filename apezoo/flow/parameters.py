"""The settings of Dual TV-L1, with OpenCV's meanings and defaults."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, Self

from apezoo.errors import ConfigError, did_you_mean

_POSITIVE = (Real, lambda value: value > 0, "a number above 0")
_NOT_NEGATIVE = (Real, lambda value: value >= 0, "a number from 0 up")
_COUNT = (Integral, lambda value: value >= 1, "a whole number from 1 up")
_RULES: dict[str, tuple[type, Callable[[Any], bool], str]] = {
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
    """In the order that `cv2.optflow.DualTVL1OpticalFlow_create` takes them."""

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
