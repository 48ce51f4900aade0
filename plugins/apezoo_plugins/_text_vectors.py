"""Turning texts into one vector a behaviour, once."""

from collections.abc import Callable, Sequence

import torch
from safetensors.torch import load, save
from torch import Tensor

from apezoo import Ethogram
from apezoo.plugin_api import cache_dir, digest, recall, remember, say, some, taking_turns

TEXTS_AT_ONCE = 32


def descriptions_or_names(ethogram: Ethogram) -> list[list[str]]:
    if bare := [behaviour.name for behaviour in ethogram if not behaviour.descriptions]:
        say(
            f"The ethogram does not describe {some(bare)}, so names stand in for descriptions; "
            "give an ethogram that describes every behaviour."
        )
    return [list(behaviour.descriptions) or [behaviour.words] for behaviour in ethogram]


def embed_once(
    texts: Sequence[Sequence[str]],
    key: object,
    load_embedder: Callable[[], Callable[[list[str]], Tensor]],
) -> tuple[Tensor, ...]:
    """For each behaviour, [its texts, width]. The model is loaded only if they are not cached."""
    flat = [text for group in texts for text in group]
    path = cache_dir("queries", digest(key, flat))
    with taking_turns(path):
        if (stored := recall(path)) is None:
            # Loading draws random numbers, and finding the cache must not change a run.
            with torch.random.fork_rng(devices=[]), torch.no_grad():
                embed = load_embedder()
                starts = range(0, len(flat), TEXTS_AT_ONCE)
                vectors = torch.cat([embed(flat[n : n + TEXTS_AT_ONCE]) for n in starts])
            remember(path, stored := save({"vectors": vectors}))
    return load(stored)["vectors"].split([len(group) for group in texts])


def fit_width(vectors: Tensor, width: int) -> Tensor:
    """A fixed orthogonal projection. It keeps the entries' size, and angles as far as it can."""
    have = vectors.shape[1]
    if have == width:
        return vectors
    noise = torch.randn(
        max(have, width), min(have, width), generator=torch.Generator().manual_seed(0)
    )
    basis = torch.linalg.qr(noise).Q
    return vectors @ basis if width < have else vectors @ basis.T * (width / have) ** 0.5
