import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apezoo.errors import ConfigError, DataError
from apezoo.labels.annotations import Video
from apezoo.labels.label_files import read_annotations
from apezoo_plugins.formats.boris.events import Event, Observation
from apezoo_plugins.formats.boris.playlists import Playlist
from support.labels import film, messages, observation, rows_of, write, write_project

FIRST, SECOND = "G:/Field/day one.mp4", "G:/Field/day two.mp4"
# With an offset of 100 s, the first file is 100 to 104 and the second 104 to 110.
EVENTS = [
    (101, "Jire", "Feed", "fig|left"),
    (102, "Jire", "Feed", "fig|left"),
    (103, "", "Groom"),
    (104, "Jire", "Hoot"),
    (106, "", "Groom"),
]
PLACED = [
    (FIRST, ("Feed",), (1, 2)),
    (FIRST, ("Groom",), (3, 4)),
    (SECOND, ("Groom", "Hoot"), (0, 0)),
    (SECOND, ("Groom",), (0, 2)),
]
SOURCE = f"day,Media file(s),player #1:{FIRST};{SECOND}|player #2:x.mp4,100,4.000;6.000|9.000"
NEW = "Observation id,Observation type,Source,Time offset (s),Media duration (s),Time,Subject,"
EXPORTS = {
    "new tabular": f"""{NEW}Behavior,Modifier #1,Modifier #2,Behavior type,Time,Comment
{SOURCE},dawn,Jire,Feed,fig,left,START,101.000,"two
lines"
{SOURCE},dawn,Jire,Feed,fig,left,STOP,102.000,
{SOURCE},dawn,,Groom,,,START,103.000,
{SOURCE},dawn,Jire,Hoot,,,POINT,104.000,
{SOURCE},dawn,,Groom,,,STOP,106.000,
""",
    "new aggregated": f"""{NEW}Behavior,Modifier #1,Modifier #2,Behavior type,Start (s),Stop (s)
{SOURCE},dawn,No focal subject,Groom,,,STATE,103.000,106.000
{SOURCE},dawn,Jire,Feed,fig,left,STATE,101.000,102.000
{SOURCE},dawn,Jire,Hoot,,,POINT,104.000,104.000
""",
    "old tabular": f"""Observation id,day
Media file(s)
Player #1,{FIRST}
Player #1,{SECOND}
Time offset (s),100.0

Time,Media file path,Total length,FPS,Subject,Behavior,Modifier 1,Modifier 2,Comment,Status
101.000,{FIRST},10.000,10,Jire,Feed,fig,left,,START
102.000,{FIRST},10.000,10,Jire,Feed,fig,left,,STOP
103.000,{FIRST},10.000,10,,Groom,,,,START
104.000,{SECOND},10.000,10,Jire,Hoot,,,,POINT
106.000,{SECOND},10.000,10,,Groom,,,,STOP
""",
    "old aggregated": f"""\
Observation id,Media file,Total length,Subject,Behavior,Modifiers,Behavior type,Start (s),Stop (s)
day,{SECOND},10.000,Jire,Hoot,,POINT,4.000,4.000
day,{FIRST},10.000,No focal subject,Groom,,STATE,3.000,6.000
day,{FIRST},10.000,Jire,Feed,fig|left,STATE,1.000,2.000
""",
}


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    film(folder / "day one.mp4", 4)
    film(folder / "day two.mp4", 6)
    return folder


@pytest.fixture
def read(tmp_path, videos):
    def read(events, **options):
        day = observation({FIRST: 4, SECOND: 6}, events, 100)
        project = write_project(tmp_path / "p.boris", day=day)
        return read_annotations(project, videos=videos, **{"gaps": "unwatched"} | options)

    return read


def test_a_playlist_with_an_offset(read, videos):
    annotations = read(EVENTS)
    assert rows_of(annotations) == PLACED
    assert annotations.counts() == {"Feed": 1, "Groom": 1, "Hoot": 1}
    assert annotations.multi_label
    assert annotations.videos[SECOND].path == videos / "day two.mp4"
    assert annotations.ethogram.find("Groom").descriptions == ("Picks through hair.",)
    assert not annotations.problems


