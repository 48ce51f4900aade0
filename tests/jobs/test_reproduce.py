"""End to end at reduced size, against a loopback deposit and a loopback Hub."""

from functools import cache

import pytest
import torch
import yaml
from huggingface_hub import ModelCard

import apezoo
from apezoo.config.recipe_files import load_recipe
from apezoo.errors import WeightsError
from apezoo.extraction import Compute
from apezoo.files import downloads
from apezoo.jobs import reproduce
from apezoo.jobs.estimate import Trial, Workload, duration
from apezoo.jobs.generated import generate_panaf
from apezoo.labels import panaf_deposit
from apezoo.registry import discovery
from apezoo.training.hooks import Checkpoint
from apezoo.zoo import catalogue
from support.deposit import loopback_deposit, named_as_panaf
from support.hub_server import loopback_hub
from support.published import save_bert
from support.tiny import TinyEncoder, tiny_recipe


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    settings = {"videos": (3, 3, 3), "frames": 24, "size": (64, 48), "part_maps": False}
    shown = ["sitting", "walking", "climbing_up"]
    return named_as_panaf(
        generate_panaf(tmp_path_factory.mktemp("footage"), behaviours=shown, **settings)
    )


@pytest.fixture
def deposit(files, monkeypatch):
    """Its nine videos count as the whole data set."""
    monkeypatch.setattr(panaf_deposit, "VIDEOS", {"train": 3, "validation": 3, "test": 3})
    monkeypatch.setattr(downloads, "PAUSES_S", ())
    with loopback_deposit(files) as server:
        monkeypatch.setenv("APEZOO_PANAF500_URL", server.url)
        yield server


@pytest.fixture
def hub(tmp_path):
    with loopback_hub(tmp_path / "client") as server:
        yield server


@pytest.fixture(autouse=True)
def add_recipe(tmp_path, monkeypatch, deposit, hub, no_plots):
    """The zoo gains the name `mini`, whose full size is small."""
    monkeypatch.setattr(discovery, "catalogue", cache(discovery.catalogue.__wrapped__))
    monkeypatch.setenv("APEZOO_HOME", str(tmp_path / "home"))

    def add(name, **changes):
        changes = {"streams": {"rgb": {"type": "rgb", "encoder": "tiny"}}} | changes
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(tiny_recipe(**changes)))
        apezoo.register("models", name, tmp_path / f"{name}.yaml")

    add("mini")
    return add


def test_it_resumes_at_every_stage_then_answers_to_its_name(cli, deposit, hub, monkeypatch):
    def run():
        deposit.requests.clear()
        return cli("reproduce", "mini", "--publish", "lab/mini", "--public", "--pin")

    deposit.faults["videos/ACP0000004.mp4"] = ["cut"]
    said = run().stderr
    assert said.index("Non-Commercial") < said.index("Estimate") < said.index("carry on")

    save, epochs = Checkpoint.after_train_epoch, []

    def save_and_stop(self, runner):
        save(self, runner)
        epochs.append(runner.epoch)
        if runner.epoch == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "after_train_epoch", save_and_stop)
    assert run().exit_code == 1
    assert [name for name, start in deposit.requests if start] == ["videos/ACP0000004.mp4"]
    with pytest.raises(WeightsError, match="apezoo reproduce mini"):
        apezoo.load("mini")

    monkeypatch.setattr(
        "apezoo.samples.input_cache.Inputs.run", lambda *_: pytest.fail("extracted again")
    )
    monkeypatch.setattr("time.sleep", lambda _: None)
    hub.breaking = "POST .*/commit/"
    assert "Publishing to lab/mini failed" in run().stderr
    assert catalogue.known_weights("mini").kind == "reproduced"

    hub.breaking = None
    result = run()
    assert (result.exit_code, epochs, deposit.requests) == (0, [0, 1, 2], [])
    assert catalogue.pin_of("mini") == ("lab/mini", hub.repos["lab/mini"].refs["main"])
    model = apezoo.load("mini")
    assert "an unmodified, full run" in model.card
    measured = {
        each.metric_type: each.metric_value for each in ModelCard(model.card).data.eval_results
    }
    assert measured["top1"] == pytest.approx(model.metrics["top1"], abs=1e-4)
    assert f"{model.metrics['top1']:.1%}" in result.stdout


def test_a_paper_recipe_cut_down_runs_but_takes_no_name(cli, hub, tmp_path):
    save_bert(tmp_path / "bert")
    corpus = tmp_path / "book.txt"
    corpus.write_text(
        " ".join(f"An ape {verb}." for verb in ["sits", "eats", "runs", "is", "naps"])
    )
    settings = [
        *("weights=random", "sampling.size=16", "train.epochs=1", "queries.epochs=1"),
        "streams.rgb.encoder={width: 24, layers: 1, heads: 2}",
        "head={width: 24, layers: 1, heads: 2, mlp: 16}",
        "sampling={frames: 4, min_run: 1}",
        f"queries.model={tmp_path / 'bert'}",
    ]
    words = ["--corpus", corpus, "--out", tmp_path / "run", "--publish", "lab/trial"]
    result = cli("reproduce", "chimpvlm-cls-ft", *words, *(f"--set={each}" for each in settings))
    assert "does not answer to the name 'chimpvlm-cls-ft', as the recipe" in result.stdout
    assert catalogue.known_weights("chimpvlm-cls-ft") is None
    model = apezoo.load("lab/trial")
    assert hub.repos["lab/trial"].private
    assert "the author's text corpus" in model.manifest.provenance.licences
    assert "# chimpvlm-cls-ft (modified)" in model.card
    assert ModelCard(model.card).data.eval_results is None


