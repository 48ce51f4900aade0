"""Folds for cross-validation, such that what is held out looks new."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import normalize

from apezoo.console import progress
from apezoo.labels.annotations import Video
from apezoo.model.recogniser import Recogniser
from apezoo.model.weights_key import weights_key
from apezoo.samples import array_cache
from apezoo.samples.labelled_windows import Footage
from apezoo.samples.sample_layout import means
from apezoo.video.crop_plan import CropPlan

FOLDS = 8
# Holding out a larger share than this leaves too little to learn from.
LARGEST_SHARE = 0.7


def scene_folds(
    videos: Sequence[Video], looks: Callable[[], np.ndarray] | None
) -> tuple[np.ndarray, str]:
    """Each video's fold, and what was held out, in words. `looks` gives a vector for each.

    With no cameras named, one place may have been filmed from several sides, so scenes that look
    alike are held out together.
    """
    candidates = {
        "scenes": [video.scene or video.name for video in videos],
        "groups": [video.group or video.name for video in videos],
    }
    for kind, keys in candidates.items():  # noqa: B007
        if max(Counter(keys).values()) <= LARGEST_SHARE * len(keys):
            break
    else:
        keys = [video.name for video in videos]
    units = np.unique(keys, return_inverse=True)[1]
    count = int(units.max()) + 1
    named = 2 * sum(video.group is not None for video in videos) > len(videos)
    if looks and not named and count > FOLDS:
        places = normalize(means((vectors := looks()) - vectors.mean(0), units))
        clusters = min(FOLDS, len(np.unique(places, axis=0)))
        folds = KMeans(clusters, n_init=10, random_state=0).fit_predict(places)[units]
        return folds, f"{clusters} sets of scenes that look alike"
    kind = "videos" if keys == [video.name for video in videos] else kind
    return even_folds(units), f"{count} {kind}"


def even_folds(units: np.ndarray) -> np.ndarray:
    """Of about one size, with no unit in two."""
    folds = np.zeros(len(units), int)
    if (count := min(FOLDS, len(np.unique(units)))) > 1:
        for fold, (_, held) in enumerate(GroupKFold(count).split(units, groups=units)):
            folds[held] = fold
    return folds


def whole_frames(recogniser: Recogniser, stream: str, footages: Sequence[Footage]) -> np.ndarray:
    """What a frozen stream's image encoder makes of each video's whole frame."""
    module = recogniser.stream(stream)
    extractor = {stream: recogniser.extractors()[stream]}
    spec = recogniser.spec.streams[stream].model_dump(mode="json")
    key = spec, extractor[stream][1], weights_key(module.state_dict())
    vectors = []
    for footage in progress(footages, "Comparing scenes", unit="video"):
        info, window = footage.info, footage.windows[0]
        path = array_cache.entry("scenes", key, footage.content)
        if not array_cache.is_filled(path):
            whole = np.broadcast_to([0, 0, info.width, info.height], window.crops.shape)
            still = np.full_like(window.frames, min(round(info.frame_rate / 2), info.frames // 2))
            window = replace(window, frames=still, crops=whole, animals=whole)
            [(_, clips)] = CropPlan(info, [window], footage.rate).clips(
                extractor, recogniser.compute
            )
            with torch.inference_mode():
                frame = torch.from_numpy(clips[stream][None, :1]).to(recogniser.compute.device)
                grid = module.encoder(module.normalise(frame))
            array_cache.write({stream: path}, 1, [{stream: grid.mean((1, 2, 3)).cpu().numpy()}])
        vectors.append(np.load(path)[0])
    return np.array(vectors)
