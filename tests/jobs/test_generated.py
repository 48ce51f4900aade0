"""The generated footage: its labels, boxes and scenes are what they claim to be."""

import csv
import json

import numpy as np
import pytest

from apezoo.errors import ConfigError, OutputError
from apezoo.jobs.generated import BEHAVIOURS, generate_multilabel, generate_panaf
from apezoo.labels.label_files import read_annotations
from apezoo.video.decoding import probe
from apezoo.video.frame_pairs import median_image

SMALL = {"frames": 24, "size": (96, 64)}
TWO = SMALL | {"behaviours": ["walking", "climbing_up"], "videos": (2, 0, 0)}


def boxes_of(folder, number):
    path = folder / "annotations" / "train" / f"generated_train_{number:03d}.json"
    frames = json.loads(path.read_text())["annotations"]
    return np.array([frame["detections"][0]["bbox"] for frame in frames])


def pictures(folder):
    paths = sorted(folder.glob("videos/*.mp4"))
    return np.array([median_image(probe(path)) for path in paths], float)


def test_every_behaviour_is_read_back_from_the_panaf_layout(tmp_path):
    data = read_annotations(generate_panaf(tmp_path, videos=(9, 0, 0), part_maps=False, **SMALL))
    assert sorted(data.labels) == sorted(BEHAVIOURS)
    assert data.boxed
    assert data.source == "generated"


def test_boxes_hold_the_figure_and_move_as_labelled(tmp_path):
    generate_panaf(tmp_path, solo=True, **TWO)
    walk, climb = boxes_of(tmp_path, 0), boxes_of(tmp_path, 1)
    (across, down), (sideways, up) = ((b[0] - b[-1]).reshape(2, 2).mean(0) for b in (walk, climb))
    assert abs(across) > 3 * abs(down)
    assert up > 3 * abs(sideways)
    ys, xs = np.load(tmp_path / "videos" / "generated_train_000.iuv.npz")["5"][..., 0].nonzero()
    np.testing.assert_allclose(walk[5], [xs.min(), ys.min(), xs.max() + 1, ys.max() + 1], atol=2)


def test_the_seed_decides_the_footage(tmp_path):
    folders = [generate_panaf(tmp_path / str(n), seed=n // 2, **TWO) for n in range(3)]
    first, again, other = ((f / "videos/generated_train_000.mp4").read_bytes() for f in folders)
    assert first == again != other


def test_a_scene_set_ties_backgrounds_to_behaviours_and_night_is_dark(tmp_path):
    first, reseeded, elsewhere, night = (
        pictures(generate_panaf(tmp_path / str(n), **TWO, **options))
        for n, options in enumerate(
            [
                {"scene_set": 0},
                {"scene_set": 0, "seed": 1},
                {"scene_set": 1},
                {"scene_set": 0, "night": True},
            ]
        )
    )

    def likeness(a, b):
        return np.corrcoef(a.mean(-1).ravel(), b.mean(-1).ravel())[0, 1]

    same = likeness(first[0], reseeded[0])
    assert same > 0.25 + max(likeness(first[0], first[1]), likeness(first[0], elsewhere[0]))
    assert night.mean() < 0.5 * first.mean()
    assert np.ptp(night, axis=-1).max() <= 3


def test_behaviours_occur_together_in_multi_label_footage(tmp_path):
    generate_multilabel(tmp_path, videos=(9, 0, 0), **SMALL)
    with (tmp_path / "labels.csv").open() as file:
        videos = [row["video"] for row in csv.DictReader(file)]
    assert len(videos) > len(set(videos)) == 9
    assert read_annotations(tmp_path / "labels.csv").multi_label


def test_it_never_overwrites_real_data(tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    with pytest.raises(OutputError, match="not generated"):
        generate_panaf(tmp_path, **TWO)
    assert (tmp_path / "labels.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"behaviours": ["walkin"]}, "did you mean"),
        ({"videos": (3, 0, 0)}, "every behaviour"),
        ({"frames": 5}, "too few"),
        ({"size": (97, 64)}, "even"),
    ],
)
def test_impossible_requests_name_the_cause(tmp_path, options, cause):
    with pytest.raises(ConfigError, match=cause):
        generate_panaf(tmp_path, **options)
