"""DINOv2, an image encoder, applied to each frame."""

from collections.abc import Mapping
from typing import Any, Literal

import torch
from torch import Tensor, nn
from transformers import Dinov2Config, Dinov2Model
from transformers.models.dinov2.modeling_dinov2 import Dinov2Embeddings, Dinov2Layer

from apezoo.config.options import Count, Depth, Width
from apezoo.interfaces import ClipShape, Encoder
from apezoo.plugin_api import check_same_heads, load_model, load_tensors, renamed
from apezoo_plugins._attention import check_heads
from apezoo_plugins.encoders._descriptions import vit_options
from apezoo_plugins.encoders._patch_grid import fit_channels, patches_across

PATCH = 14
PUBLISHED_SIZE = 518


class DinoV2(Encoder):
    """The defaults are ViT-S's. Fewer `layers` than the checkpoint has take its first ones.

    `tokens: class` gives one vector a frame in place of the patches, and `both` puts it beside
    each patch.
    """

    sees_motion = False

    def __init__(
        self,
        shape: ClipShape,
        *,
        width: Width = 384,
        layers: Depth = 12,
        heads: Count = 6,
        tokens: Literal["patches", "class", "both"] = "patches",
    ) -> None:
        super().__init__(shape)
        check_heads(width, heads, "dinov2")
        self.dim = 2 * width if tokens == "both" else width
        self.tokens = tokens
        # Single patches suffer from bf16 more than the class token does.
        self.needs_fp32 = tokens == "patches"
        side = patches_across(shape, PATCH, "dinov2")
        self.side = 1 if tokens == "class" else side
        self.config = Dinov2Config(
            image_size=PUBLISHED_SIZE,
            num_channels=shape.channels,
            hidden_size=width,
            num_attention_heads=heads,
            use_mask_token=False,
            attn_implementation="sdpa",
        )
        self.embeddings = Dinov2Embeddings(self.config)
        nn.init.normal_(self.embeddings.position_embeddings, std=0.02)
        self.layer = nn.Sequential(*(Dinov2Layer(self.config) for _ in range(layers)))
        self.layernorm = nn.LayerNorm(width, eps=self.config.layer_norm_eps)

    @classmethod
    def options_from(cls, source: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
        return vit_options(source, given)

    def forward(self, clip: Tensor) -> Tensor:
        tokens = self.layer(self.embeddings(clip.flatten(0, 1).permute(0, 3, 1, 2)))
        whole, patches = self.layernorm(tokens).tensor_split([1], 1)
        kept = {"patches": [patches], "class": [whole], "both": [patches, whole.expand_as(patches)]}
        return torch.cat(kept[self.tokens], -1).view(*clip.shape[:2], self.side, self.side, -1)

    def load_pretrained(self, source: str) -> None:
        published, config = load_model(Dinov2Model, source), self.config
        check_same_heads(config.num_attention_heads, published.config.num_attention_heads, source)
        tensors = renamed(published.state_dict(), "encoder.")
        stem = "embeddings.patch_embeddings.projection.weight"
        tensors[stem] = fit_channels(tensors[stem], config.num_channels)
        load_tensors(self, tensors, source)
