"""The recipes of the ChimpVLM paper, the frozen probes and zero-shot X-CLIP, as whole models."""

import shutil

import numpy as np
import pytest
import torch
import transformers as tf
import yaml

import apezoo
from apezoo.config.recipe_files import load_recipe
from apezoo.interfaces import Labels
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.model import transformers_models
from apezoo.model.recogniser import Recogniser
from apezoo.model.starting_weights import initialise_queries, load_pretrained
from apezoo.video.decoding import Decoder, probe
from support.published import TINY, save_bert, save_xclip

VARIANTS = ["cls-pt", "dsc-pt", "cls-ft", "dsc-ft", "random"]
TABLE = ["r50", "mvitv2", "timesformer", "vlm-concat", *(f"chimpvlm-{each}" for each in VARIANTS)]


def recogniser(name, overrides=(), device="cpu"):
    recipe = load_recipe(name, overrides).resolved()
    ethogram = load_ethogram(recipe.ethogram)
    with torch.device(device):
        model = Recogniser(recipe.spec, Labels(tuple(ethogram.labels), ethogram.multi_label))
    return model, recipe, ethogram


def millions(model):
    return sum(each.numel() for each in model.parameters()) / 1e6


@pytest.mark.parametrize("name", TABLE)
def test_the_two_data_sets_share_a_model_and_the_papers_training(name):
    small, large = load_recipe(name).resolved(), load_recipe(f"{name}-20k").resolved()
    for key in ("streams", "head", "queries", "weights", "train"):
        assert getattr(small, key) == getattr(large, key)
    assert (small.ethogram, small.sampling.name, *small.losses) == ("panaf500", "chimpvlm", "ce")
    assert (large.ethogram, large.sampling.name, *large.losses) == ("panaf20k", "panaf20k", "bce")
    train = small.train
    assert (train.batch_size, train.lr, train.warmup_epochs, train.epochs) == (64, 1e-4, 10, 100)
    assert small.summary != large.summary


@pytest.mark.parametrize(
    ("name", "text", "fine_tuned"),
    [
        ("cls-pt", "names", False),
        ("cls-ft", "names", True),
        ("dsc-pt", "descriptions", False),
        ("dsc-ft", "descriptions", True),
    ],
)
def test_variants_differ_in_their_queries_alone(name, text, fine_tuned):
    recipe, control = load_recipe(f"chimpvlm-{name}"), load_recipe("chimpvlm-random")
    assert recipe.spec == control.spec
    assert recipe.queries.options == {"text": text, "fine_tuned": fine_tuned}


@pytest.mark.parametrize(("name", "size"), [("chimpvlm-dsc-ft-20k", 167), ("timesformer", 121)])
def test_sizes_are_within_two_percent_of_the_papers(name, size):
    assert millions(recogniser(name, device="meta")[0]) == pytest.approx(size, rel=0.02)


@pytest.mark.parametrize("name", ["vjepa2-probe", "dinov2-probe"])
def test_a_probe_trains_its_small_head_alone(name):
    model, *_ = recogniser(name, device="meta")
    trained = [key for key, each in model.named_parameters() if each.requires_grad]
    assert all(key.startswith("head.") for key in trained)
    assert millions(model.head) < 0.25


def test_the_full_chimpvlm_takes_real_steps():
    """Every layer at its full width, on a small clip."""
    torch.manual_seed(0)
    model, recipe, _ = recogniser("chimpvlm-random", {"sampling.size": 32, "sampling.frames": 4})
    assert millions(model) == pytest.approx(167, rel=0.02)
    optimiser = torch.optim.AdamW(model.parameters(), recipe.train.lr / 10, fused=True)
    clip, target = model.example(), torch.tensor([3])
    before = torch.nn.functional.cross_entropy(model.eval()(clip).logits, target)
    before.backward()
    assert all(each.grad.isfinite().all() and each.grad.any() for each in model.parameters())
    optimiser.step()
    with torch.no_grad():
        assert torch.nn.functional.cross_entropy(model(clip).logits, target) < before - 0.1


