import json
from dataclasses import replace
from datetime import datetime, timedelta

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, precision_score, recall_score

import apezoo
from apezoo.errors import ConfigError, OutputError
from apezoo.jobs import summarise as job
from apezoo.results.random_sample import sample_queue
from support.results import describe, scored, store, sure_of, walker
from support.studies import clocked, review, study

DRAW = job._plot


@pytest.fixture(autouse=True)
def without_plots(monkeypatch):
    monkeypatch.setattr(job, "_plot", lambda *_: None)


@pytest.fixture
def made(tmp_path):
    return study(tmp_path)


def sitting(results, table="budget", **options):
    found = apezoo.summarise(results.folder, **options).tables[table]
    return found.query("behaviour == 'sitting'").iloc[0]


def test_a_sample_corrects_the_budget(made, cli, monkeypatch):
    results, truth = made
    share = pd.Series(truth).dropna().eq(0).mean()
    plain = sitting(results)
    assert (plain.basis, pd.isna(plain.low), plain.share < share - 0.2) == (
        "uncorrected",
        True,
        True,
    )
    drawn = apezoo.sample(results.folder, 70, seed=1)
    assert None in [truth[name] for name in drawn]
    review(results, truth, drawn)
    monkeypatch.setattr(job, "_plot", DRAW)
    assert "95% interval" in cli("summarise", results.folder).stdout
    assert len(list((results.folder / "summary").glob("*.png"))) == 5
    row = pd.read_csv(results.folder / "summary/budget.csv").iloc[0]
    assert row.model_share == plain.share < row.low < share < row.high
    assert set(pd.read_csv(results.folder / "summary/budget_by_site.csv").unit) == {"cameras"}
    guessed = apezoo.Results(results.folder, model_only=True).bouts.set_index("video").behaviour
    pairs = [(truth[n] == 0, guessed[n] == "sitting") for n in drawn if truth[n] is not None]
    agreement = pd.read_csv(results.folder / "summary/agreement.csv").iloc[0]
    expected = [
        f(*zip(*pairs, strict=True)) for f in (cohen_kappa_score, precision_score, recall_score)
    ]
    assert agreement[["kappa", "precision", "recall"]].tolist() == pytest.approx(expected, abs=1e-5)


def test_chosen_and_training_clips_are_never_the_sample(made):
    results, truth = made
    chosen, trained = results.names[:40], results.names[40:60]
    hashes = [results[name].origin.content for name in trained]
    results.run.model_copy(update={"trained_on": hashes}).write(results.folder)
    review(results, truth, chosen, "corrections-chosen.csv")
    assert sitting(results).basis == "uncorrected"
    drawn = apezoo.sample(results.folder, 500, seed=0)
    assert len(drawn) == 60
    assert not {*drawn} & {*chosen, *trained}
    review(results, truth, drawn[:20] + drawn[21:])
    assert sitting(results).sampled_clips == 20


def test_a_sample_grows_and_takes_in_new_videos(made, tmp_path):
    results, truth = made
    first = apezoo.sample(results.folder, 30)
    review(results, truth, first)
    with pytest.raises(ConfigError, match="would bias"):
        apezoo.sample(results.folder, 30, seed=-1)
    assert len(apezoo.sample(results.folder, 40)) == 10
    assert sample_queue(results)[:30] == first
    new = [
        scored(results.root, f"new/{n}.mp4", describe(), [], content=f"n{n}") for n in range(120)
    ]
    store(results.folder, results.root, describe(), new)
    assert sitting(results).basis == "uncorrected"
    assert any(name.startswith("new/") for name in apezoo.sample(results.folder, 40))
    assert {*first} < {*sample_queue(apezoo.Results(results.folder))}


def test_a_sample_can_be_coded_in_boris(made, cli):
    results, truth = made
    assert cli("sample", results.folder, "--clips", 30, "--boris", "--seed", 1).exit_code == 0
    assert sitting(results).basis == "uncorrected"
    project = json.loads((results.folder / "sample.boris").read_text())
    for title, observation in project["observations"].items():
        assert observation["events"] == []
        observation["independent_variables"]["Reviewed"] = "yes"
        if (label := truth[title.split()[1]]) is not None:
            observation["events"] = [[t, "animal 1", results.labels[label], "", ""] for t in (0, 4)]
    (results.folder / "sample.boris").write_text(json.dumps(project))
    in_boris = apezoo.summarise(results.folder).tables
    (results.folder / "sample.boris").unlink()
    review(results, truth, sample_queue(results))
    on_page = apezoo.summarise(results.folder).tables
    assert set(in_boris["budget"].sampled_clips) == {30}
    for name in ("budget", "agreement", "record_table"):
        pair = (each[name].drop(columns="source", errors="ignore") for each in (in_boris, on_page))
        pd.testing.assert_frame_equal(*pair)


def test_events_rates_and_copies_across_folders(tmp_path):
    model, start, folders = describe(), datetime(2024, 3, 2, 6), []
    for visit, minutes in enumerate([(0, 20, 45, 90), (90, 2000)]):
        root, videos = tmp_path / f"visit{visit}", []
        for minute in minutes:
            tracks = [walker("1", 0, 19), walker("2", 10 if minute == 20 else 20, 39)]
            timelines = [(track, sure_of(0)) for track in tracks]
            video = scored(root, f"cam/{minute}.mp4", model, timelines, content=str(minute))
            videos.append(clocked(video, start + timedelta(minutes=minute)))
        videos.append(replace(scored(root, "cam/x.mp4", model, [], content="x"), stamp=None))
        folders.append(store(tmp_path / f"out{visit}", root, model, videos).folder)
    table = tmp_path / "cameras.csv"
    table.write_text(
        "camera,site,start,end\ncam,Pool,2024-03-01,2024-03-05\ncam,Pool,2024-03-07,2024-03-13"
    )
    assert apezoo.summarise(folders).tables["budget"].cameras[0] == 1
    summary = apezoo.summarise(folders, cameras=table)
    assert "count once (2)" in " ".join(summary.notes)
    records = summary.tables["record_table"]
    assert records[["Time", "n_images", "most_in_view", "delta.time.mins"]].values.tolist() == [
        ["06:00:00", 3, 2, 0],
        ["07:30:00", 1, 1, 90],
        ["15:20:00", 1, 1, 1910],
    ]
    rates = summary.tables["rates"].query("level == 'site' and behaviour == 'sitting'")
    assert rates.rate.tolist() == pytest.approx([10 / 21 * 3600, 10 / 10])
    assert summary.tables["stations"].Problem1_to[0] == "2024-03-07 12:00:00"
    assert set(pd.read_csv(folders[1] / "videos.csv").site) == {"Pool"}
    with pytest.raises(OutputError, match="would be replaced"):
        apezoo.summarise(folders, folders[0])
