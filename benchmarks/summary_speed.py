"""CPU seconds for the tables and the summary of a large study, made of PanAf500's real bouts.

python benchmarks/summary_speed.py panaf500-bouts.csv FOLDER [CLIPS]

Its places and times are made up, a third of its clips are blank, and its model is right about 85%
of the bouts. A sample of 150 clips is reviewed. The results are left in FOLDER.
"""

import sys
import time
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

import apezoo
from apezoo.results.bouts import find_bouts
from apezoo.results.corrections import write_corrections
from apezoo.results.model_description import ModelDescription
from apezoo.results.store_layout import Run, result_file
from apezoo.results.stored_result import write_result
from apezoo.results.video_result import Origin, VideoResult, track_arrays
from apezoo.video.clock import Stamp
from apezoo.video.tracks import Naming, Track

SITES, CAMERAS, START = ("Pool", "Ridge", "Taï valley"), 4, datetime(2024, 3, 2, 6)


def made_up(name, bouts, labels, random):
    places, ids = pd.factorize(bouts.track.astype(str))
    true = np.array([labels.index(label) for label in bouts.behaviour], int)
    wrong = (true + random.integers(1, len(labels), len(true))) % len(labels)
    scores = np.eye(len(labels), dtype=np.float32)[
        np.where(random.random(len(true)) < 0.85, true, wrong)
    ]
    seconds = bouts[["start", "end"]].to_numpy()
    tracks = [Track(each, np.arange(360), np.tile([9, 9, 99, 99], (360, 1))) for each in ids]
    found = find_bouts(places, seconds, scores, None)._asdict()
    arrays = {"times": np.arange(360) / 24, "window_tracks": places, "window_seconds": seconds}
    arrays |= {
        "scores": scores,
        **track_arrays(tracks),
        **{f"bout_{k}": a for k, a in found.items()},
    }
    moment = START + timedelta(int(random.integers(300)), int(random.integers(12 * 3600)))
    return VideoResult(
        *(name, Path(name), "ok" if tracks else "no_animals", "", 360, 15.0, 720, 404, 24.0),
        [(track.id, "", None) for track in tracks],
        Origin(content=name),
        arrays,
        dict.fromkeys(ids, Naming("chimpanzee", 0.9)),
        Stamp({"ymd": moment.isoformat()}),
    )


def marks_of(video, bouts):
    rows = [(str(b.track), b.start, b.end, [b.behaviour]) for b in bouts.itertuples()]
    for track, start, end, labels in rows or [("", 0, 15, [])]:
        yield {"video": video.name, "footage": video.footage, "track": track, "box": None} | {
            "start": round(1000 * start),
            "end": round(1000 * end),
            "labels": labels,
            "verdict": "corrected" if labels else "excluded",
            "at": 1,
        }


def timed(what, job):
    start = time.process_time()
    result = job()
    print(f"{what}: {time.process_time() - start:.1f} s")
    return result


def main(path, folder, clips=20_000):
    table, folder, random = pd.read_csv(path), Path(folder), np.random.default_rng(0)
    real = [bouts for _, bouts in table.sort_values(["track", "start"]).groupby("video")]
    labels = sorted(set(table.behaviour))
    ethogram = apezoo.Ethogram.of(labels)
    model = ModelDescription(
        name="simulated", status="trained", ethogram=ethogram, input="crops", sampling=""
    )
    Run(root=str(folder / "videos"), model=model, settings={}).write(folder)
    cameras = [f"{site}/cam {n}" for site in SITES for n in range(CAMERAS)]
    truth = {}
    for number in range(int(clips)):
        name = f"{random.choice(cameras)}/{number:05}.AVI"
        truth[name] = table[:0] if random.random() < 1 / 3 else real[random.integers(len(real))]
        write_result(made_up(name, truth[name], labels, random), result_file(folder, name))
    rows = (f"{camera},2024-03-01,2024-12-31\n" for camera in cameras)
    (folder / "cameras.csv").write_text("camera,start,end\n" + "".join(rows), "utf-8")
    timed("The tables", apezoo.Results(folder).write_tables)
    drawn, results = (
        timed("A sample", lambda: apezoo.sample(folder, 150, seed=0)),
        apezoo.Results(folder),
    )
    marks = [mark for name in drawn for mark in marks_of(results[name], truth[name])]
    write_corrections(folder / "corrections.csv", marks, results.root)
    timed(
        "A summary, and the tables again",
        lambda: apezoo.summarise(folder, cameras=folder / "cameras.csv"),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
