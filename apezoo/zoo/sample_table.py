"""`samples.csv`: each scored sample's place, truth and scores."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from apezoo.errors import DataError
from apezoo.evaluation.scored import Scored
from apezoo.results.csv_files import write_csv
from apezoo.samples.labelled_windows import Footage, is_whole
from apezoo.samples.sample_layout import Layout

FILE = "samples.csv"
KEY = ["video", "track", "start_s", "end_s"]
TRUTH, SCORE = "truth:", "score:"


def write_samples(
    path: Path, footages: Sequence[Footage], scored: Scored, thresholds: Sequence[float] | None
) -> None:
    assert scored.cameras is not None
    windows = [(f, w, i) for f in footages for w, i in zip(f.windows, f.items, strict=True)]
    labels = np.array(scored.labels)
    if scored.multi_label:
        said = scored.scores >= (0.5 if thresholds is None else np.array(thresholds))
    else:
        said = scored.scores.argmax(1)[:, None] == np.arange(len(labels))
    classes = [kind + label for kind in (TRUTH, SCORE) for label in scored.labels]
    rows: list[list] = [[*KEY, "camera", "truth", "predicted", *classes]]
    for n, first in enumerate(Layout.of(footages).firsts):
        footage, window, item = windows[first]
        seconds = (0, footage.info.duration) if is_whole(item) else (window.start_s, window.end_s)
        truth = scored.targets[n] > 0.5
        rows.append(
            [
                footage.video.name,
                item.track or "",
                *(round(float(time), 3) for time in seconds),
                str(scored.cameras[n]),
                "; ".join(labels[truth]),
                "; ".join(labels[said[n]]),
                *truth.astype(int).tolist(),
                *scored.scores[n].tolist(),
            ]
        )
    write_csv(path, rows)


def read_samples(path: Path, *, multi_label: bool | None = None) -> tuple[pd.DataFrame, Scored]:
    """The columns of `KEY`, and the scores. By default, the truth tells if it is multi-label."""
    try:
        texts = dict.fromkeys(["video", "track", "camera"], str)
        table = pd.read_csv(path, dtype=texts, keep_default_na=False)
        labels = tuple(name.removeprefix(SCORE) for name in table if name.startswith(SCORE))
        targets, scores = (table[[k + n for n in labels]].to_numpy(float) for k in (TRUTH, SCORE))
        keys, cameras = table[KEY], table["camera"].to_numpy()
    except (OSError, ValueError, KeyError) as error:
        raise DataError(
            f"{path} is missing or was changed; write it again with `apezoo evaluate --out`."
        ) from error
    if multi_label is None:
        multi_label = bool((targets.sum(1) != 1).any())
    videos = pd.factorize(keys["video"])[0]
    return keys, Scored(labels, multi_label, targets, scores, videos, scores, cameras=cameras)
