import pytest

from apezoo.errors import ConfigError, DataError
from apezoo.labels.label_files import read_annotations
from support.label_formats import write_eaf
from support.labels import film, messages, write

GESTURES = [("reach", 400, 1200), ("slap", 2000, 3500)]
READ = [("reach", (0.4, 1.2)), ("slap", (2, 3.5))]
COLUMNS = "Begin Time - {0}\tEnd Time - {0}\tDuration - {0}\tHands\tSite"
EXPORTS = {
    "columns in msec": f"{COLUMNS.format('msec')}\n0\t6000\t6000\t\tNorth\n"
    "400\t1200\t800\treach\tNorth\n500\t600\t100\treach\tNorth\n2000\t3500\t1500\tslap\tNorth",
    "columns as clocks": '"#file:///D:/x/a.mp4 -- offset: 0, duration: 00:00:06.000 / 6.000"\n\n'
    f"{COLUMNS.format('hh:mm:ss.ms')}\n00:00:00.400\t00:00:01.200\t00:00:00.800\treach\t\n"
    "00:00:02.000\t00:00:03.500\t00:00:01.500\tslap\t",
    "rows": "Hands\t\t00:00:00.400\t0.4\t00:00:01.200\t1.2\t00:00:00.800\t0.8\treach\n"
    "Site\t\t00:00:00.000\t0.0\t00:00:06.000\t6.0\t00:00:06.000\t6.0\t7\n"
    "Hands\t\t00:00:02.000\t2.0\t00:00:03.500\t3.5\t00:00:01.500\t1.5\tslap\n",
    "rows of several files": "Hands\tAna\t400\t1200\t800\treach\ta.eaf\tfile:///D:/x/a.eaf\n"
    "Hands\tAna\t2000\t3500\t1500\tslap\ta.eaf\tfile:///D:/x/a.eaf\n",
}


@pytest.fixture
def folder(tmp_path):
    film(tmp_path / "a.mp4", 6)
    return tmp_path


def events(annotations):
    assert not messages(annotations, fatal=True)
    return [(*item.behaviours, item.seconds) for item in annotations.events]


def test_a_tier_is_chosen_by_name_and_otherwise_asked_for(folder):
    file = write_eaf(folder / "x.eaf", "a.mp4", Site=[("North", 0, 6000)], ID_1_Hands=GESTURES)
    with pytest.raises(DataError, match=r"--tier, from 'ID_1_Hands' \(2\), 'Site' \(1\)"):
        read_annotations(file)
    with pytest.raises(ConfigError, match="no tier 'feet'"):
        read_annotations(file, tiers="feet")
    annotations = read_annotations(file, tiers="*hands")
    assert events(annotations) == READ
    assert annotations.videos["a.mp4"].group == "north"
    assert (annotations.items[-1].behaviours, annotations.items[-1].seconds) == (
        ("none_of_these",),
        pytest.approx((3.5, 6)),
    )


def test_an_offset_a_dependent_tier_and_annotations_without_times(folder):
    child = (
        '<TIER TIER_ID="Kind"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="r" ANNOTATION_REF="a2">'
        "<ANNOTATION_VALUE>contact</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>"
    )
    tier = [*GESTURES, ("poke", 4000, 4001), ("wave", 4500, None)]
    file = write_eaf(folder / "x.eaf", "a.mp4", 1000, child, Gesture=tier)
    assert events(read_annotations(file, tiers="Kind")) == [("contact", (3, 4.5))]
    annotations = read_annotations(file)
    assert events(annotations) == [("reach", (1.4, 2.2)), ("slap", (3, 4.5)), ("poke", (5, 5))]
    assert "1 annotations with no time" in messages(annotations, fatal=False)
    assert not annotations.watched
    with pytest.raises(DataError, match="not as ELAN saves it"):
        read_annotations(write(file, file.read_text().replace('REF="a2"', 'REF="r"')))


@pytest.mark.parametrize("kind", EXPORTS)
def test_each_export_equals_its_file(folder, kind):
    assert events(read_annotations(write(folder / "a.txt", EXPORTS[kind]), tiers="Hands")) == READ
    write_eaf(folder / "a.eaf", "a.mp4", Hands=GESTURES[:1])
    assert events(read_annotations(folder, tiers="Hands")) == READ[:1]


def test_a_duration_is_not_taken_for_an_end(folder):
    with pytest.raises(DataError, match="not a begin and an end"):
        read_annotations(write(folder / "a.txt", "Hands\t\t2.0\t1.5\tslap"))


def test_each_file_labels_the_video_beside_it(tmp_path):
    for camera, gesture in zip(("north", "south"), GESTURES, strict=True):
        film(tmp_path / camera / "IMG_0001.mp4", 4)
        write_eaf(tmp_path / camera / "IMG_0001.eaf", "IMG_0001.mp4", Gesture=[gesture])
    labelled = [(item.video, *item.behaviours) for item in read_annotations(tmp_path).events]
    assert labelled == [("north/IMG_0001.mp4", "reach"), ("south/IMG_0001.mp4", "slap")]


@pytest.mark.parametrize("name", ["bomb.eaf", "bomb.xml"])
def test_entities_are_refused_before_they_expand(tmp_path, name):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    text = f'<!DOCTYPE x [<!ENTITY e0 "ha">{entities}]><annotations>&e12;</annotations>'
    with pytest.raises(DataError, match="defines XML entities"):
        read_annotations(write(tmp_path / name, text))
