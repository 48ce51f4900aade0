"""Scoring one video's windows, with the preprocessing that training used."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from apezoo.errors import DataError
from apezoo.evaluation.answers import answer, joined
from apezoo.evaluation.calibration import calibrate
from apezoo.model.recogniser import Recogniser
from apezoo.video.crop_plan import CropPlan, batches
from apezoo.video.decoding import VideoInfo
from apezoo.video.motion_crops import cropped_to, focus_on_motion
from apezoo.video.tracks import Track, longest_gap
from apezoo.video.windows import Window, cut_windows, seconds_of

# Frames a second. Footage is also scored down to a third of the model's own rate.
SLOWEST_MOTION, SLOWEST_VIDEO = 5.0, 0.5


@dataclass(frozen=True, eq=False)
class ScoredWindows:
    windows: list[Window]
    scores: np.ndarray
    """Calibrated, [windows, classes]."""
    embeddings: np.ndarray
    lost_frames: int = 0
    """Frames that could not be decoded; their neighbours stood in."""


@dataclass(frozen=True)
class Predictor:
    recogniser: Recogniser
    temperature: float = 1.0

    def require_fast_enough(self, info: VideoInfo) -> None:
        recogniser, sampling = self.recogniser, self.recogniser.spec.sampling
        moves = not sampling.spread and any(
            recogniser.stream(name).needs_motion for name in recogniser.spec.streams
        )
        least = min(
            (sampling.frame_rate or 0) / sampling.stride / 3,
            SLOWEST_MOTION if moves else SLOWEST_VIDEO,
        )
        if moves and least and info.frames == 1:
            raise DataError(
                f"{info.path.name} is a single picture, and this model needs motion; leave it out."
            )
        if info.frames > 1 and info.frame_rate < least:
            cause = "this model needs motion" if moves else "what happened between them is unseen"
            raise DataError(
                f"{info.path.name} has {info.frame_rate:.3g} frames a second, and {cause}; it is "
                f"not scored below {least:.2g}, so leave it out or use a model made for that rate."
            )

    def unsure(self, scores: np.ndarray) -> np.ndarray:
        """With several labels at once, low scores only say that a behaviour is absent."""
        limit = 0 if self.recogniser.labels.multi_label else self.recogniser.head.unsure_below
        return scores.max(1) < limit

    def windows(self, info: VideoInfo, tracks: Sequence[Track] | None) -> list[Window]:
        """Covering the whole video, or the whole of each track."""
        sampling = self.recogniser.spec.sampling
        if tracks is None:
            windows = cut_windows(info, sampling, (0, info.duration), cover=True)
            if sampling.focus == "motion":
                return cropped_to(windows, focus_on_motion(info, windows, sampling))
            return windows
        windows = []
        for track in tracks:
            for first, last in track.stretches(longest_gap(info.frame_rate)):
                if first < info.frames:
                    seconds = seconds_of(info, first, min(last, info.frames - 1))
                    windows += cut_windows(info, sampling, seconds, track, cover=True)
        return windows

    def score(self, info: VideoInfo, tracks: Sequence[Track] | None) -> ScoredWindows:
        return self.score_windows(info, self.windows(info, tracks))

    def score_windows(self, info: VideoInfo, windows: list[Window]) -> ScoredWindows:
        recogniser = self.recogniser.eval()
        if not windows:
            return ScoredWindows([], np.zeros((0, len(recogniser.labels.names))), np.zeros((0, 0)))
        plan = CropPlan(info, windows, recogniser.spec.sampling.frame_rate)
        clips = plan.clips(recogniser.extractors(), recogniser.compute)
        order, parts = [], []
        for numbers, batch in batches(clips, recogniser.batch_size):
            order += numbers
            parts.append(answer(recogniser, {k: torch.from_numpy(v) for k, v in batch.items()}))
        answers = joined(parts, order)
        scores = calibrate(answers.scores, self.temperature, recogniser.labels.multi_label)
        return ScoredWindows(windows, scores, answers.embeddings, len(plan.decoder.lost))
