"""How fast a folder of raw trap video is predicted, beside the plain ways of doing less.

    python benchmarks/trap_folder.py DATA [--quick RUN] [--only ROW ...]

DATA is the folder of test data, and RUN a training run of `quick` that follows animals. Only
`cores` and `first` use two cores. `agreement` takes half an hour. networks.py times the encoders.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import av
import numpy as np
import psutil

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


def command(model, videos, cores=1, options=()):
    """Wall seconds, CPU seconds and peak megabytes of `apezoo predict`, with its workers."""
    limits = {name: str(cores) for name in ONE_CORE} | {"APEZOO_QUIET": "1"}
    with tempfile.TemporaryDirectory() as out:
        start, before, peak = time.perf_counter(), os.times(), 0
        words = [sys.executable, "-m", "apezoo", "predict", model, videos, "--out", out, *options]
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
        stream.cctx.height, stream.cctx.width = height, round(height * 8 / 9) * 2
        for _, frame in zip(range(120), source.decode(video=0), strict=False):
            image = frame.reformat(stream.cctx.width, height)
            image.pts = None
            video.mux(stream.encode(image))
        video.mux(stream.encode())
    return out


def show(work, figure, reach):
    print(f"| {work} | {figure} | {reach} |", flush=True)


def copies(paths, folder, count):
    for copy in range(count):
        for path in paths:
            Path(folder, f"{copy}-{path.name}").symlink_to(path.resolve())
    return folder


def whole_folder(model, folder, asked):
    paths = sorted(folder.glob("*.mp4"))
    stock, (_, ours, peak) = stock_detr_seconds(paths), command("zero-shot", folder)
    hours = ours / len(paths) * CLIPS_A_NIGHT / 3600
    figure = f"{stock / ours:.1f}x: {ours:.0f} s against {stock:.0f} s; {peak:.0f} MB"
    reach = "5x with bf16, 3x without"
    show("The folder, by the command", f"{figure}; {hours:.1f} core-hours for 20,000", reach)
    _, exact, peak = command("zero-shot", folder, options=["--precision", "fp32"])
    show("The same in fp32", f"{stock / exact:.1f}x: {exact:.0f} s; {peak:.0f} MB", reach)
    loaded = cpu_seconds(lambda: [model.predict(path) for path in paths])
    show("The folder, from Python once loaded", f"{stock / loaded:.1f}x", reach)
    if asked.quick:
        _, theirs, peak = command(asked.quick, folder, options=["--species", "ape"])
        show("`quick`, by the command", f"{theirs / ours:.2f}x zero-shot; {peak:.0f} MB", "1.5x")


def empty(model, folder, asked):
    import apezoo

    for path in (folder / name for name in ("05.mp4", "09.mp4")):
        bare = min(cpu_seconds(lambda p=path: decode(p)) for _ in range(3))
        first = cpu_seconds(lambda p=path: model.predict(p))
        with tempfile.TemporaryDirectory() as scratch:
            copies([path], scratch, 10)
            ten = cpu_seconds(lambda s=scratch: apezoo.predict(model, s, Path(s, "out")))
        figure = f"{first / bare:.1f}x decoding; its view again, {(ten - first) / 9 / bare:.1f}x"
        show(f"{path.name}, in which nothing is found, from Python", figure, "3x at most")


def sharp(model, folder, asked):
    with tempfile.TemporaryDirectory() as scratch:
        small = rescaled(folder / "06.mp4", 404, scratch)
        usual = min(cpu_seconds(lambda: model.predict(small)) for _ in range(2))
        for height in (1080, 2160):
            large = rescaled(folder / "06.mp4", height, scratch)
            bare = cpu_seconds(lambda p=large: decode(p))
            ratio = cpu_seconds(lambda p=large: model.predict(p)) / (bare + usual)
            figure = f"{ratio:.2f}x decoding plus the small clip's cost"
            show(f"{height} lines, from Python", figure, "1.3x at most")


def cores(model, folder, asked):
    for count in (1, 8):
        with tempfile.TemporaryDirectory() as scratch:
            copies(sorted(folder.glob("*.mp4")), scratch, count)
            (one, _, _), (two, _, peak) = (command("zero-shot", scratch, n) for n in (1, 2))
        figure = f"{one / two:.2f}x one core: {two:.0f} s; {peak:.0f} MB"
        show(f"The folder {count} times over on 2 cores, by the command", figure, "1.8x")


def first(model, folder, asked):
    for name in ("05.mp4", "04.mp4"):
        seconds, _, peak = min(command("zero-shot", folder / name, 2) for _ in range(2))
        show(f"{name} alone on 2 cores, by the command", f"{seconds:.1f} s; {peak:.0f} MB", "4 s")


def most_in_view(video):
    frames = [track.frames for track in video.tracks if track.species.study]
    return int(np.bincount(np.concatenate(frames)).max()) if frames else 0


def agreement(model, folder, asked):
    import apezoo
    from zero_shot import score_checkpoints

    exact = apezoo.load("zero-shot", precision="fp32")
    ways = {
        "By default": model.predict,
        "In fp32": exact.predict,
        "Every frame in fp32": partial(exact.predict, detector={"every_s": 0}),
    }
    for way, predict in ways.items():
        points, _ = score_checkpoints(predict := cache(predict), asked.data, "all")
        counts = {p.name: most_in_view(predict(p).video) for p in sorted(folder.glob("*.mp4"))}
        apes = ", ".join(f"{name} {count}" for name, count in counts.items() if count)
        figure = f"{(points.answer == points.behaviour).mean():.1%} of checkpoints"
        show(way, f"{figure}; most apes in view: {apes}", "The same, within 2 points")


ROWS = {row.__name__: row for row in (whole_folder, empty, sharp, cores, first, agreement)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--quick")
    parser.add_argument("--only", nargs="+", default=list(ROWS), choices=list(ROWS))
    asked = parser.parse_args()
    os.environ.update(ONE_CORE, APEZOO_QUIET="1")
    import apezoo

    folder, model = asked.data / "forest" / "videos", apezoo.load("zero-shot")
    # So that every network is compiled and loaded.
    for each in (apezoo.load("zero-shot", precision="fp32"), model):
        each.predict(folder / "06.mp4")
    print("| Work | Measured | Reach |\n|---|---|---|")
    for row in asked.only:
        ROWS[row](model, folder, asked)


if __name__ == "__main__":
    main()
