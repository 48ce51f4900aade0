"""A tiny untrained model, and a detector of bright patches."""

import os
from pathlib import Path

import cv2
import numpy as np
import torch
import yaml

import apezoo
from support.tiny import moving_patch, tiny_recipe, write_video


class Bright(apezoo.Detector):
    """Whatever is bright. It ends its process on a call for each file in the folder `fuses`."""

    calls = 0

    def __init__(self, *, fuses: str = "", shrink: int = 1):
        self.fuses = fuses
        self.shrink = shrink

    def input_size(self, width, height):
        return width // self.shrink, height // self.shrink

    def detect(self, images):
        for fuse in Path(self.fuses).iterdir() if self.fuses else ():
            try:
                fuse.unlink()
            except FileNotFoundError:
                continue
            os._exit(9)
        Bright.calls += len(images)
        return [self._boxes(image) for image in images]

    def _boxes(self, image):
        patches = cv2.connectedComponentsWithStats((image.mean(-1) > 90).astype(np.uint8))[2][1:]
        boxes = np.hstack([patches[:, :2], patches[:, :2] + patches[:, 2:4]])
        return apezoo.Detections(boxes, np.full(len(boxes), 0.9), ["patch"] * len(boxes))


def register():
    apezoo.register("detectors", "bright", Bright)
    return tiny_recipe(
        streams={"rgb": {"type": "rgb", "encoder": "tiny"}},
        fusion="identity",
        head="linear",
        losses={"ce": {}},
        sampling={"frames": 4, "frame_rate": 8, "size": 16},
    )


def save_model(folder, seed=0):
    """It takes animal crops, in windows of half a second."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "recipe.yaml").write_text(yaml.safe_dump(register()))
    torch.manual_seed(seed)
    return apezoo.load(folder / "recipe.yaml", pretrained=False).save(folder / "model")


def write_card(folder, names=("a/1.mp4", "a/2.mp4", "b/1.mp4"), seed=0):
    for number, name in enumerate(names):
        write_video(folder / name, moving_patch((1, 0), 24, seed=seed + number))
    return folder


def tables(folder):
    return {file.name: file.read_bytes() for file in sorted(Path(folder).glob("[!.]*.csv"))}
