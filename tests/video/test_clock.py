import csv
import os
from datetime import datetime, timedelta

import av
import cv2
import numpy as np
import pytest

from apezoo.video.clock import Stamp, read_stamp
from apezoo.video.clock_text import clock_in
from apezoo.video.decoding import probe
from support.tiny import write_video

START = datetime(2021, 12, 31, 23, 59, 59)


def stamped(path, layout, pace=1, baseline=350):
    images = []
    for frame in range(10):
        image = np.full((360, 640, 3), 70, np.uint8)
        text = (START + timedelta(seconds=pace * frame / 2)).strftime(layout)
        cv2.putText(image, text, (200, baseline), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255,) * 3, 1)
        images.append(image)
    return read_stamp(probe(write_video(path, images, 2)))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2014-10-14 0750:08", {"2014-10-14 07:50:08"}),
        ("2014-12-2618:12:08", {"2014-12-26 18:12:08"}),
        ("73F 22C 07/14/2019 12:32AM CAMERA1", {"2019-07-14 00:32:00"}),
        ("2019-07-14 5:32:10 PM M 1/3", {"2019-07-14 17:32:10"}),
        ("11:22:33 08 JAN 2019", {"2019-01-08 11:22:33"}),
        ("03.04.2019 10:00:00", {"2019-04-03 10:00:00", "2019-03-04 10:00:00"}),
        ("2014-10-14 07:50:0", set()),
        ("2014-10-14 07:5:08", set()),
        ("2014-41-20 17:29:02", set()),
        ("ACP000ecxb 1234567890", set()),
    ],
)
def test_a_line_means_every_date_that_it_could(text, meant):
    shown = clock_in(text)
    assert {f"{day} {shown.time}" for day in (shown.dates.values() if shown else ())} == meant


def test_a_running_clock_is_read_across_midnight_at_either_edge(tmp_path):
    assert stamped(tmp_path / "a.mp4", "%Y-%m-%d %H:%M:%S").clock == {"ymd": START.isoformat()}
    top = stamped(tmp_path / "b.mp4", "%m/%d/%Y %I:%M:%S %p", baseline=24)
    assert top.clock == {"mdy": START.isoformat()}


@pytest.mark.parametrize("pace", [0, 5])
def test_a_clock_that_does_not_keep_time_is_not_believed(tmp_path, pace):
    assert stamped(tmp_path / "a.mp4", "%Y-%m-%d %H:%M:%S", pace) == Stamp()


@pytest.mark.parametrize(
    ("tag", "meant"),
    [("2020-03-04T05:06:07Z", "2020-03-04T05:06:07"), ("1970-01-01T00:00:09Z", "")],
)
def test_metadata_counts_and_the_date_of_copying_does_not(tmp_path, tag, meant):
    with av.open(path := tmp_path / "a.mp4", "w") as container:
        container.metadata["creation_time"] = tag
        stream = container.add_stream("mpeg4", 5, width=32, height=32)
        container.mux(stream.encode(av.VideoFrame(32, 32, "yuv420p")) + stream.encode())
    os.utime(path, (1.6e9, 1.6e9))
    assert read_stamp(probe(path)) == Stamp(metadata=meant)


def test_real_clocks_are_read_and_none_is_made_up(test_data):
    with (test_data / "forest" / "truth.csv").open() as file:
        for row in csv.DictReader(file):
            clock = read_stamp(probe(test_data / "forest" / row["video"])).clock
            assert [*clock.values()] == [row["clock"].replace(" ", "T")] * bool(row["clock"])
