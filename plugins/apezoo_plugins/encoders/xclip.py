"""X-CLIP's video encoder, up to the space that it shares with text."""

from collections.abc import Mapping
from typing import Any, Literal

import torch
from torch import Tensor, nn
from transformers import XCLIPModel, XCLIPVisionConfig
from transformers.models.x_clip.modeling_x_clip import XCLIPVisionEmbeddings, XCLIPVisionEncoder

from apezoo.config.options import Count, Depth, Width
from apezoo.interfaces import ClipShape, Encoder
from apezoo.plugin_api import check_same_heads, load_model, load_tensors, renamed
from apezoo_plugins._attention import check_heads
from apezoo_plugins.encoders._descriptions import vit_options
from apezoo_plugins.encoders._memory import within_memory
from apezoo_plugins.encoders._patch_grid import fit_channels, patches_across

PUBLISHED_SIZE = 224


class XClip(Encoder):
    """The defaults are those of X-CLIP B/32.

    The `xclip` head needs both kinds of token, so each cell holds its frame's class token and
    then its own patch, `shared_width` numbers each. `tokens: class` leaves the patches out.
    """

    sees_motion = False

    def __init__(
        self,
        shape: ClipShape,
        *,
        width: Width = 768,
        layers: Depth = 12,
        heads: Count = 12,
        patch: Literal[14, 16, 32] = 32,
        shared_width: Width = 512,
        tokens: Literal["both", "class"] = "both",
    ) -> None:
        super().__init__(shape)
        check_heads(width, heads, "xclip")
        self.tokens = tokens
        self.dim = shared_width if tokens == "class" else 2 * shared_width
        self.side = patches_across(shape, patch, "xclip")
        self.config = XCLIPVisionConfig(
            image_size=PUBLISHED_SIZE,
            patch_size=patch,
            num_frames=shape.frames,
            num_channels=shape.channels,
            hidden_size=width,
            intermediate_size=4 * width,
            num_hidden_layers=layers,
            num_attention_heads=heads,
            attn_implementation="sdpa",
        )
        self.embeddings = XCLIPVisionEmbeddings(self.config)
        self.pre_layernorm = nn.LayerNorm(width)
        self.encoder = XCLIPVisionEncoder(self.config)
        self.post_layernorm = nn.LayerNorm(width)
        self.visual_projection = nn.Linear(width, shared_width, bias=False)
        if tokens == "both":
            self.prompts_visual_layernorm = nn.LayerNorm(width)
            self.patch_projection = nn.Linear(width, shared_width, bias=False)

    @classmethod
    def options_from(cls, source: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
        return vit_options(source, given)

    def forward(self, clip: Tensor) -> Tensor:
        frames = clip.flatten(0, 1).permute(0, 3, 1, 2)
        tokens = self.pre_layernorm(self.embeddings(frames, interpolate_pos_encoding=True))
        for layer in self.encoder.layers:
            tokens = within_memory(layer, clip)(tokens, None)
        of_frames = self.visual_projection(self.post_layernorm(tokens[:, :1]))
        if self.tokens == "class":
            return of_frames.view(*clip.shape[:2], 1, 1, -1)
        patches = self.patch_projection(self.prompts_visual_layernorm(tokens[:, 1:]))
        both = torch.cat([of_frames.expand_as(patches), patches], -1)
        return both.view(*clip.shape[:2], self.side, self.side, -1)

    def load_pretrained(self, source: str) -> None:
        published, config = load_model(XCLIPModel, source), self.config
        theirs = published.config.vision_config
        check_same_heads(config.num_attention_heads, theirs.num_attention_heads, source)
        tensors = renamed(published.state_dict(), "vision_model.")
        tensors["patch_projection.weight"] = tensors["prompts_visual_projection"].T
        stem = "embeddings.patch_embedding.weight"
        tensors[stem] = fit_channels(tensors[stem], config.num_channels)
        load_tensors(self, tensors, source)
