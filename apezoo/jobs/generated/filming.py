"""Films staged apes: the pictures, their part maps and boxes, and the video file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from apezoo.jobs.generated.backdrops import Scene
from apezoo.jobs.generated.poses import wave
from apezoo.jobs.generated.staging import FPS, Ape


@dataclass(frozen=True)
class Shot:
    image: np.ndarray
    iuv: np.ndarray
    boxes: list[list[float] | None]  # one for each ape


def _darken(image: np.ndarray, lamp: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    noise = 4 * rng.standard_normal(lamp.shape, np.float32)
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) * lamp + 6 + noise
    return cv2.cvtColor(np.clip(grey, 0, 255).astype(np.uint8), cv2.COLOR_GRAY2RGB)


def film(
    scene: Scene, apes: list[Ape], frames: int, night: bool, rng: np.random.Generator
) -> Iterator[Shot]:
    wind = 0.5 + 0.5 * wave(np.arange(frames) / FPS, 0.6, rng)
    daylight = rng.uniform(0.85, 1.15)
    y, x = np.meshgrid(*(np.linspace(-1, 1, n) for n in scene.images[0].shape[:2]), indexing="ij")
    lamp = (0.45 - 0.1 * (x**2 + y**2)).astype(np.float32)
    for frame, gust in enumerate(wind):
        image = cv2.addWeighted(scene.images[0], gust, scene.images[1], 1 - gust, 0)
        iuv = np.zeros_like(image)
        boxes = [ape.figure.draw(frame, image, iuv) for ape in apes]
        image = cv2.convertScaleAbs(image, alpha=daylight)
        yield Shot(_darken(image, lamp, rng) if night else image, iuv, boxes)


def write_video(path: Path, images: Iterable[np.ndarray], size: tuple[int, int]) -> None:
    with av.open(str(path), "w", format="mp4") as container:
        options = {"preset": "superfast", "crf": "20"}
        stream = container.add_stream("libx264", rate=FPS, options=options)
        assert isinstance(stream, av.VideoStream)
        stream.cctx.width, stream.cctx.height = size
        stream.cctx.pix_fmt = "yuv420p"
        stream.codec_context.thread_count = 1  # x264's output depends on its number of threads
        for image in images:
            planes = cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
        container.mux(stream.encode())
