import json

import numpy as np
import pytest

import apezoo
from apezoo.errors import ConfigError, DataError, OutputError
from apezoo.labels.label_files import read_annotations
from support.exports import survey
from support.labels import film
from support.results import describe, failed, scored, store, sure_of, walker


@pytest.fixture
def results(tmp_path):
    return survey(tmp_path)


def load(export):
    return json.loads(export.path.read_text("ascii"))


def test_boris_has_a_subject_for_each_track_and_a_state_for_each_bout(results):
    project = load(apezoo.export(results, "boris"))
    assert list(project["observations"]) == ["north/IMG_0001.AVI", "south/IMG_0001.AVI"]
    assert [each["name"] for each in project["subjects_conf"].values()] == ["track 1", "track Jiré"]
    assert project["behaviors_conf"]["0"]["excluded"] == "walking,tool_use"
    north, south = project["observations"].values()
    assert north["file"]["1"] == [(results.root / "north/IMG_0001.AVI").as_posix()]
    assert north["events"] == [
        [0.0, "track 1", "sitting", "", "predicted, score 0.90", 0],
        [1.1, "track Jiré", "tool_use", "", "predicted, score 0.90", 11],
        [1.4, "track Jiré", "tool_use", "", "", 14],
        [2.0, "track 1", "sitting", "", "", 20],
        [2.0, "track 1", "walking", "", "predicted, score 0.90", 20],
        [4.0, "track 1", "walking", "", "", 39],
    ]
    assert (south["events"], south["description"]) == ([], "No animal was found.")


def test_overlapping_bouts_of_whole_frames_read_back_from_boris(tmp_path):
    model = describe(["eat|drink", "=call", "rest, awake"], multi_label=True, status="zero-shot")
    film(tmp_path / "a.mp4", 3)
    scores = np.array([[0.9, 0.1, 0.1], [0.9, 0.8, 0.1], [0.1, 0.8, 0.1]])
    video = scored(tmp_path, "a.mp4", model, [(None, scores)])
    export = apezoo.export(store(tmp_path / "out", tmp_path, model, [video]), "boris")
    assert model.notice in load(export)["project_description"]
    assert export.notes == [model.notice]
    assert not read_annotations(export.path).events
    items = read_annotations(export.path, reviewed=True).events
    assert [(*item.behaviours, item.seconds) for item in items] == [
        ("eat¦drink", (0, 2)),
        ("=call", (1, 3)),
    ]


def test_megadetector_holds_every_bout_and_tells_blank_from_failed(results):
    content = load(apezoo.export(results, "megadetector"))
    broken, north, south = content["images"]
    assert broken["detections"] is None
    assert "empty" in broken["failure"]
    assert south["detections"] == []
    assert north["frames_processed"] == [0, 5, 10, 11, 12, 15, 20, 25, 30, 35]
    names = content["classification_categories"]
    seen = {
        (each["track"], each["frame_number"]): names[each["classifications"][0][0]]
        for each in north["detections"]
    }
    assert (seen["1", 15], seen["1", 20], seen["Jiré", 12]) == ("sitting", "walking", "tool_use")
    [tenth] = [each for each in north["detections"] if each["frame_number"] == 10]
    assert tenth["bbox"] == pytest.approx([18 / 64, 8 / 48, 16 / 64, 16 / 48], abs=2e-5)
    assert (content["detection_categories"][tenth["category"]], tenth["conf"]) == ("animal", 0.8)


def test_megadetector_with_every_frame_and_with_whole_frames(cli, tmp_path):
    video = scored(tmp_path, "a.mp4", describe(), [(None, sure_of(2, 0))])
    store(tmp_path / "out", tmp_path, describe(), [video])
    done = cli("export", tmp_path / "out", "--format", "megadetector", "--set", "every=0")
    assert done.stdout.strip() == str(tmp_path / "out" / "exports" / "megadetector.json")
    [image] = json.loads((tmp_path / "out/exports/megadetector.json").read_text())["images"]
    assert [each["classifications"][0][0] for each in image["detections"]] == [*"2" * 20, *"0" * 20]
    assert image["detections"][0]["bbox"] == [0, 0, 1, 1]
    with pytest.raises(DataError, match="holds no tracks"):
        apezoo.export(tmp_path / "out", "mot")
    assert [path.name for path in (tmp_path / "out/exports").iterdir()] == ["megadetector.json"]


