import pickle

import numpy as np
import pytest
import torch

from apezoo.extraction import Compute
from apezoo_plugins.densepose.builtin import BuiltinExtractor, load_network
from apezoo_plugins.densepose.network import DensePoseNetwork
from apezoo_plugins.densepose.weights import fill
from support.densepose import blotches, frame

IMAGE = blotches(60, 100)
WHOLE, ANIMAL = (0, 0, 100, 60), (30, 12, 70, 48)


def test_folding_and_trimming_layers_keeps_the_result(full_checkpoint):
    plain = DensePoseNetwork()
    fill(plain, full_checkpoint)
    [expected] = plain(IMAGE, [ANIMAL], 64)
    [found] = load_network(full_checkpoint, Compute())(IMAGE, [ANIMAL], 64)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


class PooledError(Exception):
    """Stops the network before its head, which looks at nothing but the pooled features."""


def pooled(network, image, boxes):
    def stop(module, inputs):
        raise PooledError(inputs[0])

    hook = network.roi_heads["densepose_head"].register_forward_pre_hook(stop)
    with hook, pytest.raises(PooledError) as stopped:
        network(image, boxes)
    return stopped.value.args[0]


@pytest.mark.parametrize("upright", [False, True])
def test_skipping_far_features_changes_nothing(full_checkpoint, upright):
    network = load_network(full_checkpoint, Compute())
    image = blotches(30, 1333)
    boxes = [(0, 0, 1333, 30), (641, 3, 702, 25), (1290, 0, 1333, 30), (0, 9, 31, 12)]
    if upright:
        image, boxes = image.swapaxes(0, 1), [(y0, x0, y1, x1) for x0, y0, x1, y1 in boxes]
    # A box that spans the frame makes every layer run on all of it.
    expected = pooled(network, image, boxes)
    tolerance = {"atol": 2e-5 * expected.abs().max(), "rtol": 0}
    torch.testing.assert_close(pooled(network, image, boxes[1:2]), expected[1:2], **tolerance)
    torch.testing.assert_close(pooled(network, image, boxes[1:]), expected[1:], **tolerance)


def test_the_backbone_runs_once_a_frame_and_stays_out_of_the_pickle(full_checkpoint):
    extractor, runs = BuiltinExtractor(full_checkpoint, 64), []
    moment = frame(IMAGE, (WHOLE, ANIMAL), (ANIMAL, ANIMAL), (WHOLE, (0, 0, 20, 20)))
    resnet = load_network(full_checkpoint, Compute()).backbone["bottom_up"]
    with resnet.register_forward_hook(lambda *_: runs.append(1)):
        [crops] = extractor.extract([moment], 20, Compute())
    assert runs == [1]
    assert (crops.shape, crops.dtype) == ((3, 20, 20, 3), np.uint8)
    assert crops[0, 4:16, 6:14].any()
    crops[0, 4:16, 6:14] = 0
    assert not crops[0].any()
    assert len(pickle.dumps(extractor)) < 500


def test_bf16_stays_close_to_fp32(full_checkpoint):
    extractor, frames = BuiltinExtractor(full_checkpoint, 64), [frame(IMAGE, (ANIMAL, ANIMAL))]
    exact, quick = (extractor.extract(frames, 32, Compute("cpu", p))[0] for p in ("fp32", "bf16"))
    assert len(np.unique(exact[..., 0])) > 5
    assert not np.array_equal(exact, quick)
    assert (exact[..., 0] == quick[..., 0]).mean() > 0.9
