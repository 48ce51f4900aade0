"""Labels and boxes from CVAT, Camtrap DP, MMAction2, trackers and MegaDetector."""

import json
from dataclasses import replace

import numpy as np
import pytest

from apezoo.errors import DataError
from apezoo.labels.label_files import read_annotations
from apezoo.tracking.box_files import read_boxes
from apezoo.video.decoding import probe
from support.label_formats import cvat_box, write_cvat, write_package
from support.labels import film, messages, rows_of, touch, write


@pytest.fixture
def tracks(tmp_path):
    videos = {name: film(tmp_path / "videos" / name, 4) for name in ("a.mp4", "b.mp4")}

    def tracks(path, **changes):
        boxes = read_boxes(path, videos)["a.mp4"]
        return boxes.tracks(replace(probe(videos["a.mp4"]), **changes))

    return tracks


def test_cvat_fills_in_between_key_frames_but_not_outside(tmp_path, tracks):
    boxes = [cvat_box(0), cvat_box(20, 22), cvat_box(21, outside=1), cvat_box(35)]
    [track] = tracks(write_cvat(tmp_path / "a_tracks.xml", boxes))
    assert (track.frames.tolist(), track.category) == ([*range(21), 35], "ape")
    assert track.boxes[10].tolist() == [12, 2, 20, 10]
    dense = [cvat_box(n).replace("<box", '<box keyframe="0"') for n in (0, 1, 30, 31)]
    assert tracks(write_cvat(tmp_path / "a.xml", dense))[0].frames.tolist() == [0, 1, 30, 31]
    size = "<original_size><width>64</width><height>32</height></original_size>"
    meta = f"<task><source>a.mp4</source>{size}</task>"
    write_cvat(tmp_path / "tasks" / "7" / "annotations.xml", boxes, meta=meta)
    assert tracks(tmp_path / "tasks")[0].boxes[10].tolist() == [6, 1, 10, 5]


def test_cvat_attributes_are_behaviours(tmp_path):
    film(tmp_path / "a.mp4", 4)
    first = [cvat_box(0, Behavior="sit", eats="true"), cvat_box(9, Behavior="walk", eats="false")]
    file = write_cvat(tmp_path / "a.xml", [*first, cvat_box(12), cvat_box(13, outside=1)])

    def runs(**options):
        return [(i.track, *i.behaviours, i.frames) for i in read_annotations(file, **options).items]

    assert runs() == [("0", "sit", (0, 8)), ("0", "walk", (9, 12))]
    assert runs(columns="behaviour=eats") == [("0", "eats", (0, 8))]
    with pytest.raises(DataError, match="--column behaviour=NAME"):
        read_annotations(write_cvat(file, [cvat_box(0)]))
    with pytest.raises(DataError, match="export it as CVAT for video"):
        read_annotations(write(file, "<annotations><image/></annotations>"))


def test_camtrap_observations_of_media_and_of_events(tmp_path):
    touch(tmp_path, "media/d1/IMG_0001.mp4", "media/d2/IMG_0001.mp4", "media/d2/IMG_0002.mp4")
    day = "2025-01-01T"
    media = [
        f"m1,d1,{day}10:00:00+02:00,media/d1/IMG_0001.mp4",
        f"m2,d2,{day}09:00:00Z,media/d2/IMG_0001.mp4",
        f"m3,d2,{day}11:00:00Z,media/d2/IMG_0002.mp4",
        f"m4,d2,{day}12:00:00Z,media/d2/IMG_0003.jpg",
    ]
    observations = [
        f"d1,m1,{day}08:00:01Z,{day}08:00:03Z,feeding|sitting,human",
        f"d1,,{day}08:00:00Z,{day}08:00:09Z,feeding,human",
        f"d2,,{day}09:00:00Z,{day}09:00:30Z,walking,",
        f"d2,m3,{day}11:00:00Z,{day}11:00:00Z,running,machine",
        f"d2,m4,{day}12:00:00Z,{day}12:00:00Z,resting,human",
    ]
    annotations = read_annotations(write_package(tmp_path, media, observations))
    assert rows_of(annotations) == [
        ("media/d1/IMG_0001.mp4", ("feeding", "sitting"), (1, 3)),
        ("media/d2/IMG_0001.mp4", ("walking",), None),
    ]
    assert {video.group for video in annotations.videos.values()} == {"pool"}
    assert "left out: resting 1" in messages(annotations, fatal=False)
    assert "running" in read_annotations(tmp_path, reviewed=True).labels


