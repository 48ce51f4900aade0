"""How much time and disk a run will take, from a short trial on this machine."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from apezoo.config.recipe import Recipe
from apezoo.errors import ConfigError, WeightsError
from apezoo.extraction import Compute
from apezoo.labels import panaf_deposit
from apezoo.labels.annotations import Split
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.model.compute import is_out_of_memory
from apezoo.model.recogniser import GRID
from apezoo.samples.input_cache import input_bytes
from apezoo.samples.labelled_windows import Footage
from apezoo.storage import cache_dir, free_bytes
from apezoo.training.plan import Plan
from apezoo.video.crop_plan import CropPlan
from apezoo.zoo.build import assemble

TRIAL_S = 3
TRIAL_WINDOWS = 8
# A checkpoint holds the latest and the best weights and two moments, and is written beside the
# one before.
COPIES_ON_DISK = 8
# The weights, their gradients and two moments.
COPIES_IN_MEMORY = 4


@dataclass(frozen=True)
class Workload:
    windows: Mapping[Split, float]
    """By split."""
    crops: float
    download_bytes: int = 0
    sample: Footage | None = None
    """To time extraction on; None until the footage is here."""

    @classmethod
    def of(cls, plan: Plan) -> "Workload":
        windows = {
            split: sum(len(f.windows) for f in each) for split, each in plan.footages.items()
        }
        # Not each footage's own plan, which would keep the crops from before focusing.
        plans = (CropPlan(f.info, f.windows, f.rate) for fs in plan.footages.values() for f in fs)
        sample = max(plan.footages["train"], key=lambda footage: len(footage.windows))
        return cls(windows, sum(len(each.rows) for each in plans), sample=sample)

    @classmethod
    def of_panaf500(cls, recipe: Recipe) -> "Workload":
        """From its published size. Protocols leave short runs out, so this is on the high side."""
        sampling = recipe.sampling
        boxes = {
            s: panaf_deposit.BOXES * n / sum(panaf_deposit.VIDEOS.values())
            for s, n in panaf_deposit.VIDEOS.items()
        }
        hops = dict.fromkeys(boxes, sampling.hop or sampling.span)
        hops["train"] = sampling.train_hop or hops["train"]
        windows = {split: boxes[split] / hops[split] for split in boxes}
        # A window that is cropped to the union of its boxes shares no crop with the next.
        crops = sum(windows.values()) * sampling.frames
        return cls(
            windows,
            min(crops, panaf_deposit.BOXES) if sampling.crop == "tight" else crops,
            panaf_deposit.BYTES,
        )


class Trial:
    """The recipe's network with random weights, timed on random input."""

    def __init__(self, recipe: Recipe, compute: Compute) -> None:
        self.settings, self.compute = recipe.train, compute
        self.processes = int(os.environ.get("WORLD_SIZE", 1))
        self.part = max(recipe.train.batch_size // (recipe.train.accumulate * self.processes), 1)
        try:
            self.model = assemble(recipe, load_ethogram(recipe.ethogram)).run_on(compute)
            # As few on a GPU as on a CPU: the point is to learn whether a whole step would fit.
            self._measure(min(self.model.batch_size_on("cpu"), self.part))
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            raise ConfigError(
                f"{compute.device} ran out of memory in a trial on a few windows; free some, or "
                "choose another device with --set train.device=NAME."
            ) from error

    def _measure(self, batch: int) -> None:
        model = self.model
        # BatchNorm may be unable to train on one window.
        model.train(batch > 1)
        inputs = model.example(batch)

        @torch.no_grad()
        def encode_frozen() -> dict[str, torch.Tensor]:
            return {name + GRID: model.encode(name, inputs[name]).cpu() for name in model.frozen}

        def hold(tensor: torch.Tensor) -> torch.Tensor:
            held[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
            return tensor.detach()

        def step() -> None:
            held.clear()
            with torch.autograd.graph.saved_tensors_hooks(hold, lambda tensor: tensor):
                output = model(inputs | grids)
            (output.logits.sum() + output.embedding.sum()).backward()
            output.logits.cpu()  # Waits for a GPU.

        held: dict[int, int] = {}
        grids = encode_frozen()
        self.feature_bytes = sum(grid.nbytes for grid in grids.values()) / batch
        self.feature_s = _seconds(encode_frozen) / batch
        self.step_s = _seconds(step) / batch
        for parameter in model.parameters():
            held.pop(parameter.untyped_storage().data_ptr(), None)
        self.activation_bytes = sum(held.values()) / batch

    def estimate(self, work: Workload, out: Path) -> str:
        model, settings = self.model, self.settings
        training, everything = work.windows["train"], sum(work.windows.values())
        encoded = everything + training * settings.augment.mirror
        trained = min(training, (settings.max_steps or training) * settings.batch_size)
        validated = work.windows["validation"] + training * model.head.has_gallery
        scored = validated * -(-settings.epochs // settings.validate_every) + everything
        # Scoring is the forward third of a training step.
        fitting = self.step_s * (trained * settings.epochs + scored / 3) / self.processes

        kept = [name for name in model.streams if name not in model.frozen]
        cache = input_bytes(model, kept, everything, work.crops)
        cache += encoded * self.feature_bytes
        weights = sum(tensor.nbytes for tensor in model.state_dict().values())
        memory = self.activation_bytes * self.part + COPIES_IN_MEMORY * weights
        if work.sample is None:
            extracting = "timed once the footage is here"
        elif (crop_s := self._crop_seconds(work.sample)) is None:
            extracting = "not timed, as an extractor's weights are missing"
        else:
            extracting = duration(work.crops * crop_s + encoded * self.feature_s)
        lines = [
            f"Estimate for a whole run on {self.compute.device} in {self.compute.precision}, "
            f"with {'at most ' * (work.sample is None)}{everything:,.0f} windows:",
            f"  download  {_disk(work.download_bytes, panaf_deposit.default_folder())}",
            f"  extract   {extracting}; {_disk(cache, cache_dir())}",
            f"  train     {duration(fitting)}; {_disk(COPIES_ON_DISK * weights, out)}",
            f"  memory    {_amount(memory)} a step{' in each process' * (self.processes > 1)}; "
            "--set train.accumulate=N runs it in N parts",
        ]
        if not work.download_bytes:
            del lines[1]
        return "\n".join(lines)

    def _crop_seconds(self, footage: Footage) -> float | None:
        extractors, windows = self.model.extractors(), footage.windows[:TRIAL_WINDOWS]
        if any(extractor.neural for extractor, _ in extractors.values()):
            # One frame may take seconds.
            first = windows[0]
            parts = {key: getattr(first, key)[:2] for key in ("frames", "crops", "animals")}
            windows = [replace(first, **parts)]
        plan = CropPlan(footage.info, windows, footage.rate)
        try:
            # The first call loads weights and compiles.
            list(plan.clips(extractors, self.compute))
        except WeightsError:
            # A filled cache needs none; otherwise extraction will say what is missing.
            return None
        return _seconds(lambda: list(plan.clips(extractors, self.compute))) / len(plan.rows)


def _seconds(work: Callable[[], object]) -> float:
    """The best of three, or of fewer if they are slow. A GPU's first always is."""
    times: list[float] = []
    while len(times) < 3 and (sum(times) < TRIAL_S or torch.cuda.is_initialized()):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"about {float(f'{seconds / length:.2g}'):,.0f} {unit}"
    return "under 2 minutes"


def _disk(size: float, folder: Path) -> str:
    folder = folder.absolute()
    free = free_bytes(folder)
    return f"{_amount(size)} in {folder}" + f", which has only {_amount(free)} free" * (size > free)


def _amount(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"
