"""The real Hub client, against a loopback server."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import constants

import apezoo
from apezoo.errors import ConfigError, ModelFormatError, OutputError, WeightsError
from apezoo.jobs.generated import generate_panaf
from apezoo.zoo import catalogue

PLOTS = {"plots/confusion.png", "plots/per-class.png", "plots/training.png"}
FILES = {"config.json", "model.safetensors", "README.md", *PLOTS}


def warmer(saved, edit, temperature):
    """Another model, told apart by its temperature."""
    return apezoo.load(edit({"temperature": temperature}))


def temperature_of(source, **options):
    return apezoo.load(source, **options).manifest.temperature


def test_publishing_is_one_private_commit_of_the_model_alone(cli, hub, saved):
    (saved / "field-notes.txt").write_text("mine")
    result = cli("publish", saved, "lab/apes")
    repo = hub.repos["lab/apes"]
    assert (result.exit_code, repo.private, len(repo.commits)) == (0, True, 2)
    assert set(repo.files) == {".gitattributes", *FILES}
    assert repo.refs["main"] in result.stdout
    assert b'apezoo.load("lab/apes")' in repo.files["README.md"]


def test_a_dry_run_shows_exactly_what_would_be_sent(cli, hub, saved):
    shown = cli("publish", saved, "lab/apes", "--dry-run").stdout
    assert hub.requests == []
    cli("publish", saved, "lab/apes")
    sent = {name: hub.repos["lab/apes"].files[name] for name in FILES}
    listed = [line.split()[:2] for line in shown.splitlines() if line.endswith(" bytes")]
    assert dict(listed) == {name: f"{len(content):,}" for name, content in sent.items()}
    assert sent["config.json"].decode() in shown
    assert sent["README.md"].decode() in shown


def test_nothing_becomes_public_unasked(hub, model):
    assert not model.push_to_hub("lab/open", private=False).private
    assert not hub.repos["lab/open"].private
    with pytest.raises(OutputError, match="is public"):
        model.push_to_hub("lab/open")
    assert len(hub.repos["lab/open"].commits) == 2
    model.push_to_hub("lab/shut")
    assert model.push_to_hub("lab/shut", private=False).private


def test_without_a_login_the_cure_is_named(hub, model, monkeypatch):
    model.push_to_hub("lab/apes")
    monkeypatch.setenv("HF_TOKEN", "expired")
    with pytest.raises(OutputError, match="hf auth login"):
        model.push_to_hub("lab/apes")
    with pytest.raises(WeightsError, match="hf auth login"):
        apezoo.load("lab/apes")


def test_an_edited_card_is_kept_and_an_earlier_models_plots_are_not(hub, model, saved):
    model.push_to_hub("lab/apes")
    (saved / "plots" / "confusion.png").unlink()
    with (saved / "README.md").open("a") as card:
        card.write("\nWith thanks to the field team.\n")
    apezoo.load(saved).push_to_hub("lab/apes")
    assert "plots/confusion.png" not in hub.repos["lab/apes"].files
    again = apezoo.load("lab/apes")
    assert again.card.endswith("field team.\n")
    assert "plots/training.png" in again.papers


def test_revisions_choose_the_commit(hub, saved, edit, capsys):
    first = warmer(saved, edit, 2).push_to_hub("lab/apes").commit
    warmer(saved, edit, 3).push_to_hub("lab/apes")
    assert temperature_of("lab/apes") == temperature_of("hf://lab/apes") == 3
    assert temperature_of("lab/apes", revision=first) == temperature_of(f"lab/apes@{first}") == 2
    assert f"Hub repository lab/apes at commit {first[:10]}" in capsys.readouterr().err
    with pytest.raises(WeightsError, match="no revision 'v9'"):
        apezoo.load("lab/apes", revision="v9")


@pytest.mark.parametrize("request_cut", ["PUT /lfs", "POST .*/commit/"])
def test_an_interrupted_upload_changes_nothing_and_can_be_repeated(hub, saved, edit, request_cut):
    warmer(saved, edit, 2).push_to_hub("lab/apes")
    hub.blobs.clear()
    hub.breaking = request_cut
    with pytest.raises(OutputError, match="run the command again"):
        warmer(saved, edit, 3).push_to_hub("lab/apes")
    assert temperature_of("lab/apes") == 2
    hub.breaking = None
    apezoo.load(saved).push_to_hub("lab/apes")
    assert temperature_of("lab/apes") == 3


def test_an_interrupted_download_is_never_used_and_can_be_repeated(hub, model, monkeypatch):
    model.push_to_hub("lab/apes")
    hub.breaking = "GET .*safetensors"
    with pytest.raises(WeightsError, match="run the command again"):
        apezoo.load("lab/apes")
    assert not catalogue.is_cached("lab/apes")
    with monkeypatch.context() as patch:
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        with pytest.raises(WeightsError, match="no whole copy"):
            apezoo.load("lab/apes")
    hub.breaking = None
    assert apezoo.load("lab/apes").labels == model.labels


def test_offline_the_cache_serves_the_last_whole_model(hub, saved, edit, monkeypatch, capsys):
    warmer(saved, edit, 2).push_to_hub("lab/quick")
    monkeypatch.setenv("APEZOO_HUB_NAMESPACE", "lab")
    assert temperature_of("quick") == 2
    newer = warmer(saved, edit, 3)
    newer.recogniser.head.gallery += 1
    newer.push_to_hub("lab/quick")
    hub.breaking = "GET .*safetensors"
    with pytest.raises(WeightsError):
        apezoo.load("quick")
    hub.breaking = "."
    assert temperature_of("quick") == 2
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    hub.requests.clear()
    assert (temperature_of("quick"), hub.requests) == (2, [])
    assert "the copy in the cache is used" in capsys.readouterr().err


def test_a_model_that_would_be_refused_is_refused_before_its_weights_come(hub, model):
    model.push_to_hub("lab/apes")
    repo = hub.repos["lab/apes"]
    repo.commit(repo.files | {"config.json": b'{"format_version": 99}'})
    with pytest.raises(ModelFormatError, match="upgrade apezoo"):
        apezoo.load("lab/apes")
    assert not [request for request in hub.requests if "safetensors" in request]


def test_a_repository_of_something_else_is_named(hub, model):
    model.push_to_hub("lab/apes")
    hub.repos["lab/apes"].commit({"pytorch_model.bin": b"pickle"})
    with pytest.raises(apezoo.ApezooError, match=r"lab/apes holds no apezoo model"):
        apezoo.load("lab/apes")


def test_a_name_with_no_weights_says_how_to_make_them(cli, hub):
    with pytest.raises(WeightsError, match="`apezoo reproduce triple-conv-wb`"):
        apezoo.load("triple-conv-wb")
    with pytest.raises(WeightsError, match="`apezoo reproduce r50-20k --data DATA`"):
        apezoo.load("r50-20k")
    assert apezoo.load("quick", pretrained=False).manifest.provenance.status == "untrained"
    listed = json.loads(cli("list", "models", "--json").stdout)
    assert [each["name"] for each in listed if each["has_weights"]] == [
        "xclip-zero-shot",
        "zero-shot",
    ]
    assert hub.requests == []


def test_a_name_takes_the_namespace_then_the_pin_then_local_weights(
    cli, hub, saved, edit, tmp_path, monkeypatch, capsys
):
    def used():
        temperature = temperature_of("quick")
        said = capsys.readouterr().err.splitlines()[-1]
        listed = {each["name"]: each for each in json.loads(cli("list", "models", "--json").stdout)}
        return temperature, listed["quick"]["weights"], said

    warmer(saved, edit, 2).save(catalogue.reproduced_folder("quick"))
    temperature, listed, said = used()
    assert (temperature, listed, "reproduced on this machine" in said) == (2, "reproduced", True)

    commit = warmer(saved, edit, 3).push_to_hub("zoo/weights").commit
    warmer(saved, edit, 4).push_to_hub("zoo/weights")
    monkeypatch.setattr(catalogue, "card_path", lambda name: tmp_path / f"{name}.md")
    (tmp_path / "quick.md").write_text(f"---\npinned_weights: zoo/weights@{commit}\n---\n")
    monkeypatch.setenv("APEZOO_HUB_NAMESPACE", "lab")
    temperature, listed, said = used()
    assert (temperature, listed, "pinned in its card" in said) == (3, "pinned", True)

    warmer(saved, edit, 5).push_to_hub("lab/quick")
    temperature, listed, said = used()
    assert (temperature, listed, "APEZOO_HUB_NAMESPACE" in said) == (5, "namespace", True)

    (tmp_path / "quick.md").write_text("---\npinned_weights: zoo/weights@main\n---\n")
    with pytest.raises(ConfigError, match="full hash"):
        apezoo.load("quick")


def test_an_unreachable_namespace_is_not_replaced_by_other_weights(hub, model, monkeypatch):
    model.save(catalogue.reproduced_folder("quick"))
    monkeypatch.setenv("APEZOO_HUB_NAMESPACE", "lab")
    hub.breaking = "."
    with pytest.raises(WeightsError, match="unset APEZOO_HUB_NAMESPACE"):
        apezoo.load("quick")


def test_names_repositories_and_folders_are_never_confused(hub, saved, edit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warmer(saved, edit, 2).push_to_hub("lab/apes")
    for folder in ("lab/apes", "quick"):
        warmer(saved, edit, 3).save(folder)
    hub.requests.clear()
    assert temperature_of("lab/apes") == temperature_of("./quick") == 3
    with pytest.raises(WeightsError, match="no trained weights"):
        apezoo.load("quick")
    with pytest.raises(ConfigError, match="no folder lab/apse"):
        apezoo.load("lab/apse")
    with pytest.raises(ConfigError, match="did you mean 'triple-conv-wb'"):
        apezoo.load("triple-conv-wbb")
    with pytest.raises(ConfigError, match="no revision"):
        apezoo.load("./quick", revision="main")
    assert hub.requests == []
    assert temperature_of("hf://lab/apes") == 2


def test_the_signature_line_in_a_new_process_with_an_empty_cache(hub, tmp_path, no_plots):
    shown = ["sitting", "walking", "climbing_up"]
    footage = generate_panaf(
        tmp_path / "footage", videos=(3, 0, 3), frames=24, size=(96, 64), behaviours=shown
    )
    settings = {"weights": "random", "streams.densepose.source": "files", "train.epochs": 1}
    settings |= {"sampling.size": 24, "sampling.min_run": 1, "sampling.max_windows": 4}
    for stream in ("rgb", "flow", "densepose"):
        settings[f"streams.{stream}.encoder"] = {"depth": 18, "width": 4, "stages": 2}
    trained = apezoo.train("triple-conv-wb", footage, tmp_path / "run", overrides=settings)
    trained.push_to_hub("lab/triple-conv-wb")
    card = hub.repos["lab/triple-conv-wb"].files["README.md"].decode()
    assert "trained on generated footage, from a random start" in card

    boxes = min(footage.glob("annotations/test/*.json"))
    video = footage / "videos" / f"{boxes.stem}.mp4"
    code = (
        "import sys, apezoo; model = apezoo.load('triple-conv-wb'); "
        "print(model.predict(*sys.argv[1:]).windows[model.labels].to_numpy().tolist())"
    )
    fresh = {"APEZOO_HUB_NAMESPACE": "lab", "APEZOO_CACHE": str(tmp_path / "empty")}
    printed = subprocess.check_output(
        [sys.executable, "-c", code, video, boxes],
        env=os.environ | hub.environment(tmp_path / "reader") | fresh,
        cwd=tmp_path,
    )
    scores = trained.predict(video, boxes).windows[trained.labels].to_numpy()
    assert len(np.unique(scores, axis=0)) > 1
    np.testing.assert_array_equal(json.loads(printed), scores)
