import shutil
from collections import Counter, defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apezoo.errors import DataError
from apezoo.labels.annotations import SPLITS, Annotations, Item, Video
from apezoo.labels.label_files import read_annotations, require_usable
from apezoo.labels.splits import assign_splits
from support.labels import touch, write


def data(rows, folder=None):
    """Each row is a name and a label, then perhaps a group and a split."""
    videos = {name: Video(name, folder and folder / name, *rest) for name, _, *rest in rows}
    return Annotations(videos, [Item(name, (label,)) for name, label, *_ in rows])


def split_of(annotations):
    return {name: video.split for name, video in annotations.videos.items()}


def labels_in(annotations, split):
    return Counter(item.behaviours[0] for item in annotations.of_split(split))


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(0, 8)), min_size=1), st.randoms())
def test_groups_stay_whole_classes_stay_in_train_and_order_is_nothing(clips, random):
    rows = [(f"v{at}", label, f"g{group}") for at, (label, group) in enumerate(clips)]
    annotations = data(rows)
    assign_splits(annotations)
    sides = defaultdict(set)
    for video in annotations.videos.values():
        sides[video.group].add(video.split)
    assert len(sides) == 1 or all(len(each) == 1 for each in sides.values())
    assert set(labels_in(annotations, "train")) == set(annotations.labels)
    random.shuffle(rows)
    respelt = data([(name, chr(220 - ord(label)), group) for name, label, group in rows])
    assign_splits(respelt)
    assert split_of(respelt) == split_of(annotations)


def test_a_long_tail_reaches_every_side_that_it_can():
    sizes = {"sit": 300, "walk": 100, "hang": 20, "run": 3, "drum": 2, "swim": 1}
    annotations = data([(f"{name}{at}", name) for name in sizes for at in range(sizes[name])])
    remarks = " ".join(assign_splits(annotations))
    train, validation, test = (labels_in(annotations, split) for split in SPLITS)
    assert set(validation) == {"sit", "walk", "hang", "run"}
    assert set(test) == {"sit", "walk", "hang", "run", "drum"}
    for name in ("sit", "walk", "hang"):
        assert test[name] / sizes[name] == pytest.approx(0.2, abs=0.05)
        assert validation[name] / sizes[name] == pytest.approx(0.15, abs=0.05)
    assert train["swim"] == 1
    assert "The test split has no swim" in remarks
    assert "The validation split has no drum, swim" in remarks


def test_validation_is_carved_by_group_and_test_is_left_alone():
    rows = [(f"v{n}", "ab"[n % 2], f"g{n // 4}", "train" if n < 48 else "test") for n in range(60)]
    annotations = data(rows)
    remarks = assign_splits(annotations)
    assert Counter(split_of(annotations).values()) == {"train": 40, "validation": 8, "test": 12}
    assert all(annotations.videos[f"v{n}"].split == "test" for n in range(48, 60))
    assert len({(video.group, video.split) for video in annotations.videos.values()}) == 15
    assert assign_splits(annotations) == remarks


@pytest.mark.parametrize(
    ("pattern", "by_camera"),
    [
        ("site/cam{camera}/visit{n}/DCIM/100MEDIA/{n}.avi", True),
        ("{label}/cam{camera}/{n}.avi", True),
        ("{label}/{n}.avi", False),
        ("{label} clips/{n}.avi", False),
        ("videos/{n}.avi", False),
    ],
)
def test_folders_are_cameras_unless_they_are_classes(pattern, by_camera):
    clips = [{"n": n, "label": "ab"[n % 2], "camera": n // 6} for n in range(36)]
    annotations = data([(pattern.format(**clip), clip["label"]) for clip in clips])
    remarks = assign_splits(annotations)
    assert ("by camera folder" if by_camera else "by video") in remarks[0]
    placed = {(video.group, video.split) for video in annotations.videos.values()}
    assert {split for _, split in placed} == set(SPLITS)
    groups = sorted(group for group, _ in placed if group)
    assert groups == [f"cam{camera}" for camera in range(6) if by_camera]


def test_bare_names_take_the_camera_of_the_folder_they_are_found_in(tmp_path):
    touch(tmp_path, *(f"cam{n % 3}/clip{n}.mp4" for n in range(9)))
    table = "video,behaviour\n" + "".join(f"clip{n}.mp4,walk\n" for n in range(9))
    annotations = read_annotations(write(tmp_path / "labels.csv", table))
    assign_splits(annotations)
    assert [video.group for video in annotations.videos.values()] == ["cam0", "cam1", "cam2"] * 3


def test_too_few_groups():
    two = data([(f"v{n}", "ab"[n % 2], f"g{n // 10}") for n in range(20)])
    assert "no validation split" in " ".join(assign_splits(two))
    assert Counter(split_of(two).values()) == {"train": 10, "test": 10}
    one = data([(f"v{n}", "ab"[n % 2], "g") for n in range(20)])
    assert "say nothing of other groups" in " ".join(assign_splits(one))
    assert set(split_of(one).values()) == set(SPLITS)
    assign_splits(one)
    require_usable(one)


def test_a_group_on_two_sides_is_fatal():
    annotations = data([("a", "x", "g", "train"), ("b", "x", "g", "test")])
    assign_splits(annotations)
    with pytest.raises(DataError, match="The group 'g' is in train and test"):
        require_usable(annotations)


def test_a_video_with_no_split_follows_its_group():
    annotations = data([("a", "x", "g", "test"), ("b", "x", "g"), ("c", "x", "h")])
    assign_splits(annotations)
    assert split_of(annotations) == {"a": "test", "b": "test", "c": "train"}


def test_copies_are_fatal_across_a_given_split_and_together_in_ours(tmp_path):
    originals = [f"a{n}.mp4" for n in range(10)]
    touch(tmp_path, *originals)
    for name in originals:
        shutil.copy(tmp_path / name, tmp_path / f"copy of {name}")
    ours = data([(path.name, "x") for path in tmp_path.iterdir()], tmp_path)
    assign_splits(ours)
    splits = split_of(ours)
    assert all(splits[name] == splits[f"copy of {name}"] for name in originals)
    assert set(splits.values()) == set(SPLITS)

    rows = [("a0.mp4", "x", None, "train"), ("a1.mp4", "x", None, "test")]
    same_size = data(rows, tmp_path)
    assign_splits(same_size)
    require_usable(same_size)
    leaking = data([*rows, ("copy of a0.mp4", "x", None, "test")], tmp_path)
    assign_splits(leaking)
    with pytest.raises(DataError, match="same footage in different splits"):
        require_usable(leaking)
