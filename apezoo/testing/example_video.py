"""Made-up footage for the checks, and what happens to an extractor when its files change."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from apezoo.extraction import AnyExtractor, Frame, Region
from apezoo.storage import digest
from apezoo.testing._contract import pickled, require
from apezoo.video.decoding import Decoder, probe
from apezoo.video.frame_pairs import frame_pairs, median_image

RATE = 16_000


def example_frames() -> list[Frame]:
    """Three frames in which a textured patch crosses a textured ground."""
    random = np.random.default_rng(0)
    ground = cv2.resize(random.integers(0, 120, (12, 16, 3), np.uint8), (64, 48))
    patch = cv2.resize(random.integers(130, 256, (5, 5, 3), np.uint8), (20, 20))
    images = [ground.copy() for _ in range(4)]
    for index, image in enumerate(images):
        image[12:32, 10 + 2 * index : 30 + 2 * index] = patch
    regions = Region((4, 6, 44, 40), (10, 12, 34, 32)), Region((0, 0, 64, 48), (0, 0, 64, 48))
    return [
        Frame(Path("example.mp4"), index, images[index], images[index + 1], 1, regions, ground.copy)
        for index in range(3)
    ]


def frames_of(video: Path) -> list[Frame]:
    """The first few, each with the whole frame as its region."""
    info = probe(video)
    whole = (0, 0, info.width, info.height)
    pairs = frame_pairs(Decoder(info), np.arange(min(3, info.frames)), info.frame_rate)
    background = partial(median_image, info)
    return [Frame(video, *pair, (Region(whole, whole),), background) for pair in pairs]


def write_with_sound(path: Path, images: Sequence[np.ndarray], wave: np.ndarray) -> Path:
    """At 24 frames and 16,000 samples a second."""
    with av.open(str(path), "w", "mp4") as container:
        pictures = container.add_stream("libx264", 24, {"preset": "ultrafast"})
        sound = container.add_stream("aac", RATE, layout="mono")
        pictures.cctx.height, pictures.cctx.width = images[0].shape[:2]
        for image in [*(av.VideoFrame.from_ndarray(each, "rgb24") for each in images), None]:
            container.mux(pictures.encode(image))
        samples = av.AudioFrame.from_ndarray(wave[None].astype(np.float32), "flt", "mono")
        samples.rate, samples.pts = RATE, 0
        container.mux([*sound.encode(samples), *sound.encode()])
    return path


def example_video(path: Path, hertz: float = 440) -> Path:
    """The example frames, over a tone."""
    tone = 0.5 * np.sin(2 * np.pi * hertz * np.arange(RATE // 8) / RATE)
    return write_with_sound(path, [frame.image for frame in example_frames()], tone)


@contextmanager
def copied(video: Path) -> Iterator[Path]:
    """The video in a new folder, with the files beside it whose names start as its own does.

    Where there is no such video, the example takes its place.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for path in video.parent.iterdir():
            if path.name.startswith(video.stem) and path.is_file():
                shutil.copyfile(path, Path(folder, path.name))
        copy = Path(folder, video.name)
        yield copy if copy.exists() else example_video(copy)


def require_files_in_key(
    extractor: AnyExtractor, video: Path, run: Callable[[AnyExtractor, Path], np.ndarray]
) -> None:
    """Spoils each file beside the video in turn. If the output minds, so must the cache key."""
    with copied(video) as copy:
        expected = run(pickled(extractor), copy)
        names = [path.name for path in copy.parent.iterdir() if path != copy]
    for name in names:
        with copied(video) as copy:
            key = digest(extractor.key_for(copy))
            copy.with_name(name).write_bytes(b"")
            if _tried(lambda: digest(extractor.key_for(copy))) == key:
                same = np.array_equal(_tried(lambda: run(pickled(extractor), copy)), expected)
                require(
                    same, f"it reads {name}, so `files` must list that, or the cache goes stale"
                )


def _tried(work: Callable[[], Any]) -> Any:
    try:
        return work()
    except Exception:
        return None
