from pathlib import Path

import pytest

from apezoo.video.cameras import camera_of


@pytest.mark.parametrize(
    ("video", "camera"),
    [
        *((f"{name}/a.mp4", name) for name in ("101_East", "103 Nest", "101NORTH", "2014", "c1")),
        ("site/102_WEST/DCIM/100ABCDE/a.mp4", "site/102_WEST"),
        ("cam/101MEDIA/a.mp4", "cam"),
        ("cam/PRIVATE/AVCHD/BDMV/STREAM/00001.MTS", "cam"),
        ("stream/a.mp4", "stream"),
        ("Visit 2/cam/a.mp4", "cam"),
        ("cam/2024-03-05/DCIM/100_BTCF/a.mp4", "cam"),
        ("cam/visit1_20240305/a.mp4", "cam"),
        ("visit1/a.mp4", "visit1"),
        ("a.mp4", "cam 7"),
        ("100MEDIA/a.mp4", "cam 7"),
    ],
)
def test_a_camera_is_its_folders_without_cards_and_visits(video, camera):
    assert camera_of(video, Path("/traps/cam 7/DCIM")) == camera
