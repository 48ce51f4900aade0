"""One video, from its file to its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from apezoo.data.tracks import Track
from apezoo.data.video import VideoInfo, probe
from apezoo.errors import DataError
from apezoo.inference.bouts import find_bouts
from apezoo.inference.boxes import MOST_ASTRAY, Boxes, made_for_another
from apezoo.inference.description import ModelDescription
from apezoo.inference.predictor import Predictor, ScoredWindows
from apezoo.inference.record import Status, VideoResult, track_arrays


@dataclass(frozen=True)
class Pipeline:
    predictor: Predictor
    model: ModelDescription

    def run(self, name: str, path: Path, boxes: Boxes | None) -> VideoResult:
        """Without boxes, whole frames are scored."""
        info = probe(path)
        tracks = None if boxes is None else tracks_within(info, boxes.tracks(info))
        return self._result(name, info, tracks or [], self.predictor.score(info, tracks))

    def _result(
        self, name: str, info: VideoInfo, tracks: Sequence[Track], scored: ScoredWindows
    ) -> VideoResult:
        place = {track.id: n for n, track in enumerate(tracks)}
        places = np.array([place.get(w.track, -1) for w in scored.windows], np.int32)  # type: ignore[arg-type]
        seconds = np.array([(w.start_s, w.end_s) for w in scored.windows]).reshape(-1, 2)
        scores = scored.scores.astype(np.float32)
        if not np.isfinite(scores).all():
            raise DataError("The model's scores are not numbers; try --precision fp32.")
        bouts = find_bouts(places, seconds, scores, self.model.cutoffs)
        arrays = {
            "times": info.times,
            "window_tracks": places,
            "window_seconds": seconds,
            "scores": scores,
            "embeddings": scored.embeddings.astype(np.float32),
            **{f"bout_{key}": array for key, array in bouts._asdict().items()},
            **track_arrays(tracks),
        }
        return VideoResult(
            name,
            info.path,
            *_status(info, scored),
            info.frames,
            info.duration,
            info.width,
            info.height,
            info.frame_rate,
            [(t.id, t.category, t.confidence and float(t.confidence)) for t in tracks],
            arrays=arrays,
        )


def _status(info: VideoInfo, scored: ScoredWindows) -> tuple[Status, str]:
    if info.damage:
        return "partial", f"Only the {info.frames} readable frames are used: {info.damage}."
    if scored.lost_frames:
        return "partial", f"{scored.lost_frames} frames are damaged; their neighbours stand in."
    return "ok" if scored.windows else "no_animals", ""


def tracks_within(info: VideoInfo, tracks: Sequence[Track]) -> list[Track]:
    """Without the boxes that lie beyond the video's end or edges."""
    if len({track.id for track in tracks}) < len(tracks):
        raise DataError(f"Two tracks of {info.path.name} have one id; give each its own.")
    kept, astray, total = [], 0, 0
    for track in tracks:
        frames, boxes = np.asarray(track.frames), np.asarray(track.boxes, float)
        if boxes.shape != (len(frames), 4) or (np.diff(frames, prepend=-1) <= 0).any():
            raise DataError(f"Track {track.id} needs rising frames from 0, and a box for each.")
        in_time = frames < info.frames
        corners = np.maximum(boxes[:, :2], 0), np.minimum(boxes[:, 2:], [info.width, info.height])
        seen = in_time & (corners[0] < corners[1]).all(1)
        counted = in_time.sum() if info.damage else len(frames)
        astray, total = astray + counted - seen.sum(), total + counted
        if seen.any():
            kept.append(replace(track, id=str(track.id), frames=frames[seen], boxes=boxes[seen]))
    if astray > MOST_ASTRAY * total:
        raise DataError(made_for_another(info))
    return kept
