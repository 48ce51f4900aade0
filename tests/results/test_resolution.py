import json
import shutil
import unicodedata
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import apezoo
from apezoo.ethogram import Behaviour, Ethogram
from apezoo.results.corrections import read_corrections, write_corrections
from apezoo.results.own_files import up_to_date
from apezoo.results.resolution import resolve
from apezoo.video.tracks import NOTHING, Naming
from support.labels import film
from support.results import LABELS, describe, scored, store, sure_of, survey, walker
from support.studies import CHIMPANZEE, correct, mark

PAIR = "north/pair.mp4"


@pytest.fixture
def results(tmp_path):
    return survey(tmp_path)


def bouts(results, video=PAIR):
    table = results.bouts.query("video == @video")
    return table[["track", "start_s", "end_s", "behaviour", "source"]].values.tolist()


def exported(results, format, **options):
    return json.loads(apezoo.export(results.folder, format, **options).path.read_text())


decisions = st.tuples(
    st.integers(0, 39), st.integers(1, 40), st.sampled_from([*LABELS, "excluded", "withdrawn"])
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(decisions, max_size=8))
def test_the_latest_decision_wins_at_every_moment(tmp_path_factory, made):
    video = scored(tmp_path_factory.getbasetemp(), "a.mp4", describe(), [(None, sure_of(0, 1))])
    model = ["sitting"] * 20 + ["walking"] * 20
    expected, marks = list(model), []
    for at, (start, length, word) in enumerate(made):
        end = min(start + length, 40)
        fields = {"labels": [word]} if word in LABELS else {"verdict": word}
        marks.insert(0, mark(video, "", 100 * start, 100 * end, at=at, **fields))
        expected[start:end] = model[start:end] if word == "withdrawn" else [word] * (end - start)
    [lane] = resolve(video, describe(), marks).lanes
    ticks = ((span, range(span.start, span.end, 100)) for span in lane.spans)
    assert [(*span.labels, span.state)[0] for span, own in ticks for _ in own] == expected


def test_corrections_reach_tables_and_exports_and_the_model_stays(results, cli):
    video = results[PAIR]
    before = bouts(results)
    fixed = correct(results, [mark(video, "2"), mark(video, "1", 0, 1000, ["Feeding"])])
    assert bouts(fixed) == [
        ["1", 0, 1, "Feeding", "correction"],
        ["1", 1, 3, "walking", "model"],
        ["1", 3, 4, "sitting", "model"],
    ]
    assert cli("export", results.folder, "--format", "mot").exit_code == 0
    assert ",2," not in (results.folder / "exports/mot/north/pair.txt").read_text()
    budget = pd.read_csv(results.folder / "budget_by_camera.csv").query("camera == 'north'")
    assert budget.set_index("behaviour").seconds.to_dict() == {
        "sitting": 4,
        "walking": 2,
        "tool_use": 1,
        "Feeding": 1,
    }
    assert budget[["observed_s", "reviewed_s", "source"]].values.tolist()[0] == [8, 1, "mixed"]
    seen = exported(results, "megadetector")["images"][0]["detections"]
    assert {(each["track"], each["source"]) for each in seen} == {
        ("1", "model"),
        ("1", "correction"),
    }
    assert bouts(apezoo.Results(results.folder, model_only=True)) == before
    (results.folder / "corrections.csv").unlink()
    up_to_date(results.folder)
    assert set(pd.read_csv(results.folder / "bouts.csv").source) == {"model"}


def test_a_correction_follows_its_box_and_its_footage(results):
    video = results[PAIR]
    renumbered = mark(video, "7", 1000, 4000, ["tool_use"], box=[22, 0, 32, 16]) | {
        "video": "old.mp4"
    }
    other_card = mark(video, "1", footage="f000000000000")
    assert bouts(correct(results, [renumbered, other_card]))[::2] == [
        ["1", 0, 3, "walking", "model"],
        ["2", 1, 4, "tool_use", "correction"],
    ]


def test_a_whole_frame_correction_is_not_counted_beside_the_tracks(results):
    fixed = correct(results, [mark(results[PAIR], labels=["sitting"])])
    assert bouts(fixed) == [["", 0, 4, "sitting", "correction"]]
    blank = correct(results, [mark(results[PAIR])])
    assert blank.videos.status[0] == "no_animals"
    assert exported(blank, "megadetector")["images"][0]["detections"] == []


def test_odd_names_survive_the_table(results, tmp_path):
    names = ["a; b", "NA", "=1", "jeu, solitaire", "採食"]
    marks = [mark(results[PAIR], "1", labels=[name], species="gorilla") for name in names]
    write_corrections(tmp_path / "c.csv", marks, results.root)
    assert read_corrections([tmp_path / "c.csv"]) == marks


