"""Splits and claims about cameras, where only the pictures can tell."""

import cv2
import numpy as np
import pytest

from apezoo.errors import DataError
from apezoo.evaluation.exposure import exposure
from apezoo.jobs.generated.backdrops import random_scene
from apezoo.labels.annotations import SPLITS, Annotations, Item, Video
from apezoo.labels.label_files import require_usable
from apezoo.labels.splits import assign_splits
from apezoo.labels.views import same_view
from apezoo.training.released_runs import released_survey
from apezoo.video.glimpses import Glimpse
from support.tiny import write_video


def filmed(camera, clip, light=1.0, size=(192, 128)):
    """A dark animal that crosses this camera's forest, seen a little differently each time."""
    scene = random_scene(np.random.default_rng(camera), (200, 136)).images[0]
    random = np.random.default_rng([camera, clip])
    (left, top), (x, y) = random.integers(8, size=2), random.integers(20, 100, 2).tolist()
    view = scene[top : top + 128, left : left + 192]
    images = [cv2.circle(view.copy(), (x + 8 * n, y), 22, (20, 15, 10), -1) for n in range(6)]
    return [cv2.resize(cv2.convertScaleAbs(image, alpha=light), size) for image in images]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("views")
    for camera in range(6):
        for clip, light in enumerate([1, 0.6, 0.1, 1.2]):
            write_video(folder / f"{camera}-{clip}.mp4", filmed(camera, clip, light))
    return folder


def labelled(folder, group=lambda name: None, split=lambda name: None):
    names = sorted(path.name for path in folder.iterdir())
    videos = {name: Video(name, folder / name, group(name), split(name)) for name in names}
    return Annotations(videos, [Item(name, ("ab"[int(name[2]) % 2],)) for name in names])


def claim(annotations):
    sides = ([v for v in annotations.videos.values() if v.split == s] for s in ("test", "train"))
    return exposure(*sides, 0)


@pytest.mark.parametrize(
    "group",
    [lambda name: None, lambda name: name[2], lambda name: name[0] + "ab"[int(name[2]) // 2]],
    ids=["unnamed", "visits", "a camera under two names"],
)
def test_a_view_is_never_on_both_sides_of_our_split(folder, group):
    annotations = labelled(folder, group)
    assert "view" in assign_splits(annotations)[0]
    placed = {(name[0], video.split) for name, video in annotations.videos.items()}
    assert len(placed) == 6
    assert {split for _, split in placed} == set(SPLITS)
    assert claim(annotations)["seen_in_training"] == 0
    assert "the pictures agree" in claim(annotations)["summary"]


def test_a_given_split_that_shares_views_is_told_and_not_called_unseen(folder):
    annotations = labelled(folder, lambda name: name[2], lambda n: SPLITS[max(int(n[2]) - 1, 0)])
    assign_splits(annotations)
    require_usable(annotations)
    assert "12 held-out videos show the same view" in annotations.problems[0].message
    assert claim(annotations)["seen_in_training"] == 1
    assert "as the pictures show" in claim(annotations)["summary"]


def test_footage_at_another_size_and_format_is_the_same_footage(tmp_path):
    write_video(tmp_path / "0-0.mp4", filmed(0, 0))
    write_video(tmp_path / "0-1.mp4", filmed(0, 1))
    write_video(tmp_path / "0-2.mkv", filmed(0, 0, size=(144, 96)))
    annotations = labelled(tmp_path, split=lambda name: "train" if name[2] == "0" else "test")
    assign_splits(annotations)
    with pytest.raises(DataError, match=r"0-0.mp4 \(train\), 0-2.mkv \(test\) are the same foot"):
        require_usable(annotations)


def test_blank_pictures_are_no_view_and_confirm_nothing(tmp_path):
    for n in range(8):
        write_video(tmp_path / f"{n // 2}-{n}.mp4", [np.full((32, 48, 3), 20 * n, np.uint8)] * 3)
    annotations = labelled(tmp_path, lambda name: name[0])
    assert "by group:" in assign_splits(annotations)[0]
    assert "too little to check" in claim(annotations)["summary"]


def test_many_clips_of_one_afternoon_do_not_hide_the_cameras_other_days():
    random = np.random.default_rng(0)
    place, *days = (cv2.GaussianBlur(random.normal(size=(64, 96)), (0, 0), 1) for _ in range(4))
    scenes = [
        128 + 100 * (place + 0.7 * day) + random.normal(size=place.shape) for day in days * 20
    ]
    glimpses = {str(n): Glimpse(scene.astype(np.uint8), None, 1) for n, scene in enumerate(scenes)}
    assert list(map(len, same_view(glimpses))) == [60]


def test_real_trap_clips_are_joined_only_where_the_place_is_one(test_data):
    paths = sorted((test_data / "forest" / "videos").iterdir())
    videos = {path.stem: Video(path.stem, path) for path in paths}
    assign_splits(Annotations(videos, [Item(name, ("a",)) for name in videos]))
    joined = {name: video.view for name, video in videos.items() if video.view != name}
    assert joined == {"02": "01", "11": "01", "05": "04"}


def test_visits_are_no_cameras_but_a_released_run_keeps_its_split_by_them():
    def split(*surveyor):
        names = [f"visit{v}/cam{c}/{n}.avi" for v in range(3) for c in range(4) for n in range(2)]
        videos = {name: Video(name, None) for name in names}
        assign_splits(Annotations(videos, [Item(name, (name[-5],)) for name in names]), *surveyor)
        return [len({(n.split("/")[k], v.split) for n, v in videos.items()}) for k in (0, 1)]

    assert split() == [9, 4]
    assert split(released_survey) == [3, 12]
