"""The order of training windows: a function of the seed and the epoch alone."""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader, Sampler, default_collate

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


class ThreadedLoader(DataLoader):
    """Makes batches ahead in threads, since copying and resizing need no lock of Python's.

    Processes would run the user's script again wherever they are spawned, as on Windows.
    """

    def __init__(
        self, windows: WindowDataset, batches: ShuffledBatches, threads: int, device: str
    ) -> None:
        super().__init__(windows, batch_sampler=batches)
        self.batches, self.threads, self.device = batches, threads, device

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        if not self.threads:
            yield from map(self._batch, self.batches)
            return
        ahead: deque[Future] = deque()
        with ThreadPoolExecutor(self.threads) as pool:
            for draws in self.batches:
                ahead.append(pool.submit(self._batch, draws))
                if len(ahead) > self.threads:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()

    def _batch(self, draws: list[Draw]) -> Any:
        batch = default_collate([self.dataset[draw] for draw in draws])
        if self.device.startswith("cuda"):
            # A new thread's current GPU is the first, whichever this process trains on.
            with torch.cuda.device(self.device):
                batch["inputs"] = {name: x.pin_memory() for name, x in batch["inputs"].items()}
        return batch


def training_loader(windows: WindowDataset, settings: Training, compute: Compute) -> DataLoader:
    threads = settings.workers
    if threads is None:
        local = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        threads = min((os.cpu_count() or 1) // local, 8) if compute.device != "cpu" else 0
    batches = ShuffledBatches(len(windows), settings)
    return ThreadedLoader(windows, batches, threads, compute.device)
