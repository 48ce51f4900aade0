import json

import numpy as np
import pytest

import apezoo
from apezoo.labels.annotations import Item, Video
from support.tiny import moving_patch, write_video


@pytest.fixture
def labelled(model, tmp_path):
    """A bright animal and an unseen one, each labelled with the model's own answers."""
    path = write_video(tmp_path / "a.mp4", moving_patch((0, 0), 24))
    frames = np.arange(24)
    boxes = {"bright": [8, 8, 24, 24], "dark": [40, 20, 56, 36]}
    tracks = {
        name: apezoo.Track(name, frames, np.tile(box, (24, 1))) for name, box in boxes.items()
    }
    answers = model.predict(path, list(tracks.values())).windows.groupby("track").behaviour.first()
    items = [Item("a.mp4", (answers[name],), track=name, frames=(0, 23)) for name in tracks]
    return apezoo.Annotations({"a.mp4": Video("a.mp4", path, split="test", tracks=tracks)}, items)


def test_a_missed_animal_counts_as_wrong(model, labelled):
    metrics = apezoo.evaluate(model, labelled, detector="bright")
    assert (metrics["top1"], metrics["samples"]) == (1, 4)
    detected = metrics["detected"]
    assert (detected["boxes"], detected["top1"], detected["found"]) == ("bright", 0.5, 0.5)


def test_boxes_that_fit_badly_find_nothing(model, labelled, tmp_path):
    (tmp_path / "a.txt").write_text("1,1,16,8,16,16\n24,1,16,8,16,16")
    detected = apezoo.evaluate(model, labelled, boxes=tmp_path / "a.txt")["detected"]
    assert (detected["top1"], detected["found"]) == (0, 0)


def test_the_command_reports_both_for_labels_without_boxes(cli, model, saved, tmp_path):
    path = write_video(tmp_path / "a.mp4", moving_patch((0, 0), 24))
    write_video(tmp_path / "b.mp4", moving_patch((0, 0), 24, side=0))
    label = model.predict(path, detector="bright").bouts.behaviour[0]
    (tmp_path / "labels.csv").write_text(f"video,behaviour\na.mp4,{label}\nb.mp4,{label}\n")
    call = "evaluate", saved, "--data", tmp_path / "labels.csv", "--split", "all"
    text = cli(*call, "--detector", "bright").stdout
    assert text.count("Top-1 accuracy") == 2
    assert "found in 50.0% of clips" in text
    assert (
        json.loads(cli(*call, "--detector", "bright", "--json").stdout)["detected"]["top1"] == 0.5
    )
