"""From raw video to bouts: apezoo against transformers' DETR on every frame, in fp32.

Both sides use the same weights, picture size, tracker and number of threads, each in a process of
its own. Loading is timed apart. Stock tracks under half a second are dropped unscored: a detector
that sees every frame flickers, and scoring the flickers would flatter apezoo.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
import torch
from torchvision.ops import box_convert

import apezoo
from apezoo.results.video_result import VideoResult
from apezoo.tracking.detected_boxes import DetectedBoxes, Detecting
from apezoo.tracking.linking import overlaps
from apezoo.video.decoding import Decoder, probe
from apezoo.video.video_files import find_videos
from apezoo_plugins.detectors._classes import kept_classes
from apezoo_plugins.detectors.detr import Detr

SHORTEST_TRACK_S = 0.5
SAME_ANIMAL_IOU = 0.5
CONTROL_SHIFT = 3
EXCERPT_SIZE = 720, 404


class StockDetr(Detr):
    def load(self, compute: Any) -> None:
        from transformers import DetrForObjectDetection

        from apezoo.model.transformers_models import load_model

        detr = load_model(DetrForObjectDetection, self.model).eval().to(compute.device)
        mean, std = torch.tensor([apezoo.Encoder.mean, apezoo.Encoder.std])

        @torch.no_grad()
        def network(images: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
            pixels = ((torch.from_numpy(np.stack(images)) / 255 - mean) / std).permute(0, 3, 1, 2)
            found = [detr(each[None].contiguous().to(compute.device)) for each in pixels]
            chances = torch.cat([each.logits for each in found]).softmax(-1)[..., :-1]
            boxes = box_convert(torch.cat([each.pred_boxes for each in found]), "cxcywh", "xyxy")
            return chances.cpu().numpy(), boxes.cpu().numpy() * np.tile(images[0].shape[1::-1], 2)

        network.names = [name for _, name in sorted(detr.config.id2label.items())]
        self.network, self.kept = network, kept_classes(network.names, None)


def timed(work: Callable[[], Any]) -> tuple[Any, np.ndarray]:
    """Its result, and its processor and wall seconds."""
    start = np.array([time.process_time(), time.perf_counter()])
    result = work()
    return result, np.array([time.process_time(), time.perf_counter()]) - start


def side(stock: bool, folder: Path, arguments: argparse.Namespace) -> dict[str, Any]:
    torch.set_num_threads(arguments.threads)
    cv2.setNumThreads(arguments.threads)
    apezoo.register("detectors", "stock", StockDetr)
    detector = {"type": "stock", "every_s": 0} if stock else {"every_s": arguments.every}
    paths = list(find_videos([folder]).named().values())

    def load() -> tuple[apezoo.Model, DetectedBoxes]:
        model = apezoo.load(arguments.model, precision="fp32" if stock else "auto")
        boxes = DetectedBoxes(Detecting.of(detector), model.recogniser.compute)
        assert boxes.detector
        return model, boxes

    def every_frame(path: Path) -> VideoResult:
        info = probe(path)
        least = SHORTEST_TRACK_S * info.frame_rate
        return model.predict(
            path, [t for t in boxes.tracks(info) if np.ptp(t.frames) >= least]
        ).video

    def shifted(video: VideoResult) -> VideoResult:
        rest = slice(CONTROL_SHIFT, None)
        later = [replace(t, frames=t.frames[rest], boxes=t.boxes[rest]) for t in video.tracks]
        return model.predict(video.path, later).video

    (model, boxes), loading = timed(load)
    with tempfile.TemporaryDirectory() as out:
        if stock:
            videos, taken = timed(lambda: list(map(every_frame, paths)))
        else:
            videos, taken = timed(lambda: apezoo.predict(model, folder, out, detector=detector))
        videos = [replace(video, arrays=dict(video.arrays)) for video in videos]
    return {
        "videos": videos,
        "loading": loading,
        "taken": taken,
        "precision": model.recogniser.precision,
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "control": list(map(shifted, videos)) if stock and arguments.control else None,
    }


def label_at(video: VideoResult, box: np.ndarray, frame: int) -> int | None:
    """Of the animal in this box, from its window whose middle is nearest."""
    fits = [overlaps(t.boxes_at(np.array(frame)), box) * (frame in t.frames) for t in video.tracks]
    if max(fits, default=0) < SAME_ANIMAL_IOU:
        return None
    own = np.flatnonzero(video.window_tracks == np.argmax(fits))
    nearest = abs(video.window_seconds[own].mean(1) - video.times[frame]).argmin()
    return int(video.scores[own[nearest]].argmax())


def agreement(reference: list[VideoResult], others: list[VideoResult]) -> str:
    pairs = []
    for video, other in zip(reference, others, strict=True):
        middles = np.searchsorted(video.times[:-1], video.window_seconds.mean(1))
        for place, frame, scores in zip(video.window_tracks, middles, video.scores, strict=True):
            box = video.tracks[place].boxes_at(frame)
            pairs.append((scores.argmax(), label_at(other, box, frame)))
    same, found = sum(a == b for a, b in pairs), sum(b is not None for _, b in pairs)
    share = same / max(len(pairs), 1)
    return f"{same} of {len(pairs)} ({share:.0%}); the animal was followed in {found} of them"


def write_excerpt(path: Path, file: Path, arguments: argparse.Namespace) -> None:
    info = probe(path)
    end = arguments.start + arguments.seconds
    frames = np.flatnonzero((info.times >= arguments.start) & (info.times < end))
    left, top, right, bottom = arguments.crop or (0, 0, info.width, info.height)
    with av.open(str(file), "w") as container:
        rate, (width, height) = Fraction(info.frame_rate).limit_denominator(1001), EXCERPT_SIZE
        stream = container.add_stream("libx264", rate, {"crf": "18"}, width=width, height=height)
        for _, image in Decoder(info).images(frames.tolist()):
            image = cv2.resize(image[top:bottom, left:right], EXCERPT_SIZE)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        container.mux(stream.encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a video or a folder")
    parser.add_argument("--model", default="xclip-zero-shot")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--every", type=float, default=Detecting().every_s)
    parser.add_argument("--seconds", type=float, help="use an excerpt of each video, at 720x404")
    parser.add_argument("--start", type=float, default=0, help="of the excerpt")
    parser.add_argument("--crop", type=int, nargs=4, help="the excerpt's left, top, right, bottom")
    parser.add_argument("--control", action="store_true", help="compare stock with itself too")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) if arguments.seconds else arguments.videos
        for number, path in enumerate(find_videos([arguments.videos]).paths):
            if arguments.seconds:
                write_excerpt(path, folder / f"{number}.mp4", arguments)
        with ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
        ) as pool:
            stock, ours = (pool.submit(side, s, folder, arguments).result() for s in (True, False))
    footage = sum(video.duration_s for video in ours["videos"])
    animals = sum(video.watched.sum() for video in ours["videos"]) / footage
    print(f"{footage:.1f} s of footage, {animals:.1f} animals in view, {arguments.threads} threads")
    for name, each in (("stock", stock), ("apezoo", ours)):
        processor, wall = each["taken"]
        print(
            f"{name:6} {each['precision']}  {processor:.1f} processor s "
            f"({processor / footage:.2f} a second of footage), {wall:.1f} s wall "
            f"({footage / wall:.2f} x real time), loading {each['loading'][0]:.1f} s, "
            f"peak {each['peak_mb']:,.0f} MB"
        )
    processor, wall = stock["taken"] / ours["taken"]
    print(f"ratio  {processor:.1f} in processor time, {wall:.1f} in wall time")
    print(f"stock's windows with the same label: {agreement(stock['videos'], ours['videos'])}")
    if stock["control"]:
        same = agreement(stock["videos"], stock["control"])
        print(f"stock against itself, with tracks starting {CONTROL_SHIFT} frames later: {same}")


if __name__ == "__main__":
    main()
