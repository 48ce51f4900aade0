"""A made-up study whose truth is known, and a reviewer who always gives it."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from apezoo.results.corrections import write_corrections
from apezoo.results.findings import Results
from apezoo.video.clock import Stamp
from apezoo.video.tracks import Naming
from support.results import LABELS, describe, scored, store, sure_of, walker

CHIMPANZEE = Naming("chimpanzee", 0.9)


def mark(video, track="", start=0, end=4000, labels=(), at=1, **fields):
    verdict = "corrected" if labels else "excluded"
    return {
        "video": video.name,
        "footage": video.footage,
        "track": track,
        "start": start,
        "end": end,
        "labels": list(labels),
        "box": None,
        "verdict": verdict,
        "at": at,
    } | fields


def correct(results, marks, name="corrections.csv"):
    write_corrections(results.folder / name, marks, results.root)
    return Results(results.folder)


def clocked(video, moment):
    return replace(video, stamp=Stamp({"ymd": moment.isoformat()}))


def study(folder, clips=120, seed=0, cameras=6):
    """A fifth of the clips are blank. Of the sitting, the model calls half walking."""
    random, model, root = np.random.default_rng(seed), describe(), folder / "videos"
    videos, truth = [], {}
    for number in range(clips):
        camera = number % cameras
        name = f"{('east', 'west')[camera % 2]}/cam{camera}/{number:05}.mp4"
        truth[name] = None if random.random() < 0.2 else random.choice(3, p=[0.6, 0.37, 0.03])
        guess = 1 if truth[name] == 0 and random.random() < 0.5 else truth[name]
        timelines = [] if guess is None else [(walker("1", 0, 39), sure_of(guess, guess))]
        video = scored(root, name, model, timelines, content=f"{seed} {number:05}")
        video = replace(video, track_species={"1": CHIMPANZEE} if timelines else {})
        moment = timedelta(days=int(random.integers(20)), seconds=int(random.integers(43200)))
        videos.append(clocked(video, datetime(2024, 3, 2, 6) + moment))
    return store(folder / "results", root, model, videos), truth


def review(results, truth, names, file="corrections.csv"):
    marks = [
        mark(results[n]) if truth[n] is None else mark(results[n], "1", labels=[LABELS[truth[n]]])
        for n in names
    ]
    return correct(results, marks, file)
