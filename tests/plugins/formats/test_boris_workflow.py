"""From a BORIS project to a model, a time budget, and BORIS again."""

import csv

import pytest

import apezoo
from apezoo.labels.label_files import read_annotations
from support.labels import observation, rows_of, write_project
from support.tiny import moving_patch, tiny_recipe, write_video

OFFSET = 100.25
STEPS = {"Feed": (1, 0), "Groom": (0, 1)}
# Each file lasts 2 s. Groom runs over the first boundary, and Feed starts exactly on the second.
FILES = [("Feed", "Groom"), ("Groom", "Groom"), ("Feed", "Groom")]
BOUTS = [("Feed", 0, 1), ("Groom", 1, 4), ("Feed", 4, 5), ("Groom", 5, 6)]
CODED = [
    ("0.mp4", "Feed", 0, 1),
    ("0.mp4", "Groom", 1, 2),
    ("1.mp4", "Groom", 0, 2),
    ("2.mp4", "Feed", 0, 1),
    ("2.mp4", "Groom", 1, 2),
]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Five cameras, each an observation of three files, coded on another computer."""
    folder, observations = tmp_path_factory.mktemp("study"), {}
    events = [(OFFSET + time, "Jire", code) for code, *times in BOUTS for time in times]
    for camera in range(5):
        for number, codes in enumerate(FILES):
            seed = 10 * camera + number
            steps = (tuple(2 * step for step in STEPS[code]) for code in codes)
            images = [image for step in steps for image in moving_patch(step, seed=seed)]
            write_video(folder / "videos" / f"camera{camera}" / f"{number}.mp4", images, 12)
        playlist = {f"G:/Field/camera{camera}/{number}.mp4": 2 for number in range(3)}
        observations[f"day {camera}"] = observation(playlist, events, OFFSET)
    write_project(folder / "study.boris", **observations)
    return folder


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def bouts_in(project, videos):
    annotations = read_annotations(project, videos=videos, reviewed=True)
    names = {name: v.path.relative_to(videos).as_posix() for name, v in annotations.videos.items()}
    return [(names[video], *labels, *seconds) for video, labels, seconds in rows_of(annotations)]


def test_a_playlist_trains_a_model_whose_bouts_read_back(cli, study, tmp_path, no_plots):
    project, videos = study / "study.boris", study / "videos"
    coded = [(f"camera{n}/{file}", *rest) for n in range(5) for file, *rest in CODED]
    assert bouts_in(project, videos) == coded
    recipe = tiny_recipe()
    model = apezoo.train(
        recipe, project, tmp_path / "run", videos=videos, overrides={"train.epochs": 6}
    )
    assert model.labels == ["Groom", "Feed"]
    assert model.metrics["class_average"] > 0.8
    assert cli("predict", tmp_path / "run/model", videos, "--out", tmp_path / "out").exit_code == 0
    predicted = [
        (row["video"], row["behaviour"], float(row["start_s"]), float(row["end_s"]))
        for row in table(tmp_path / "out" / "bouts.csv")
    ]
    assert len(predicted) > 15
    export = apezoo.export(tmp_path / "out", "boris")
    assert bouts_in(export.path, videos) == predicted
    assert read_annotations(export.path).ethogram.find("Groom").descriptions == (
        "Picks through hair.",
    )
