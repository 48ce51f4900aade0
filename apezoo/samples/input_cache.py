"""Filling the cache: crops for streams that are trained, features for frozen ones."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from apezoo.console import progress, say
from apezoo.errors import OutputError
from apezoo.extraction import Extractor
from apezoo.model.compute import DTYPES
from apezoo.model.recogniser import Recogniser
from apezoo.model.weights_key import weights_key
from apezoo.samples import array_cache
from apezoo.samples.labelled_windows import Footage
from apezoo.storage import cache_dir, clear_leftovers, digest, free_bytes
from apezoo.video.crop_plan import Extractors, batches

# How per-video jobs are run: `map` here, or on a cluster.
Mapper = Callable[[Callable[["Job"], None], Sequence["Job"]], Iterable[None]]


@dataclass(frozen=True)
class Job:
    footage: Footage
    crops: dict[str, Path]
    """A row for each crop of a picture stream, and for each window of any other."""
    features: dict[tuple[str, bool], Path]
    """By stream, and whether the clips are mirrored."""


class Inputs:
    """Where each video's inputs to this recogniser lie in the cache, and how to make them."""

    def __init__(self, recogniser: Recogniser) -> None:
        self.recogniser = recogniser
        self.extractors = recogniser.extractors()
        self._encoder_keys = {name: self._encoder_key(name) for name in recogniser.frozen}
        self._borrowed: set[str] = set()

    def of(self, footage: Footage, *, mirror: bool) -> Job:
        sides = (False, True) if mirror and can_mirror(self.extractors) else (False,)
        frozen = self.recogniser.frozen
        return Job(
            footage,
            {name: self._crops(footage, name) for name in self.extractors if name not in frozen},
            {
                (name, side): self._features(footage, name, side)
                for name in frozen
                for side in sides
            },
        )

    def fill(self, jobs: Sequence[Job], mapper: Mapper = map) -> int:
        """Make whatever is missing, and return how many videos needed work."""
        clear_leftovers()
        checked = progress(map(_unfilled, jobs), "Checking the cache", total=len(jobs), leave=False)
        missing = [job for job in checked if job.crops or job.features]
        paths = {path for job in missing for path in (*job.crops.values(), *job.features.values())}
        if damaged := sum(path.exists() for path in paths):
            say(f"{damaged} of the cache's files were damaged, and are made again.")
        self._check_space(missing)
        for _ in progress(
            mapper(self.run, missing), "Extracting", total=len(missing), unit="video"
        ):
            pass
        return len(missing)

    def run(self, job: Job) -> None:
        plan, compute = job.footage.plan, self.recogniser.compute
        if pictures := self._only(filter(self._is_picture, job.crops)):
            array_cache.write(job.crops, len(plan.rows), plan.crops(pictures, compute))
        if others := self._only(name for name in job.crops if name not in pictures):
            array_cache.write(job.crops, len(plan.windows), _in_order(plan.clips(others, compute)))
        if job.features:
            paths = {str(key): path for key, path in job.features.items()}
            array_cache.write(paths, len(plan.windows), _in_order(self._encoded(job)))

    def faults(self, jobs: Sequence[Job]) -> list[str]:
        """Such as the share of crops in which DensePose found no body."""
        notes = []
        for name, (extractor, _) in self.extractors.items():
            tally: Counter[str] = Counter()
            total, unit = 0, "crops" if self._is_picture(name) else "windows"
            for stored in (array_cache.read(job.crops[name]) for job in jobs if name in job.crops):
                tally.update(extractor.tally(stored))
                total += len(stored)
            notes += [f"{name}: {why} in {n / total:.1%} of {unit}." for why, n in tally.items()]
        return notes

    def size_of(self, job: Job) -> int:
        """Bytes of crops; pooled features are small beside them."""
        plan = job.footage.plan
        return int(input_bytes(self.recogniser, job.crops, len(plan.windows), len(plan.rows)))

    def _encoded(self, job: Job) -> Iterator[tuple[int, dict[str, np.ndarray]]]:
        recogniser = self.recogniser
        extractors = self._only(name for name, _ in job.features)
        clips = job.footage.plan.clips(extractors, recogniser.compute)
        for windows, batch in batches(clips, recogniser.batch_size):
            grids = {}
            for name, mirrored in job.features:
                clip = extractors[name][0].mirror(batch[name]) if mirrored else batch[name]
                with torch.inference_mode():
                    grid = recogniser.encode(name, torch.from_numpy(clip))
                grids[str((name, mirrored))] = grid.cpu().numpy()
            for row, window in enumerate(windows):
                yield window, {key: grid[row] for key, grid in grids.items()}

    def _is_picture(self, name: str) -> bool:
        return isinstance(self.extractors[name][0], Extractor)

    def _only(self, names: Iterable[str]) -> Extractors:
        return {name: self.extractors[name] for name in names}

    def _pixels_key(self, footage: Footage, name: str) -> object:
        extractor, size = self.extractors[name]
        shown = footage.key if self._is_picture(name) else _spans_key(footage)
        return shown, extractor.key_for(footage.info.path), size

    def _crops(self, footage: Footage, name: str) -> Path:
        key = self._pixels_key(footage, name)
        own = self.extractors[name][0].arithmetic(self.recogniser.compute)
        # A cache filled on a GPU must serve a machine that could not fill it, but never unsaid.
        for made_with in (own, "exact", *DTYPES):
            path = array_cache.entry("crops", key, precision=made_with)
            if path.is_file() and (made_with == own or array_cache.is_filled(path)):
                if made_with != own and name not in self._borrowed:
                    self._borrowed.add(name)
                    say(f"Using cached {name} inputs made with {made_with} arithmetic, not {own}.")
                return path
        return array_cache.entry("crops", key, precision=own)

    def _features(self, footage: Footage, name: str, mirrored: bool) -> Path:
        windows = footage.plan.rows_of_window.tolist()
        arithmetic = self.extractors[name][0].arithmetic(self.recogniser.compute)
        key = (
            self._pixels_key(footage, name),
            arithmetic,
            windows,
            self._encoder_keys[name],
            mirrored,
        )
        precision = self.recogniser.compute_of(name).precision
        return array_cache.entry("features", key, precision=precision)

    def _encoder_key(self, name: str) -> str:
        spec = self.recogniser.spec.streams[name].model_dump(mode="json")
        return digest(spec, weights_key(self.recogniser.stream(name).state_dict()))

    def _check_space(self, jobs: Sequence[Job]) -> None:
        needed = sum(map(self.size_of, jobs))
        if needed > (free := free_bytes(cache_dir())):
            raise OutputError(
                f"The inputs need {needed / 1e9:.1f} GB in {cache_dir()}, which has "
                f"{free / 1e9:.1f} GB free; set APEZOO_CACHE to a folder on a larger disk."
            )


