"""Histograms of motion on a grid that travels with the animal. Nothing in them is learned."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from apezoo.config.options import Count
from apezoo.interfaces import ClipShape, Encoder
from apezoo.plugin_api import ConfigError
from apezoo_plugins._motion_weights import SIDE, moving_weights, shrunk

DIRECTIONS = 8
# Flow, flow relative to the body, the edges of each flow component, and the outline.
BINS = 4 * DIRECTIONS + DIRECTIONS // 2
# The first half of the window, the second, and the change from frame to frame.
SUMMARIES = 3
# The grid reaches this many standard deviations of the moving pixels to each side.
REACH = 1.8
# In units of noise; beyond it an outline is no clearer.
CLEAREST_CHANGE = 12


class MotionHistograms(Encoder):
    """Directions of flow and of its edges, in `rows` by `columns` cells around what moves.

    It is made for the `motion` stream, and gives one vector for a window.
    """

    def __init__(self, shape: ClipShape, *, rows: Count = 4, columns: Count = 3) -> None:
        super().__init__(shape)
        if shape.channels != 3 or shape.frames < 2:
            raise ConfigError(
                "The encoder 'motion-histograms' needs the stream 'motion' and at least 2 frames; "
                "change the stream or sampling.frames."
            )
        self.rows, self.columns = rows, columns
        self.dim = rows * columns * BINS * SUMMARIES

    def forward(self, clip: Tensor) -> Tensor:
        with torch.autocast(clip.device.type, enabled=False):
            across, down, change = clip.float().unbind(-1)
            # The floor gives a window in which nothing moves a centre and a size.
            weights = moving_weights(change) + 1e-4
            rows = _cells(weights.sum(3), self.rows)
            columns = _cells(weights.sum(2), self.columns)
            vectors = []
            for votes in _votes(shrunk(across), shrunk(down), change, weights):
                by_row = torch.einsum("btyr,btyxc->btrxc", rows, votes * weights[..., None])
                vectors.append(_summary(torch.einsum("btxs,btrxc->btrsc", columns, by_row)))
        return torch.cat(vectors, 1)[:, None, None, None]


def _votes(across: Tensor, down: Tensor, change: Tensor, weights: Tensor) -> list[Tensor]:
    """For each kind of histogram, [B, T, SIDE, SIDE, bins]."""
    shares = weights / weights.sum((1, 2, 3), keepdim=True)
    relative = (flow - (flow * shares).sum((1, 2, 3), keepdim=True) for flow in (across, down))
    edges = [_directions(*_slopes(flow)) for flow in (across, down)]
    flattened = change.sign() * change.abs().clamp(max=CLEAREST_CHANGE).sqrt()
    outline = _directions(*map(shrunk, _slopes(flattened)), power=1)
    # Opposite directions are one, since the animal may be darker or lighter than the scene.
    outline = outline.unflatten(-1, (2, -1)).sum(-2)
    return [_directions(across, down), _directions(*relative), torch.cat(edges, -1), outline]


def _directions(x: Tensor, y: Tensor, *, power: float = 0.5) -> Tensor:
    """Each vector's length to this power, shared between its nearest directions."""
    angles = torch.arange(DIRECTIONS, device=x.device) * (2 * torch.pi / DIRECTIONS)
    length = (x.square() + y.square()).sqrt()[..., None]
    cosines = torch.stack([x, y], -1) / (length + 1e-9) @ torch.stack([angles.cos(), angles.sin()])
    return (cosines - 0.7).relu() * length**power


def _slopes(maps: Tensor) -> tuple[Tensor, Tensor]:
    maps = pad(maps, (1, 1, 1, 1), mode="replicate")
    return maps[..., 1:-1, 2:] - maps[..., 1:-1, :-2], maps[..., 2:, 1:-1] - maps[..., :-2, 1:-1]


def _cells(profile: Tensor, count: int) -> Tensor:
    """From the motion along one axis, [B, T, SIDE], each place's share in `count` cells."""

    def mean(values: Tensor) -> Tensor:
        return (values * profile).sum((1, 2), keepdim=True) / profile.sum((1, 2), keepdim=True)

    places = torch.arange(SIDE, device=profile.device) / SIDE
    times = torch.linspace(-1, 1, profile.shape[1], device=profile.device)[:, None]
    places, times = places - mean(places), times - mean(times)
    # A straight path, since each frame's own centre would follow whichever limb is moving.
    offsets = places - times * mean(times * places) / (mean(times.square()) + 0.02)
    offsets = offsets / (mean(offsets.square()).sqrt() + 0.01) * count / (2 * REACH)
    centres = torch.arange(count, device=profile.device) - (count - 1) / 2
    return (-2 * (offsets[..., None] - centres).square()).clamp(min=-40).softmax(-1)


def _summary(histograms: Tensor) -> Tensor:
    """Square roots of shares, so that neither contrast nor one strong bin decides."""
    histograms = histograms.flatten(2)
    shares = histograms / (histograms.mean((1, 2), keepdim=True) + 1e-12)
    halves = [half.mean(1) for half in shares.tensor_split(2, 1)]
    unrest = (shares[:, 1:] - shares[:, :-1]).abs().mean(1)
    return torch.cat([*halves, unrest], 1).sqrt()