def test_part_of_the_data_or_other_data_takes_no_name(cli, clips, monkeypatch):
    monkeypatch.setitem(panaf_deposit.VIDEOS, "train", 4)
    assert "not the whole of panaf500 (3 train" in cli("reproduce", "mini").stdout
    assert "the data is not panaf500" in cli("reproduce", "mini", "--data", clips).stdout
    assert catalogue.known_weights("mini") is None
    assert "may be pinned" in cli("reproduce", "mini", "--publish", "a/b", "--pin").stderr


def test_panaf20k_comes_from_data_and_a_seed_is_no_change(
    cli, add_recipe, files, deposit, tmp_path, monkeypatch
):
    add_recipe("mini-20k", ethogram="panaf20k", head="linear", losses={"bce": {}})
    monkeypatch.setattr(reproduce, "PANAF20K_VIDEOS", 9)
    (data := tmp_path / "data").mkdir()
    for number, name in enumerate(sorted(name for name in files if name.endswith(".mp4"))):
        (data / f"3283646{number}.mp4").write_bytes(files[name])
        vector = [int(place != number % 3) for place in range(3)] + [0] * 15
        with (data / f"{['train', 'val', 'test'][number // 3]}.csv").open("a") as table:
            table.write(f'3283646{number}.mp4,"{vector}"\n')
    result = cli("reproduce", "mini-20k", "--data", data, "--set", "train.seed=3")
    assert 'apezoo.load("mini-20k") now gives it' in result.stdout, result.stderr
    assert "map" in apezoo.load("mini-20k").metrics
    assert deposit.requests == []


@pytest.mark.parametrize("frozen", [False, True])
def test_a_dry_run_estimates_and_does_nothing(
    cli, add_recipe, deposit, tmp_path, monkeypatch, frozen
):
    add_recipe("mini", streams={"rgb": {"type": "rgb", "encoder": "tiny", "frozen": frozen}})
    before = cli("reproduce", "mini", "--dry-run").stderr
    assert "download  1.1 GB" in before
    assert (deposit.requests, (tmp_path / "home").exists()) == ([], False)

    cli("download", "panaf500")
    monkeypatch.setenv("APEZOO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("apezoo.jobs.estimate._disk", lambda size, _: f"{size:.0f} bytes")
    estimate = cli("reproduce", "mini", "--dry-run").stderr
    assert not (tmp_path / "home" / "runs").exists()
    cli("extract", "mini", "--data", panaf_deposit.default_folder())
    filled = sum(path.stat().st_size for path in (tmp_path / "cache").rglob("*.npy"))
    promised = int(estimate.partition("extract")[2].partition("; ")[2].split()[0])
    assert promised == pytest.approx(filled, rel=0.02)


def test_the_trial_is_small_and_its_memory_is_that_of_one_process(monkeypatch):
    recipe = load_recipe(tiny_recipe(), ["sampling.size=256", "train.batch_size=32"]).resolved()
    batches, forward = [], TinyEncoder.forward
    monkeypatch.setattr(
        TinyEncoder, "forward", lambda e, x: batches.append(len(x)) or forward(e, x)
    )
    # As on a GPU, which scores many windows at once.
    monkeypatch.setattr("apezoo.model.recogniser.Recogniser.batch_size", 28)
    assert Trial(recipe, Compute()).part == 32
    assert set(batches) == {4}
    monkeypatch.setenv("WORLD_SIZE", "16")
    assert Trial(recipe, Compute()).part == batches[-1] == 2


def test_a_trial_that_runs_out_of_memory_says_so(cli, monkeypatch):
    monkeypatch.setattr(TinyEncoder, "forward", lambda *_: torch.empty(1 << 60, dtype=torch.uint8))
    result = cli("reproduce", "mini", "--dry-run")
    assert result.exit_code == 2
    assert "ran out of memory" in result.stderr


def test_the_published_size_bounds_the_work():
    work = Workload.of_panaf500(load_recipe("triple-conv-wb"))
    assert (sum(work.windows.values()), work.crops) == pytest.approx((201_430 / 5, 201_430))
    assert [duration(s) for s in (5, 600, 45_000, 1e7)] == [
        *("under 2 minutes", "about 10 minutes", "about 12 hours", "about 120 days")
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("triple-conv-bw", "did you mean"),
        ("xclip-zero-shot", "needs no training"),
        ("r50-20k", "give it as --data"),
        ("mini --corpus book.txt", "fine-tunes no text model"),
        ("chimpvlm-cls-ft --corpus absent.txt", "no file absent.txt"),
        ("mini --pin", "needs --publish"),
        ("mini --publish apes", "OWNER/REPO"),
        ("mini --set train.epochs=1 --publish lab/mini --pin", "Only an unmodified, full run"),
        ("mini --data absent", "no file or folder"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(cli, deposit, hub, tmp_path, words, message):
    result = cli("reproduce", *words.split())
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr
    assert (deposit.requests, hub.requests, (tmp_path / "home").exists()) == ([], [], False)
