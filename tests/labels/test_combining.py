"""Labels from several files, and apezoo's own predictions among them."""

import json
import unicodedata

import pytest

import apezoo
from apezoo.errors import DataError
from apezoo.labels.label_files import read_annotations, require_usable
from support.exports import survey
from support.labels import film, messages, observation, rows_of, touch, write, write_project

TIMED = "video,behaviour,start,end\n"
GROOMING = [(0, "", "Groom"), (2, "", "Groom")]


def test_a_folders_coding_tables_and_corrections_add_up(tmp_path):
    touch(tmp_path, "a.mp4", "b.mp4", "c.mp4")
    write_project(tmp_path / "study.boris", day=observation({"D:/old/a.mp4": 2}, GROOMING))
    write(tmp_path / "tables" / "more.csv", TIMED + "a.mp4,feed,0,1\nb.mp4,groom,0,1")
    corrections = "video,start_s,end_s,behaviour,videos_folder\nb.mp4,0,1,Feed,\nb.mp4,1,2,Feed,"
    write(tmp_path / "results" / "corrections.csv", corrections + "\nc.mp4,0,1,Feed,")
    write(tmp_path / "weather.csv", "day,rain\n1,2")
    annotations = read_annotations(tmp_path)
    assert rows_of(annotations) == [
        ("D:/old/a.mp4", ("Groom",), (0, 2)),
        ("b.mp4", ("Groom",), (0, 1)),
        ("b.mp4", ("Feed",), (1, 2)),
        ("c.mp4", ("Feed",), (0, 1)),
    ]
    assert annotations.counts() == {"Groom": 2, "Feed": 2}
    for told in ("1 labels in more.csv", "1 labels in corrections.csv", "left out: weather.csv"):
        assert told in messages(annotations, fatal=False)


def test_of_repeated_data_the_later_wins_where_they_overlap(cli, tmp_path):
    film(tmp_path / "a.mp4", 4)
    old = write(tmp_path / "old.csv", TIMED + "a.mp4,walk,0,2\na.mp4,sit,2,3\na.mp4,run,3,4")
    new = write(tmp_path / "new.csv", TIMED + "a,climb,1,2\na,run,3,4")
    done = cli("check", "--data", old, "--data", new, "--json")
    assert json.loads(done.stdout)["labels"] == {"climb": 1, "sit": 1, "run": 1}
    assert read_annotations([new, old]).labels == ["run", "sit", "walk"]
    assert "two tables that disagree" in messages(read_annotations(tmp_path), fatal=True)


@pytest.mark.parametrize("together", [True, False])
def test_namesakes_beside_two_tables_are_two_videos(tmp_path, together):
    for site, label in (("north", "sit"), ("south", "walk")):
        touch(tmp_path, f"{site}/IMG_0001.mp4")
        write(tmp_path / site / "labels.csv", f"video,behaviour\nIMG_0001.mp4,{label}")
    data = read_annotations(tmp_path if together else [tmp_path / "north", tmp_path / "south"])
    assert {data.videos[i.video].path.parent.name: i.behaviours for i in data.items} == {
        "north": ("sit",),
        "south": ("walk",),
    }


@pytest.mark.parametrize(
    ("first", "second", "one"),
    [
        ("D:/field/cam1", "/Volumes/copy/cam1", True),
        ("D:/old/cam1/DCIM", "D:/new/cam1/DCIM", True),
        ("D:/field/cam1", "E:/field/cam1", True),
        ("D:/visit1/cam1", "D:/visit2/cam1", False),
    ],
)
def test_one_video_under_two_old_paths(tmp_path, first, second, one):
    touch(tmp_path, f"videos/{'cam1/DCIM' if 'DCIM' in first else 'cam1'}/IMG_0001.AVI")
    for name, folder in (("a", first), ("b", second)):
        day = observation({f"{folder}/IMG_0001.AVI": 2}, GROOMING)
        write_project(tmp_path / f"{name}.boris", day=day)
    annotations = read_annotations(tmp_path, videos=tmp_path / "videos")
    assert (len(annotations.videos) == 1) == one == (not messages(annotations, fatal=True))


def test_one_camera_under_two_variables(tmp_path):
    variables = [
        {"Camera": "7", "Station": "Pool"},
        {"Station": "pool"},
        {"Cam_ID": "7"},
        {"Trap": "8", "Site": "Forest"},
        {"Trap": "9", "Site": "Forest"},
    ]
    for n, each in enumerate(variables):
        day = observation({f"{n}.mp4": 2}, GROOMING, independent_variables=each)
        write_project(tmp_path / f"{n}.boris", day=day)
    for data in (tmp_path, list(tmp_path.iterdir())):
        assert [video.group for video in read_annotations(data).videos.values()] == [*"77789"]


@pytest.mark.parametrize("written", ["NFC", "NFD"])
def test_decomposed_accents_outside_the_labels_folder(tmp_path, written):
    touch(tmp_path, video := unicodedata.normalize("NFD", "Taï/é.mp4"))
    path = unicodedata.normalize(written, str(tmp_path / video))
    project = write_project(tmp_path / "out" / "p.boris", day=observation({path: 2}, GROOMING))
    assert [each.path for each in read_annotations(project).videos.values()] == [tmp_path / video]


def test_no_table_or_export_of_predictions_passes_as_labels(tmp_path):
    results = survey(tmp_path)
    results.write_tables()
    exports = [apezoo.export(results, name).path for name in ("boris", "elan")]
    tables = list(results.folder.glob("*.csv"))
    assert len(tables) > 4
    touch(results.root, *results.names)
    for data in (tmp_path, results.folder, *exports, *tables):
        with pytest.raises(DataError):
            require_usable(read_annotations(data, videos=results.root))
    for data in (*exports, results.folder / "bouts.csv"):
        assert "sitting" in read_annotations(data, reviewed=True).labels
    project = json.loads(exports[0].read_text())
    project["observations"]["south/IMG_0001.AVI"]["independent_variables"]["Reviewed"] = "yes"
    blank = read_annotations(write(exports[0], json.dumps(project)))
    assert (len(blank.watched), blank.labels) == (1, ["none_of_these"])


def test_a_summarys_record_table_is_no_labels(tmp_path):
    text = "Station,FileName,most_in_view,behaviours,source\nnorth,a.mp4,2,sitting,correction"
    with pytest.raises(DataError, match="sums up results"):
        read_annotations(write(tmp_path / "record_table.csv", text))


def test_released_predictions_do_not_pass_either(test_data, tmp_path):
    released = test_data / "released" / "a56fa6d"
    for data in (released / "results", *released.glob("results/*.csv"), *released.glob("*ws.csv")):
        with pytest.raises(DataError):
            require_usable(read_annotations(data, videos=released / "videos"))
    export = "Time,Media file path,Behavior,Comment,Status\n1,a,sit,score 0.53,START\n2,a,sit,,STOP"
    annotations = read_annotations(write(tmp_path / "export.csv", export))
    assert "1 of apezoo's own predictions" in messages(annotations, fatal=True)
