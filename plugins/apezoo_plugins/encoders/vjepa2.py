"""V-JEPA 2's encoder, without the predictor that only its pretraining needs."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from transformers import VJEPA2Config, VJEPA2Model
from transformers.models.vjepa2.modeling_vjepa2 import VJEPA2Encoder, VJEPA2RopeAttention

from apezoo.config.options import Count, Depth, Width
from apezoo.interfaces import ClipShape, Encoder
from apezoo.plugin_api import ConfigError, check_same_heads, load_model, load_tensors
from apezoo_plugins._attention import check_heads
from apezoo_plugins.encoders._descriptions import vit_options
from apezoo_plugins.encoders._patch_grid import fit_channels, patches_across

PATCH = 16
TUBELET = 2


class VJepa2(Encoder):
    """The defaults are ViT-L's. Fewer `layers` than the checkpoint has take its first ones."""

    needs_fp32 = True

    def __init__(
        self, shape: ClipShape, *, width: Width = 1024, layers: Depth = 24, heads: Count = 16
    ) -> None:
        super().__init__(shape)
        check_heads(width, heads, "vjepa2")
        if shape.frames % TUBELET:
            raise ConfigError(
                f"The encoder 'vjepa2' takes frames in pairs, and {shape.frames} is odd; "
                f"set sampling.frames={shape.frames + 1}."
            )
        self.dim = width
        self.side = patches_across(shape, PATCH, "vjepa2")
        config = VJEPA2Config(
            crop_size=shape.size,
            frames_per_clip=shape.frames,
            in_chans=shape.channels,
            hidden_size=width,
            num_hidden_layers=layers,
            num_attention_heads=heads,
            attn_implementation="sdpa",
        )
        self.vit = VJEPA2Encoder(config)

    @classmethod
    def options_from(cls, source: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
        return vit_options(source, given)

    def forward(self, clip: Tensor) -> Tensor:
        # In float32, since a sum over the layers in bf16 would double the error.
        tokens = self.vit.embeddings(clip.permute(0, 1, 4, 2, 3)).float()
        for layer in self.vit.layer:
            tokens = layer(tokens)[0]
        return self.vit.layernorm(tokens).unflatten(1, (-1, self.side, self.side))

    def simplify(self) -> None:
        rotation = _Rotation(self.vit.layer[0].attention)
        for layer in self.vit.layer:
            layer.attention.apply_rotary_embeddings = rotation

    def load_pretrained(self, source: str) -> None:
        published, config = load_model(VJEPA2Model, source), self.vit.config
        check_same_heads(config.num_attention_heads, published.config.num_attention_heads, source)
        tensors = published.encoder.state_dict()
        stem = "embeddings.patch_embeddings.proj.weight"
        tensors[stem] = fit_channels(tensors[stem], config.in_chans)
        load_tensors(self.vit, tensors, source)


class _Rotation:
    """The rotary embedding from two tables; transformers works it out twice in every layer.

    Each channel becomes a mix of itself and its pair, so rotating the even channels and the odd
    ones alone reveals the tables. They are float32, where transformers' angles would be bf16.
    """

    def __init__(self, attention: VJEPA2RopeAttention) -> None:
        tokens = attention.grid_depth * attention.grid_size**2
        channels = torch.arange(attention.attention_head_size, device=attention.key.weight.device)
        odd = (channels % 2 == 1).expand(1, 1, tokens, -1)
        positions = attention.get_position_ids(odd[0])
        of_odd, of_even = (
            attention.apply_rotary_embeddings(alone.float(), positions) for alone in (odd, ~odd)
        )
        self.own = torch.where(odd, of_odd, of_even)
        self.pair = torch.where(odd, of_even, of_odd)

    def __call__(self, heads: Tensor, positions: object) -> Tensor:
        swapped = torch.stack([heads[..., 1::2], heads[..., ::2]], -1).flatten(-2)
        return (heads * self.own).addcmul_(swapped, self.pair).to(heads.dtype)