def test_mmaction_lists_with_a_label_map(tmp_path):
    touch(tmp_path, "v/a b.mp4", "v/c.avi", "v/d.mp4")
    names = write(tmp_path / "label_map.txt", "sitting\nwalking\neating\n")
    train = write(tmp_path / "apes_train_list_videos.txt", "v/a b.mp4 0\nv/c.avi 1 2\n")
    write(tmp_path / "apes_val_list_rawframes.txt", "v/d 300 1\n")
    annotations = read_annotations(tmp_path, ethogram=names)
    assert [(annotations.videos[v].split, *labels) for v, labels, _ in rows_of(annotations)] == [
        ("train", "sitting"),
        ("train", "eating", "walking"),
        ("validation", "walking"),
    ]
    with pytest.raises(DataError, match="give their names in order"):
        read_annotations(train)
    with pytest.raises(DataError, match="line 1: classes are numbered from 0 to 2"):
        read_annotations(write(train, "v/c.avi 3"), ethogram=names)


def test_mot_with_comments_and_ids_for_each_class(tmp_path, tracks):
    rows = [
        f"{n + 1}, 1, {2 + 12 * kind}, 2, 8, 8, 0.9, {kind}" for kind in (0, 1) for n in range(40)
    ]
    comments = ["# videoFPS: 10", "# 1, 2, 3, 4, 5, 6, 7, 8", "# trackNumber, trackId, x, y, w, h"]
    write(tmp_path / "mot" / "a_tracking.txt", "\n".join([*comments, *rows, "# the end"]))
    found = tracks(tmp_path / "mot", stretch=(1.5, 1))
    assert [(t.id, t.category, len(t.frames), t.boxes[0, 0]) for t in found] == [
        ("0-1", "class 0", 40, 3),
        ("1-1", "class 1", 40, 21),
    ]


def test_megadetectors_frames_are_one_track(tmp_path, tracks):
    found = {"category": "1", "conf": 0.9, "bbox": [0.25, 0.25, 0.5, 0.5]}
    images = [
        {"file": f"D:\\v\\a.mp4\\frame{n:06}.jpg", "detections": [found]} for n in range(0, 40, 3)
    ]
    images.insert(0, {"file": "D:\\v\\a.mp4\\frame000001.jpg", "failure": "unreadable"})
    content = {"info": {"format_version": "1.4"}, "images": images}
    [track] = tracks(write(tmp_path / "frames.json", json.dumps(content)))
    assert (track.frames[0], track.frames[-1]) == (0, 39)
    np.testing.assert_allclose(track.boxes[5], [8, 4, 24, 12])


def test_one_detection_a_video_is_refused_only_from_an_old_megadetector(tmp_path, tracks):
    found = {"category": "1", "conf": 0.9, "frame_number": 10, "bbox": [0.25, 0.25, 0.5, 0.5]}
    entry = {"file": "a.mp4", "detections": [found]}
    old = {"info": {"format_version": "1.3"}, "images": [entry]}
    with pytest.raises(DataError, match="one frame of each video"):
        tracks(write(tmp_path / "md.json", json.dumps(old)))
    new = {"info": {"format_version": "1.5"}, "images": [entry | {"frames_processed": [0, 10, 20]}]}
    [track] = tracks(write(tmp_path / "md.json", json.dumps(new)))
    assert 10 in track.frames
