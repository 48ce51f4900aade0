"""Scoring one video's windows, with the preprocessing that training used."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from apezoo.evaluation.answers import answer, joined
from apezoo.evaluation.calibration import calibrate
from apezoo.model.recogniser import Recogniser
from apezoo.video.crop_plan import CropPlan, batches
from apezoo.video.decoding import VideoInfo
from apezoo.video.motion_crops import cropped_to, focus_on_motion
from apezoo.video.tracks import Track, longest_gap
from apezoo.video.windows import Window, cut_windows, seconds_of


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
