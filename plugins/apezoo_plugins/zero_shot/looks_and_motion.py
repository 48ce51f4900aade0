"""Joining what a picture shows with what only motion shows. Nothing in it is trained."""

import torch
from torch import Tensor

from apezoo.interfaces import Head, Labels, Output
from apezoo.plugin_api import ConfigError
from apezoo_plugins.heads._class_tokens import new_queries, present_from_even_odds
from apezoo_plugins.siglip import SCALE
from apezoo_plugins.zero_shot.cues import Expectation, Travel

# In body lengths a second. An ape walks at about one, and slower towards or away from the camera.
TRAVELLING, RUNNING, CLIMBING = 0.11, 1.5, 0.15
# Coming or going shows as growth, which is measured less surely than travel.
GROWTH_WEIGHT = 0.3
# On the ground an animal can move up or down the picture only slowly, as it goes or comes.
STEEPEST_WALK = 0.5
# The chance that the motion is misjudged, so that it cannot overrule a clear picture.
MISJUDGED = 0.02
# An animal is at the camera if it is this long, as a share of the frame's shorter side.
CLOSE = 0.78
# How much likelier an animal is to be close, or not, in a behaviour at the camera.
CLOSE_ODDS = 12.0, 0.01
# Pictures' odds are not calibrated, so how common a behaviour is gets half its full weight.
# It gets none where motion is unknown: then standing and walking should come out as unsure.
SHARE_WEIGHT = 0.5


class LooksAndMotion(Head):
    """Multiplies the odds from the `appearance` stream, the `travel` stream and each behaviour's
    share. The two streams are concatenated in that order."""

    queries: Tensor
    unsure_below = 0.4

    def __init__(self, dim: int, labels: Labels) -> None:
        super().__init__(dim, labels)
        if len(labels.names) < 2:
            raise ConfigError(
                "A zero-shot model can only compare behaviours with one another; add a second one "
                "to the ethogram, such as 'resting'."
            )
        self.width = dim - len(Travel._fields)
        if self.width < 1:
            raise ConfigError(
                "The head 'looks-and-motion' needs the streams appearance and travel, concatenated."
            )
        self.queries = new_queries(len(labels.names), self.width + len(Expectation._fields))

    def forward(self, grid: Tensor) -> Output:
        features = grid.mean((1, 2, 3))
        travel = Travel(*features[:, self.width :, None].unbind(1))
        expected = Expectation(*self.queries[:, self.width :].unbind(1))
        logits = (
            SCALE * features[:, : self.width] @ self.queries[:, : self.width].T
            + travel.measured * _motion_fit(travel, expected).log()
            + expected.close * _closeness(travel)
            + travel.measured * SHARE_WEIGHT * expected.log_share
        )
        if self.labels.multi_label:
            logits = present_from_even_odds(logits)
        return Output(logits, features[:, : self.width])


def _above(speed: Tensor, limit: float, sharpness: float = 4) -> Tensor:
    return (sharpness * (speed.clamp(min=1e-4) / limit).log()).sigmoid()


def _motion_fit(travel: Travel[Tensor], expected: Expectation[Tensor]) -> Tensor:
    speed = torch.hypot(travel.across, travel.up)
    moving = _above(torch.hypot(speed, GROWTH_WEIGHT * travel.growth), TRAVELLING)
    fast = _above(speed, RUNNING, 6)
    steep = _above(travel.up.abs() / (travel.across.abs() + 0.02), 1)
    level = moving * (1 - steep * _above(travel.up.abs(), STEEPEST_WALK, 2))
    fits = [
        expected.still * (1 - moving),
        expected.slow * level * (1 - fast),
        expected.fast * level * fast,
        expected.up * steep * _above(travel.up, CLIMBING),
        expected.down * steep * _above(-travel.up, CLIMBING),
    ]
    return sum(fits, torch.tensor(MISJUDGED)).clamp(min=MISJUDGED)


def _closeness(travel: Travel[Tensor]) -> Tensor:
    close = _above(travel.size, CLOSE, 20)
    return (CLOSE_ODDS[0] * close + CLOSE_ODDS[1] * (1 - close)).log()