def test_other_species_unsure_time_points_and_idle_time(tmp_path):
    kinds = {"sitting": "state", "call": "point", "none_of_these": "none"}
    ethogram = Ethogram("e", tuple(Behaviour(name, kind=kind) for name, kind in kinds.items()))
    model, none = describe().model_copy(update={"ethogram": ethogram}), np.zeros((0, 3))
    timelines = [(walker(name, 0, 39), none) for name in "23"]
    video = scored(
        tmp_path, "a.mp4", model, [(walker("1", 0, 39), sure_of(0, 1, 2, 2)), *timelines]
    )
    species = CHIMPANZEE, Naming("elephant", 0.95, False), Naming(NOTHING, 0.99, False)
    arrays = {**video.arrays, "window_unsure": np.array([False, False, False, True])}
    video = replace(video, arrays=arrays, track_species=dict(zip("123", species, strict=True)))
    results = store(tmp_path / "out", tmp_path, model, [video])
    assert results.tracks.species.tolist() == ["chimpanzee", "elephant", NOTHING]
    assert results.bouts[["behaviour", "start_s", "end_s", "species"]].values.tolist() == [
        ["sitting", 0, 1, "chimpanzee"],
        ["call", 1.5, 1.5, "chimpanzee"],
    ]
    budget = results.budget_by_camera
    assert (budget.seconds.tolist(), budget.bouts.tolist()) == ([1, 0, 2], [1, 1, 0])
    assert (budget.observed_s[0], budget.unsure_s[0], pd.isna(budget.share[1])) == (3, 1, True)
    project = exported(results, "boris")
    assert [each["type"] for each in project["behaviors_conf"].values()] == [
        "State event",
        "Point event",
    ]
    assert [event[0] for event in project["observations"]["a.mp4"]["events"]] == [0, 1, 1.5]
    seen = exported(results, "megadetector")["images"][0]["detections"]
    assert {each["species"] for each in seen} == {"chimpanzee", "elephant"}
    elan = ElementTree.parse(apezoo.export(results, "elan").path / "a.eaf")
    assert [tier.get("TIER_ID") for tier in elan.iter("TIER")] == ["track 1 (predicted)"]
    assert [slot.get("TIME_VALUE") for slot in elan.iter("TIME_SLOT")] == [
        "0",
        "1000",
        "1500",
        "1501",
    ]


def test_own_coding_comes_first_and_outlives_its_file_and_the_videos(results, tmp_path):
    correct(results, [mark(results[PAIR], "1", labels=["tool_use"]), mark(results[PAIR], "2")])
    coding = tmp_path / "mine.csv"
    coding.write_text(f"video,start,end,behaviour\n{PAIR},0,1,Sitting\n")
    expected = [["1", 1, 4, "tool_use", "correction"], ["", 0, 1, "sitting", "coding"]]
    assert bouts(up_to_date(results.folder, data=coding)) == expected
    coding.write_text(coding.read_text().replace("Sitting", "walking"))
    expected[1][3] = "walking"
    assert bouts(apezoo.Results(results.folder)) == expected
    coding.unlink()
    shutil.rmtree(results.root)
    assert bouts(apezoo.Results(results.folder)) == expected


def test_an_export_checked_in_boris_counts_under_a_decomposed_name(tmp_path):
    name, model, root = unicodedata.normalize("NFD", "Taï/forêt.mp4"), describe(), tmp_path / "v"
    timelines = [(walker(n, 0, 39), sure_of(0, 1)) for n in "12"]
    for shade, each in enumerate((name, "Taï.mp4")):
        film(root / each, 4, 8 * shade)
    videos = [scored(root, each, model, timelines) for each in (name, "Taï.mp4")]
    results = store(tmp_path / "out", root, model, videos)
    project = exported(results, "boris")
    checked = project["observations"][name]
    checked["independent_variables"]["Reviewed"] = "yes"
    checked["events"] = [e for e in checked["events"] if e[1:3] != ["track 2", "walking"]]
    (results.folder / "checked.boris").write_text(json.dumps(project))
    results = apezoo.Results(results.folder)
    assert [row[::3] + row[4:] for row in bouts(results, name)] == [
        ["1", "sitting", "coding"],
        ["1", "walking", "coding"],
        ["2", "sitting", "coding"],
    ]
    assert {row[4] for row in bouts(results, "Taï.mp4")} == {"model"}


def test_videos_that_move_with_their_results_are_found(results, tmp_path):
    results.run.placed(results.root, results.folder).write(results.folder)
    (moved := tmp_path / "moved").mkdir()
    for folder in (results.root, results.folder):
        folder.rename(moved / folder.name)
    assert apezoo.Results(moved / "out")[PAIR].path.is_file()
