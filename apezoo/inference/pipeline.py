"""One video, from its file to its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from apezoo.errors import DataError
from apezoo.inference.blank_clips import is_blank
from apezoo.inference.window_scores import Predictor, ScoredWindows
from apezoo.results.bouts import find_bouts
from apezoo.results.model_description import ModelDescription
from apezoo.results.video_result import Status, VideoResult, track_arrays
from apezoo.tracking.box_files import TrackSource
from apezoo.tracking.species_choice import SpeciesChoice
from apezoo.video.box_fit import tracks_within
from apezoo.video.clock import read_stamp
from apezoo.video.decoding import VideoInfo, probe
from apezoo.video.reel import reel_of
from apezoo.video.tracks import NOTHING, Naming, Track

Namings = Mapping[str, Naming]
"""By track id; blank for the whole frame."""


@dataclass(frozen=True)
class Pipeline:
    predictor: Predictor
    model: ModelDescription
    species: SpeciesChoice | None = None

    def run(self, name: str, path: Path, boxes: TrackSource | None) -> VideoResult:
        """Without boxes, whole frames are scored."""
        info, compute = probe(path), self.predictor.recogniser.compute
        self.predictor.require_fast_enough(info)
        if boxes is None:
            return self._whole_frames(name, info)
        tracks = tracks_within(info, boxes.tracks(info))
        if self.species:
            tracks = self.species.named(info, tracks, compute)
        namings = {track.id: track.species for track in tracks if track.species}
        studied = [track for track in tracks if not track.species or track.species.study]
        return self._result(name, info, tracks, namings, self.predictor.score(info, studied))

    def _whole_frames(self, name: str, info: VideoInfo) -> VideoResult:
        compute = self.predictor.recogniser.compute
        real = self.model.status != "untrained" and not self.model.generated
        present, namings = not is_blank(info, compute, real=real), {}
        if present and self.species:
            namings[""] = self.species.of_frames(info, compute)
            present = namings[""].study
        return self._result(
            name, info, [], namings, self.predictor.score(info, None if present else [])
        )

    def _result(
        self,
        name: str,
        info: VideoInfo,
        tracks: Sequence[Track],
        namings: Namings,
        scored: ScoredWindows,
    ) -> VideoResult:
        place = {track.id: n for n, track in enumerate(tracks)}
        places = np.array([place.get(w.track, -1) for w in scored.windows], np.int32)  # type: ignore[arg-type]
        seconds = np.array([(w.start_s, w.end_s) for w in scored.windows]).reshape(-1, 2)
        scores = scored.scores.astype(np.float32)
        if not np.isfinite(scores).all():
            raise DataError("The model's scores are not numbers; try --precision fp32.")
        unsure = self.predictor.unsure(scores)
        bouts = find_bouts(places, seconds, scores, self.model.cutoffs, unsure)
        arrays = {
            "times": info.times,
            "window_tracks": places,
            "window_seconds": seconds,
            "window_unsure": unsure,
            "scores": scores,
            "embeddings": scored.embeddings.astype(np.float32),
            **{f"bout_{key}": array for key, array in bouts._asdict().items()},
            **track_arrays(tracks),
        }
        return VideoResult(
            name,
            info.path,
            *_status(info, scored, namings),
            info.frames,
            info.duration,
            info.width,
            info.height,
            info.frame_rate,
            [(t.id, t.category, t.confidence and float(t.confidence)) for t in tracks],
            arrays=arrays,
            track_species=namings,
            stamp=read_stamp(info),
        )


def _status(info: VideoInfo, scored: ScoredWindows, namings: Namings) -> tuple[Status, str]:
    if info.damage:
        return "partial", f"Only the {info.frames} readable frames are used: {info.damage}."
    if lost := max(scored.lost_frames, len(reel_of(info).lost)):
        return "partial", f"{lost} frames are damaged; their neighbours stand in."
    others = any(each.name != NOTHING for each in namings.values())
    return "ok" if scored.windows else "other_animals" if others else "no_animals", ""
