"""The page's pictures. They are kept with the results, so a later page needs no decoding."""

from base64 import b64encode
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
from apezoo.results.findings import STORE, Results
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

    def add(clip: Clip) -> str:
        try:
            video = results[clip["name"]]
            clip["stills"] = _stills(results.folder, video, _moments(clip, each), side)
        except VideoError as error:
            return str(error)
        return ""

    with ThreadPoolExecutor(4) as pool:
        done = progress(pool.map(add, chosen), "Making thumbnails", total=len(chosen), unit="video")
        faults = list(filter(None, done))
    if faults:
        say(f"Videos without a thumbnail: {len(faults)}. {faults[0]}")


def _foremost(clips: Sequence[Clip], classes: int) -> list[Clip]:
    scored = [clip for clip in clips if clip["lanes"]]
    keys = [[c.get("rarity", 0), c["doubt"], *(peak[0] for peak in c["peaks"])] for c in scored]
    rankings = np.argsort(-np.reshape(keys, (-1, classes + 2)), axis=0, kind="stable")
    blanks = [clip for clip in clips if not clip["lanes"] and clip["status"] != "failed"]
    return [scored[n] for n in dict.fromkeys(rankings.ravel().tolist())] + blanks


def _moments(clip: Clip, count: int) -> list[float]:
    """In seconds: one in the rarest bout, then one for each animal in turn, then evenly spread."""
    in_turn = zip_longest(*(lane["runs"] for lane in clip["lanes"]))
    runs = list(filter(None, chain.from_iterable(in_turn)))
    runs.sort(key=lambda run: clip.get("rarest") not in run[2])
    # Early in a bout, because decoding must start from the beginning.
    wanted = [min((start + end) / 2, start + 1000) for start, end, *_ in runs]
    wanted += ((np.arange(count) + 0.5) * clip["length"] / count).tolist()
    moments: list[float] = []
    for moment in wanted:
        if len(moments) < count and all(
            abs(moment - other) > clip["length"] / (2 * count) for other in moments
        ):
            moments.append(moment)
    return [moment / 1000 for moment in moments]


def _stills(
    folder: Path, video: VideoResult, moments: list[float], side: int
) -> list[tuple[int, str]]:
    """Milliseconds and WebP in base64."""
    times = video.times
    frames = np.minimum(np.searchsorted(times, moments), len(times) - 1).tolist()
    key = digest(video.name, video.origin.content, side)
    files = {frame: folder / STORE / "stills" / f"{key}-{frame}.webp" for frame in frames}
    if missing := sorted(frame for frame, file in files.items() if not file.is_file()):
        scale = min(side / max(video.width, video.height), 1)
        size = max(round(video.width * scale), 1), max(round(video.height * scale), 1)
        for frame, pixels in Decoder(probe_unchanged(video), size).images(missing):
            with atomic_path(files[frame]) as scratch:
                Image.fromarray(pixels).save(scratch, "webp", quality=QUALITY, method=2)
    return [
        (round(1000 * times[frame]), b64encode(file.read_bytes()).decode())
        for frame, file in files.items()
    ]
