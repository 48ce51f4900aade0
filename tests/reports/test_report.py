"""Building the page; no browser is needed."""

import json
import re
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import apezoo
from apezoo.reports.clips import describe_clip, describe_paths, doubts
from apezoo.results.resolution import resolve
from support.results import describe, scored, walker

HEADER = "video,track,start_s,end_s,behaviour,review,reviewed_at\n"


def data_of(page):
    text = page.read_text("utf-8")
    return json.loads(re.search('type="application/json">(.*?)</script>', text)[1])


def pictured(page):
    return {c["name"]: len(c["stills"]) for c in data_of(page)["clips"] if "stills" in c}


def test_few_thumbnails_go_to_the_top_of_each_ranking(surveyed):
    page = apezoo.report(surveyed, thumbnails=2)
    assert pictured(page) == {"north/pair.mp4": 1, "south/unsure.mp4": 1}


def test_thumbnails_outlast_the_videos_disk(cli, surveyed):
    before = pictured(apezoo.report(surveyed))
    assert len(before) == 4
    shutil.rmtree(surveyed.root)
    assert pictured(apezoo.report(surveyed)) == before
    shutil.rmtree(surveyed.folder / "store" / "stills")
    result = cli("report", surveyed.folder)
    assert (result.exit_code, result.stdout.strip()) == (0, str(surveyed.folder / "report.html"))
    assert "without a thumbnail: 4" in result.stderr


def test_the_command_draws_overlays(cli, surveyed):
    assert cli("report", surveyed.folder, "--overlay").exit_code == 0
    clip = data_of(surveyed.folder / "report.html")["clips"][0]
    assert clip["overlay"] == "overlays/north/pair.mp4"


def test_a_table_edited_in_a_spreadsheet_is_read(cli, surveyed, tmp_path):
    rows = "north\\pair.mp4;1;0,5;2;Tool use;excluded;2026-01-01T00:00:01Z\n;;;;;;\n"
    (tmp_path / "mine.csv").write_text("My review\n" + HEADER.replace(",", ";") + rows)
    assert cli("report", surveyed.folder, "--corrections", tmp_path / "mine.csv").exit_code == 0
    (mark,) = data_of(surveyed.folder / "report.html")["clips"][0]["lanes"][0]["marks"]
    found = [mark[key] for key in ("start", "end", "labels", "verdict", "at")]
    assert found == [500, 2000, ["tool_use"], "corrected", 1767225601000]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "lacks the columns"),
        (HEADER + "a.mp4,1,3,2,walking,,\n", "row 2: a correction needs"),
        (HEADER + "a.mp4,1,1,2,walking,,01/02/2026\n", "row 2: '01/02/2026'"),
    ],
)
def test_a_bad_table_is_refused_and_the_page_kept(cli, surveyed, text, cause):
    before = apezoo.report(surveyed, thumbnails=0).read_bytes()
    (surveyed.folder / "Corrections.csv").write_text(text)
    result = cli("report", surveyed.folder)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert (surveyed.folder / "report.html").read_bytes() == before


def test_a_folder_without_results_is_refused(cli, tmp_path):
    assert "holds no results" in cli("report", tmp_path).stderr


def test_doubt():
    assert doubts(np.array([[1, 0, 0], [0.4, 0.4, 0.2], [0.1, 0.7, 0.2]]), None) == pytest.approx(
        [0, 1, 0.5]
    )
    assert doubts(np.array([[1, 0], [0.2, 1], [0.1, 0.9]]), [0.2, 0.5]) == pytest.approx(
        [0, 1, 0.5]
    )


@given(st.integers(0, 999), st.booleans(), st.integers(1, 12))
def test_runs_tile_each_track_and_say_what_its_bouts_say(tmp_path_factory, seed, multi, windows):
    random, model = np.random.default_rng(seed), describe(multi_label=multi)
    timelines = [(walker(str(n), 7 * n, 39), random.random((windows, 3))) for n in range(3)]
    video = scored(tmp_path_factory.getbasetemp(), "absent.mp4", model, timelines)
    bouts = video.bouts
    for place, lane in enumerate(describe_clip(resolve(video, model), ".")["lanes"]):
        starts, ends, labels, *_ = zip(*lane["runs"], strict=True)
        assert (*starts, 4000) == (700 * place, *ends)
        for moment in random.uniform(0.7 * place, 4, 10):
            inside = (bouts.seconds[:, 0] <= moment) & (moment < bouts.seconds[:, 1])
            expected = sorted(bouts.classes[inside & (bouts.tracks == place)])
            if np.abs(np.subtract(ends, 1000 * moment)).min() > 1:
                assert list(labels[np.searchsorted(ends, 1000 * moment)]) == expected


@given(st.integers(0, 999))
def test_a_path_stays_close_to_its_track_with_few_boxes(tmp_path_factory, seed):
    random, track = np.random.default_rng(seed), walker("1", 0, 39, (0, 0, 200, 100))
    turns = [0, *sorted(random.choice(38, 3, replace=False) + 1), 39]
    track.boxes[:] += np.interp(track.frames, turns, random.uniform(0, 500, 5))[:, None]
    video = scored(tmp_path_factory.getbasetemp(), "absent.mp4", describe(), [(track, [[1, 0, 0]])])
    times, *sides = np.array(describe_paths(resolve(video, describe()))["1"]).T
    drawn = np.stack([np.interp(100 * track.frames, times, side) for side in sides], 1)
    assert (np.abs(drawn - track.boxes) <= [11, 6, 11, 6]).all()
    assert len(times) <= 9
