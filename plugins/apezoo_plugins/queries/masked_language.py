"""Fine-tuning BERT on text about behaviour, by masked language modelling."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from transformers import AutoModelForMaskedLM, DataCollatorForLanguageModeling

from apezoo.plugin_api import (
    DataError,
    OutputError,
    atomic_path,
    autocast,
    choose_compute,
    load_model,
    load_tokenizer,
    progress,
    quietly,
)
from apezoo_plugins.queries.bert_corpus import EPOCHS, MIN_SENTENCES

# ChimpVLM's settings. One token in five is masked.
MASK_ONE_IN = 5
BATCH_SIZE = 128
LEARNING_RATE = 2e-5
WEIGHT_DECAY = 0.01

MAX_TOKENS = 128
MAX_HELD_OUT = 500
SENTENCES_AT_ONCE = 16
UNSCORED = -100

Batch = dict[str, Tensor]


@dataclass(frozen=True)
class Tuning:
    trained_on: int
    held_out: int
    loss_before: float
    loss_after: float

    def __str__(self) -> str:
        return (
            f"Fine-tuned on {self.trained_on} sentences. The loss on {self.held_out} held-out "
            f"ones went from {self.loss_before:.3f} to {self.loss_after:.3f}."
        )


@torch.inference_mode(False)
@torch.enable_grad()
def tune_bert(
    source: str,
    sentences: Sequence[str],
    out: Path,
    *,
    epochs: int = EPOCHS,
    seed: int = 0,
    device: str = "auto",
    precision: str = "auto",
) -> Tuning:
    """Save the tuned model in `out`. A tenth of the sentences is held out, and chooses nothing."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise OutputError(f"{out} already holds something; choose a new or empty folder.")
    distinct = sorted(set(sentences))
    if len(distinct) < MIN_SENTENCES:
        raise DataError(
            f"Fine-tuning needs at least {MIN_SENTENCES} different sentences, and the text has "
            f"{len(distinct)}; describe more behaviours, or give a longer corpus."
        )
    order = random.Random(seed)
    order.shuffle(distinct)
    aside = min(math.ceil(len(distinct) / 10), MAX_HELD_OUT)
    # Whether BERT is tuned now or found in the cache must not change a training run.
    with torch.random.fork_rng(), atomic_path(out.resolve()) as scratch:
        scratch.mkdir()
        torch.manual_seed(seed)
        tuner = _Tuner(source, device, precision)
        held_out, training = tuner.tokenise(distinct[:aside]), tuner.tokenise(distinct[aside:])
        before = tuner.loss_on(held_out)
        tuner.fit(training, epochs, order)
        after = tuner.loss_on(held_out)
        with quietly():
            tuner.model.save_pretrained(scratch)
            tuner.tokenizer.save_pretrained(scratch)
    return Tuning(len(distinct) - aside, aside, before, after)


class _Tuner:
    def __init__(self, source: str, device: str, precision: str) -> None:
        self.compute = choose_compute(device, precision)
        self.model = load_model(AutoModelForMaskedLM, source).to(self.compute.device)
        self.tokenizer = load_tokenizer(source)

    def tokenise(self, sentences: Sequence[str]) -> list[list[int]]:
        """A long sentence is cut into several."""
        pieces = self.tokenizer(
            list(sentences), truncation=True, max_length=MAX_TOKENS, return_overflowing_tokens=True
        )
        return pieces["input_ids"]

    def fit(self, sentences: list[list[int]], epochs: int, order: random.Random) -> None:
        mask = DataCollatorForLanguageModeling(self.tokenizer, mlm_probability=1 / MASK_ONE_IN)
        optimiser = torch.optim.AdamW(
            self.model.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True
        )
        # In fp16, small gradients would round to zero.
        scaler = torch.GradScaler(self.model.device.type, enabled=self.compute.precision == "fp16")
        starts = range(0, len(sentences), BATCH_SIZE)
        self.model.train()
        for start in progress([*starts] * epochs, "Fine-tuning BERT", unit="step"):
            if start == 0:
                order.shuffle(sentences)
            parts = [mask(part) for part in _parts(sentences[start : start + BATCH_SIZE])]
            masked = max(1, sum(int((part["labels"] != UNSCORED).sum()) for part in parts))
            for part in parts:
                scaler.scale(self._token_losses(part).sum() / masked).backward()
            scaler.step(optimiser)
            scaler.update()
            optimiser.zero_grad()

    @torch.no_grad()
    def loss_on(self, sentences: list[list[int]]) -> float:
        """Every token is masked once, a fifth at a time, so the figure owes nothing to chance."""
        self.model.eval()
        unmasked = [self.tokenizer.pad_token_id, self.tokenizer.cls_token_id]
        framing = torch.tensor([*unmasked, self.tokenizer.sep_token_id])
        losses = []
        for part in _parts(sentences):
            padded = self.tokenizer.pad(part, return_tensors="pt")
            tokens = padded["input_ids"]
            for turn in range(MASK_ONE_IN):
                due = torch.arange(tokens.shape[1]) % MASK_ONE_IN == turn
                hidden = due & ~torch.isin(tokens, framing)
                batch = {
                    "input_ids": tokens.masked_fill(hidden, self.tokenizer.mask_token_id),
                    "attention_mask": padded["attention_mask"],
                    "labels": tokens.masked_fill(~hidden, UNSCORED),
                }
                losses.append(self._token_losses(batch))
        return float(torch.cat(losses).mean())

    def _token_losses(self, batch: Batch) -> Tensor:
        tokens, attended, labels = (
            batch[key].to(self.compute.device) for key in ("input_ids", "attention_mask", "labels")
        )
        with autocast(self.compute):
            logits = self.model(input_ids=tokens, attention_mask=attended).logits
        scored = labels != UNSCORED
        return F.cross_entropy(logits[scored].float(), labels[scored], reduction="none")


def _parts(sentences: list[list[int]]) -> Iterator[list[dict[str, Any]]]:
    """A few sentences of like length at a time, which saves padding and memory."""
    by_length = sorted(sentences, key=len)
    for start in range(0, len(by_length), SENTENCES_AT_ONCE):
        yield [{"input_ids": tokens} for tokens in by_length[start : start + SENTENCES_AT_ONCE]]
