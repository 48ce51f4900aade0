"""What the comparisons with the stock stack share. Peak memory is read from Linux's /proc."""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
import torch
from torch import Tensor, nn

from apezoo.model.compute import choose_compute
from apezoo.openmmlab import mmaction_models

RATE = 24
INFLATED = "timm/resnet50.a1_in1k"


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """The whole process at its peak, both sides' weights included."""
    result: Any


def begin() -> None:
    os.environ["APEZOO_QUIET"] = "1"
    cv2.setNumThreads(torch.get_num_threads())
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    compute = choose_compute()
    print(
        f"{processor[1] if processor else ''}, {torch.backends.cpu.get_cpu_capability()}, "
        f"{torch.get_num_threads()} threads; apezoo runs on {compute.device} in {compute.precision}"
    )


def run(work: Callable[[], Any], repeats: int = 1) -> Run:
    Path("/proc/self/clear_refs").write_text("5")
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Run(min(times), int(peak[1]) / 1000, result)


def compare(name: str, stock: Run, ours: Run, reach: float, agreement: str) -> None:
    ratio = stock.seconds / ours.seconds
    print(
        f"{name}: stock {stock.seconds:.3g} s and {stock.megabytes:.0f} MB, "
        f"apezoo {ours.seconds:.3g} s and {ours.megabytes:.0f} MB; {ratio:.2f}x "
        f"({'meets' if ratio >= reach else 'misses'} {reach:g}x); {agreement}",
        flush=True,
    )


def relative_error(ours: Any, stock: Any) -> str:
    ours, stock = (torch.as_tensor(each).cpu().double().flatten() for each in (ours, stock))
    return f"relative error {(ours - stock).norm() / stock.norm():.1e}"


def trap_frames(count: int) -> np.ndarray:
    """Real footage at PanAf's size: uint8 [count, 404, 720, 3]."""
    with av.open(Path(os.environ["APEZOO_TEST_DATA"], "camera-traps", "chimps.mp4")) as video:
        frames = zip(range(count), video.decode(video=0), strict=False)
        size = {"width": 720, "height": 404, "interpolation": "BICUBIC"}
        return np.stack([frame.to_ndarray(format="rgb24", **size) for _, frame in frames])


def write_clip(path: Path, frames: np.ndarray) -> Path:
    with av.open(path, "w") as video:
        stream = video.add_stream("libx264", RATE)
        stream.cctx.height, stream.cctx.width = frames.shape[1:3]
        for image in frames:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        video.mux(stream.encode())
    return path


def wandering_box(frames: int) -> np.ndarray:
    """A 160 px box that crosses the pool, as one animal's would."""
    left = 200 + np.arange(frames)[:, None] / 2
    return left * [1, 0, 1, 0] + [0, 130, 160, 290]


class StockSlowR50(nn.Module):
    """MMAction2's own backbone as it comes, with an apezoo encoder's weights."""

    sees_motion, needs_fp32 = True, True

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        channels = encoder.backbone.in_channels
        self.mean, self.std = encoder.mean, encoder.std
        self.backbone = mmaction_models().ResNet3dSlowOnly(
            depth=50, pretrained=None, in_channels=channels
        )
        self.backbone.load_state_dict(encoder.backbone.state_dict())
        self.to(next(encoder.parameters()).device).eval()

    def forward(self, clip: Tensor) -> Tensor:
        return self.backbone(clip.permute(0, 4, 1, 2, 3).contiguous()).permute(0, 2, 3, 4, 1)
