"""TimeSformer, with divided space-time attention."""

from collections.abc import Mapping
from math import isqrt
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import TimesformerConfig, TimesformerModel
from transformers.models.timesformer.modeling_timesformer import (
    TimesformerEmbeddings,
    TimesformerLayer,
    TimesformerSelfAttention,
)

from apezoo.config.options import Count, Depth, Width
from apezoo.interfaces import ClipShape, Encoder
from apezoo.plugin_api import WeightsError, check_same_heads, load_model, load_tensors, renamed
from apezoo_plugins._attention import check_heads
from apezoo_plugins.encoders._descriptions import vit_options
from apezoo_plugins.encoders._memory import within_memory
from apezoo_plugins.encoders._patch_grid import fit_channels, patches_across

PATCH = 16


class TimeSformer(Encoder):
    """The defaults are TimeSformer-B's. `tokens: class` gives the clip's class token alone."""

    mean = (0.45, 0.45, 0.45)
    std = (0.225, 0.225, 0.225)

    def __init__(
        self,
        shape: ClipShape,
        *,
        width: Width = 768,
        layers: Depth = 12,
        heads: Count = 12,
        tokens: Literal["patches", "class"] = "patches",
    ) -> None:
        super().__init__(shape)
        check_heads(width, heads, "timesformer")
        self.dim = width
        self.tokens = tokens
        self.side = patches_across(shape, PATCH, "timesformer")
        self.config = TimesformerConfig(
            image_size=shape.size,
            num_frames=shape.frames,
            num_channels=shape.channels,
            hidden_size=width,
            intermediate_size=4 * width,
            num_hidden_layers=layers,
            num_attention_heads=heads,
        )
        self.embeddings = TimesformerEmbeddings(self.config)
        nn.init.normal_(self.embeddings.position_embeddings, std=0.02)
        nn.init.normal_(self.embeddings.time_embeddings, std=0.02)
        blocks = [TimesformerLayer(self.config, n) for n in range(layers)]
        self.layer: Any = nn.ModuleList(blocks)
        for layer in blocks:
            layer.attention.attention = _FusedAttention(self.config)
            layer.temporal_attention.attention = _FusedAttention(self.config)
        self.layernorm = nn.LayerNorm(width, eps=self.config.layer_norm_eps)

    @classmethod
    def options_from(cls, source: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
        return vit_options(source, given)

    def forward(self, clip: Tensor) -> Tensor:
        tokens = self.embeddings(clip.permute(0, 1, 4, 2, 3))
        for layer in self.layer:
            (tokens,) = within_memory(layer, clip)(tokens)
        if self.tokens == "class":
            return self.layernorm(tokens[:, :1, None, None])
        # Tokens come patch first: all the frames of one patch, then those of the next.
        by_patch = self.layernorm(tokens[:, 1:]).unflatten(1, (self.side, self.side, -1))
        return by_patch.permute(0, 3, 1, 2, 4)

    def simplify(self) -> None:
        # Each layer's attention over time ends in two linear maps with nothing between them.
        for layer in self.layer:
            first, second = layer.temporal_attention.output.dense, layer.temporal_dense
            first.weight = nn.Parameter(second.weight @ first.weight)
            first.bias = nn.Parameter(second(first.bias))
            layer.temporal_dense = nn.Identity()

    def load_pretrained(self, source: str) -> None:
        published, config = load_model(TimesformerModel, source), self.config
        check_same_heads(config.num_attention_heads, published.config.num_attention_heads, source)
        if published.config.attention_type != config.attention_type:
            raise WeightsError(f"'{source}' lacks divided space-time attention; choose another.")
        tensors = renamed(published.state_dict(), "encoder.")
        stem, space, time = (
            f"embeddings.{name}"
            for name in (
                "patch_embeddings.projection.weight",
                "position_embeddings",
                "time_embeddings",
            )
        )
        tensors[stem] = fit_channels(tensors[stem], config.num_channels)
        tensors[space] = _resize_space(tensors[space], self.side)
        tensors[time] = F.interpolate(tensors[time].mT, config.num_frames, mode="linear").mT
        load_tensors(self, tensors, source)


def _resize_space(embeddings: Tensor, side: int) -> Tensor:
    of_class, of_patches = embeddings[:, :1], embeddings[:, 1:]
    image = of_patches.mT.unflatten(2, (isqrt(of_patches.shape[1]), -1))
    return torch.cat([of_class, F.interpolate(image, side, mode="bicubic").flatten(2).mT], 1)


class _FusedAttention(TimesformerSelfAttention):
    """transformers has no fused attention for this model, and keeps every attention matrix."""

    def forward(self, tokens: Tensor, output_attentions: bool = False) -> tuple[Tensor]:
        projected = self.qkv(tokens).unflatten(-1, (3, self.num_heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        return (F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2),)
