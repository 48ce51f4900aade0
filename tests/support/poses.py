"""Keypoint files as DeepLabCut and SLEAP write them, from places [frames, animals, points, 2]."""

import numpy as np
import pandas as pd

POINTS = ["head", "hip", "hand"]


def write_deeplabcut(path, places, likelihood=0.9):
    levels = {"scorer": ["DLC_x"], "individuals": [f"ape{n}" for n in range(places.shape[1])]}
    levels |= {"bodyparts": POINTS, "coords": ["x", "y", "likelihood"]}
    if places.shape[1] == 1:
        del levels["individuals"]
    values = np.concatenate([places, np.broadcast_to(likelihood, places.shape[:3])[..., None]], -1)
    columns = pd.MultiIndex.from_product(levels.values(), names=list(levels))
    pd.DataFrame(values.reshape(len(places), -1), columns=columns).to_csv(path)
    return path


def write_sleap(path, places):
    import sleap_io as sio

    skeleton, video = sio.Skeleton([*POINTS]), sio.Video("elsewhere.mp4", open_backend=False)
    tracks = [sio.Track(f"ape{n}") for n in range(places.shape[1])]
    frames = [
        sio.LabeledFrame(
            video,
            index,
            [
                sio.PredictedInstance.from_numpy(
                    points, skeleton, point_scores=np.full(3, 0.9), score=0.9, track=track
                )
                for points, track in zip(animals, tracks, strict=True)
            ],
        )
        for index, animals in enumerate(places)
    ]
    save = sio.save_slp if path.suffix == ".slp" else sio.save_analysis_h5
    save(sio.Labels(frames), str(path))
    return path
