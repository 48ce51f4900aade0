"""Queries from X-CLIP's text encoder, in the space that it shares with video."""

from collections.abc import Callable
from typing import Annotated, Literal

import torch
from pydantic import Field
from torch import Tensor

from apezoo import Ethogram
from apezoo.interfaces import QueryInitialiser
from apezoo.plugin_api import ConfigError
from apezoo_plugins._model_names import credit, model_key
from apezoo_plugins._text_vectors import descriptions_or_names, embed_once, fit_width

Text = Annotated[str, Field(min_length=1, max_length=1000)]


class XClipQueries(QueryInitialiser):
    """`template` frames each name, with {behaviour} and the ethogram's {species} filled in."""

    def __init__(
        self,
        *,
        text: Literal["names", "descriptions", "both"] = "both",
        template: Text = "a video of a {species} {behaviour}",
        model: Text = "microsoft/xclip-base-patch32",
    ) -> None:
        if "{behaviour}" not in template:
            raise ConfigError("The template gives every behaviour one prompt; add {behaviour}.")
        self.text, self.template, self.model = text, template, model

    def prompts(self, behaviours: Ethogram) -> list[list[str]]:
        """The texts whose embeddings are averaged, for each behaviour."""
        if self.text == "descriptions":
            return descriptions_or_names(behaviours)
        template = self.template.replace("{species}", behaviours.species or "primate")
        return [
            [template.replace("{behaviour}", each.words)]
            + (list(each.descriptions) if self.text == "both" else [])
            for each in behaviours
        ]

    def __call__(self, behaviours: Ethogram, dim: int) -> Tensor:
        key = ("xclip", model_key(self.model))
        groups = embed_once(self.prompts(behaviours), key, self._embedder)
        return fit_width(torch.stack([_average(group) for group in groups]), dim)

    @property
    def sources(self) -> list[str]:
        return [credit(self.model, "X-CLIP")]

    def _embedder(self) -> Callable[[list[str]], Tensor]:
        from transformers import XCLIPModel

        from apezoo.plugin_api import load_model, load_tokenizer

        xclip, tokenizer = load_model(XCLIPModel, self.model), load_tokenizer(self.model)
        most = xclip.config.text_config.max_position_embeddings

        def embed(texts: list[str]) -> Tensor:
            tokens = tokenizer(
                texts, padding=True, truncation=True, max_length=most, return_tensors="pt"
            )
            return xclip.get_text_features(**tokens).pooler_output

        return embed


def _average(vectors: Tensor) -> Tensor:
    """The mean direction, at the mean length: X-CLIP adds to a text's vector before scaling it."""
    lengths = vectors.norm(dim=1, keepdim=True)
    direction = (vectors / lengths).mean(0)
    return direction / direction.norm() * lengths.mean()
