"""The page's pictures. They are kept with the results, so a later page needs no decoding."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
from PIL import Image

from apezoo.console import progress, say
from apezoo.errors import VideoError
from apezoo.reports.clips import Clip
from apezoo.reports.overlay import probe_unchanged
from apezoo.results.findings import Results
from apezoo.results.store_layout import STORE
from apezoo.results.video_result import VideoResult
from apezoo.storage import atomic_path, digest
from apezoo.video.decoding import Decoder

MOST_PER_CLIP = 8
# Past this many pictures they are made small, so that the page still opens.
MANY = 2000
LONG_SIDE, SMALL_SIDE = 480, 192
QUALITY = 40


def add_stills(results: Results, clips: Sequence[Clip], most: int) -> None:
    """Share `most` pictures among the clips, starting with those at the top of each ranking."""
    chosen = _foremost(clips, len(results.labels))[:most]
    each = min(MOST_PER_CLIP, most // max(len(chosen), 1))
    side = LONG_SIDE if each * len(chosen) <= MANY else SMALL_SIDE
    runs = (run for clip in clips for lane in clip["lanes"] for run in lane["runs"])
    commonness = Counter(label for run in runs for label in run[2])

    def add(clip: Clip) -> str:
        moments = _moments(clip, each, commonness)
        try:
            files = still_files(results.folder, results[clip["name"]], moments, side)
        except VideoError as error:
            return str(error)
        clip["stills"] = [(at, b64encode(file.read_bytes()).decode()) for at, file in files.items()]
        return ""

    with ThreadPoolExecutor(4) as pool:
        done = progress(pool.map(add, chosen), "Making thumbnails", total=len(chosen), unit="video")
        faults = list(filter(None, done))
    if faults:
        say(f"Videos without a thumbnail: {len(faults)}. {faults[0]}")


def _foremost(clips: Sequence[Clip], classes: int) -> list[Clip]:
    """In turn: the next doubtful track, the next close call, and each behaviour's next best."""
    readable = [clip for clip in clips if clip["status"] != "failed"]
    keys = np.zeros((len(readable), classes + 2))
    for row, clip in zip(keys, readable, strict=True):
        for lane in clip["lanes"]:
            doubtful = lane.get("naming", {}).get("doubtful", False)
            doubt = max((run[5] for run in lane["runs"] if run[3] != "unwatched"), default=0)
            peaks = [score for score, _ in lane.get("peaks", [(0, 0)] * classes)]
            np.maximum(row, [doubtful, doubt, *peaks], out=row)
    rankings = np.argsort(-keys, axis=0, kind="stable")
    ranked = rankings[np.take_along_axis(keys, rankings, 0) > 0].tolist()
    return [readable[n] for n in dict.fromkeys([*ranked, *range(len(readable))])]


def _moments(clip: Clip, count: int, commonness: Counter[int]) -> list[float]:
    """One in the rarest bout, then one for each animal in turn, then evenly spread."""
    in_turn = zip_longest(*(lane["runs"] for lane in clip["lanes"]))
    runs = list(filter(None, chain.from_iterable(in_turn)))
    rarest = min((label for run in runs for label in run[2]), key=commonness.__getitem__, default=0)
    runs.sort(key=lambda run: rarest not in run[2])
    # Early in a bout, because decoding must start from the beginning.
    wanted = [min((start + end) / 2, start + 1000) for start, end, *_ in runs]
    wanted += ((np.arange(count) + 0.5) * clip["length"] / count).tolist()
    moments: list[float] = []
    for moment in wanted:
        if len(moments) < count and all(
            abs(moment - other) > clip["length"] / (2 * count) for other in moments
        ):
            moments.append(moment)
    return moments


def still_files(
    folder: Path, video: VideoResult, moments: Sequence[float], side: int = LONG_SIDE
) -> dict[int, Path]:
    """WebP files of the frames at these moments, by their own times. Both are milliseconds."""
    times = 1000 * video.times
    frames = np.minimum(np.searchsorted(times, moments), len(times) - 1).tolist()
    key = digest(video.name, video.origin.content, side)
    files = {frame: folder / STORE / "stills" / f"{key}-{frame}.webp" for frame in frames}
    if missing := sorted(frame for frame, file in files.items() if not file.is_file()):
        scale = min(side / max(video.width, video.height), 1)
        size = max(round(video.width * scale), 1), max(round(video.height * scale), 1)
        for frame, pixels in Decoder(probe_unchanged(video), size, leap=True).images(missing):
            with atomic_path(files[frame]) as scratch:
                Image.fromarray(pixels).save(scratch, "webp", quality=QUALITY, method=2)
    return {round(times[frame]): file for frame, file in files.items()}