def test_a_trained_chimpvlm_loads_with_no_bert(clips, tmp_path, monkeypatch):
    monkeypatch.setenv("APEZOO_CACHE", str(tmp_path / "cache"))
    save_bert(tmp_path / "bert")
    (tmp_path / "book.txt").write_text("Apes sit. Apes run. Apes eat. Apes nap.")
    overrides = {
        "streams.rgb.encoder": TINY,
        "head": {"width": 16, "layers": 1, "heads": 2, "mlp": 16},
        "queries": {"model": str(tmp_path / "bert"), "corpus": str(tmp_path / "book.txt")},
        "queries.epochs": 1,
        "weights": "random",
        "sampling": {"frames": 4, "size": 32},
        "train": {"epochs": 2, "warmup_epochs": 1},
    }
    trained = apezoo.train("chimpvlm-dsc-ft", clips, tmp_path / "run", overrides=overrides)
    shutil.rmtree(tmp_path / "bert")
    shutil.rmtree(tmp_path / "cache")
    monkeypatch.delattr(transformers_models, "hub_folder")

    loaded = apezoo.load(tmp_path / "run" / "model")
    video = clips.parent / "camera6" / "0.mp4"
    np.testing.assert_allclose(loaded.embed(video), trained.embed(video), atol=1e-5)
    assert str(tmp_path) not in (tmp_path / "run" / "model" / "config.json").read_text()


def tiny_xclip(folder):
    save_xclip(folder)
    sources = dict.fromkeys(["weights.rgb", "weights.head", "queries.model"], str(folder))
    return sources | {"streams.rgb.encoder": TINY | {"shared_width": 16}}


def test_zero_shot_predicts_from_a_users_table_with_no_training(clips, tmp_path):
    recipe = load_recipe("xclip-zero-shot", tiny_xclip(tmp_path / "xclip"))
    (tmp_path / "tiny.yaml").write_text(yaml.safe_dump(recipe.model_dump(mode="json")))
    rows, scores = ["drinking,laps up water", "digging,scrapes a hole", "resting,"], []
    for order in (rows, rows[::-1]):
        (tmp_path / "mine.csv").write_text("\n".join(["behaviour,description", *order]))
        model = apezoo.load(str(tmp_path / "tiny.yaml"), ethogram=tmp_path / "mine.csv")
        windows = model.predict(clips.parent / "camera0" / "0.mp4", boxes="none").windows
        scores.append(windows[["drinking", "digging", "resting"]].to_numpy())
    assert model.labels == ["resting", "digging", "drinking"]
    assert np.ptp(scores[0]) > 0.01
    np.testing.assert_allclose(*scores, atol=1e-3)


def assert_scores_as_transformers(source, clips, overrides):
    only_names = {"queries.text": "names", "queries.template": "a {species} {behaviour}"}
    model, recipe, ethogram = recogniser("xclip-zero-shot", only_names | overrides)
    load_pretrained(model, recipe)
    initialise_queries(model, recipe, ethogram)
    texts = [f"a great ape {behaviour.words}" for behaviour in ethogram]
    tokens = tf.AutoTokenizer.from_pretrained(source)(texts, padding=True, return_tensors="pt")
    processor = tf.VideoMAEImageProcessor.from_pretrained(source)
    pixels = processor([list(clip.numpy()) for clip in clips], return_tensors="pt")
    with torch.no_grad():
        expected = tf.XCLIPModel.from_pretrained(source)(**tokens, **pixels)
        output = model.eval()({"rgb": clips})
    torch.testing.assert_close(output.logits, expected.logits_per_video, atol=1e-4, rtol=0)
    torch.testing.assert_close(model.head.scores(output), expected.logits_per_video.softmax(1))
    torch.testing.assert_close(output.embedding, expected.video_embeds)


def test_a_tiny_xclip_scores_as_transformers_does(tmp_path):
    overrides = tiny_xclip(tmp_path)
    colours = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
    tf.VideoMAEImageProcessor(**colours).save_pretrained(tmp_path)
    clips = torch.randint(256, (2, 8, 224, 224, 3)).byte()
    assert_scores_as_transformers(tmp_path, clips, overrides)


@pytest.mark.hub
def test_the_published_xclip_scores_chimpanzees_as_transformers_does(test_data):
    decoder = Decoder(probe(test_data / "camera-traps" / "chimps.mp4"), (224, 224))
    frames = [torch.from_numpy(image.copy()) for _, image in decoder.images(range(0, 48, 6))]
    assert_scores_as_transformers("microsoft/xclip-base-patch32", torch.stack(frames)[None], {})
