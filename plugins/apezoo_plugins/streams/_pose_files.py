"""Finding and reading the keypoints that DeepLabCut or SLEAP wrote beside a video."""

import io
import os
import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from apezoo.plugin_api import DataError, PluginError, VideoInfo, did_you_mean, read_text, some

# Decoders differ by a few frames in where they think that a video ends.
SPARE_FRAMES = 5
COORDINATES = ["x", "y", "likelihood"]


def pose_file(video: Path, ending: str) -> Path:
    """`ending` is the end of its name before the suffix, to choose among several."""
    stem, suffix = re.escape(video.stem), re.escape(video.suffix)
    pattern = re.compile(
        rf"{stem}((DLC|DeepCut).*\.(csv|h5)|({suffix})?((\.predictions)?\.slp|\.analysis\.h5))"
    )
    found = list(filter(pattern.fullmatch, _names_from(video)))
    deeplabcut_h5 = [name for name in found if name.endswith(".h5") and ".analysis." not in name]
    # DeepLabCut also writes the lengths of bones, under such a name.
    usable = [
        video.with_name(name)
        for name in found
        if name not in deeplabcut_h5 and not name.endswith("_skeleton.csv")
    ]
    usable = [path for path in usable if path.stem.endswith(ending)]
    if len(usable) == 1:
        return usable[0]
    if usable:
        raise DataError(
            f"{video.name} has several keypoint files ({some(path.name for path in usable)}); set "
            "the keypoints stream's `ending` to the end of one's name, such as _filtered."
        )
    if deeplabcut_h5:
        raise DataError(
            f"{deeplabcut_h5[0]} is not read, since opening such a file can run code; write it as "
            "CSV with deeplabcut.analyze_videos_converth5_to_csv."
        )
    raise DataError(
        f"{video.name} has no keypoint file{f' ending in {ending}' * bool(ending)}; put "
        f"{video.stem}DLC_*.csv, {video.stem}.slp or {video.name}.predictions.slp beside it."
    )


def _names_from(video: Path) -> list[str]:
    """The names beside it that start as its own does."""
    status = video.parent.stat()
    names = _listing(video.parent, status.st_mtime_ns, status.st_size)
    following = islice(names, bisect_left(names, video.stem), None)
    return list(takewhile(lambda name: name.startswith(video.stem), following))


# Listing a folder for each of its videos would take quadratic time.
@lru_cache(maxsize=8)
def _listing(folder: Path, *stamp: int) -> list[str]:
    return sorted(os.listdir(folder))  # noqa: PTH208


def read_poses(path: Path, points: Sequence[str], video: VideoInfo) -> np.ndarray:
    """x, y and confidence, [frames, animals, points, 3], with NaN where a point is missing."""
    names, poses = _deeplabcut(path, video) if path.suffix == ".csv" else _sleap(path, video)
    for point in points:
        if point not in names:
            raise DataError(f"{path.name} has no point '{point}'; {did_you_mean(point, names)}")
    poses = poses[: video.frames, :, [names.index(point) for point in points]].astype(np.float32)
    sure = poses[poses[..., 2] > 0.5][:, :2]
    if len(sure) and (sure > [video.width, video.height]).any(1).mean() > 0.25:
        raise DataError(
            f"Many points of {path.name} lie outside the {video.width} by {video.height} frame of "
            f"{video.path.name}; find them again in that very file."
        )
    missing = ((0, video.frames - len(poses)), (0, int(not poses.shape[1])), (0, 0), (0, 0))
    return np.pad(poses, missing, constant_values=np.nan)


def _deeplabcut(path: Path, video: VideoInfo) -> tuple[list[str], np.ndarray]:
    """With pandas, as DeepLabCut itself reads them; several animals add a row of headings."""
    lines = read_text(path).strip().splitlines()
    try:
        depth = 4 if "individuals" in lines[1] else 3
        # A spreadsheet may have changed what follows the first word.
        layout = {"sep": lines[0].replace('"', "")[len("scorer")], "skipinitialspace": True}
        text = io.StringIO("\n".join(lines))
        table = pd.read_csv(text, header=list(range(depth)), index_col=0, **layout).dropna(
            how="all"
        )
        table.index = table.index.astype(int)
        columns = table.columns.to_frame()
        animals = columns["individuals"] if depth == 4 else pd.Series("", columns.index)
        levels = [animals, columns["bodyparts"], columns["coords"]]
        table.columns = pd.MultiIndex.from_arrays(levels)
        if set(levels[2]) != set(COORDINATES):
            raise ValueError("its columns are not x, y and likelihood")
        names = list(levels[1].unique())
        wanted = pd.MultiIndex.from_product([animals.unique(), names, COORDINATES])
        rows = len(lines) - depth
        if (table.index >= rows).any():
            raise ValueError("its frames are not counted from 0")
        poses = table.reindex(index=range(video.frames), columns=wanted).to_numpy(float)
    except (ValueError, KeyError, IndexError, TypeError) as error:
        raise DataError(
            f"{path.name} is not as DeepLabCut writes predictions, with rows for scorer, bodyparts "
            "and coords, then x, y and likelihood for each frame from 0; write it again."
        ) from error
    if abs(rows - video.frames) > SPARE_FRAMES:
        raise _another_video(path, rows, video)
    return names, poses.reshape(video.frames, -1, len(names), 3)


def _sleap(path: Path, video: VideoInfo) -> tuple[list[str], np.ndarray]:
    if not find_spec("sleap_io"):
        raise PluginError(f"Reading {path.name} needs sleap-io; run `pip install sleap-io`.")
    import sleap_io

    try:
        if path.suffix == ".slp":
            labels = sleap_io.load_slp(str(path), open_videos=False)
        else:
            labels = sleap_io.load_analysis_h5(str(path))
        names = labels.skeleton.node_names
    except Exception as error:
        cause = str(error).partition("\n")[0][:80]
        raise DataError(f"{path.name} cannot be read ({cause}); save it again in SLEAP.") from error
    if len({id(frame.video) for frame in labels}) > 1:
        raise DataError(f"{path.name} covers several videos; save one file for each video.")
    frames = max((frame.frame_idx + 1 for frame in labels), default=0)
    if frames > video.frames + SPARE_FRAMES:
        raise _another_video(path, frames, video)
    return names, _instances(labels, frames, len(names))


def _instances(labels: Any, frames: int, points: int) -> np.ndarray:
    """Those of each frame side by side, as tracks that break would each take a column."""
    shown = {frame.frame_idx: frame.user_instances + frame.unused_predictions for frame in labels}
    poses = np.full((frames, max(map(len, shown.values()), default=0), points, 3), np.nan)
    for frame, instances in shown.items():
        for place, instance in enumerate(instances):
            poses[frame, place, :, :2] = instance.numpy()
            # A point that a person placed has no score.
            scored = "score" in instance.points.dtype.names
            poses[frame, place, :, 2] = (
                np.nan_to_num(instance.points["score"], nan=1) if scored else 1
            )
    return poses


def _another_video(path: Path, frames: int, video: VideoInfo) -> DataError:
    return DataError(
        f"{path.name} has {frames} frames, but {video.path.name} has {video.frames}; find the "
        "keypoints again in that very file."
    )
