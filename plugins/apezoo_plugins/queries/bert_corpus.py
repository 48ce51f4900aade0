"""The sentences that BERT is fine-tuned on."""

import re
from pathlib import Path

from apezoo import Ethogram
from apezoo.plugin_api import DataError, read_text

BERT = "google-bert/bert-base-uncased"
EPOCHS = 20
MIN_SENTENCES = 4
MAX_BYTES = 50 << 20

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n[^\S\n]*\n")


def ethogram_sentences(ethogram: Ethogram) -> list[str]:
    """Each description follows its behaviour's name, so that BERT learns what the name means."""
    return [f"{each.words}: {text}" for each in ethogram for text in each.descriptions]


def corpus_sentences(path: Path) -> list[str]:
    """A plain text file's sentences. A line break ends none, as books are wrapped anywhere."""
    if not path.is_file():
        raise DataError(f"There is no corpus file {path}; check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise DataError(f"{path} is over {MAX_BYTES >> 20} MB, too large for a corpus; cut it.")
    text = "\n".join(read_text(path).splitlines())
    sentences = (" ".join(sentence.split()) for sentence in _SENTENCE_END.split(text))
    return [sentence for sentence in sentences if any(map(str.isalpha, sentence))]
