"""transformers' SigLIP image tower, from pixels to a unit vector."""

from torch import Tensor, nn
from transformers import SiglipVisionModel

from apezoo.plugin_api import load_model


class ImageTower(nn.Module):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.tower = load_model(SiglipVisionModel, source)

    def forward(self, images: Tensor) -> tuple[Tensor]:
        """From uint8 [B, size, size, 3]."""
        pixels = (images.float() / 127.5 - 1).permute(0, 3, 1, 2)
        pooled = self.tower(pixel_values=pixels, interpolate_pos_encoding=True).pooler_output
        return (nn.functional.normalize(pooled.float(), dim=-1),)
