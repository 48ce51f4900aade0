"""Running extractors over a video. Each frame is decoded once for all streams and animals."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import islice

import numpy as np

from apezoo.errors import PluginError
from apezoo.extraction import AnyExtractor, Compute, Extractor, Frame, Region, Span, WindowExtractor
from apezoo.video.decoding import Decoder, VideoInfo
from apezoo.video.frame_pairs import frame_pairs, median_image
from apezoo.video.windows import Window

Extractors = Mapping[str, tuple[AnyExtractor, int]]

# Frames go to extractors in chunks, so that they can use every core; this bounds their memory.
CHUNK_PIXELS = 8 << 20
CHUNK_FRAMES = 32


class CropPlan:
    """The distinct crops that some windows of one video need, in the order of decoding."""

    def __init__(self, info: VideoInfo, windows: Sequence[Window], rate: float | None) -> None:
        self.info = info
        self.windows = list(windows)
        self.rate = rate or info.frame_rate
        self.decoder = Decoder(info)
        asked = np.vstack([np.column_stack([w.frames, w.crops, w.animals]) for w in windows])
        # A row is a frame number, a crop and an animal's box.
        self.rows, inverse = np.unique(asked, axis=0, return_inverse=True)
        self.rows_of_window = inverse.reshape(len(windows), -1)

    def crops(self, extractors: Extractors, compute: Compute) -> Iterator[dict[str, np.ndarray]]:
        """Blocks of rows in turn: for each picture stream, uint8 [rows, size, size, channels]."""
        frames = self._frames()
        count = int(np.clip(CHUNK_PIXELS // (self.info.width * self.info.height), 1, CHUNK_FRAMES))
        with ThreadPoolExecutor(1) as decoding:
            upcoming = decoding.submit(lambda: list(islice(frames, count)))
            while chunk := upcoming.result():
                upcoming = decoding.submit(lambda: list(islice(frames, count)))
                yield {
                    name: _extract(extractor, chunk, size, compute)
                    for name, (extractor, size) in extractors.items()
                    if isinstance(extractor, Extractor)
                }

    def clips(
        self, extractors: Extractors, compute: Compute
    ) -> Iterator[tuple[int, dict[str, np.ndarray]]]:
        """Each window's number and clips, as soon as it is whole. Only open windows are held."""
        order = np.argsort(self.rows_of_window.max(1), kind="stable").tolist()
        arrays = {
            name: window_arrays(extractor, self.info, self._spans(order), size, compute)
            for name, (extractor, size) in extractors.items()
            if isinstance(extractor, WindowExtractor)
        }
        pictures = self._pictures(extractors, compute, order)
        for window in order:
            clips = next(pictures) if len(arrays) < len(extractors) else {}
            yield window, clips | {name: next(each) for name, each in arrays.items()}

    def _spans(self, order: Sequence[int]) -> list[Span]:
        windows, times = (self.windows[number] for number in order), self.info.times
        return [Span(w.start_s, w.end_s, w.frames, times[w.frames], w.followed) for w in windows]

    def _pictures(
        self, extractors: Extractors, compute: Compute, order: list[int]
    ) -> Iterator[dict[str, np.ndarray]]:
        uses = np.bincount(self.rows_of_window.ravel())
        waiting = order[::-1]
        held: dict[int, dict[str, np.ndarray]] = {}
        done = 0
        for block in self.crops(extractors, compute):
            for crops in zip(*block.values(), strict=True):
                held[done] = dict(zip(block, crops, strict=True))
                done += 1
            while waiting and self.rows_of_window[waiting[-1]].max() < done:
                rows = self.rows_of_window[waiting.pop()].tolist()
                yield {name: np.stack([held[row][name] for row in rows]) for name in block}
                for row in rows:
                    uses[row] -= 1
                    if not uses[row]:
                        del held[row]

    def _frames(self) -> Iterator[Frame]:
        numbers, firsts = np.unique(self.rows[:, 0], return_index=True)
        background = cache(partial(median_image, self.info))
        pairs = frame_pairs(self.decoder, numbers, self.rate)
        for pair, rows in zip(pairs, np.split(self.rows, firsts[1:]), strict=True):
            regions = tuple(Region(tuple(row[1:5]), tuple(row[5:])) for row in rows.tolist())
            yield Frame(self.info.path, *pair, regions, background)


def batches(
    clips: Iterator[tuple[int, dict[str, np.ndarray]]], size: int
) -> Iterator[tuple[list[int], dict[str, np.ndarray]]]:
    while batch := list(islice(clips, size)):
        stacked = {name: np.stack([each[name] for _, each in batch]) for name in batch[0][1]}
        yield [window for window, _ in batch], stacked


def window_arrays(
    extractor: WindowExtractor, info: VideoInfo, spans: list[Span], size: int, compute: Compute
) -> Iterator[np.ndarray]:
    """What it gives for each span, held to its contract."""
    made = iter(extractor.extract(info, spans, size, compute))
    wanted = tuple(extractor.shape(len(spans[0].frames), size))
    for span in spans:
        array = np.asarray(next(made, ()), np.float32)
        if array.shape != wanted or not np.isfinite(array).all():
            gave = "NaN or infinity" if array.shape == wanted else f"the shape {array.shape}"
            raise PluginError(
                f"{type(extractor).__name__} gave {gave} at {span.start_s:.1f} s of "
                f"{info.path.name}; it must give a finite array of {wanted} for every span."
            )
        yield array


def _extract(extractor: Extractor, frames: list[Frame], size: int, compute: Compute) -> np.ndarray:
    crops = np.concatenate(extractor.extract(frames, size, compute))
    wanted = (sum(len(frame.regions) for frame in frames), size, size, extractor.channels)
    if crops.shape != wanted or crops.dtype != np.uint8:
        raise PluginError(
            f"{type(extractor).__name__} gave {crops.dtype} {crops.shape} where uint8 {wanted} "
            "is needed; check its `channels` and the type of what it returns."
        )
    return crops
