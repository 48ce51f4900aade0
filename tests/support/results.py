"""Results folders with known content, written without a model."""

import numpy as np

from apezoo.ethogram import Ethogram
from apezoo.results.bouts import find_bouts
from apezoo.results.findings import Results
from apezoo.results.model_description import ModelDescription
from apezoo.results.store_layout import Run, result_file
from apezoo.results.stored_result import write_result
from apezoo.results.video_result import Origin, VideoResult, track_arrays
from apezoo.storage import fingerprint
from apezoo.video.decoding import probe
from apezoo.video.tracks import Track
from support.labels import film

LABELS = ["sitting", "walking", "tool_use"]


def describe(labels=LABELS, multi_label=False, status="trained"):
    ethogram = Ethogram.of(labels, multi_label=multi_label)
    return ModelDescription(
        name="made-up", status=status, ethogram=ethogram, input="crops", sampling="1 s windows"
    )


def sure_of(*classes, score=0.9):
    """A row of scores for each window, over three classes."""
    return np.where(np.eye(3)[list(classes)], score, (1 - score) / 2)


def walker(name, first, last, box=(8, 8, 24, 24), step=0, category="bear", confidence=0.8):
    frames = np.arange(first, last + 1)
    boxes = np.add(box, np.outer(frames - first, [step, 0, step, 0])).astype(float)
    return Track(name, frames, boxes, category, confidence)


def scored(root, name, model, timelines, embeddings=None, content=""):
    """`timelines` pairs a track, or None for the whole frame, with scores for equal windows.

    A video that does not exist counts as 4 s of 64x48 at 10 frames a second.
    """
    times, width, height, rate = np.arange(40) / 10, 64, 48, 10.0
    if (root / name).is_file():
        info = probe(root / name)
        times, width, height, rate = info.times, info.width, info.height, info.frame_rate
        content = content or fingerprint(root / name)
    edges = np.append(times, times[-1] + 1 / rate)
    tracks = [track for track, _ in timelines if track]
    places, seconds = [], []
    for place, (track, rows) in enumerate(timelines):
        first, last = (track.frames[0], track.frames[-1] + 1) if track else (0, -1)
        cuts = np.linspace(edges[first], edges[last], len(rows) + 1)
        places += [place if track else -1] * len(rows)
        seconds += np.stack([cuts[:-1], cuts[1:]], 1).tolist()
    places, seconds = np.array(places, np.int32), np.array(seconds).reshape(-1, 2)
    scores = np.vstack([np.zeros((0, len(model.labels))), *(rows for _, rows in timelines)])
    bouts = find_bouts(places, seconds, scores, model.cutoffs)
    arrays = {
        "times": times,
        "window_tracks": places,
        "window_seconds": seconds,
        "scores": scores.astype(np.float32),
        "embeddings": np.asarray(scores if embeddings is None else embeddings, np.float32),
        **{f"bout_{key}": array for key, array in bouts._asdict().items()},
        **track_arrays(tracks),
    }
    status = "ok" if timelines else "no_animals"
    facts = len(times), float(edges[-1]), width, height, rate
    names = [(track.id, track.category, track.confidence) for track in tracks]
    return VideoResult(
        name, root / name, status, "", *facts, names, Origin(content=content), arrays
    )


def failed(root, name, message="It is empty (0 bytes); copy it from the camera again."):
    return VideoResult(name, root / name, "failed", message)


def store(folder, root, model, videos):
    Run(root=str(root), model=model, settings={}).placed(root, folder).write(folder)
    for video in videos:
        write_result(video, result_file(folder, video.name))
    return Results(folder)


def survey(folder, animals=None):
    """Two cameras' 4 s videos. `animals` replaces the timelines of north/pair.mp4."""
    root, model = folder / "videos", describe(status="zero-shot")
    pair = [
        (walker("1", 0, 39, (0, 2, 10, 14), step=0.3), sure_of(1, 1, 1, 0)),
        (walker("2", 10, 39, (22, 0, 32, 16)), sure_of(0, 0, 0)),
    ]
    timelines = {
        "north/pair.mp4": animals or pair,
        "north/tool.mp4": [(walker("1", 0, 39, (4, 2, 20, 14)), sure_of(0, 0, 2, 0))],
        "south/blank.mp4": [],
        "south/unsure.mp4": [(walker("1", 0, 39, (4, 2, 20, 14)), sure_of(0, 0, score=0.4))],
    }
    for number, name in enumerate(timelines):
        if not (root / name).exists():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            film(root / name, 4, shade=4 * number)
    videos = [scored(root, name, model, each) for name, each in timelines.items()]
    return store(folder / "out", root, model, [*videos, failed(root, "south/broken.mp4")])
