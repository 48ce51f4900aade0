"""The tables that are derived from videos' results."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from apezoo.results.csv_files import Row
from apezoo.results.model_description import ModelDescription
from apezoo.results.video_result import VideoResult
from apezoo.video.tracks import Naming

Videos = Iterable[VideoResult]

_STRETCH = ("video", "track", "start_s", "end_s", "behaviour", "score")
_BUDGET = ("behaviour", "bouts", "seconds", "observed_s", "share", "footage_s")
UNSURE = "unsure"


def class_columns(labels: Sequence[str]) -> list[str]:
    """Each class's heading in the windows table: its name, unless a fixed column has that."""
    columns: list[str] = []
    for label in labels:
        if label.casefold() in _STRETCH:
            while label in labels:
                label += " (class)"
        columns.append(label)
    return columns


def _videos(videos: Videos, model: ModelDescription) -> Iterator[Row]:
    yield (
        "video",
        "status",
        "frames",
        "duration_s",
        "width",
        "height",
        "message",
        "species",
        "species_score",
    )
    for video in videos:
        facts = video.frames, round(video.duration_s, 3), video.width, video.height
        yield (
            video.name,
            video.status,
            *(facts if video.frames else [None] * 4),
            video.message,
            *_species(video.species),
        )


def _windows(videos: Videos, model: ModelDescription) -> Iterator[Row]:
    labels, cutoffs = model.labels, model.cutoffs
    yield *_STRETCH, *class_columns(labels)
    for video in videos:
        scores, tracks = video.scores, video.track_ids(video.window_tracks)
        for track, unsure, seconds, exact, shown in zip(
            tracks,
            video.unsure,
            _rounded(video.window_seconds, 3),
            scores,
            _rounded(scores, 6),
            strict=True,
        ):
            best = int(exact.argmax())
            named = [best]
            if cutoffs is not None:
                named = [n for n in np.argsort(-exact, kind="stable") if exact[n] >= cutoffs[n]]
            behaviour = UNSURE if unsure else "; ".join(labels[n] for n in named)
            yield video.name, track, *seconds, behaviour, shown[best], *shown


def _bouts(videos: Videos, model: ModelDescription) -> Iterator[Row]:
    labels = model.labels
    yield *_STRETCH, "duration_s"
    for video in videos:
        bouts = video.bouts
        for track, seconds, label, score in zip(
            video.track_ids(bouts.tracks),
            _rounded(bouts.seconds, 3),
            bouts.classes,
            _rounded(bouts.scores, 6),
            strict=True,
        ):
            yield video.name, track, *seconds, labels[label], score, round(np.ptp(seconds), 3)


def _tracks(videos: Videos, model: ModelDescription) -> Iterator[Row]:
    yield (
        "video",
        "track",
        "start_s",
        "end_s",
        "observed_s",
        "class",
        "confidence",
        "species",
        "species_score",
    )
    for video in videos:
        places, seconds = video.window_tracks, video.window_seconds
        for place, (name, category, confidence) in enumerate(video.track_names):
            own = slice(*np.searchsorted(places, [place, place + 1]))
            seen = seconds[own] if own.stop > own.start else video.times[video.tracks[place].frames]
            times = np.array([seen.min(), seen.max(), video.watched[own][~video.unsure[own]].sum()])
            sureness = None if confidence is None else round(confidence, 3)
            yield (
                video.name,
                name,
                *_rounded(times, 3),
                category,
                sureness,
                *_species(video.track_species.get(name)),
            )


def _species(naming: Naming | None) -> tuple[str, float | None]:
    return (naming.name, round(naming.score, 3)) if naming else ("", None)


class _Budget:
    """Time spent on each behaviour, out of the time for which animals were watched."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = labels
        self.bouts, self.seconds = np.zeros(len(labels), int), np.zeros(len(labels))
        self.observed = self.footage = 0.0
        self.videos = self.failed = 0

    def add(self, video: VideoResult) -> "_Budget":
        np.add.at(self.bouts, video.bouts.classes, 1)
        np.add.at(self.seconds, video.bouts.classes, np.diff(video.bouts.seconds).ravel())
        self.observed += float(video.watched[~video.unsure].sum())
        self.footage += video.duration_s
        self.videos += 1
        self.failed += video.status == "failed"
        return self

    def rows(self) -> Iterator[Row]:
        observed, footage = round(self.observed, 3), round(self.footage, 3)
        for label, bouts, seconds in zip(
            self.labels, self.bouts.tolist(), self.seconds.tolist(), strict=True
        ):
            share = round(seconds / self.observed, 6) if self.observed else None
            yield label, bouts, round(seconds, 3), observed, share, footage


def _video_budgets(videos: Videos, model: ModelDescription) -> Iterator[Row]:
    yield "video", "camera", *_BUDGET
    for video in videos:
        if (budget := _Budget(model.labels).add(video)).observed:
            camera = video.camera
            yield from ((video.name, camera, *row) for row in budget.rows())


def _camera_budgets(videos: Videos, model: ModelDescription) -> Iterator[Row]:
    yield "camera", *_BUDGET, "videos", "failed_videos"
    budgets: dict[str, _Budget] = defaultdict(lambda: _Budget(model.labels))
    for video in videos:
        budgets[video.camera].add(video)
    for camera, budget in sorted(budgets.items()):
        yield from ((camera, *row, budget.videos, budget.failed) for row in budget.rows())


def _rounded(values: np.ndarray, decimals: int) -> list:
    return values.astype(float).round(decimals).tolist()


# Each yields its header, then its rows.
TABLES: dict[str, Callable[[Videos, ModelDescription], Iterator[Row]]] = {
    "windows": _windows,
    "bouts": _bouts,
    "tracks": _tracks,
    "budget_by_video": _video_budgets,
    "budget_by_camera": _camera_budgets,
    "videos": _videos,
}
