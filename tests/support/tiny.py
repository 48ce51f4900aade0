"""A model and footage small enough to train in a second, with no MMAction2 import."""

import csv
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from torch import nn

import apezoo

DIRECTIONS = {"across": (1, 0), "down": (0, 1), "still": (0, 0)}


class TinyEncoder(apezoo.Encoder):
    """One convolution with BatchNorm and dropout."""

    def __init__(self, shape, *, width: int = 8):
        super().__init__(shape)
        self.dim = width
        self.layers = nn.Sequential(
            nn.Conv3d(shape.channels, width, (1, 4, 4), (1, 4, 4)),
            nn.BatchNorm3d(width),
            nn.ReLU(),
            nn.Dropout(0.1),
        )

    def forward(self, clip):
        return self.layers(clip.permute(0, 4, 1, 2, 3)).permute(0, 2, 3, 4, 1)


def tiny_recipe(**changes):
    """A recipe dict; it registers the `tiny` encoder in this process."""
    apezoo.register("encoders", "tiny", TinyEncoder)
    return {
        "streams": {
            "rgb": {"type": "rgb", "encoder": "tiny", "jitter": 0.1},
            "flow": {"type": "flow", "encoder": "tiny"},
        },
        "fusion": {"type": "avg", "dim": 16},
        "head": {"type": "knn", "k": 3},
        "sampling": {"frames": 4, "size": 16},
        "losses": {"ce": {}, "reciprocal-triplet": {"weight": 0.1}},
        "train": {"epochs": 3, "batch_size": 8, "lr": 0.01, "device": "cpu", "precision": "fp32"},
    } | changes


def write_video(path, images, rate=24):
    """Lossless enough that a test can compare pixels."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            "libx264", Fraction(rate), {"crf": "8", "preset": "ultrafast"}
        )
        stream.cctx.height, stream.cctx.width = images[0].shape[:2]
        for image in images:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        container.mux(stream.encode())
    return path


def moving_patch(step, frames=12, size=(64, 48), start=(8, 8), side=16, seed=0):
    """A textured square that moves `step` pixels a frame over a dark, faintly textured ground."""
    random = np.random.default_rng(seed)
    ground = random.integers(20, 50, (size[1], size[0], 1), np.uint8).repeat(3, -1)
    patch = np.kron(random.integers(120, 255, (side // 4, side // 4, 3)), np.ones((4, 4, 1)))
    images = []
    for frame in range(frames):
        left, top = (round(start[axis] + frame * step[axis]) for axis in (0, 1))
        images.append(ground.copy())
        images[-1][top : top + side, left : left + side] = patch
    return images


def write_clips(folder, splits=("train",) * 4 + ("validation", "test", "test")):
    """A labels table with one clip of each direction from each camera. Returns its path."""
    folder = Path(folder)
    rows = [("video", "behaviour", "group", "split")]
    for camera, split in enumerate(splits):
        for number, (name, (across, down)) in enumerate(DIRECTIONS.items()):
            images = moving_patch((2 * across, 2 * down), seed=10 * camera + number)
            write_video(folder / f"camera{camera}" / f"{number}.mp4", images)
            rows.append((f"camera{camera}/{number}.mp4", name, f"camera{camera}", split))
    with (folder / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder / "labels.csv"


def beside_rgb(names, stream):
    """A recipe with this stream, and with RGB too if that is among the names."""
    streams = {n: {"type": "rgb", "encoder": "tiny"} if n == "rgb" else stream for n in names}
    recipe = tiny_recipe(streams=streams, head="linear", losses={"ce": {}})
    recipe["train"] |= {"epochs": 12, "select": "last"}
    return recipe | {"sampling": {"frames": 8, "size": 16}}
