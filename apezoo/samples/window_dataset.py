"""Cached windows as a torch Dataset."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from apezoo.config.recipe import Augmentation
from apezoo.errors import ConfigError
from apezoo.extraction import Extractor
from apezoo.interfaces import Augmenter, ClassCounts
from apezoo.model.recogniser import GRID
from apezoo.samples import array_cache
from apezoo.samples.input_cache import Job, can_mirror
from apezoo.samples.labelled_windows import Footage
from apezoo.video.crop_plan import Extractors


class Draw(NamedTuple):
    """A window, with the seed of its augmentation, so that no loader holds random state."""

    window: int
    seed: int


def targets_of(footages: Sequence[Footage], labels: Sequence[str]) -> np.ndarray:
    """0 or 1 for each window and class."""
    items = [item for footage in footages for item in footage.items]
    column = {name: number for number, name in enumerate(labels)}
    targets = np.zeros((len(items), len(labels)), np.float32)
    for row, item in zip(targets, items, strict=True):
        row[[column[name] for name in item.behaviours]] = 1
    return targets


def class_counts(targets: np.ndarray, multi_label: bool) -> ClassCounts:
    return ClassCounts(torch.from_numpy(targets.sum(0)), len(targets), multi_label)


class WindowDataset(torch.utils.data.Dataset):
    """Index it with a number for the plain window, or with a Draw for an augmented one."""

    def __init__(
        self,
        jobs: Sequence[Job],
        extractors: Extractors,
        labels: Sequence[str],
        augment: Augmentation | None = None,
    ) -> None:
        self.jobs = jobs
        self.extractors = extractors
        self.augment = augment
        self.augmenters: list[Augmenter] = [
            part.build("augmentations") for part in (augment.parts if augment else ())
        ]
        if self.augmenters and jobs and not jobs[0].crops:
            raise ConfigError(
                "Every stream is frozen, so its features are cached and only mirroring can vary "
                "them; unfreeze a stream, or take the others out of train.augment."
            )
        self.places = [(job, n) for job in jobs for n in range(len(job.footage.windows))]
        self.targets = targets_of([job.footage for job in jobs], labels)

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, key: int | Draw) -> dict[str, Tensor | dict[str, Tensor]]:
        index = key.window if isinstance(key, Draw) else key
        job, window = self.places[index]
        mirrored, kept, corner, random = False, 1.0, np.zeros(2), None
        if isinstance(key, Draw) and self.augment:
            # Drawn once, so that every stream shows the same view.
            random = np.random.default_rng(key.seed)
            flip, zoom, *place = random.random(4)
            mirrored = self.augment.mirror and can_mirror(self.extractors) and bool(flip < 0.5)
            # Cached features cannot be zoomed, so then no stream is.
            kept = 1.0 if job.features else 1 - self.augment.zoom * zoom
            corner = np.array(place) * (1 - kept)

        inputs = {}
        for name, (extractor, size) in self.extractors.items():
            if name not in job.crops:
                grids = array_cache.read(job.features[name, mirrored])
                inputs[name + GRID] = np.array(grids[window])
                continue
            stored = array_cache.read(job.crops[name])
            rows = job.footage.plan.rows_of_window[window]
            (top, left), side = (corner * size).astype(int), max(round(kept * size), 1)
            if not isinstance(extractor, Extractor):
                clip = np.array(stored[window])
            elif side < size:
                parts = (stored[row, top : top + side, left : left + side] for row in rows)
                clip = np.stack([extractor.resize(part, size) for part in parts])
            else:
                clip = np.asarray(stored[rows])
            inputs[name] = extractor.mirror(clip) if mirrored else clip
        if random is not None:
            for augmenter in self.augmenters:
                inputs |= augmenter({name: inputs[name] for name in job.crops}, random)
        return {
            "inputs": {
                name: torch.from_numpy(np.ascontiguousarray(x)) for name, x in inputs.items()
            },
            "target": torch.from_numpy(self.targets[index]),
        }
