import json


def test_the_demo_trains_scores_and_predicts_on_generated_footage(cli, tmp_path):
    out = tmp_path / "demo"
    done = cli("demo", "--out", out, "--set", "train.epochs=1", "--set", "train.max_steps=2")
    assert done.exit_code == 0
    assert "Bouts in generated_" in done.stdout
    assert json.loads((out / "run" / "metrics.json").read_text())["samples"] > 0
    saved = json.loads((out / "run" / "model" / "config.json").read_text())
    assert saved["provenance"]["data"] == "generated"


def test_the_demo_leaves_a_folder_of_other_files_alone(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert cli("demo", "--out", tmp_path).exit_code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