@pytest.mark.parametrize("kind", EXPORTS)
def test_each_export_equals_its_project(kind, tmp_path, videos):
    export = write(tmp_path / "export.csv", EXPORTS[kind])
    annotations = read_annotations(export, videos=videos, gaps="unwatched")
    assert rows_of(annotations) == PLACED
    assert not messages(annotations, fatal=True)
    assert "left" in read_annotations(export, videos=videos, modifier=2).labels


def test_a_folder_counts_an_event_once_and_prefers_the_project(tmp_path, videos, read):
    for kind, text in EXPORTS.items():
        write(tmp_path / "exports" / f"{kind}.csv", text)
    assert read_annotations(tmp_path, videos=videos).counts() == {"Feed": 1, "Groom": 1, "Hoot": 1}
    read(EVENTS[:2])
    assert read_annotations(tmp_path, videos=videos).counts() == {"Feed": 1}


def test_an_old_export_that_hides_part_of_its_playlist_is_not_guessed(tmp_path, videos):
    lines = EXPORTS["old aggregated"].splitlines()[:2]
    annotations = read_annotations(write(tmp_path / "e.csv", "\n".join(lines)), videos=videos)
    assert "lasts 10 s, but the videos that it names last 6 s" in messages(annotations, fatal=True)


def test_a_bout_that_ends_on_a_boundary_stays_in_the_earlier_file(read):
    annotations = read([(102, "", "Groom"), (104, "", "Groom"), (110, "", "Hoot")])
    assert rows_of(annotations) == [(FIRST, ("Groom",), (2, 4)), (SECOND, ("Hoot",), (6, 6))]
    assert not annotations.multi_label


@given(st.lists(st.integers(1, 5000), min_size=1, max_size=5), st.integers(-9999, 9999), st.data())
def test_pieces_of_a_bout_add_up_and_boundaries_go_to_the_later_file(lengths, offset, data):
    """Times are whole milliseconds, which floats do not hold exactly."""
    names = [str(place) for place in range(len(lengths))]
    seen = Observation("o", names, [length / 1000 for length in lengths], offset / 1000)
    playlist = Playlist(seen, {name: Video(name, None) for name in names})

    def pieces(start, end):
        return playlist.pieces(Event("", "x", (), (start + offset) / 1000, (end + offset) / 1000))

    for place, name in enumerate(names):
        assert pieces(sum(lengths[:place]), sum(lengths[:place])) == [(name, (0, 0))]
    start = data.draw(st.integers(0, sum(lengths) - 1))
    end = data.draw(st.integers(start + 1, sum(lengths)))
    assert sum(b - a for _, (a, b) in pieces(start, end)) == pytest.approx((end - start) / 1000)


def test_states_pair_within_a_subject_and_overlaps_are_multi_label(read):
    events = [(100, "A", "Groom"), (101, "B", "Feed"), (102, "A", "Groom"), (103, "B", "Feed")]
    assert [row[1:] for row in rows_of(read(events))] == [
        (("Groom",), (0, 1)),
        (("Feed", "Groom"), (1, 2)),
        (("Feed",), (2, 3)),
    ]
    assert rows_of(read(events, subjects="b")) == [(FIRST, ("Feed",), (1, 3))]
    with pytest.raises(ConfigError, match="choose from A, B"):
        read(events, subjects="C")


def test_unclosed_and_outlying_events_are_named(read):
    annotations = read([(99, "", "Hoot"), *EVENTS, (108, "", "Groom"), (111, "", "Hoot")])
    assert rows_of(annotations) == PLACED
    notes = messages(annotations, fatal=False)
    assert "Unclosed states are left out: Groom at 108 s in 'day'" in notes
    assert "Hoot at 99 s in 'day', Hoot at 111 s in 'day'" in notes


