"""Forms that could be misread without a word."""

import pytest

from apezoo.errors import ConfigError, DataError
from apezoo.ethogram import Ethogram
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.labels.label_files import read_annotations
from support.labels import rows_of, write


def read(folder, text, **options):
    return rows_of(read_annotations(write(folder / "labels.csv", text), **options))


@pytest.mark.parametrize(
    "times", ["t_start,t_end", "Bout start (s),Bout end (s)", "StartSecond,EndSecond"]
)
def test_other_headings_for_times(tmp_path, times):
    assert read(tmp_path, f"video,behaviour,{times}\na,sit,2,3") == [("a", ("sit",), (2, 3))]


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [("time", "00:00:02", "00:00:09"), ("grooming start", "2", "2"), ("frame", "20", "90")],
)
def test_times_that_are_not_read_do_not_become_whole_clips(tmp_path, heading, first, second):
    with pytest.raises(DataError, match=f"column '{heading}'"):
        read(tmp_path, f"video,behaviour,{heading}\na,sit,{first}\na,walk,{second}")


def test_a_time_of_day_is_no_time_in_the_video(tmp_path):
    text = "video,behaviour,time,frames\na,sit,14:02:00,360\na,eat,14:02:00,360\nb,sit,15:00,240"
    assert read(tmp_path, text) == [("a", ("eat", "sit"), None), ("b", ("sit",), None)]


def test_flags_in_other_languages_and_doubtful_ones(tmp_path):
    text = "video;eat;sit;startle\na;VRAI;FAUX;0\nb;FAUX;VRAI;1"
    assert read(tmp_path, text) == [("a", ("eat",), None), ("b", ("sit", "startle"), None)]
    with pytest.raises(DataError, match=r"row 2: '1\?' under 'eat'"):
        read(tmp_path, "video,eat,sit,walk\na,1?,0,0\nb,,1,1")


@pytest.mark.parametrize(
    "text",
    [
        "a.mp4;[1, 0, 1]\nb.mp4;[0, 1, 0]",
        'Labels, 2024\na.mp4,"[1, 0, 1]"\nb.mp4,"[0, 1, 0]"',
        '"[1, 0, 1]",a.mp4\n"[0, 1, 0]",b.mp4',
        '0,a.mp4,"[1, 0, 1]",dark\n1,b.mp4,"[0, 1, 0]",',
    ],
)
def test_vectors_with_no_header(tmp_path, text):
    rows = read(tmp_path, text, ethogram=Ethogram.of("xyz", multi_label=True))
    assert rows == [("a.mp4", ("x", "z"), None), ("b.mp4", ("y",), None)]


def test_a_boris_export_with_grouped_thousands(tmp_path):
    header = "Time;Media file path;Total length;Behavior;Status"
    rows = read(tmp_path, f"{header}\n1.472,163;a.mp4;4.249,460;Hoot;POINT")
    assert rows == [("a.mp4", ("Hoot",), (1472.163, 1472.163))]


def test_yaml_with_no_break_spaces_tabs_or_endless_aliases(tmp_path):
    file = tmp_path / "e.yaml"
    assert load_ethogram(write(file, "behaviours:\n  - name:\xa0sit")).labels == ["sit"]
    with pytest.raises(ConfigError, match="use spaces for tabs"):
        load_ethogram(write(file, "behaviours:\n\t- sit"))
    with pytest.raises(ConfigError, match="over 200,000 values"):
        load_ethogram(write(file, "behaviours: &all [*all]"))


def test_a_start_with_a_length_that_is_not_read_is_no_point(tmp_path):
    assert read(tmp_path, "video,behaviour,start,dur\na,sit,2,3") == [("a", ("sit",), (2, 5))]
    assert read(tmp_path, "video,behaviour,start,duration (ms)\na,sit,2,1500")[0][2] == (2, 3.5)
    with pytest.raises(DataError, match="column 'length'"):
        read(tmp_path, "video,behaviour,start,length\na,sit,9,2")


def test_which_columns_give_behaviours_cameras_and_splits(tmp_path):
    text = (
        "video,class,Activity (main),Secondary activity,Trap ID,Data split\na,chimp,sit,eat,7,test"
    )
    annotations = read_annotations(write(tmp_path / "labels.csv", text))
    assert annotations.labels == ["eat", "sit"]
    assert (annotations.videos["a"].group, annotations.videos["a"].split) == ("7", "test")
    assert "not from 'class'" in annotations.problems[0].message


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "utf-16-be"])
def test_a_guessed_encoding_is_shown(tmp_path, encoding, capsys):
    file = write(tmp_path / f"{encoding}.csv", "video,behaviour\nforêt,épouillage\n", encoding)
    assert rows_of(read_annotations(file)) == [("forêt", ("épouillage",), None)]
    assert ("forêt" in capsys.readouterr().err) == ("utf" not in encoding)
