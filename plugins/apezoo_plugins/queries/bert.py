"""ChimpVLM's queries: BERT's embedding of each behaviour's name or descriptions."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

import torch
from filelock import FileLock
from pydantic import Field
from torch import Tensor

from apezoo import Ethogram
from apezoo.config.options import LocalFile, stored_file
from apezoo.interfaces import QueryInitialiser
from apezoo.plugin_api import ConfigError, cache_dir, digest, load_ethogram, say
from apezoo_plugins._model_names import credit, model_key
from apezoo_plugins._text_vectors import descriptions_or_names, embed_once, fit_width
from apezoo_plugins.queries.bert_corpus import (
    BERT,
    EPOCHS,
    MIN_SENTENCES,
    corpus_sentences,
    ethogram_sentences,
)


class BertQueries(QueryInitialiser):
    """`model` is a Hub repository or a folder.

    `fine_tuned` first tunes it on `corpus`, a text file, or else on the ethogram's descriptions.
    """

    corpus_option = "corpus"

    def __init__(
        self,
        *,
        text: Literal["names", "descriptions"] = "names",
        model: Annotated[str, Field(min_length=1, max_length=1000)] = BERT,
        fine_tuned: bool = False,
        corpus: LocalFile | None = None,
        epochs: Annotated[int, Field(ge=1, le=10_000)] = EPOCHS,
    ) -> None:
        if corpus and not fine_tuned:
            raise ConfigError("A corpus is only for fine-tuning; set queries.fine_tuned=true.")
        self.text, self.model = text, model
        self.fine_tuned, self.corpus, self.epochs = fine_tuned, corpus, epochs

    def __call__(self, behaviours: Ethogram, dim: int) -> Tensor:
        if self.text == "names":
            texts = [[behaviour.words] for behaviour in behaviours]
        else:
            texts = descriptions_or_names(behaviours)
        sentences = self._sentences(behaviours) if self.fine_tuned else None
        tuning = sentences and (sorted(set(sentences)), self.epochs, self.compute.precision)
        key = digest("bert", model_key(self.model), tuning)
        groups = embed_once(texts, key, partial(self._embedder, sentences, key))
        return fit_width(torch.stack([group.mean(0) for group in groups]), dim)

    @property
    def sources(self) -> list[str]:
        return [credit(self.model, "BERT")]

    def _sentences(self, behaviours: Ethogram) -> list[str]:
        if self.corpus:
            return corpus_sentences(stored_file(self.corpus))
        sentences = ethogram_sentences(behaviours)
        if len(set(sentences)) < MIN_SENTENCES:
            say(
                "The ethogram has too few descriptions to fine-tune on, so BERT also learns from "
                "those of panaf500 and panaf20k; set `ethogram` or `queries.corpus` to your own."
            )
            for name in ("panaf500", "panaf20k"):
                sentences += ethogram_sentences(load_ethogram(name))
        return sentences

    def _embedder(self, sentences: list[str] | None, key: str) -> Callable[[list[str]], Tensor]:
        # Cached queries need none of transformers, which takes seconds to import.
        from transformers import AutoModel

        from apezoo.plugin_api import load_model, load_tokenizer

        source = self.model if sentences is None else self._tuned(sentences, key)
        bert, tokenizer = load_model(AutoModel, source), load_tokenizer(source)
        most = min(tokenizer.model_max_length, bert.config.max_position_embeddings)

        def embed(texts: list[str]) -> Tensor:
            tokens = tokenizer(
                texts, padding=True, truncation=True, max_length=most, return_tensors="pt"
            )
            real = tokens["attention_mask"][..., None]
            return (bert(**tokens).last_hidden_state * real).sum(1) / real.sum(1)

        return embed

    def _tuned(self, sentences: list[str], key: str) -> str:
        from apezoo_plugins.queries.masked_language import tune_bert

        folder = cache_dir("bert", key)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                on: dict[str, Any] = {
                    "device": self.compute.device,
                    "precision": self.compute.precision,
                }
                say(str(tune_bert(self.model, sentences, folder, epochs=self.epochs, **on)))
        return str(folder)
