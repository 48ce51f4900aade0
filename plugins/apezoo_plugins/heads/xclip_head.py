"""X-CLIP's comparison of a clip with texts, which needs no training."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import XCLIPConfig, XCLIPModel, XCLIPVisionConfig
from transformers.models.x_clip.modeling_x_clip import (
    XCLIPMultiframeIntegrationTransformer,
    XCLIPPromptGenerator,
)

from apezoo.config.options import Count
from apezoo.interfaces import Head, Labels, Output, pool_grid
from apezoo.plugin_api import ConfigError, check_same_heads, load_model, load_tensors
from apezoo_plugins._attention import check_heads
from apezoo_plugins.heads._class_tokens import new_queries, present_from_even_odds


class XClipHead(Head):
    """Follows the `xclip` encoder. `frames` is the checkpoint's; other clips are pooled to it."""

    queries: Tensor

    def __init__(self, dim: int, labels: Labels, *, frames: Count = 8, heads: Count = 8) -> None:
        super().__init__(dim, labels)
        if len(labels.names) < 2:
            raise ConfigError(
                "X-CLIP can only compare behaviours with one another; add a second one to the "
                "ethogram, such as 'resting'."
            )
        if dim % 2:
            raise ConfigError("The head 'xclip' cannot read this grid; use the encoder 'xclip'.")
        width = dim // 2
        check_heads(width, heads, "xclip")
        self.frames, self.heads = frames, heads
        self.mit = XCLIPMultiframeIntegrationTransformer(
            XCLIPVisionConfig(
                num_frames=frames,
                hidden_size=width,
                intermediate_size=4 * width,
                num_hidden_layers=1,
                num_attention_heads=heads,
                attn_implementation="sdpa",
            )
        )
        nn.init.normal_(self.mit.position_embedding, std=0.02)
        config = XCLIPConfig(
            text_config={},
            vision_config={},
            projection_dim=width,
            prompt_num_attention_heads=heads,
            attn_implementation="sdpa",
        )
        self.prompts_generator = XCLIPPromptGenerator(config)
        self.logit_scale = nn.Parameter(torch.tensor(config.logit_scale_init_value))
        self.queries = new_queries(len(labels.names), width)

    def forward(self, grid: Tensor) -> Output:
        of_frames, patches = pool_grid(grid, (self.frames, None, None)).chunk(2, -1)
        video = F.normalize(self.mit(of_frames.mean((2, 3))).pooler_output, dim=-1)
        texts = self.queries.expand(len(grid), -1, -1)
        texts = texts + self.prompts_generator(texts, patches.mean(1).flatten(1, 2))
        logits = self.logit_scale.exp() * (F.normalize(texts, dim=-1) * video[:, None]).sum(-1)
        if self.labels.multi_label:
            logits = present_from_even_odds(logits)
        return Output(logits, video)

    def load_pretrained(self, source: str) -> None:
        published = load_model(XCLIPModel, source)
        check_same_heads(self.heads, published.config.prompt_num_attention_heads, source)
        check_same_heads(self.heads, published.config.vision_config.mit_num_attention_heads, source)
        load_tensors(self, {**published.state_dict(), "queries": self.queries.detach()}, source)
