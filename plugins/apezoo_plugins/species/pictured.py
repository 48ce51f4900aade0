"""Naming an animal by comparing crops of it with words."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from apezoo import Namer, Track
from apezoo.plugin_api import Compute, SpeciesList, VideoInfo
from apezoo_plugins.siglip import SCALE, SIGLIP

TEMPLATES = ("a photo of {}.", "a blurry camera trap photo of {}.", "a night infrared photo of {}.")


class Pictured(Namer):
    """Compares crops of a track with each kind's `looks`.

    Args:
        model: A SigLIP checkpoint for 224 px, from the Hub or a folder.
    """

    def __init__(self, *, model: str = SIGLIP) -> None:
        self.model = model

    def chances(
        self, video: VideoInfo, track: Track | None, species: SpeciesList, compute: Compute
    ) -> Iterator[dict[str, float]]:
        # Imported here, so that a wrong option is refused without waiting for torch.
        from apezoo_plugins.siglip.looks import looks_at

        names, texts = _prompts(species, self.model)
        looks = looks_at(video, track, self.model, compute)
        # The middle first: an animal is cut by the frame's edge as it comes and goes.
        places = np.array(looks.distinct)[
            (np.array([0.5, 0.2, 0.8]) * len(looks.distinct)).astype(int)
        ]
        for place in dict.fromkeys(places.tolist()):
            logits = texts @ looks.vector(place)
            odds = np.exp(logits - logits.max())
            yield {
                str(name): float(odds[names == name].sum() / odds.sum())
                for name in np.unique(names)
            }


@cache
def _prompts(species: SpeciesList, model: str) -> tuple[np.ndarray, np.ndarray]:
    """Each look's kind, and its scaled vector."""
    from apezoo_plugins.siglip.text_tower import mean_vectors

    looks = [
        (kind.name, look) for kind in species.species for look in kind.looks or [f"a {kind.name}"]
    ]
    vectors = mean_vectors([[each.format(look) for each in TEMPLATES] for _, look in looks], model)
    return np.array([name for name, _ in looks]), SCALE * np.stack(vectors)
