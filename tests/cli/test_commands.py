import json
import subprocess
import sys

import pytest
import yaml

from apezoo import registry


def test_listing_imports_nothing_heavy():
    code = (
        "import sys; from apezoo.cli import main; main(['list'], standalone_mode=False); "
        "print(sorted({'torch', 'numpy', 'cv2', 'pandas', 'transformers'} & set(sys.modules)))"
    )
    lines = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert any("triple-conv-wb" in line for line in lines)
    assert lines[-1] == "[]"


@pytest.mark.parametrize("kind", registry.KINDS)
def test_each_kind_lists_as_json(cli, kind):
    listed = [each["name"] for each in json.loads(cli("list", kind, "--json").stdout)]
    assert listed == [each.name for each in registry.components(kind)] != []


def test_show_gives_options_and_resolved_recipes(cli):
    assert yaml.safe_load(cli("show", "knn").stdout)["options"]["k"]["default"] == 9
    recipe = yaml.safe_load(cli("show", "triple-conv-wb", "--set", "head.k=5").stdout)
    assert list(recipe["streams"]) == ["rgb", "flow", "densepose"]
    assert (recipe["head"]["k"], recipe["sampling"]["min_run"]) == (5, 24)
    assert len(json.loads(cli("show", "gorilla", "--json").stdout)["behaviours"]) > 5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("trian", "did you mean 'train'"),
        ("list stream", "did you mean 'streams'"),
        ("show knnn", "did you mean 'knn'"),
        ("train dual-smal --data x --out y", "did you mean 'dual-small'"),
        ("train dual-small --data x --out y --set train.epoch=1", "did you mean 'epochs'"),
        ("train dual-small --data nothing.csv --out y", "nothing.csv"),
        ("evaluate nothing/at/all --data x", "nothing"),
    ],
)
def test_a_wrong_call_gets_one_sentence(cli, words, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli(*words.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_doctor_passes_here_and_fails_on_a_broken_plugin(cli, monkeypatch):
    result = cli("doctor", "--json")
    assert [check for check in json.loads(result.stdout) if not check["ok"]] == []
    monkeypatch.setattr(registry, "problems", lambda: ["The plugin 'x' failed to load."])
    result = cli("doctor")
    assert result.exit_code == 1
    assert "The plugin 'x' failed" in result.stdout


def test_the_demo_leaves_a_users_folder_alone(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert cli("demo", "--out", tmp_path).exit_code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
