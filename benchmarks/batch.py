"""How `apezoo.predict` scales: memory with a video's length, and time with the number of clips.

The footage is generated and the model is tiny, so that what is measured is everything else.
Each measurement has a process of its own. It exits with 1 if a target is missed.
"""

import argparse
import multiprocessing
import os
import resource
import shutil
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import av
import numpy as np

import apezoo

RATE = 30
RECIPE = """
streams: {rgb: {type: rgb, encoder: {type: slow-resnet, depth: 18, width: 8, stages: 2}}}
sampling: {frames: 8, frame_rate: 4, size: 32}
"""
MOST_MEMORY_RATIO = 1.2
# Above 1, for the noise in timing.
MOST_COST_RATIO = 1.1


class Centre(apezoo.Detector):
    """One animal, always in the middle."""

    def input_size(self, width: int, height: int) -> tuple[int, int]:
        return width // 4, height // 4

    def detect(self, images: Sequence[np.ndarray]) -> list[apezoo.Detections]:
        box = np.tile(images[0].shape[1::-1], 2) * [[0.3, 0.3, 0.7, 0.7]]
        return [apezoo.Detections(box, np.ones(1), ["centre"])] * len(images)


def write_video(path: Path, width: int, height: int, seconds: int) -> Path:
    """One second is encoded, and its packets are repeated."""
    with av.open(str(path), "w") as container:
        options = {"preset": "ultrafast", "bf": "0"}
        stream = container.add_stream("libx264", RATE, options, width=width, height=height)
        packets = []
        for frame in range(RATE):
            image = np.full((height, width, 3), 60, np.uint8)
            image[height // 3 : height // 2, frame : frame + width // 3] = 200
            packets += stream.encode(av.VideoFrame.from_ndarray(image, "rgb24"))
        packets += stream.encode()
        for number in range(seconds * RATE):
            source = packets[number % RATE]
            packet = av.Packet(bytes(source))
            packet.stream, packet.time_base = stream, source.time_base
            packet.pts = packet.dts = number
            packet.duration, packet.is_keyframe = 1, source.is_keyframe
            container.mux(packet)
    return path


def run(scratch: Path, videos: Path) -> tuple[float, float, float]:
    """Processor seconds for a run and for its rerun, and the peak in MB."""
    apezoo.register("detectors", "centre", Centre)
    model = apezoo.load(scratch / "recipe.yaml", pretrained=False)
    model.predict(scratch / "clip.mp4", detector="centre")
    marks = [time.process_time()]
    for _ in range(2):
        results = apezoo.predict(model, videos, f"{videos}-results", detector="centre")
        marks.append(time.process_time())
    assert {video.status for video in results} == {"ok"}
    first, again = np.diff(marks)
    return first, again, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(scratch: Path, videos: Path) -> tuple[float, float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(run, scratch, videos).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, nargs=2, default=[1, 10])
    parser.add_argument("--clips", type=int, nargs=2, default=[200, 2000])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ.update(OMP_NUM_THREADS="1", APEZOO_QUIET="1", APEZOO_CACHE=folder)
        (scratch / "recipe.yaml").write_text(RECIPE)
        clip = write_video(scratch / "clip.mp4", 160, 96, 1)
        peaks, costs = [], []
        for minutes in arguments.minutes:
            video = write_video(scratch / f"{minutes}.mp4", 1920, 1080, round(60 * minutes))
            taken, _, peak = measure(scratch, video)
            peaks.append(peak)
            print(f"{minutes:g} min of 1080p: peak {peak:.0f} MB, {taken:.1f} processor s")
        for count in arguments.clips:
            for number in range(count):
                (camera := scratch / str(count) / str(number // 100)).mkdir(
                    parents=True, exist_ok=True
                )
                shutil.copy(clip, camera / f"{number % 100}.mp4")
            taken, again, peak = measure(scratch, scratch / str(count))
            costs.append(1000 * taken / count)
            print(
                f"{count} clips: {costs[-1]:.1f} processor ms a clip, {1000 * again / count:.1f} "
                f"on a rerun, peak {peak:.0f} MB"
            )
    memory, cost = peaks[1] / peaks[0], costs[1] / costs[0]
    print(f"memory ratio {memory:.2f}, cost ratio {cost:.2f}")
    raise SystemExit(int(memory > MOST_MEMORY_RATIO or cost > MOST_COST_RATIO))


if __name__ == "__main__":
    main()
