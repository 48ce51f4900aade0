import pytest
from hypothesis import given
from hypothesis import strategies as st

from apezoo.ethogram import Ethogram
from apezoo.labels.label_files import read_annotations
from apezoo.labels.uncoded_time import joined, outside
from support.labels import film, observation, rows_of, touch, write, write_project

EVENTS = [
    (2, "A", "Groom"),
    (4, "A", "Groom"),
    (4.5, "B", "Feed"),
    (6, "B", "Feed"),
    (9, "", "Hoot"),
]


@pytest.fixture
def read(tmp_path):
    touch(tmp_path, "a.mp4", "b.mp4")

    def read(events=EVENTS, about=None, **options):
        days = {
            "a": observation({"a.mp4": 12}, events, **about or {}),
            "b": observation({"b.mp4": 9}, []),
        }
        return read_annotations(write_project(tmp_path / "p.boris", **days), **options)

    return read


def gaps(annotations, label=("none_of_these",)):
    return [seconds for _, labels, seconds in rows_of(annotations) if labels == label]


def test_watched_time_with_no_event_is_a_class(read):
    annotations = read()
    assert gaps(annotations) == [(0, 2), (6, 8), (10, 12)]
    assert annotations.counts() == {"Groom": 1, "Feed": 1, "Hoot": 1}
    assert (list(annotations.watched), annotations.multi_label) == (["a.mp4"], False)
    classes = annotations.marked(Ethogram.of(annotations.labels))
    assert [each.kind for each in classes] == ["state", "state", "point", "none"]


@pytest.mark.parametrize("options", [{"ignore": "Feed"}, {"subjects": "A"}])
def test_time_under_a_label_that_is_left_out_is_no_gap(read, options):
    assert gaps(read(**options)) == gaps(read())


def test_where_gaps_are_not_learnt(read):
    assert not gaps(read(gaps="unwatched"))
    assert not gaps(read(ignore="none_of_these"))
    assert not gaps(read(classes=Ethogram.of(["Groom", "Feed", "Hoot"])))
    assert not gaps(read(EVENTS[1:]))
    limited = read(about={"observation time interval": [1, 7.5]})
    assert (gaps(limited), limited.watched) == ([(1, 2), (6, 7.5)], {})


def test_in_multi_label_data_a_gap_has_no_behaviours(read):
    annotations = read([*EVENTS, (3, "", "Hoot")])
    assert gaps(annotations, ()) == [(0, 2), (6, 8), (10, 12)]
    assert "none_of_these" not in annotations.labels


def test_a_tables_gaps_are_watched_only_if_the_user_says_so(tmp_path):
    film(tmp_path / "a.mp4", 4)
    table = write(tmp_path / "t.csv", "video,behaviour,start,end\na.mp4,sit,0,2")
    assert not gaps(read_annotations(table))
    assert gaps(read_annotations(table, gaps="none")) == [(2, 4)]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 5))))
def test_what_is_outside_is_what_no_span_covers(bouts):
    free = outside((3, 18), joined((start, start + length) for start, length in bouts))
    covered = {second for start, length in bouts for second in range(start, start + length)}
    assert [s for a, b in free for s in range(a, b)] == sorted({*range(3, 18)} - covered)
