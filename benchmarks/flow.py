"""Dual TV-L1 beside OpenCV's on equal threads; exits with 1 if a target is missed.

APEZOO_TEST_DATA names the folder that holds middlebury/ and camera-traps/chimps.mp4.
"""

import argparse
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np

from apezoo.flow import optical_flow, optical_flows

LEAST_RATIO, REACH_RATIO = 15, 30
MOST_GAP = 0.02  # px
LEAST_EFFICIENCY = 0.8  # of a speed-up in proportion to the threads
NUDGED_THETA = 0.3000001  # shows what a change in the last bits grows into
TRAP = "chimps 720x404"

Pair = tuple[np.ndarray, np.ndarray]


def read_cases(data: Path) -> tuple[dict[str, list[Pair]], dict[str, np.ndarray]]:
    """The pairs of each case, and the true flow where it is known."""
    cases, truths = {}, {}
    for folder in sorted((data / "middlebury").iterdir()):
        a, b = (cv2.imread(str(folder / f"frame{n}.png"), cv2.IMREAD_GRAYSCALE) for n in (10, 11))
        cases[folder.name] = [(a, b)]
        truths[folder.name] = cv2.readOpticalFlow(str(folder / "flow10.flo"))
    with av.open(data / "camera-traps" / "chimps.mp4") as video:
        decoded = list(video.decode(video=0))
    filmed = [frame.to_ndarray(format="gray") for frame in decoded]
    frames = [
        frame.to_ndarray(width=720, height=404, format="gray", interpolation="BICUBIC")
        for frame in decoded
    ]

    def spread(count: int, side: int | None = None) -> list[Pair]:
        window = np.s_[200 : 200 + side, 300 : 300 + side] if side else np.s_[:]
        starts = (len(frames) * (2 * n + 1) // (2 * count) for n in range(count))
        return [(frames[n][window], frames[n + 1][window]) for n in starts]

    cases["chimps 320x180"] = [(filmed[n], filmed[n + 1]) for n in range(10, len(filmed) - 1, 28)]
    cases[TRAP] = spread(6)
    cases["crops 160x160"], cases["crops 48x48"] = spread(10, 160), spread(40, 48)
    return cases, truths


def timed(work: Callable[[], list], clock: Callable[[], float]) -> tuple[float, list]:
    """The best of as many runs as fill a second, which lets idle cores wake."""
    times: list[float] = []
    while sum(times) < 1:
        start = clock()
        result = work()
        times.append(clock() - start)
    return min(times), result


def gap(flows: list, others: list) -> float:
    return float(np.linalg.norm(np.subtract(flows, others), axis=-1).mean())


def endpoint_error(flow: np.ndarray, truth: np.ndarray) -> float:
    known = (np.abs(truth) < 1e9).all(axis=-1)
    return gap(flow[known], truth[known])


def opencv_flows(pairs: list[Pair]) -> list[np.ndarray]:
    solver = cv2.optflow.DualTVL1OpticalFlow_create()
    return [solver.calc(a, b, None) for a, b in pairs]


def resident_megabytes(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


def added_megabytes(pair: Pair, backend: str) -> float:
    optical_flow(pair[0][:8, :8], pair[1][:8, :8], backend=backend)
    before = resident_megabytes("VmRSS")
    optical_flow(*pair, backend=backend, warps=1, inner_iterations=1, outer_iterations=1)
    return resident_megabytes("VmHWM") - before


def compare(cases: dict[str, list[Pair]], truths: dict, thread_counts: list[int]) -> list[str]:
    """Print the table, and return the missed targets."""
    missed, trap_seconds = [], {}
    print(f"{'case':16}{'threads':>8}{'OpenCV ms':>11}{'apezoo ms':>11}{'ratio':>7}{'gap px':>9}")
    for threads in thread_counts:
        cv2.setNumThreads(threads)
        # On one thread, processor time is the same figure without the noise of other programs.
        clock = time.process_time if threads == 1 else time.perf_counter
        for name, pairs in cases.items():
            stock, expected = timed(partial(opencv_flows, pairs), clock)
            ours, flows = timed(partial(optical_flows, pairs, threads=threads), clock)
            ratio, difference = stock / ours, gap(flows, expected)
            row = f"{name:16}{threads:8}{1e3 * stock / len(pairs):11.1f}"
            row += f"{1e3 * ours / len(pairs):11.1f}{ratio:7.1f}{difference:9.2g}"
            if name in truths:
                errors = [endpoint_error(found[0], truths[name]) for found in (expected, flows)]
                row += "  endpoint error: OpenCV {:.3f}, apezoo {:.3f}".format(*errors)
            if name == TRAP:
                trap_seconds[threads] = ours
                row += f"  {'reaches' if ratio >= REACH_RATIO else 'short of'} {REACH_RATIO}x"
            print(row, flush=True)
            if ratio < LEAST_RATIO or not difference < MOST_GAP:
                missed.append(f"{LEAST_RATIO}x within {MOST_GAP} px: {name}, {threads} threads")
    fewest = min(thread_counts)
    for threads in sorted(set(thread_counts) - {fewest}):
        speed_up = trap_seconds[fewest] / trap_seconds[threads]
        print(f"{TRAP}: {speed_up:.2f} times as fast on {threads} threads as on {fewest}")
        if speed_up < LEAST_EFFICIENCY * threads / fewest:
            missed.append(f"near-linear speed-up on {threads} threads")
    return missed


def compare_batched(cases: dict[str, list[Pair]], device: str) -> list[str]:
    import torch

    from apezoo.flow.batched import optical_flow_batch

    def flows(pairs: list[Pair]) -> list:
        images = torch.from_numpy(np.array(pairs)).to(device)
        return list(optical_flow_batch(*images.unbind(1)).cpu().numpy())

    missed = []
    for name, pairs in cases.items():
        seconds, found = timed(partial(flows, pairs), time.perf_counter)
        expected = optical_flows(pairs)
        difference = gap(found, expected)
        rounding = gap(optical_flows(pairs, theta=NUDGED_THETA), expected)
        print(
            f"{name:16} torch: {1e3 * seconds / len(pairs):7.1f} ms, gap {difference:.2g} px; "
            f"the CPU path with theta={NUDGED_THETA}: gap {rounding:.2g} px"
        )
        # The target is for whole frames; on crops, rounding alone can exceed it.
        if not name.startswith("crops") and not difference < MOST_GAP:
            missed.append(f"torch within {MOST_GAP} px: {name}")
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--torch", metavar="DEVICE", help="compare the batched path instead")
    arguments = parser.parse_args()
    if not (data := os.environ.get("APEZOO_TEST_DATA")):
        parser.error("set APEZOO_TEST_DATA to the folder of test data")
    cases, truths = read_cases(Path(data))
    start = time.perf_counter()
    optical_flow(*np.zeros((2, 8, 8), np.uint8))
    print(f"OpenCV {cv2.__version__}; compiling or loading: {time.perf_counter() - start:.1f} s")
    if arguments.torch:
        missed = compare_batched(cases, arguments.torch)
    else:
        missed = compare(cases, truths, arguments.threads)
        for backend in ("opencv", "numba") if sys.platform == "linux" else ():
            with multiprocessing.get_context("spawn").Pool(1) as fresh:
                megabytes = fresh.apply(added_megabytes, (cases[TRAP][0], backend))
            print(f"{TRAP}: {backend} adds {megabytes:.0f} MB at its peak")
    sys.exit("Missed: " + "; ".join(missed) if missed else 0)


if __name__ == "__main__":
    main()
