"""The built-in DensePose network's time for a frame, and its agreement with detectron2.

Weights are random, which changes no timing. The frame is the first of VIDEO, at 720x404.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
import numpy as np
import torch

from apezoo.config.options import store_file
from apezoo.extraction import Box, Compute, Frame, Region
from apezoo_plugins.densepose.builtin import BuiltinExtractor, load_network
from apezoo_plugins.densepose.detectron2_models import load_config, load_model, model_input
from apezoo_plugins.densepose.network import scaled_boxes

SEED = 0
CASES = {
    "one 160x160 box": [(280, 120, 440, 280)],
    "one 80x80 box near a corner": [(20, 300, 100, 380)],
    "three 160x160 boxes": [(40, 30, 200, 190), (280, 120, 440, 280), (520, 220, 680, 380)],
    "the whole frame": [(0, 0, 720, 404)],
}


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The least processor time; the first run also compiles kernels."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def stock(files: list[Path]) -> Callable[[np.ndarray, list[Box]], list]:
    """detectron2's usual way: the whole frame in float32, then its own conversion to IUV."""
    from densepose.converters import densepose_chart_predictor_output_to_result as to_result
    from detectron2.structures import Boxes, Instances

    config = load_config([store_file(file) for file in files])
    model = load_model(config, SEED, "cpu").to(memory_format=torch.contiguous_format)

    def run(image: np.ndarray, boxes: list[Box]) -> list:
        inputs = model_input(config, image)
        inputs["image"] = inputs["image"].contiguous()
        size = inputs["image"].shape[1:]
        scaled = Boxes(scaled_boxes(boxes, image.shape, size))
        given = Instances(size, pred_boxes=scaled, pred_classes=torch.zeros(len(boxes)).long())
        found = model.inference([inputs], [given], do_postprocess=False)[0].pred_densepose
        return [to_result(found[n], Boxes(torch.tensor([box]))) for n, box in enumerate(boxes)]

    return run


def agreement(image: np.ndarray, boxes: list[Box], expected: list, compute: Compute) -> str:
    differing, pixels, worst = 0, 0, 0.0
    charts = load_network(SEED, compute)(image, boxes)
    for chart, box, result in zip(charts, boxes, expected, strict=True):
        parts, uv = chart.sample(box, *map(np.arange, result.labels.shape))
        same = parts == result.labels
        differing, pixels = differing + int((~same).sum()), pixels + same.numel()
        worst = max(worst, float((uv - result.uv.permute(1, 2, 0))[same].abs().max()))
    return f"{differing} of {pixels} labels differ; elsewhere UV is within {worst:.1e}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--config", type=Path, nargs="+", help="detectron2's, with the base first")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    with av.open(arguments.video) as video:
        image = next(video.decode(video=0)).to_ndarray(width=720, height=404, format="rgb24")
    reference = stock(arguments.config) if arguments.config else None
    for name, boxes in CASES.items():
        print(name)
        regions = tuple(Region(box, box) for box in boxes)
        frames = [Frame(arguments.video, 0, image, image, 0, regions, lambda: image)]
        if reference:
            expected = reference(image, boxes)
            taken = seconds(partial(reference, image, boxes), arguments.repeats)
            print(f"  detectron2 fp32  {taken:.2f} s")
        for compute in (Compute("cpu", "fp32"), Compute("cpu", "bf16")):
            work = partial(BuiltinExtractor(SEED).extract, frames, 224, compute)
            match = agreement(image, boxes, expected, compute) if reference else ""
            print(
                f"  apezoo {compute.precision}  {seconds(work, arguments.repeats):.2f} s  {match}"
            )
    pooled = torch.randn(1, 256, 28, 28)
    for precision in ("fp32", "bf16"):
        heads = load_network(SEED, Compute("cpu", precision)).roi_heads
        head = torch.nn.Sequential(heads["densepose_head"], heads["densepose_predictor"])
        given = pooled.to(next(head.parameters()).dtype, memory_format=torch.channels_last)
        taken = seconds(partial(head, given), arguments.repeats)
        print(f"head, for each box, {precision}  {taken:.2f} s")


if __name__ == "__main__":
    main()
