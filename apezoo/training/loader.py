"""The order of training windows: a function of the seed and the epoch alone."""

import os
from collections.abc import Iterator

import numpy as np
import torch
from torch.utils.data import DataLoader, Sampler

from apezoo.config.recipe import Training
from apezoo.errors import ConfigError
from apezoo.extraction import Compute
from apezoo.model import processes
from apezoo.samples.window_dataset import Draw, WindowDataset


class ShuffledBatches(Sampler[list[Draw]]):
    """This process's share of each global batch. Every batch is full; the rest waits its turn."""

    def __init__(self, windows: int, settings: Training) -> None:
        self.windows = windows
        self.seed = settings.seed
        self.epoch = 0
        shares = processes.count() * settings.accumulate
        if settings.batch_size % shares or windows < shares:
            raise ConfigError(
                f"A batch of {min(settings.batch_size, windows)} cannot be split evenly into "
                f"{shares} parts (processes times train.accumulate); change train.batch_size."
            )
        share = min(settings.batch_size, windows) // shares
        steps = min(windows // (share * shares), settings.max_steps or windows)
        self.shape = (steps * settings.accumulate, processes.count(), share)

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[list[Draw]]:
        random = np.random.default_rng([self.seed, self.epoch])
        order = random.permutation(self.windows)[: np.prod(self.shape)].reshape(self.shape)
        seeds = random.integers(2**63, size=self.windows)
        for batch in order[:, processes.rank()]:
            yield [Draw(int(index), int(seeds[index])) for index in batch]


def training_loader(windows: WindowDataset, settings: Training, compute: Compute) -> DataLoader:
    on_gpu = compute.device != "cpu"
    workers = settings.workers
    if workers is None:
        local = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        workers = min((os.cpu_count() or 1) // local, 8) if on_gpu else 0
    return DataLoader(
        windows,
        batch_sampler=ShuffledBatches(len(windows), settings),
        num_workers=workers,
        persistent_workers=workers > 0,
        pin_memory=compute.device.startswith("cuda"),
        generator=torch.Generator(),
    )
