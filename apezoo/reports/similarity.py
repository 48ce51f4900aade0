"""More like this one: search over the embeddings that `apezoo predict` stored."""

import heapq
from base64 import b64encode
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from apezoo.errors import ConfigError, DataError, some
from apezoo.results.findings import Results
from apezoo.results.video_result import VideoResult

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = ["video", "track", "start_s", "end_s", "behaviour", "similarity"]
SKETCH_WIDTH = 64
SKETCH_FITTED_ON = 1500


def similar(
    results: str | Path | Results,
    video: str | Path,
    *,
    at: float | None = None,
    track: str | int | None = None,
    top: int = 10,
    other_cameras: bool = False,
) -> "DataFrame":
    """The videos most like this one, by the cosine between embeddings, best first.

    Whole clips are compared, unless a second (`at`) or an animal (`track`) is chosen: then each
    other video answers with its nearest window.
    """
    from pandas import DataFrame

    if top < 1:
        raise ConfigError(f"Cannot list {top} videos; ask for one or more.")
    results = results if isinstance(results, Results) else Results(results)
    results.refresh_tables()
    example = results[_name(results, video)]
    wanted = mean_direction(example.embeddings[_chosen_windows(example, at, track)])
    whole, cameras = at is None and track is None, results.recordings

    def candidates() -> Iterator[tuple[float, str, int | None]]:
        for other in results:
            same_camera = cameras[other.name].camera == cameras[example.name].camera
            if other.name == example.name or (other_cameras and same_camera):
                continue
            if not (embeddings := other.embeddings).size:
                continue
            if whole:
                yield float(mean_direction(embeddings) @ wanted), other.name, None
            else:
                cosines = _unit(embeddings) @ wanted
                yield float(cosines.max()), other.name, int(cosines.argmax())

    rows = [
        (name, *_what_happens(results[name], window, results.labels), round(cosine, 4))
        for cosine, name, window in heapq.nlargest(top, candidates(), key=lambda found: found[0])
    ]
    return DataFrame(rows, columns=COLUMNS)


def mean_direction(embeddings: np.ndarray) -> np.ndarray:
    return _unit(_unit(embeddings).mean(0))


def sketches(directions: Mapping[str, np.ndarray]) -> dict[str, object]:
    """A few bytes for each video, between which distances rank nearly as the cosines do."""
    if not directions:
        return {"names": [], "bytes": ""}
    centred = np.array(list(directions.values()), np.float32)
    centred -= centred.mean(0)
    sample = centred[:: -(-len(centred) // SKETCH_FITTED_ON)]
    reduced = centred @ np.linalg.svd(sample, full_matrices=False).Vh[:SKETCH_WIDTH].T
    rounded = np.rint(127 * reduced / max(np.abs(reduced).max(), 1e-9)).astype(np.int8)
    return {"names": list(directions), "bytes": b64encode(rounded.tobytes()).decode()}


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = np.nan_to_num(vectors.astype(np.float32))
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def _name(results: Results, video: str | Path) -> str:
    """A name from the tables, or the path of the file as a shell completes it."""
    path = Path(video).expanduser().resolve()
    if str(video) not in results and path.is_relative_to(root := results.root.resolve()):
        return path.relative_to(root).as_posix()
    return Path(video).as_posix()


def _chosen_windows(video: VideoResult, at: float | None, track: str | int | None) -> np.ndarray:
    if not video.embeddings.size:
        raise DataError(
            f"{video.name} has no scored window (its status is {video.status}); choose another."
        )
    ids, seconds = np.array(video.track_ids(video.window_tracks)), video.window_seconds
    chosen = np.ones(len(ids), bool)
    if track is not None and not (chosen := ids == str(track)).any():
        known = some(name for name, _, _ in video.track_names)
        cure = f"choose from {known}" if known else "it was scored as whole frames"
        raise ConfigError(f"{video.name} has no track '{track}'; {cure}.")
    if at is None:
        return chosen
    now = chosen & (seconds[:, 0] <= at) & (at <= seconds[:, 1])
    if not now.any():
        span = f"{seconds[chosen].min():.1f} to {seconds[chosen].max():.1f} s"
        raise ConfigError(
            f"Nothing was scored at {at:g} s in {video.name}; choose a time within one of its "
            f"bouts, which run from {span}."
        )
    if len(animals := dict.fromkeys(ids[now])) > 1:
        raise ConfigError(
            f"{len(animals)} animals are in view at {at:g} s; choose a track from {some(animals)}."
        )
    return now


def _what_happens(video: VideoResult, window: int | None, labels: list[str]) -> tuple:
    """The track, start, end and highest-scoring behaviour of a window, or of the whole clip."""
    if window is None:
        return "", 0.0, round(video.duration_s, 3), labels[(video.watched @ video.scores).argmax()]
    (track,) = video.track_ids(video.window_tracks[[window]])
    seconds = video.window_seconds[window].astype(float).round(3).tolist()
    return track, *seconds, labels[video.scores[window].argmax()]
