"""Texts as SigLIP's unit vectors. The text tower is loaded only for those that are not cached."""

from collections.abc import Callable, Sequence

from torch import Tensor
from torch.nn.functional import normalize

from apezoo_plugins._model_names import model_key
from apezoo_plugins._text_vectors import embed_once

# As in its training: lower case, and padded to this many tokens.
TOKENS = 64


def mean_vectors(groups: Sequence[Sequence[str]], source: str) -> list[Tensor]:
    """The mean direction of each group of texts."""

    def embedder() -> Callable[[list[str]], Tensor]:
        from transformers import SiglipTextModel

        from apezoo.plugin_api import load_model, load_tokenizer, say

        say(f"Reading {sum(map(len, groups))} prompts. This is needed the first time only.")
        tower = load_model(SiglipTextModel, source)
        tokenizer = load_tokenizer(source)
        padding = {"padding": "max_length", "max_length": TOKENS, "truncation": True}
        return lambda texts: (
            tower(tokenizer(texts, return_tensors="pt", **padding)["input_ids"]).pooler_output
        )

    lower = [[text.lower() for text in group] for group in groups]
    vectors = embed_once(lower, ("siglip", model_key(source)), embedder)
    return [normalize(normalize(group, dim=-1).mean(0), dim=0) for group in vectors]