@pytest.mark.parametrize("choice", ["1", "food", "Feed:1"])
def test_a_label_from_a_modifier(read, choice):
    feeding = [(t, "", "Feed", "fig,leaf|left") for t in (100, 101)]
    unset = [(t, "", "Feed", "None|left") for t in (102, 103)]
    annotations = read([*feeding, *unset, (105, "", "Hoot")], modifier=choice)
    assert [item.behaviours for item in annotations.items] == [("fig", "leaf"), ("Hoot",)]
    assert "no value for the chosen modifier" in messages(annotations, fatal=False)
    with pytest.raises(ConfigError, match="choose from 'Feed:1', 'Feed:2'"):
        read(feeding, modifier="tool")


def test_dates_as_times_cameras_as_groups_and_live_observations(tmp_path):
    day = observation({"a.mp4": 10, "b.mp4": 10}, [(1_700_000_503, "", "Hoot")])
    day["media_creation_date_as_offset"] = True
    day["media_info"]["media_creation_time"] = {"a.mp4": 1_700_000_000, "b.mp4": 1_700_000_500}
    day["independent_variables"] = {"Camera ID": "North"}
    live = observation({}, [(1, "", "Hoot")], type="LIVE", file=[])
    plain = write_project(tmp_path / "p.boris", day=day, walk=live)
    (tmp_path / "p.boris.gz").write_bytes(gzip.compress(plain.read_bytes()))
    annotations = read_annotations(tmp_path / "p.boris.gz")
    assert rows_of(annotations) == [("b.mp4", ("Hoot",), (3, 3))]
    assert annotations.videos["b.mp4"].group == "north"
    assert "no video are left out: 'walk'" in messages(annotations, fatal=False)


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ((1, "", "Sleep"), "'Sleep', which its ethogram lacks"),
        (("NA", "", "Hoot"), "'day', is not"),
    ],
)
def test_a_damaged_project_is_refused(read, event, cause):
    with pytest.raises(DataError, match=cause):
        read([event])


def test_real_exports_give_the_expected_counts(cli, test_data):
    expected = json.loads((test_data / "boris" / "expected-event-counts.json").read_text())
    for name, counts in expected.items():
        report = json.loads(cli("check", test_data / "boris" / name, "--json").stdout)
        assert report["labels"] == counts
        assert len(report["missing_videos"]) == report["videos"] == bool(counts)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("aggregated.tsv", {"s": 10, "p": 8}),
        ("tabular.xlsx", {"s": 4}),
        ("project.boris", {"s": 15, "p": 14, "q": 3, "r": 2}),
    ],
)
def test_the_examples_that_come_with_boris(test_data, name, counts):
    assert read_annotations(test_data / "boris" / name).counts() == counts


def test_a_point_just_past_the_end_is_kept(read):
    assert rows_of(read([(110.003, "", "Hoot")])) == [(SECOND, ("Hoot",), (6, 6))]


@pytest.mark.parametrize(
    "text",
    [
        "Player #1,D:/old/day one.mp4\nTime,Media file path,Total length,Behavior,Status\n"
        "1,Z:/day two.mp4,6,Hoot,POINT",
        "Source,Media duration (s),Behavior,Behavior type,Time,Media file name\n"
        "player #1:D:/old/day one.mp4,6,Hoot,POINT,1,Z:/day two.mp4",
    ],
)
def test_a_rows_own_video_wins_over_the_header(tmp_path, videos, text):
    annotations = read_annotations(write(tmp_path / "e.csv", text), videos=videos)
    assert [video.path.name for video in annotations.videos.values()] == ["day two.mp4"]
    assert not messages(annotations, fatal=True)


def test_an_export_with_no_media_takes_its_videos_from_a_named_column(tmp_path, videos):
    text = "Observation id,Behavior,Behavior type,Start (s),Stop (s)\nday one,Feed,STATE,0,3.5"
    export = write(tmp_path / "e.csv", text)
    annotations = read_annotations(export, videos=videos, columns="video=Observation id")
    assert rows_of(annotations) == [("day one", ("Feed",), (0, 3.5))]
