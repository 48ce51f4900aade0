"""How fast a folder of raw trap video is predicted, beside the plain ways of doing less.

    python benchmarks/trap_folder.py DATA [--quick RUN] [--only ROW ...]

DATA is the folder of test data, and RUN a training run of `quick` that follows animals. Every row
but `cores` uses one core. Run it twice: the first use of a network compiles it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
import psutil

ROWS = ["folder", "empty", "quick", "sharp", "cores", "first", "agreement"]
ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
CLIPS_A_NIGHT = 20_000


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def decode(path):
    with av.open(path) as video:
        for _ in video.decode(video=0):
            pass


def stock_detr_seconds(paths):
    """transformers' DETR on one frame a second. Equal sizes cost alike, so each is timed thrice."""
    import torch
    from transformers import DetrForObjectDetection

    detr, seconds, each = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50"), 0, {}
    for path in paths:
        with av.open(path) as video:
            stream = video.streams.video[0]
            size = 400, round(400 * stream.cctx.width / stream.cctx.height)
            frames = int(np.ceil(video.duration / av.time_base))
        with torch.inference_mode():
            if size not in each:
                pixels = torch.randn(1, 3, *size)
                each[size] = min(cpu_seconds(lambda x=pixels: detr(x)) for _ in range(3))
        seconds += frames * each[size] + cpu_seconds(lambda p=path: decode(p))
    return seconds


def command(model, videos, cores=1):
    """Wall seconds, CPU seconds and peak megabytes of `apezoo predict`, with its workers."""
    limits = {name: str(cores) for name in ONE_CORE} | {"APEZOO_QUIET": "1"}
    with tempfile.TemporaryDirectory() as out:
        start, before, peak = time.perf_counter(), os.times(), 0
        words = [sys.executable, "-m", "apezoo", "predict", model, videos, "--out", out]
        process = psutil.Popen(words, env=os.environ | limits, stdout=subprocess.DEVNULL)
        process.cpu_affinity(process.cpu_affinity()[-cores:])
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            except psutil.Error:
                pass
            time.sleep(0.1)
        assert process.returncode == 0
        used = sum(os.times()[2:4]) - sum(before[2:4])
        return time.perf_counter() - start, used, peak / 1e6


def rescaled(path, height, folder):
    out = Path(folder, f"{height}.mp4")
    with av.open(path) as source, av.open(out, "w") as video:
        stream = video.add_stream("libx264", 24, {"preset": "superfast", "crf": "20"})
        stream.cctx.height, stream.cctx.width = height, height * 16 // 9
        for _, frame in zip(range(120), source.decode(video=0), strict=False):
            image = frame.reformat(stream.cctx.width, height)
            image.pts = None
            video.mux(stream.encode(image))
        video.mux(stream.encode())
    return out


def show(work, figure, reach):
    print(f"| {work} | {figure} | {reach} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--quick")
    parser.add_argument("--only", nargs="+", default=ROWS, choices=ROWS)
    asked = parser.parse_args()
    os.environ.update(ONE_CORE, APEZOO_QUIET="1")
    import apezoo

    folder = asked.data / "forest" / "videos"
    paths, model = sorted(folder.glob("*.mp4")), apezoo.load("zero-shot")
    model.predict(asked.data / "forest" / "stills" / "ape-1.jpg")
    print("| Work | Measured | Reach |\n|---|---|---|")
    if {"folder", "quick", "cores"} & set(asked.only):
        wall, ours, peak = command("zero-shot", folder)
    if "folder" in asked.only:
        stock = stock_detr_seconds(paths)
        hours = ours / len(paths) * CLIPS_A_NIGHT / 3600
        figure = f"{stock / ours:.1f}x: {ours:.0f} s against {stock:.0f} s; {peak:.0f} MB"
        show(
            "The forest clips, by the command", f"{figure}; {hours:.0f} core-hours for 20,000", "3x"
        )
    if "empty" in asked.only:
        for name in ("05.mp4", "09.mp4"):
            bare = cpu_seconds(lambda n=name: decode(folder / n))
            with tempfile.TemporaryDirectory() as scratch:
                for copy in range(10):
                    Path(scratch, f"{copy}.mp4").symlink_to((folder / name).resolve())
                first = cpu_seconds(lambda n=name: model.predict(folder / n))
                ten = cpu_seconds(lambda s=scratch: apezoo.predict(model, s, Path(s, "out")))
            figure = f"{first / bare:.1f}x its decoding, then {(ten - first) / 9 / bare:.1f}x"
            show(f"{name}, in which nothing is found, from Python", figure, "3x at most")
    if "quick" in asked.only and asked.quick:
        _, theirs, peak = command(asked.quick, folder)
        show(
            "`quick`, by the command",
            f"{theirs / ours:.2f}x zero-shot; {peak:.0f} MB",
            "1.5x at most",
        )
    if "sharp" in asked.only:
        with tempfile.TemporaryDirectory() as scratch:
            small = rescaled(folder / "06.mp4", 432, scratch)
            usual = cpu_seconds(lambda: model.predict(small))
            for height in (1080, 2160):
                large = rescaled(folder / "06.mp4", height, scratch)
                bare = cpu_seconds(lambda p=large: decode(p))
                ratio = cpu_seconds(lambda p=large: model.predict(p)) / (bare + usual)
                show(
                    f"{height} lines, from Python",
                    f"{ratio:.2f}x decoding plus the small clip's cost",
                    "1.3x at most",
                )
    if "cores" in asked.only:
        both, _, peak = command("zero-shot", folder, 2)
        show("The forest clips on 2 cores", f"{wall / both:.2f}x one core; {peak:.0f} MB", "1.8x")
    if "first" in asked.only:
        for name in ("05.mp4", "04.mp4"):
            seconds, _, peak = command("zero-shot", folder / name, 2)
            show(
                f"{name} alone on 2 cores, by the command", f"{seconds:.1f} s; {peak:.0f} MB", "4 s"
            )
    if "agreement" in asked.only:
        from zero_shot import score_checkpoints

        for every_s in (1, 0.125):
            points, _ = score_checkpoints(
                model, asked.data, "development", detector={"every_s": every_s}
            )
            right = (points.answer == points.behaviour).mean()
            show(
                f"Checkpoints, with the detector every {every_s} s",
                f"{right:.1%}",
                "within 2 points",
            )


if __name__ == "__main__":
    main()
