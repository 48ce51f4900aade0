"""Simulations: do intervals hold at new cameras, and how fast are 20,000 views compared?

    python benchmarks/new_cameras.py

It fails if a 95% interval covers the truth in under 90% of trials.
"""

import resource
import sys
import time
from dataclasses import replace

import cv2
import numpy as np

from apezoo.evaluation.metrics import measure
from apezoo.evaluation.scored import Scored
from apezoo.labels.views import same_footage, same_view
from apezoo.video.glimpses import SIZE, SMALL, Glimpse

TRIALS = 400
TARGET = 0.9
SHARES = [0.5, 0.3, 0.2]


def answers(random: np.random.Generator, cameras: int, multi_label: bool) -> Scored:
    """Each camera has 10 to 60 clips, and a difficulty of its own."""
    camera = np.repeat(np.arange(cameras), random.integers(10, 61, cameras))
    truth = np.eye(3)[random.choice(3, len(camera), p=SHARES)]
    scores = (
        random.normal(size=truth.shape) + truth * random.normal(1.8, 0.7, cameras)[camera, None]
    )
    videos = np.arange(len(camera))
    return Scored(("a", "b", "c"), multi_label, truth, scores, videos, scores, cameras=camera)


def coverage() -> float:
    random, least = np.random.default_rng(0), 1.0
    print("score | test cameras | covered | mean width | covered when clips are resampled")
    for key in ("top1", "map"):
        everywhere = answers(random, 5000, key == "map")
        truth = measure(everywhere, train_shares=SHARES, intervals=False)[key]
        for cameras in (2, 3, 5, 10, 30):
            trials = [answers(random, cameras, key == "map") for _ in range(TRIALS)]
            ours, naive = (
                np.array([measure(each, train_shares=SHARES)["intervals"][key] for each in scored])
                for scored in (trials, [replace(each, cameras=None) for each in trials[:100]])
            )
            covered = [np.mean((x[:, 0] <= truth) & (truth <= x[:, 1])) for x in (ours, naive)]
            width = np.diff(ours).mean()
            print(f"{key} | {cameras} | {covered[0]:.0%} | {width:.0%} | {covered[1]:.0%}")
            least = min(least, covered[0])
    return least


def views(clips: int, cameras: int) -> None:
    random = np.random.default_rng(0)

    def texture() -> np.ndarray:
        return 100 * cv2.GaussianBlur(random.standard_normal(SIZE[::-1], np.float32), (0, 0), 1)

    places = [texture() for _ in range(cameras)]
    glimpses = {
        str(n): Glimpse(
            (128 + places[n % cameras] + 0.6 * texture()).clip(0, 255).astype(np.uint8),
            random.integers(255, size=(3, *SMALL[::-1], 3), dtype=np.uint8),
            1.0,
        )
        for n in range(clips)
    }
    began = time.process_time()
    found, copies = same_view(glimpses), same_footage(glimpses)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{clips} clips of {cameras} cameras: {len(found)} views, {len(copies)} copies, "
        f"{time.process_time() - began:.1f} CPU s, {peak:.0f} MB at most"
    )


if __name__ == "__main__":
    views(2000, 100)
    views(20_000, 100)
    if coverage() < TARGET:
        sys.exit(f"An interval covers under {TARGET:.0%}.")
