"""Ordinary slips in calling `train` and `evaluate`."""

import json

import pytest

import apezoo
from support.labels import film, write
from support.tiny import DIRECTIONS, tiny_recipe


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0,1,0.1,0.2,0.6,0.9", "made for this file, in pixels"),
        ("0,1,400,300,900,700", "made for this file, in pixels"),
        ("90,95,5,2,20,12", "lie past its end"),
    ],
)
def test_boxed_labels_that_miss_the_video_are_not_trained_on(cli, tmp_path, row, cause):
    film(tmp_path / "a.mp4", 2)
    table = write(
        tmp_path / "labels.csv",
        f"video,behaviour,start,end,left,top,right,bottom\na.mp4,walk,{row}\na.mp4,sit,1,2,,,,\n",
    )
    with pytest.raises(apezoo.ApezooError, match=cause):
        apezoo.train(tiny_recipe(), table, tmp_path / "run")
    assert cli("check", table).exit_code == 1


def test_a_run_does_not_replace_the_users_own_recipe(clips, tmp_path, no_plots):
    text = f"# My own notes\n{json.dumps(tiny_recipe())}"
    recipe = write(tmp_path / "recipe.yaml", text)
    with pytest.raises(apezoo.ApezooError, match=r"recipe\.yaml, which would be replaced"):
        apezoo.train(recipe, clips, tmp_path)
    assert recipe.read_text() == text


def test_a_tilde_is_the_home_folder(clips, tmp_path, monkeypatch, no_plots):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("apezoo.jobs.evaluate.draw", lambda *_: None)
    brief = {"train.epochs": 1}
    apezoo.train(tiny_recipe(), clips, "~/parent", overrides=brief)
    apezoo.train("~/parent/model", clips, "~/run", overrides=brief)
    apezoo.evaluate("~/run/model", clips, out="~/scores")
    apezoo.predict("~/run/model", clips.parent / "camera0", "~/results")
    assert len(apezoo.Results("~/results")) == 3
    assert {path.name for path in tmp_path.glob("[!.]*")} == {"parent", "run", "scores", "results"}


def test_metrics_cannot_go_into_a_file(cli, tiny_run, clips):
    result = cli("evaluate", tiny_run[0] / "model", "--data", clips, "--out", clips)
    assert result.exit_code == 2
    assert "give a folder" in result.stderr


def test_evaluation_reads_labels_by_the_ethogram_that_training_was_given(
    cli, tiny_run, clips, tmp_path
):
    names = ["unseen", *DIRECTIONS]
    ethogram = write(tmp_path / "mine.csv", "\n".join(["name,description", *names]))
    text = clips.read_text()
    for name in DIRECTIONS:
        text = text.replace(name, f'"{[int(name == each) for each in names]}"')
    table = write(tmp_path / "vectors.csv", text)
    options = "--data", table, "--videos", clips.parent, "--ethogram", ethogram, "--json"
    result = cli("evaluate", tiny_run[0] / "model", *options)
    assert result.exit_code == 0, result.stderr
    assert json.loads(result.stdout)["per_class"] == tiny_run[1].metrics["per_class"]
    assert "never gives unseen" in result.stderr
    with pytest.raises(apezoo.ApezooError, match="classes are fixed"):
        apezoo.load(tiny_run[0] / "model", ethogram="gorilla")
