import json
import shutil

import pytest

from support.labels import film, touch, write


@pytest.fixture
def check(cli, tmp_path):
    for shade, name in enumerate("abc"):
        film(tmp_path / f"{name}.mp4", 2, shade * 50)

    def check(rows, *options):
        table = write(tmp_path / "labels.csv", "video,behaviour,split,start,end\n" + rows)
        return cli("check", table, *options)

    return check


GOOD = "a.mp4,walk,train,0,1\na.mp4,sit,train,1,2\nb.mp4,walk,val,0,2\nb.mp4,sit,val,2,2\n"


def test_sound_labels(check):
    result = check(GOOD, "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 0
    assert (report["labels"], report["videos"]) == ({"sit": 2, "walk": 2}, 2)
    assert report["missing_videos"] == report["problems"] == []
    assert report["splits"]["validation"] == {"videos": 1, "labels": {"sit": 1, "walk": 1}}
    lines = [line.split() for line in check(GOOD).stdout.splitlines()]
    assert ["walk", "2", "1", "1", "0"] in lines


def test_everything_wrong_is_reported_at_once(check, tmp_path):
    touch(tmp_path, "cam/broken.mp4")
    shutil.copy(tmp_path / "a.mp4", tmp_path / "copy.mp4")
    rows = GOOD + (
        "gone.mp4,walk,test,0,1\ncam/broken.mp4,walk,test,0,1\ncopy.mp4,Walk,test,0,1\n"
        "c.mp4,walking,test,5,6\nc.mp4,sit,test,0,4\n"
    )
    result = check(rows, "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 1
    assert report["missing_videos"] == ["gone.mp4"]
    assert report["unreadable_videos"] == ["cam/broken.mp4"]
    text = check(rows).stdout
    for finding in (
        "cam/broken.mp4 is not a readable video",
        "a.mp4 (train), copy.mp4 (test) are the same footage",
        "labels lie past its end (walking at 5 to 6 s)",
        "labels run past its end (sit at 0 to 4 s)",
        "'Walk', 'walk' are read as one label",
        "'walk' (5) and 'walking' (1) are read as two labels",
        "No training video shows walking",
    ):
        assert finding in text
        assert any(finding in problem for problem in report["problems"])


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("grooming", "groomming", True),
        ("walk", "wlak", True),
        ("run", "running", True),
        ("wave1", "wave2", False),
        ("climbing_up", "climbing_down", False),
        ("resting", "nesting", False),
    ],
)
def test_near_duplicate_spellings(check, first, second, alike):
    result = check(f"a.mp4,{first},train,0,1\na.mp4,{second},train,1,2", "--json")
    assert bool(json.loads(result.stdout)["problems"]) == alike


def test_a_wrong_call_gets_one_sentence(cli, check, tmp_path):
    for result, cause in (
        (cli("check", tmp_path / "absent.csv"), "There is no file or folder"),
        (cli("check", tmp_path / "a.mp4"), "is a video"),
        (check(GOOD, "--videos", tmp_path / "nowhere"), "check --videos"),
    ):
        assert (result.exit_code, result.stdout) == (2, "")
        assert cause in result.stderr
