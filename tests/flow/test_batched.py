import numpy as np
import pytest
import torch

from apezoo.errors import DataError
from apezoo.flow import optical_flows
from apezoo.flow.batched import optical_flow_batch

GREY = torch.zeros(2, 20, 30, dtype=torch.uint8)
DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]


def batch(pairs, device="cpu"):
    return torch.from_numpy(np.array(pairs)).to(device).unbind(1)


def gap_to_cpu_path(moving_pair, shape, device, **parameters):
    pairs = [moving_pair(*shape, shift) for shift in [(1.5, -0.75), (0, 0), (-2, 1)]]
    flows = optical_flow_batch(*batch(pairs, device), **parameters)
    assert (flows.shape, flows.dtype, flows.device.type) == ((3, *shape, 2), torch.float32, device)
    gaps = np.linalg.norm(flows.cpu().numpy() - optical_flows(pairs, **parameters), axis=-1)
    return gaps.mean(axis=(1, 2)).max()


@pytest.mark.parametrize("device", DEVICES)
def test_matches_the_cpu_path(moving_pair, device):
    assert gap_to_cpu_path(moving_pair, (47, 61), device) < 0.02


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("shape", "parameters"),
    [
        ((47, 61), {}),
        ((47, 61), {"gamma": 0.3, "scale_step": 0.6, "median_filtering": 3}),
        ((30, 31), {"scale_step": 0.99, "median_filtering": 1}),
        ((30, 31), {"tau": 0.2, "lambda_": 0.05, "theta": 0.5}),
        ((30, 31), {"epsilon": 0.1}),
        ((1, 1), {}),
        ((1, 9), {}),
    ],
    ids=str,
)
def test_matches_closely_before_rounding_can_grow(moving_pair, shape, parameters, device):
    brief = {"warps": 1, "inner_iterations": 3, "outer_iterations": 2}
    assert gap_to_cpu_path(moving_pair, shape, device, **brief, **parameters) < 1e-4


def test_a_pair_stops_by_itself_while_others_go_on(moving_pair):
    easy, hard = moving_pair(22, 22, (0.2, 0)), moving_pair(22, 22, (4, -3))
    options = {"inner_iterations": 5, "epsilon": 0.03}
    alone = optical_flow_batch(*batch([easy]), **options)
    torch.testing.assert_close(optical_flow_batch(*batch([easy, hard]), **options)[:1], alone)


def test_mixed_precision_around_the_call_changes_nothing(moving_pair):
    images = batch([moving_pair(12, 12)])
    with torch.autocast("cpu", torch.bfloat16):
        flow = optical_flow_batch(*images)
    torch.testing.assert_close(flow, optical_flow_batch(*images))


def test_an_empty_batch():
    assert optical_flow_batch(GREY[:0], GREY[:0]).shape == (0, 20, 30, 2)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (GREY[0], r"\[B, H, W\]"),
        (GREY.float(), "float32 pixels"),
        (GREY[:1], "one size"),
        (GREY.numpy(), "two tensors"),
        (GREY.to("meta"), "one device"),
    ],
)
def test_wrong_images(other, message):
    with pytest.raises(DataError, match=message):
        optical_flow_batch(GREY, other)
