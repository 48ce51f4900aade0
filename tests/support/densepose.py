"""Frames, and a checkpoint with random values in the layout of the published DensePose file."""

import pickle
from pathlib import Path

import cv2
import numpy as np

from apezoo.extraction import Frame, Region


def frame(image, *regions, video=Path("clip.mp4"), index=0):
    """Each region is a (crop, animal) pair."""
    return Frame(video, index, image, image, 0, tuple(Region(*r) for r in regions), lambda: image)


def blotches(height, width, seed=0):
    coarse = np.random.default_rng(seed).integers(0, 256, (height // 6, width // 6, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def published_layout():
    """Each tensor's name and shape, with the detector's layers, which given boxes do not need."""
    shapes = {}

    def layer(name, shape, *extras, channels=None):
        shapes[f"{name}.weight"] = shape
        shapes.update({f"{name}.{extra}": (channels or shape[0],) for extra in extras})

    frozen = ("norm.weight", "norm.bias", "norm.running_mean", "norm.running_var")
    layer("backbone.bottom_up.stem.conv1", (64, 3, 7, 7), *frozen)
    inputs = 64
    for level, blocks, wide in [(2, 3, 256), (3, 4, 512), (4, 6, 1024), (5, 3, 2048)]:
        stage, thin = f"backbone.bottom_up.res{level}", wide // 4
        layer(f"{stage}.0.shortcut", (wide, inputs, 1, 1), *frozen)
        for block in range(blocks):
            layer(f"{stage}.{block}.conv1", (thin, inputs, 1, 1), *frozen)
            layer(f"{stage}.{block}.conv2", (thin, thin, 3, 3), *frozen)
            layer(f"{stage}.{block}.conv3", (wide, thin, 1, 1), *frozen)
            inputs = wide
        layer(f"backbone.fpn_lateral{level}", (256, wide, 1, 1), "bias")
        layer(f"backbone.fpn_output{level}", (256, 256, 3, 3), "bias")
    for name in ("p2.0", "p3.0", "p4.0", "p4.2", "p5.0", "p5.2", "p5.4"):
        layer(f"roi_heads.decoder.{name}", (256, 256, 3, 3), "bias")
    layer("roi_heads.decoder.predictor", (256, 256, 1, 1), "bias")
    head = "roi_heads.densepose_head"
    for branch, place, kernel in [(0, 0, 1), (1, 0, 3), (2, 0, 3), (3, 0, 3), (4, 1, 1)]:
        layer(f"{head}.ASPP.convs.{branch}.{place}", (256, 256, kernel, kernel))
        layer(f"{head}.ASPP.convs.{branch}.{place + 1}", (256,), "bias")
    layer(f"{head}.ASPP.project.0", (256, 1280, 1, 1))
    for n in range(1, 9):
        layer(f"{head}.body_conv_fcn{n}", (512, 512 if n > 1 else 256, 3, 3), *frozen[:2])
    outputs = {"ann_index": 2, "index_uv": 25, "u": 25, "v": 25, "sigma_2": 25}
    for name, n in (outputs | {"fine_segm_confidence": 1, "coarse_segm_confidence": 1}).items():
        layer(f"roi_heads.densepose_predictor.{name}_lowres", (512, n, 4, 4), "bias", channels=n)
    for name, shape in {
        "proposal_generator.rpn_head.conv": (256, 256, 3, 3),
        "proposal_generator.rpn_head.objectness_logits": (3, 256, 1, 1),
        "proposal_generator.rpn_head.anchor_deltas": (12, 256, 1, 1),
        "roi_heads.box_head.fc1": (1024, 12544),
        "roi_heads.box_head.fc2": (1024, 1024),
        "roi_heads.box_predictor.cls_score": (2, 1024),
        "roi_heads.box_predictor.bbox_pred": (4, 1024),
    }.items():
        layer(name, shape, "bias")
    return shapes


def random_arrays(seed=0):
    """No scale is 1 and no shift is 0, so that a layer folded wrongly changes the result."""
    rng = np.random.default_rng(seed)
    arrays = {}
    for name, shape in published_layout().items():
        values = rng.random(shape, np.float32) - np.float32(0.5)
        if "_lowres" in name:
            # Centred, or one label would win everywhere.
            values = (values - values.mean(0)) * 0.04 if len(shape) > 1 else values * 0.2
        elif len(shape) > 1:
            values *= (24 / np.prod(shape[1:])) ** 0.5
        elif name.endswith("running_var"):
            values += 4
        elif name.endswith("weight"):
            values += 1
        arrays[name] = values
    return arrays


def write_checkpoint(path, arrays, protocol=4):
    with path.open("wb") as file:
        pickle.dump({"model": arrays, "__author__": "random values"}, file, protocol)
    return path
