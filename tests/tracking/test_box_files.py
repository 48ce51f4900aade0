import json

import numpy as np
import pytest

import apezoo
from apezoo.errors import DataError

MOT = [f"{frame + 1},7,{8 + frame},8,16.5,16,0.8,-1,-1,-1" for frame in range(24)]
TRUTH = np.add([8, 8, 24.5, 24], np.outer(np.arange(24), [1, 0, 1, 0]))


def entry(file, frames=range(0, 24, 4), categories="123"):
    found = [
        {
            "category": category,
            "conf": 0.4,
            "frame_number": frame,
            "bbox": [(8 + frame) / 64, (8 + 12 * place) / 48, 16.5 / 64, 16 / 48],
        }
        for frame in frames
        for place, category in enumerate(categories)
    ]
    return {"file": file, "frames_processed": list(range(0, 24, 4)), "detections": found}


@pytest.fixture
def megadetector(tmp_path):
    def write(*entries, **info):
        names = {"1": "animal", "2": "person", "3": "vehicle"}
        content = {"info": info, "detection_categories": names, "images": entries}
        (tmp_path / "md.json").write_text(json.dumps(content))
        return tmp_path / "md.json"

    return write


@pytest.fixture
def mot_tracks(model, card, tmp_path):
    def read(lines):
        (tmp_path / "boxes.txt").write_text("\n".join(lines))
        return model.predict(card / "a/1.mp4", tmp_path / "boxes.txt").video.tracks

    return read


def test_megadetector_gives_animals_blanks_and_failures(model, card, megadetector, tmp_path):
    boxes = megadetector(
        entry("D:\\traps\\a\\1.MP4"),
        entry("D:\\traps\\a\\2.mp4", categories="23"),
        {"file": "D:\\traps\\b\\1.mp4", "failure": "Failure video access", "detections": None},
        {"file": "D:\\traps\\b\\photo.jpg", "detections": []},
    )
    results = apezoo.predict(model, card, tmp_path / "out", boxes=boxes)
    assert results.videos.status.tolist() == ["ok", "no_animals", "failed"]
    [track] = results["a/1.mp4"].tracks
    assert (track.category, track.confidence) == ("animal", pytest.approx(0.4))
    np.testing.assert_allclose(track.boxes[:21], TRUTH[:21], atol=1e-4)


def test_new_boxes_replace_a_result_but_absent_ones_do_not(model, card, megadetector, tmp_path):
    def statuses(*entries):
        results = apezoo.predict(model, card, tmp_path / "out", boxes=megadetector(*entries))
        return results.videos.status.tolist()

    assert statuses(entry("a/1.mp4"), entry("a/2.mp4")) == ["ok", "ok", "failed"]
    assert statuses(entry("a/2.mp4", []), entry("b/1.mp4")) == ["ok", "no_animals", "ok"]


def test_a_bare_name_that_fits_two_cameras_is_not_guessed(model, card, megadetector, tmp_path):
    boxes = megadetector(entry("1.mp4"), entry("2.mp4"))
    videos = apezoo.predict(model, card, tmp_path / "out", boxes=boxes).videos
    assert videos.status.tolist() == ["failed", "ok", "failed"]


def test_megadetectors_own_threshold_is_used(model, card, megadetector):
    boxes = megadetector(entry("1.mp4"), detector_metadata={"typical_detection_threshold": 0.8})
    assert model.predict(card / "a/1.mp4", boxes).video.status == "no_animals"


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        (entry("1.mp4") | {"detections": [{"category": "1"}] * 2}, "no frame numbers"),
        (entry("1.mp4", range(100, 200, 4)), "made for this file"),
        (entry("1.mp4", categories="9"), "malformed"),
        (entry("other.mp4"), "has boxes for other"),
        ("1.mp4", "not laid out"),
    ],
)
def test_unusable_megadetector_files_are_refused(model, card, megadetector, wrong, complaint):
    with pytest.raises(DataError, match=complaint):
        model.predict(card / "a/1.mp4", megadetector(wrong))


@pytest.mark.parametrize(
    "lines",
    [
        MOT,
        MOT[::-1] + MOT[:1],
        ["Camera 1", "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z", "", *MOT],
        [line.replace(",", ";").replace(".", ",") for line in MOT],
        [line.replace(",7,", ",-1,") for line in MOT],
    ],
)
def test_mot_as_people_save_it(mot_tracks, lines):
    [track] = mot_tracks(lines)
    np.testing.assert_allclose(track.boxes, TRUTH)
    assert track.confidence == pytest.approx(0.8)


def test_mot_ground_truth_flags_are_heeded(mot_tracks):
    [track] = mot_tracks(["1,1,8,8,9,9,1,1,1", "1,2,30,8,9,9,0,1,1"])
    assert (track.id, track.confidence) == ("1", None)


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        (["0,7,8,8,16,16,1,-1,-1,-1", *MOT], "row 1: .*from 1"),
        (["1,7,8,x,16,16,1,-1,-1,-1", *MOT], "row 1: six numbers"),
        ([*MOT, "25,7,8"], "row 25: '' is not a number"),
        ([*MOT, "3,7,1,1,9,9"], "two boxes of id 7 on frame 3"),
        (["frame,id,x1,y1,x2,y2", "1,1,8,8,24,24"], "width, height"),
        (["1,1,0.1,0.1,0.5,0.5"], "needs pixels"),
        (["1,1,800,800,50,50"], "made for this file"),
        (["1,-1,800,800,50,50"], "made for this file"),
    ],
)
def test_faulty_mot_is_refused(mot_tracks, lines, complaint):
    with pytest.raises(DataError, match=complaint):
        mot_tracks(lines)


def test_a_folder_of_mot_files(model, card, tmp_path):
    for name, lines in {"a/1/gt/gt.txt": MOT, "a/2.txt": [], "b/1.mp4.txt": MOT}.items():
        (file := tmp_path / "mot" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(lines))
    results = apezoo.predict(model, card, tmp_path / "out", boxes=tmp_path / "mot")
    assert results.videos.status.tolist() == ["ok", "no_animals", "ok"]
