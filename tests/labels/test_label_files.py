import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import apezoo
from apezoo.errors import ConfigError, DataError
from apezoo.ethogram import Behaviour, Ethogram
from apezoo.labels.annotations import Annotations, Item
from apezoo.labels.label_files import read_annotations, require_usable
from apezoo.labels.overlaps import without_overlaps
from apezoo.registry.discovery import catalogue
from support.labels import messages, touch, write


def labelling(folder, *names, **options):
    text = "video,behaviour\n" + "".join(f"{name},walk\n" for name in names)
    return read_annotations(write(folder / "labels" / "labels.csv", text), **options)


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("cam1/IMG_0001.AVI", "cam1/IMG_0001.AVI"),
        ("CAM2\\img_0001.avi", "cam2/IMG_0001.AVI"),
        ("D:\\Field\\cam2\\IMG_0001.AVI", "cam2/IMG_0001.AVI"),
        ("/Volumes/card/cam1/IMG_0002.AVI", "cam1/IMG_0002.AVI"),
        ("IMG_0002", "cam1/IMG_0002.AVI"),
        ("G:/elsewhere/nut cracking.mp4", "cam2/nut cracking.mp4"),
        ("cam2/IMG_0002.AVI", None),
        ("D:/Field/cam3/IMG_0002.AVI", None),
        ("IMG_0001.AVI", None),
        ("x" * 300 + ".mp4", None),
    ],
)
def test_a_name_finds_its_own_video_and_never_a_namesake(tmp_path, name, file):
    videos = tmp_path / "videos"
    touch(videos, "cam1/IMG_0001.AVI", "cam1/IMG_0002.AVI", "cam2/IMG_0001.AVI")
    touch(videos, "cam2/nut cracking.mp4")
    annotations = labelling(tmp_path, name, videos=videos)
    assert [video.path for video in annotations.videos.values()] == [file and videos / file]
    assert bool(messages(annotations, fatal=True)) == (file is None)


def test_a_name_that_matches_two_videos_lists_both(tmp_path):
    touch(tmp_path, "cam1/a.mp4", "cam2/a.mp4")
    with pytest.raises(DataError, match=r"'a.mp4' matches cam1/a.mp4, cam2/a.mp4; give its folder"):
        require_usable(labelling(tmp_path, "a.mp4", videos=tmp_path))


def test_two_cameras_clips_do_not_share_one_file(tmp_path):
    touch(tmp_path, "IMG_0001.AVI")
    names = "D:/cam1/IMG_0001.AVI", "D:/cam2/IMG_0001.AVI"
    with pytest.raises(DataError, match="look like different videos"):
        require_usable(labelling(tmp_path, *names, videos=tmp_path))


def test_two_coders_paths_to_one_video_are_one_video(tmp_path):
    touch(tmp_path, "pool.mp4")
    annotations = labelling(tmp_path, "C:/a/pool.mp4", "/Users/b/pool.mp4", videos=tmp_path)
    require_usable(annotations)
    assert len(annotations.videos) == len(annotations.items) == 1


def test_an_ethogram_gives_names_and_ignore_drops_labels(tmp_path):
    table = write(tmp_path / "t.csv", "video,behaviour\na,ALLOGROOM\nb,groom\nc,Nest-making\nd,End")
    ethogram = Ethogram("mine", (Behaviour("Groom", synonyms=("allogroom",)),))
    annotations = read_annotations(table, ethogram=ethogram, ignore="End")
    assert annotations.counts() == {"Groom": 2, "nest_making": 1}
    assert list(annotations.videos) == ["a", "b", "c"]
    assert "lacks nest_making;" in messages(annotations, fatal=False)
    assert read_annotations(annotations) is annotations
    with pytest.raises(ConfigError, match="no label 'Start' to ignore"):
        read_annotations(table, ignore=["Start"])
    with pytest.raises(ConfigError, match="--modifier does not apply"):
        read_annotations(table, modifier="1")


def test_a_strangers_reader_is_recognised(tmp_path, monkeypatch):
    class Lines(apezoo.Reader):
        def recognises(self, source):
            return source.path.suffix == ".lines"

        def read(self, source):
            name, label = source.path.read_text().split(":")
            video = source.find_videos([name])[name]
            return Annotations({video.name: video}, [Item(video.name, (label,))])

    monkeypatch.setattr(catalogue(), "claims", dict(catalogue().claims))
    apezoo.register("readers", "lines", Lines)
    touch(tmp_path, "a.mp4")
    annotations = read_annotations(write(tmp_path / "x.lines", "a:Nut Cracking"))
    assert annotations.labels == ["nut_cracking"]
    assert annotations.videos["a"].path == tmp_path / "a.mp4"


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 9), st.integers(0, 4))))
def test_cut_items_say_what_the_bouts_said_at_every_moment(bouts):
    items = [Item("v", (name,), (start, start + length)) for name, start, length in bouts]
    cut = without_overlaps(items)
    assert cut == without_overlaps(reversed(items))
    for second in range(14):
        going = sorted({name for name, start, length in bouts if start <= second < start + length})
        covering = [item for item in cut if item.seconds[0] < second + 0.5 < item.seconds[1]]
        assert [list(item.behaviours) for item in covering] == ([going] if going else [])
        here = {name for name, start, length in bouts if (start, length) == (second, 0)}
        points = [set(item.behaviours) for item in cut if item.seconds == (second, second)]
        assert points == ([here | {*going}] if here else [])


def test_bouts_that_overlap_by_a_keystroke_stay_single_label():
    cut = without_overlaps([Item("v", ("a",), (0, 5.01)), Item("v", ("b",), (5, 9))])
    assert [(item.behaviours, item.seconds) for item in cut] == [
        (("a",), (0, 5)),
        (("b",), (5.01, 9)),
    ]


def test_reading_and_checking_need_no_torch(tmp_path):
    table = write(tmp_path / "t.csv", "video,behaviour\na,walk")
    program = (
        "import sys; from apezoo.labels import check, label_files;"
        "check.check(label_files.read_annotations(sys.argv[1])); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, table], check=True)


def test_an_overlay_is_never_taken_for_the_footage(tmp_path):
    touch(tmp_path, "videos/cam/a.mp4", "out/store/run.json", "out/overlays/cam/a.mp4")
    text = "video,behaviour\ncam/a.mp4,walk"
    beside_both = read_annotations(write(tmp_path / "labels.csv", text))
    assert beside_both.videos["cam/a.mp4"].path == tmp_path / "videos/cam/a.mp4"
    among_results = read_annotations(write(tmp_path / "out/labels.csv", text))
    assert among_results.videos["cam/a.mp4"].path is None
