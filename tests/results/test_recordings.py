from datetime import datetime
from pathlib import Path

import pytest

from apezoo.errors import DataError
from apezoo.results.camera_table import read_camera_table, table_files
from apezoo.results.recordings import recordings
from apezoo.video.clock import Stamp
from apezoo.video.clock_text import dates_meant


def shown(date, **fields):
    return Stamp({order: f"{day}T23:30:00" for order, day in dates_meant(date).items()}, **fields)


@pytest.fixture
def placed(tmp_path):
    def place(stamps, *tables):
        for number, text in enumerate(tables):
            (tmp_path / f"{number}.csv").write_text(text)
        table = read_camera_table(sorted(tmp_path.glob("*.csv")))
        return list(recordings(stamps, Path("/traps"), table).values())

    return place


def test_day_and_month_are_settled_across_a_camera_or_left_blank(placed):
    found = placed(
        {
            "a/visit1/1.avi": shown("03/04/2024"),
            "a/visit2/2.avi": shown("25/04/2024"),
            "b/1.avi": shown("03/04/2024"),
            "b/2.avi": shown("04/04/2024"),
            "c/1.avi": shown("03/04/2024", metadata="2024-03-04T23:30:01"),
            "d/1.avi": Stamp(metadata="2024-01-01T10:00:00"),
            "1.avi": None,
        }
    )
    assert [(each.camera, each.when[:10], each.time_source) for each in found] == [
        ("a", "2024-04-03", "clock"),
        ("a", "2024-04-25", "clock"),
        ("b", "", ""),
        ("b", "2024-04-04", "clock"),
        ("c", "2024-03-04", "clock"),
        ("d", "2024-01-01", "metadata"),
        ("traps", "", ""),
    ]
    assert found[2].time_of_day.hour == 23


def test_the_table_gives_sites_offsets_dates_and_times(placed):
    cameras = (
        "Camera;Site;Start;End;Clock offset\n"
        "cam 1;Pool;25/03/2024;10/04/2024;+1:00:00\n"
        "cam 1;Ridge;01/05/2024;01/06/2024;\n"
    )
    stamps = {"x/Cam 1/1.avi": shown("03/04/2024"), "x/Cam 1/2.avi": shown("2020-01-01")}
    first, second = placed(stamps, cameras, "video,recorded_at\nCam 1/2.avi,2024-05-09 7:00:00\n")
    assert first[:4] == ("x/Cam 1", "Pool", datetime(2024, 4, 4, 0, 30), "clock")
    assert second[:4] == ("x/Cam 1", "Ridge", datetime(2024, 5, 9, 7), "table")


def test_a_camtrap_package_gives_its_deployments(tmp_path):
    (tmp_path / "deployments.csv").write_text(
        "deploymentID,locationID,locationName,deploymentStart,deploymentEnd,cameraID\n"
        "d1,l1,Pool,2020-05-30T04:57:37+02:00,2020-07-01T11:41:41+02:00,320\n"
    )
    table = read_camera_table(table_files([tmp_path]))
    [found] = recordings({"d1/1.avi": None}, tmp_path, table).values()
    assert (found.site, found.deployments[0].start) == ("Pool", datetime(2020, 5, 30, 4, 57, 37))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("camera,start,end\na/c,03/04/2024,05/06/2024", "not clearly one date"),
        ("camera,clock_offset\na/c,-1", "offset '-1' is unclear"),
        ("camera,clock_offset_s\na/c,1:00", "unclear"),
        ("camera,site,started on\na/c,x,2024-01-01", "would go unread"),
        ("camera,start,end\na/c,2024-02-01,2024-01-01", "before its start"),
        ("camera,site\nc,x", "could be a/c, b/c"),
        ("where,when\nc,x", "head its columns"),
    ],
)
def test_an_unclear_table_is_refused(placed, table, cause):
    with pytest.raises(DataError, match=cause):
        placed({"a/c/1.avi": None, "b/c/1.avi": None}, table)
