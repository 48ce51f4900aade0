"""Zero-shot models against checkpoints in real ape footage, and species in the forest clips.

    python benchmarks/zero_shot.py DATA [--split held-out] [--model xclip-zero-shot] [--forest]

DATA is the folder of test data. The checkpoints in ape-checkpoints.csv are model-labelled, from
the frames alone and before any recogniser was run on them. The held-out ones were scored once,
and have been used for tuning since.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import apezoo

CHECKPOINTS = Path(__file__).with_name("ape-checkpoints.csv")
# forest/truth.csv lists those of its own clips.
SEEN_IN_CHIMPS = {"standing", "walking"}


def answer_at(found, time_s, x, y):
    """The behaviour of the study animal whose box holds this place and is centred nearest to it."""
    video = found.video
    frame = int(np.abs(video.times - time_s).argmin())
    place = np.array([x * video.width, y * video.height])
    near = {}
    for track in video.tracks:
        if frame in track.frames and (not track.species or track.species.study):
            low, high = track.boxes_at(np.array([frame]))[0].reshape(2, 2)
            if (low <= place).all() and (place <= high).all():
                near[track.id] = np.abs((low + high) / 2 - place).sum()
    if not near:
        return "missed"
    bouts = found.bouts
    moment = min(video.times[frame] + 1e-3, video.duration_s)
    own = (
        (bouts.track == min(near, key=near.get))
        & (bouts.start_s <= moment)
        & (moment < bouts.end_s)
    )
    return bouts.behaviour[own].iloc[0] if own.any() else "unsure"


def score_checkpoints(predict, data, split):
    points = pd.read_csv(CHECKPOINTS)
    points = points if split == "all" else points[points.split == split].copy()
    truth = pd.read_csv(data / "forest" / "truth.csv", index_col="video").behaviours_seen.dropna()
    seen = {f"forest/{name}": set(names.split(";")) for name, names in truth.items()}
    seconds = Counter()
    for name, own in points.groupby("video"):
        found = predict(data / name)
        points.loc[own.index, "answer"] = [
            answer_at(found, *row) for row in own[["time_s", "x", "y"]].values
        ]
        for behaviour, duration in found.bouts[["behaviour", "duration_s"]].values:
            seconds[behaviour in seen.get(name, SEEN_IN_CHIMPS)] += duration
    return points, seconds[False] / max(seconds.total(), 1e-9)


def print_forest(model, data):
    truth = pd.read_csv(data / "forest" / "truth.csv")
    stills = [(f"stills/{p.name}", p.stem) for p in sorted((data / "forest" / "stills").iterdir())]
    for name, shows in [*truth[["video", "shows"]].values, *stills]:
        video = model.predict(data / "forest" / name).video
        named = f"{video.species.name} {video.species.score:.2f}" if video.species else ""
        print(f"{name:20} {shows:14} {video.status:14} {named}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="zero-shot")
    parser.add_argument("--split", default="all", choices=["development", "held-out", "all"])
    parser.add_argument("--forest", action="store_true", help="Name every forest clip and still.")
    asked = parser.parse_args()
    model = apezoo.load(asked.model)
    if asked.forest:
        return print_forest(model, asked.data)
    points, absent = score_checkpoints(model.predict, asked.data, asked.split)
    print(pd.crosstab([points.scene, points.behaviour], points.answer).to_string())
    right, commonest = (points.answer == points.behaviour).sum(), points.behaviour.value_counts()
    print(f"Right: {right} of {len(points)} ({right / len(points):.0%}).")
    print(f"Always {commonest.index[0]}: {commonest.iloc[0] / len(points):.0%}.")
    return print(f"Time in behaviours that the clip does not show: {absent:.1%}.")


if __name__ == "__main__":
    main()