def can_mirror(extractors: Extractors) -> bool:
    return all(extractor.mirrorable for extractor, _ in extractors.values())


def input_bytes(
    recogniser: Recogniser, streams: Iterable[str], windows: float, crops: float
) -> float:
    """What the cache holds for these streams. Windows share the crops that they have in common."""
    shapes = map(recogniser.input_shapes().__getitem__, streams)
    return sum(
        crops * math.prod(shape[1:]) if dtype == torch.uint8 else windows * 4 * math.prod(shape)
        for shape, dtype in shapes
    )


def _spans_key(footage: Footage) -> str:
    """All that a WindowExtractor is told."""
    spans = [(w.start_s, w.end_s, w.frames.tolist(), w.track) for w in footage.windows]
    tracks = dict.fromkeys(w.followed for w in footage.windows if w.followed)
    told = [(t.frames.tolist(), t.boxes.tolist(), t.category, t.species) for t in tracks]
    return digest(footage.content, spans, told)


def _in_order(
    numbered: Iterable[tuple[int, dict[str, np.ndarray]]],
) -> Iterator[dict[str, np.ndarray]]:
    """Windows that come in the order of decoding, as blocks of one row in their own."""
    early, written = {}, 0
    for window, arrays in numbered:
        early[window] = {key: array[None] for key, array in arrays.items()}
        while written in early:
            yield early.pop(written)
            written += 1


def _unfilled(job: Job) -> Job:
    return Job(
        job.footage,
        {key: path for key, path in job.crops.items() if not array_cache.is_filled(path)},
        {key: path for key, path in job.features.items() if not array_cache.is_filled(path)},
    )
