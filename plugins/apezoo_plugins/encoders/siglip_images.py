"""SigLIP's image tower, applied to each frame."""

from torch import Tensor
from transformers import SiglipVisionConfig, SiglipVisionModel

from apezoo.config.options import Count, Depth, Width
from apezoo.interfaces import ClipShape, Encoder
from apezoo.plugin_api import check_same_heads, load_model, load_tensors
from apezoo_plugins._attention import check_heads
from apezoo_plugins.encoders._patches import patches_across

PATCH = 16


class SiglipImages(Encoder):
    """One vector a frame, the one that is compared with text. The defaults are SigLIP 2 B/16's."""

    mean = std = (0.5, 0.5, 0.5)

    def __init__(
        self, shape: ClipShape, *, width: Width = 768, layers: Depth = 12, heads: Count = 12
    ) -> None:
        super().__init__(shape)
        check_heads(width, heads, "siglip")
        patches_across(shape, PATCH, "siglip")
        self.dim = width
        config = SiglipVisionConfig(
            patch_size=PATCH,
            num_channels=shape.channels,
            hidden_size=width,
            intermediate_size=4 * width,
            num_hidden_layers=layers,
            num_attention_heads=heads,
            attn_implementation="sdpa",
        )
        self.tower = SiglipVisionModel(config)

    def forward(self, clip: Tensor) -> Tensor:
        frames = clip.flatten(0, 1).permute(0, 3, 1, 2)
        pooled = self.tower(pixel_values=frames, interpolate_pos_encoding=True).pooler_output
        return pooled.view(*clip.shape[:2], 1, 1, -1)

    def load_pretrained(self, source: str) -> None:
        published = load_model(SiglipVisionModel, source)
        ours, theirs = (each.config.num_attention_heads for each in (self.tower, published))
        check_same_heads(ours, theirs, source)
        load_tensors(self.tower, published.state_dict(), source)
