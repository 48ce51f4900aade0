"""Reading models that were published for transformers."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from torch import Tensor, float32
from transformers import AutoTokenizer
from transformers.utils import logging

from apezoo.errors import WeightsError, some
from apezoo.model.pretrained import hub_folder


def model_folder(source: str) -> Path:
    folder = hub_folder(source)
    if any(folder.glob("*.safetensors")):
        return folder
    # Older repositories have only this, which transformers reads as tensors and never as code.
    return hub_folder(source, ["pytorch_model.bin"])


@contextmanager
def quietly() -> Iterator[None]:
    """Without transformers' bars, and its tables of the tensors that we leave out on purpose."""
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()


@contextmanager
def _reading(source: str) -> Iterator[None]:
    try:
        with quietly():
            yield
    except WeightsError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:160]
        raise WeightsError(
            f"'{source}' cannot be read as a transformers model ({cause}); name a Hub "
            "repository, or a folder with config.json and the weights."
        ) from error


def load_model(model_class: Any, source: str, **options: object) -> Any:
    """The published model, whole: transformers would fill what it lacks with random values."""
    folder = model_folder(source)
    with _reading(source):
        found = json.loads((folder / "config.json").read_bytes()).get("model_type")
        # An Auto class has no type of its own, and refuses the wrong ones itself.
        wanted = getattr(getattr(model_class, "config_class", None), "model_type", found)
        if wanted not in (found, f"{found}_vision_model", f"{found}_text_model"):
            raise WeightsError(f"'{source}' is a {found} model; choose {wanted} weights.")
        model, report = model_class.from_pretrained(
            folder, dtype=float32, output_loading_info=True, trust_remote_code=False, **options
        )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise WeightsError(f"'{source}' lacks {some(missing, 3)}; choose a complete checkpoint.")
    return model


def load_tokenizer(source: str) -> Any:
    """The tokenizer of a Hub repository or a folder."""
    with _reading(source):
        tokenizer = AutoTokenizer.from_pretrained(hub_folder(source), trust_remote_code=False)
    # With no files to read, transformers makes a tokenizer to which every word is unknown.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise WeightsError(f"'{source}' has no vocabulary; add its tokenizer's files.")
    return tokenizer


def check_same_heads(ours: int, theirs: int, source: str) -> None:
    """The one option that no tensor's shape gives away."""
    if ours != theirs:
        raise WeightsError(
            f"'{source}' has {theirs} attention heads, not {ours}; set the recipe's `heads`, "
            "`width` and `layers` to match it."
        )


def renamed(tensors: Mapping[str, Tensor], prefix: str) -> dict[str, Tensor]:
    """With this prefix taken off the names that have it."""
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items()}
