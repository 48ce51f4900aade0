"""The tables that are derived from videos' answers."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np

from apezoo.results.csv_files import Row
from apezoo.results.lanes import Lane
from apezoo.results.model_description import ModelDescription
from apezoo.results.recordings import Recording
from apezoo.results.resolution import Answer
from apezoo.results.tally import Bout, Tally, bouts_of, one_source
from apezoo.results.video_result import VideoResult

_STRETCH = "video track start_s end_s behaviour score"
_BUDGET = "behaviour bouts seconds observed_s share footage_s"
_STANDING = "unsure_s reviewed_s species source"
UNSURE = "unsure"

TABLES = {
    "windows": _STRETCH,
    "bouts": f"{_STRETCH} duration_s species source",
    "tracks": "video track start_s end_s observed_s class confidence species species_score "
    "unsure_s source",
    "budget_by_video": f"video camera {_BUDGET} {_STANDING}",
    "budget_by_camera": f"camera {_BUDGET} videos failed_videos {_STANDING}",
    "videos": "video status frames duration_s width height message species species_score "
    "camera site recorded_at time_source source",
}


def class_columns(labels: Sequence[str]) -> list[str]:
    """Each class's heading in the windows table: its name, unless a fixed column has that."""
    columns: list[str] = []
    for label in labels:
        if label.casefold() in _STRETCH.split():
            while label in labels:
                label += " (class)"
        columns.append(label)
    return columns


def table_rows(
    wanted: Collection[str],
    answers: Iterable[tuple[Answer, Recording]],
    model: ModelDescription,
    kinds: Mapping[str, str],
) -> Iterator[tuple[str, Iterable[Row]]]:
    """A table's name and some of its rows, headers first, in one pass over the videos."""
    for table in wanted:
        classes = class_columns(model.labels) if table == "windows" else ()
        yield table, [(*TABLES[table].split(), *classes)]
    budgets: dict[str, Tally] = defaultdict(Tally)
    seen: dict[str, set[str]] = defaultdict(set)
    for answer, recording in answers:
        name, camera, bouts = answer.video.name, recording.camera, bouts_of(answer)
        tally = Tally.of(answer, bouts)
        budgets[camera].add(tally)
        species = {lane.species for lane in answer.lanes if lane.study and lane.spans}
        seen[camera] |= species
        rows = {
            "windows": _windows(answer.video, model),
            "bouts": _bouts(name, bouts),
            "tracks": _tracks(answer),
            "budget_by_video": _budget((name, camera), (), tally, species, kinds),
            "videos": _video(answer, recording, tally),
        }
        if not (tally.observed or tally.unsure or bouts):
            del rows["budget_by_video"]
        yield from ((table, rows[table]) for table in wanted if table in rows)
    for camera, tally in sorted(budgets.items()) if "budget_by_camera" in wanted else ():
        counts = tally.videos, int(tally.failed)
        yield "budget_by_camera", _budget((camera,), counts, tally, seen[camera], kinds)


def _video(answer: Answer, recording: Recording, tally: Tally) -> Iterator[Row]:
    video = answer.video
    facts = video.frames, round(video.duration_s, 3), video.width, video.height
    yield (
        video.name,
        answer.status,
        *(facts if video.frames else [None] * 4),
        video.message,
        *_species(answer.foremost),
        recording.camera,
        recording.site,
        recording.when,
        recording.time_source,
        "coding" if answer.coding and answer.coding.whole else one_source(tally.sources),
    )


def _windows(video: VideoResult, model: ModelDescription) -> Iterator[Row]:
    labels, cutoffs, scores = model.labels, model.cutoffs, video.scores
    for track, unsure, seconds, exact, shown in zip(
        video.track_ids(video.window_tracks),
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


def _bouts(name: str, bouts: Iterable[Bout]) -> Iterator[Row]:
    for bout in bouts:
        start, end = (round(1000 * seconds) / 1000 for seconds in (bout.start, bout.end))
        score, length = bout.score and round(bout.score, 6), round(end - start, 3)
        yield name, bout.track, start, end, bout.behaviour, score, length, bout.species, bout.source


def _tracks(answer: Answer) -> Iterator[Row]:
    video = answer.video
    for lane in answer.lanes:
        edges = [answer.seconds(edge) for span in (*lane.runs, *lane.spans) for edge in span[:2]]
        category, confidence = "", None
        if lane.tracked:
            _, category, confidence = video.track_names[lane.place or 0]
            edges = edges or video.times[video.tracks[lane.place or 0].frames].tolist()
        if not (lane.id and edges):
            continue
        observed, unsure = (
            round(sum((answer.length(span) for span in lane.spans if span.state == state), 0.0), 3)
            for state in ("observed", "unsure")
        )
        yield (
            video.name,
            lane.id,
            *_rounded(np.array([min(edges), max(edges)]), 3),
            observed,
            category,
            confidence and round(confidence, 3),
            *_species(lane),
            unsure,
            one_source(span.source for span in lane.spans),
        )


def _species(lane: Lane | None) -> tuple[str, float | None]:
    return (
        (lane.species, lane.species_score and round(lane.species_score, 3)) if lane else ("", None)
    )


def _budget(
    first: Row, counts: Row, tally: Tally, species: set[str], kinds: Mapping[str, str]
) -> Iterator[Row]:
    observed, footage = round(tally.observed, 3), round(tally.footage, 3)
    last = (
        *counts,
        round(tally.unsure, 3),
        round(tally.reviewed, 3),
        "; ".join(sorted(species - {""})),
        one_source(tally.sources),
    )
    for label, kind in kinds.items():
        seconds = tally.seconds.get(label, 0.0)
        share = round(seconds / tally.observed, 6) if tally.observed and kind != "point" else None
        yield *first, label, tally.bouts[label], round(seconds, 3), observed, share, footage, *last


def _rounded(values: np.ndarray, decimals: int) -> list:
    return values.astype(float).round(decimals).tolist()
