"""Training beside MMAction2's own, on tight crops of one animal in 720x404 clips.

`input` reads every window once: from the cache, or through MMAction2's Decord pipeline.
`epoch` trains Slow R50 on those windows with the Runner, as MMAction2's default fp32 loop does.

    python benchmarks/training.py [input] [epoch] [--frames 360]
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
import torch
from mmengine.dataset import Compose, pseudo_collate
from mmengine.registry import init_default_scope

from apezoo.config.recipe_files import load_recipe
from apezoo.labels.annotations import Annotations, Item, Video
from apezoo.model.compute import choose_compute
from apezoo.openmmlab import mmaction_models
from apezoo.samples.window_dataset import WindowDataset
from apezoo.training.plan import Prepared, plan, prepare
from apezoo.training.runner import QuietRunner, fit
from apezoo.video.tracks import Track
from side_by_side import Run, begin, compare, run, trap_frames, wandering_box, write_clip

BATCH = 4
SETTINGS = {
    "weights": "random",
    "head": {"type": "linear"},
    "losses.reciprocal-triplet": None,
    "train.epochs": 1,
    "train.batch_size": BATCH,
    "train.augment": {"mirror": False, "zoom": 0},
}


class DecordWindows(torch.utils.data.Dataset):
    """The same windows and crops, decoded from the video for every sample."""

    def __init__(self, windows: WindowDataset) -> None:
        self.windows = windows
        self.size = windows.extractors["rgb"][1]
        self.decode = Compose([{"type": "DecordInit"}, {"type": "DecordDecode"}])
        self.resize = Compose([{"type": "Resize", "scale": (self.size,) * 2, "keep_ratio": False}])
        self.pack = Compose(
            [{"type": "FormatShape", "input_format": "NCTHW"}, {"type": "PackActionInputs"}]
        )

    def __len__(self) -> int:
        return len(self.windows)

    def __getitem__(self, index: int) -> dict:
        job, number = self.windows.places[index]
        window = job.footage.windows[number]
        sample = {"filename": str(job.footage.info.path), "frame_inds": window.frames}
        sample = self.decode(sample | {"num_clips": 1, "clip_len": len(window.frames)})
        boxes = zip(sample["imgs"], window.crops, strict=True)
        sample["imgs"] = [image[y0:y1, x0:x1] for image, (x0, y0, x1, y1) in boxes]
        label = int(self.windows.targets[index].argmax())
        return self.pack(self.resize(sample) | {"label": label})


def labelled(folder: Path, frames: int) -> Annotations:
    images = trap_frames(frames)
    track = {"0": Track("0", np.arange(frames), wandering_box(frames))}
    clips = {"ahead": images, "back": images[::-1]}
    videos = {
        name: Video(name, write_clip(folder / f"{name}.mp4", each), split="train", tracks=track)
        for name, each in clips.items()
    }
    items = [Item(name, (name,), track="0", frames=(0, frames - 1)) for name in clips]
    return Annotations(videos=videos, items=items)


def compare_input(windows: WindowDataset, filling: Run) -> None:
    decord = DecordWindows(windows)
    order = np.random.default_rng(0).permutation(len(windows)).tolist()
    stock = run(lambda: [decord[n]["inputs"][0].permute(1, 2, 3, 0) for n in order])
    ours = run(lambda: [windows[n]["inputs"]["rgb"] for n in order])
    gaps = [(a.float() - b).abs().mean() for a, b in zip(ours.result, stock.result, strict=True)]
    agreement = (
        f"{len(order)} samples, whose pixels differ by {np.mean(gaps):.2f} of 255 on average; "
        f"building the model and filling the cache took {filling.seconds:.1f} s"
    )
    compare("input", stock, ours, 5, agreement)


def compare_epoch(prepared: Prepared, settings: object, folder: Path) -> None:
    windows = prepared.windows["train"]
    loader = torch.utils.data.DataLoader(
        DecordWindows(windows), BATCH, shuffle=True, drop_last=True, collate_fn=pseudo_collate
    )
    model = mmaction_models().Recognizer3D(
        backbone={"type": "ResNet3dSlowOnly", "depth": 50, "pretrained": None},
        cls_head={"type": "I3DHead", "in_channels": 2048, "num_classes": 2},
        data_preprocessor={"type": "ActionDataPreprocessor", "format_shape": "NCTHW"}
        | {"mean": [123.675, 116.28, 103.53], "std": [58.395, 57.12, 57.375]},
    )
    runner = QuietRunner(
        model=model.to(choose_compute().device),
        work_dir=str(folder / "stock"),
        train_dataloader=loader,
        train_cfg={"by_epoch": True, "max_epochs": 1},
        optim_wrapper={"optimizer": {"type": "SGD", "lr": 1e-4, "momentum": 0.9}},
        default_hooks={"logger": None},
        default_scope="mmaction",
    )
    stock = run(runner.train)
    ours = run(lambda: fit(prepared, settings, folder / "checkpoint.pt"))
    reach = 1 if choose_compute().precision == "fp32" else 2.5
    compare("epoch", stock, ours, reach, f"{len(loader)} steps of {BATCH} windows")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["input", "epoch"])
    parser.add_argument("--frames", type=int, default=360, help="in each of two clips")
    parser.add_argument("--windows", type=int, default=16, help="taken from each clip")
    arguments = parser.parse_args()
    begin()
    mmaction_models()
    init_default_scope("mmaction")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["APEZOO_CACHE"] = str(folder / "cache")
        recipe = load_recipe("rgb-rc", SETTINGS | {"sampling.max_windows": arguments.windows})
        planned = plan(recipe, labelled(folder, arguments.frames), None, {})
        filling = run(lambda: prepare(planned, choose_compute()))
        if "input" in arguments.parts:
            compare_input(filling.result.windows["train"], filling)
        if "epoch" in arguments.parts:
            compare_epoch(filling.result, planned.recipe.train, folder)


if __name__ == "__main__":
    main()
