"""One video, from its file to its result."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from apezoo.errors import DataError
from apezoo.inference.window_scores import Predictor, ScoredWindows
from apezoo.results.bouts import find_bouts
from apezoo.results.model_description import ModelDescription
from apezoo.results.video_result import Status, VideoResult, track_arrays
from apezoo.tracking.box_files import TrackSource
from apezoo.video.box_fit import tracks_within
from apezoo.video.clock import read_stamp
from apezoo.video.decoding import VideoInfo, probe
from apezoo.video.tracks import Track


@dataclass(frozen=True)
class Pipeline:
    predictor: Predictor
    model: ModelDescription

    def run(self, name: str, path: Path, boxes: TrackSource | None) -> VideoResult:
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
            stamp=read_stamp(info),
        )


def _status(info: VideoInfo, scored: ScoredWindows) -> tuple[Status, str]:
    if info.damage:
        return "partial", f"Only the {info.frames} readable frames are used: {info.damage}."
    if scored.lost_frames:
        return "partial", f"{scored.lost_frames} frames are damaged; their neighbours stand in."
    return "ok" if scored.windows else "no_animals", ""