def test_mot_counts_frames_from_one_and_numbers_named_tracks(results):
    export = apezoo.export(results, "mot")
    lines = (export.path / "north" / "IMG_0001.txt").read_text().splitlines()
    assert len(lines) == 43
    assert lines[11:13] == [
        "12,1,19.00,8.00,16.00,16.00,0.8,-1,-1,-1",
        "12,2,40.00,20.00,30.00,20.00,1,-1,-1,-1",
    ]
    assert "Jiré as 2" in export.notes[0]
    assert (export.path / "south" / "IMG_0001.txt").read_text() == ""
    assert not (export.path / "broken.txt").exists()


def test_mot_keeps_apart_videos_that_differ_only_in_their_ending(tmp_path):
    timeline = [(walker("0", 0, 3), sure_of(0))]
    videos = [scored(tmp_path, name, describe(), timeline) for name in ("a.mp4", "a.avi")]
    export = apezoo.export(store(tmp_path / "out", tmp_path, describe(), videos), "mot")
    assert sorted(path.name for path in export.path.iterdir()) == ["a.avi.txt", "a.mp4.txt"]


@pytest.mark.parametrize("format", ["boris", "mot"])
def test_an_export_is_replaced_only_until_someone_changes_it(results, format):
    path = apezoo.export(results, format).path
    late = scored(results.root, "late.mp4", describe(), [])
    grown = store(results.folder, results.root, describe(), [late])
    assert apezoo.export(grown, format).path == path
    edited = path / "late.txt" if path.is_dir() else path
    assert edited.name == "late.txt" or "late.mp4" in edited.read_text()
    edited.write_text(edited.read_text() + "corrected")
    with pytest.raises(OutputError, match="may hold your own work"):
        apezoo.export(grown, format)
    assert edited.read_text().endswith("corrected")


def test_a_users_files_and_other_results_exports_are_left_alone(results, tmp_path):
    (mine := tmp_path / "mine").mkdir()
    (mine / "study.boris").write_text("my coding")
    theirs = apezoo.export(results, "boris", mine).path
    other = store(tmp_path / "other", tmp_path, describe(), [failed(tmp_path, "a.mp4")])
    for folder, format, out in [
        (results, "boris", mine / "study.boris"),
        (results, "mot", mine),
        (results, "mot", results.folder / "store" / "new"),
        (other, "boris", theirs),
    ]:
        with pytest.raises(OutputError):
            apezoo.export(folder, format, out)
    assert (mine / "study.boris").read_text() == "my coding"
    assert sorted(path.name for path in mine.iterdir()) == ["boris.boris", "study.boris"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--format", "borris"], "did you mean 'boris'"),
        (["--format", "camtrap-dp"], "--package"),
        (["--format", "boris", "--package", "."], "no option 'package'"),
        (["--format", "megadetector", "--set", "every=-1"], "greater than or equal to 0"),
        (["--format", "mot", "--set", "out=x"], "no option of a format"),
    ],
)
def test_wrong_calls_get_a_sentence(cli, results, words, cause):
    done = cli("export", results.folder, *words)
    assert done.exit_code == 2
    assert cause in done.stderr


def test_a_writer_is_a_plugin(results, monkeypatch):
    class Names(apezoo.Writer):
        suffix = ".txt"

        def __init__(self, *, most: int = 9):
            self.most = most

        def write(self, results, scratch, export):
            scratch.write_text(" ".join(results.names[: self.most]))

    monkeypatch.setitem(apezoo.registry.discovery.catalogue().claims, ("writers", "names"), [])
    apezoo.register("writers", "names", Names)
    assert apezoo.export(results, "names", most="1").path.read_text() == "broken.mp4"
    with pytest.raises(ConfigError, match="did you mean 'most'"):
        apezoo.export(results, "names", mots=1)
