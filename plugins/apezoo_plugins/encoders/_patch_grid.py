"""What the encoders that cut clips into patches share."""

from torch import Tensor

from apezoo.interfaces import ClipShape
from apezoo.plugin_api import ConfigError


def patches_across(shape: ClipShape, patch: int, encoder: str) -> int:
    if shape.size % patch:
        nearest = max(1, round(shape.size / patch)) * patch
        raise ConfigError(
            f"The encoder '{encoder}' needs a size that is a multiple of {patch}, not "
            f"{shape.size}; set sampling.size={nearest}."
        )
    return shape.size // patch


def fit_channels(filters: Tensor, channels: int) -> Tensor:
    """Colour filters for input with other channels: each channel starts from their mean."""
    if filters.shape[1] == channels:
        return filters
    return filters.mean(1, keepdim=True).repeat_interleave(channels, 1)
