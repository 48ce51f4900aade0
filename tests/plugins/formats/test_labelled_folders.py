import json

import pytest

from apezoo.errors import DataError
from apezoo.jobs.generated.datasets import generate_panaf
from apezoo.labels.label_files import read_annotations
from support.labels import messages, touch, write


def sighting(behaviour="sitting", ape=0, **changes):
    detection = {"bbox": [1, 2, 30, 40], "ape_id": ape, "species": "chimpanzee"}
    return detection | {"behaviour": behaviour} | changes


def panaf(folder, frames, name="0aB1cD2eF3", split="train"):
    touch(folder, f"videos/{name}.mp4")
    records = [{"frame_id": frame, "detections": each} for frame, each in frames.items()]
    text = json.dumps({"video": name, "annotations": records})
    write(folder / "annotations" / split / f"{name}.json", text)
    return folder


def test_runs_break_at_gaps_and_changes_and_count_from_zero(tmp_path):
    frames = {
        1: [sighting(), sighting("walking", 1)],
        2: [sighting(), sighting("walking", 1)],
        3: [sighting("Climbing Up")],
        4: [sighting("climbing_up")],
        5: [],
        6: [sighting("climbing_up")],
    }
    annotations = read_annotations(panaf(tmp_path, dict(reversed(frames.items())), split="val"))
    assert [(item.track, item.frames, *item.behaviours) for item in annotations.items] == [
        ("0", (0, 1), "sitting"),
        ("0", (2, 3), "climbing_up"),
        ("0", (5, 5), "climbing_up"),
        ("1", (0, 1), "walking"),
    ]
    [video] = annotations.videos.values()
    assert (video.split, video.path) == ("validation", tmp_path / "videos" / "0aB1cD2eF3.mp4")
    assert video.tracks["0"].frames.tolist() == [0, 1, 2, 3, 5]
    assert video.tracks["0"].boxes[0].tolist() == [1, 2, 30, 40]


@pytest.mark.parametrize(
    ("detection", "name", "source"),
    [
        (sighting(), "0aB1cD2eF3", "panaf500"),
        (sighting(), "clip_1", ""),
        (sighting("grooming"), "0aB1cD2eF3", ""),
        (sighting(species="human"), "0aB1cD2eF3", ""),
    ],
)
def test_only_panaf500_is_called_panaf500(tmp_path, detection, name, source):
    assert read_annotations(panaf(tmp_path, {1: [detection]}, name)).source == source


def test_generated_footage_is_known_however_it_is_read(tmp_path):
    generate_panaf(
        tmp_path,
        videos=(1, 0, 0),
        size=(32, 32),
        behaviours=["sitting"],
        solo=True,
        part_maps=False,
    )
    for data in (tmp_path, tmp_path / "labels.csv", tmp_path / "annotations" / "train"):
        assert read_annotations(data).source == "generated"


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        ({0: [sighting()]}, "counted from 1"),
        ({1: [sighting(bbox=[1, 2, 3])]}, "frame 1: bbox is not"),
        ({1: [sighting(bbox=[50, 60, 10, 10])]}, "give bbox as x1, y1, x2, y2"),
        ({1: [{"bbox": [1, 2, 3, 4], "behaviour": "sitting"}]}, "'ape_id' is missing"),
        ({1: "sitting"}, "of the wrong kind"),
    ],
)
def test_a_damaged_annotation_names_its_place(tmp_path, frames, cause):
    with pytest.raises(DataError, match=cause):
        read_annotations(panaf(tmp_path, frames))


def test_one_video_annotated_in_two_splits_is_fatal(tmp_path):
    for split in ("train", "test"):
        panaf(tmp_path, {1: [sighting()]}, split=split)
    assert "annotate one video" in messages(read_annotations(tmp_path), fatal=True)


def test_class_folders_inside_split_folders(tmp_path):
    touch(tmp_path, "train/Climbing Up/a.MP4", "val/climbing_up/cam/a.avi", "test/rest/a.mp4")
    touch(tmp_path, "train/rest/._a.mp4", "train/rest/notes.txt", "train/stray.mp4")
    annotations = read_annotations(tmp_path)
    assert [(annotations.videos[i.video].split, *i.behaviours) for i in annotations.items] == [
        ("test", "rest"),
        ("train", "climbing_up"),
        ("validation", "climbing_up"),
    ]
    assert "left out: train/stray.mp4" in messages(annotations, fatal=False)


def test_one_folder_of_videos_is_not_a_class(tmp_path):
    touch(tmp_path, "videos/a.mp4", "videos/b.mp4")
    with pytest.raises(DataError, match="fewer than two class folders"):
        read_annotations(tmp_path)


def test_the_two_readings_of_weizmann_agree(test_data):
    table = read_annotations(test_data / "weizmann" / "labels.csv")
    boxed = read_annotations(test_data / "weizmann")

    def facts(data):
        videos = data.videos
        return {(videos[i.video].path, videos[i.video].split, i.behaviours) for i in data.items}

    assert facts(table) == facts(boxed)
    assert (len(facts(table)), boxed.boxed, boxed.source) == (93, True, "")
