"""Queries that say what each behaviour looks like, how it moves and how common it is."""

import math
from dataclasses import replace

import torch
from torch import Tensor

from apezoo import Behaviour, Ethogram, QueryInitialiser
from apezoo.plugin_api import MOTIONS, ConfigError, load_ethogram
from apezoo_plugins._text_vectors import fit_width
from apezoo_plugins.siglip import SIGLIP
from apezoo_plugins.siglip.text_tower import mean_vectors
from apezoo_plugins.zero_shot.cues import Expectation

# For a behaviour that does not state its motion: about how apes' time divides in PanAf500.
USUAL_MOTION = {"still": 0.6, "slow": 0.3, "fast": 0.04, "up": 0.03, "down": 0.03}
LEAST_SHARE = 0.01
# A behaviour that states neither looks nor motion takes those of its namesake in this ethogram.
USUAL = "panaf500"


class SiglipQueries(QueryInitialiser):
    """SigLIP 2's vector for each behaviour's `looks`, or else for its name and descriptions,
    followed by its `motion`, `close` and `share`. It is made for the head `looks-and-motion`."""

    def __call__(self, behaviours: Ethogram, dim: int) -> Tensor:
        if (width := dim - len(Expectation._fields)) < 1:
            raise ConfigError(
                "The queries 'siglip' fit only the head 'looks-and-motion'; use that."
            )
        species = behaviours.species or "primate"
        usual = load_ethogram(USUAL)
        told = [_completed(each, usual.find(each.name)) for each in behaviours]
        texts = [[text.replace("{species}", species) for text in _looks(each)] for each in told]
        stated = [each.share for each in behaviours if each.share]
        spare = max((1 - sum(stated)) / max(len(behaviours) - len(stated), 1), LEAST_SHARE)
        expected = torch.tensor([_expectation(each, spare) for each in told])
        return torch.cat([fit_width(torch.stack(mean_vectors(texts, SIGLIP)), width), expected], 1)

    @property
    def sources(self) -> list[str]:
        return [SIGLIP]


def _completed(behaviour: Behaviour, usual: Behaviour | None) -> Behaviour:
    if usual is None or behaviour.looks or behaviour.motion:
        return behaviour
    return replace(behaviour, looks=usual.looks, motion=usual.motion, close=usual.close)


def _looks(behaviour: Behaviour) -> tuple[str, ...]:
    return behaviour.looks or (
        f"a photo of a {{species}} {behaviour.words}.",
        *behaviour.descriptions,
    )


def _expectation(behaviour: Behaviour, spare: float) -> Expectation[float]:
    allowed = behaviour.motion or MOTIONS
    total = sum(USUAL_MOTION[motion] for motion in set(allowed))
    shares = {motion: USUAL_MOTION[motion] * (motion in allowed) / total for motion in MOTIONS}
    return Expectation(
        **shares, close=float(behaviour.close), log_share=math.log(behaviour.share or spare)
    )
