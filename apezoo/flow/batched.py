"""Dual TV-L1 for a batch of pairs in torch, on whichever device holds them.

Images are [B, 1, H, W] here and flows [B, component, H, W]. On a CPU, `optical_flows` is faster.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from apezoo.errors import DataError
from apezoo.flow.parameters import FLAT, Parameters, check_images

_X, _Y = -1, -2
_CHECK_EVERY = 4  # asking whether every pair has converged stalls a GPU


@torch.no_grad()
def optical_flow_batch(grey_a: Tensor, grey_b: Tensor, **parameters: Any) -> Tensor:
    """Flow from each uint8 [B, H, W] image to its partner, as float32 [B, H, W, 2].

    Each pair stops by its own rule, whatever else is in the batch.
    """
    settings = Parameters.from_keywords(parameters)
    if not (torch.is_tensor(grey_a) and torch.is_tensor(grey_b) and grey_a.device == grey_b.device):
        raise DataError(
            "optical_flow_batch takes two tensors on one device; for arrays, use optical_flows."
        )
    check_images(grey_a, grey_b, torch.uint8, "BHW")
    shapes = settings.pyramid(grey_a.shape[1:])
    pyramid = [torch.stack((grey_a, grey_b), dim=1).float()]
    for shape in shapes[1:]:
        pyramid.append(_resize(pyramid[-1], shape, 1 / settings.scale_step))
    flow = pyramid[0].new_zeros(len(grey_a), settings.components, *shapes[-1])
    while pyramid:
        first, second = pyramid.pop().chunk(2, dim=1)
        flow = _solve_level(first, second, flow, settings)
        if pyramid:
            flow = _resize(flow, pyramid[-1].shape[2:])
            flow[:, :2] /= settings.scale_step  # illumination is not a length
    return flow[:, :2].permute(0, 2, 3, 1).contiguous()


def _resize(planes: Tensor, shape: Sequence[int], spacing: float | None = None) -> Tensor:
    """Bilinear; `interpolate` would round a size down where OpenCV rounds to the nearest."""
    if planes.shape[2:] == tuple(shape):
        return planes
    for axis in _X, _Y:
        size = planes.shape[axis]
        centres = torch.arange(shape[axis], dtype=torch.float64) + 0.5
        at = (centres * (spacing or size / shape[axis]) - 0.5).clamp(0, size - 1)
        before = at.long().to(planes.device)
        after = (before + 1).clamp(max=size - 1)
        weight = at.frac().to(planes)
        planes = planes.index_select(axis, before).lerp(
            planes.index_select(axis, after), weight if axis == _X else weight[:, None]
        )
    return planes


def _solve_level(first: Tensor, second: Tensor, flow: Tensor, settings: Parameters) -> Tensor:
    edged = functional.pad(second, (1, 1, 1, 1), mode="replicate")
    slope_x = (edged[..., 1:-1, 2:] - edged[..., 1:-1, :-2]) / 2
    slope_y = (edged[..., 2:, 1:-1] - edged[..., :-2, 1:-1]) / 2
    taps = torch.cat((second, slope_x, slope_y), dim=1)
    duals = flow.new_zeros(2, *flow.shape)
    for _ in range(settings.warps):
        warped, slopes = _warp(taps, flow).split((1, 2), dim=1)
        residual = warped - (slopes * flow[:, :2]).sum(1, keepdim=True) - first
        flow, duals = _iterate(flow, duals, slopes, residual, settings)
    return flow


def _warp(taps: Tensor, flow: Tensor) -> Tensor:
    def coordinates(axis: int, shift: Tensor) -> Tensor:
        size = taps.shape[axis]
        pixels = torch.arange(size, device=taps.device)
        return (2 * (shift + (pixels if axis == _X else pixels[:, None])) + 1) / size - 1

    grid = torch.stack((coordinates(_X, flow[:, 0]), coordinates(_Y, flow[:, 1])), dim=-1)
    return functional.grid_sample(taps, grid, "bicubic", "zeros", align_corners=False)


def _iterate(
    flow: Tensor, duals: Tensor, slopes: Tensor, residual: Tensor, settings: Parameters
) -> tuple[Tensor, Tensor]:
    steepness = slopes.square().sum(1, keepdim=True)
    gain = -1 / steepness.clamp(min=FLAT)
    if settings.gamma:
        slopes = functional.pad(slopes, (0, 0, 0, 0, 0, 1), value=settings.gamma)
    tolerance = settings.tolerance(flow.shape[_X] * flow.shape[_Y])
    running = flow.new_ones(len(flow), 1, 1, 1, dtype=torch.bool)
    for done in range(settings.outer_iterations * settings.inner_iterations):
        if done % _CHECK_EVERY == 0 and not running.any():
            break
        if settings.median_filtering > 1 and done % settings.inner_iterations == 0:
            flow[:, :2] = _median(flow[:, :2], settings.median_filtering).where(
                running, flow[:, :2]
            )
        pull = (residual + (slopes * flow).sum(1, keepdim=True)) * gain
        change = pull.clamp(-settings.reach, settings.reach) * slopes
        change.add_(_divergence(duals), alpha=settings.theta).mul_(running)
        flow += change
        ascent = _gradient(flow).mul_(running * settings.dual_step)
        duals = (duals + ascent) / (1 + torch.hypot(ascent[0], ascent[1]))
        running &= change.square().sum((1, 2, 3), keepdim=True) > tolerance
    return flow, duals


def _gradient(flow: Tensor) -> Tensor:
    gradient = flow.new_zeros(2, *flow.shape)
    gradient[0, ..., :-1] = flow.diff(dim=_X)
    gradient[1, ..., :-1, :] = flow.diff(dim=_Y)
    return gradient


def _divergence(duals: Tensor) -> Tensor:
    divergence = duals[0] + duals[1]
    divergence[..., 1:] -= duals[0, ..., :-1]
    divergence[..., 1:, :] -= duals[1, ..., :-1, :]
    return divergence


def _median(planes: Tensor, size: int) -> Tensor:
    edged = functional.pad(planes, [size // 2] * 4, mode="replicate")
    return edged.unfold(2, size, 1).unfold(3, size, 1).flatten(-2).median(-1).values
