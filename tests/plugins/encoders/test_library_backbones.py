"""Backbones by name, each against its own library's answer."""

import json

import pytest
import timm
import torch
import transformers as tf
from safetensors.torch import save_file

import apezoo
from apezoo.config.recipe_files import load_recipe
from apezoo.errors import ConfigError, ModelFormatError, WeightsError
from apezoo.model.starting_weights import load_pretrained
from apezoo.openmmlab import mmaction_models
from apezoo_plugins.encoders import mmaction_backbone
from support.published import VIT, save, stirred

SMALL = VIT | {"intermediate_size": 32}
X3D = "x3d_s_13x6x1_facebook-kinetics400-rgb"


def recipe(encoder, weights="random", frames=4, size=32):
    return {
        "streams": {"rgb": {"type": "rgb", "encoder": encoder}},
        "weights": {"rgb": str(weights)},
        "sampling": {"frames": frames, "size": size},
        "train": {"epochs": 1, "max_steps": 1, "batch_size": 4, "precision": "fp32"},
    }


def started(*arguments, **options):
    """The stream's grid for a clip, and that clip from 0 to 1, as [T, 3, H, W]."""
    resolved = load_recipe(recipe(*arguments, **options)).resolved()
    model = apezoo.build(resolved).eval()
    load_pretrained(model, resolved)
    clip = model.example()["rgb"]
    with torch.no_grad():
        return model.encode("rgb", clip)[0], clip[0].permute(0, 3, 1, 2) / 255


def save_timm(folder, name, **colours):
    model = stirred(timm.create_model(name))
    save_file(model.state_dict(), folder / "model.safetensors")
    (folder / "config.json").write_text(
        json.dumps({"architecture": name, "pretrained_cfg": colours})
    )
    return model


@pytest.mark.parametrize("name", ["test_resnet", "test_vit"])
def test_timm_takes_its_name_and_colours_from_the_checkpoint(tmp_path, name):
    oracle = save_timm(tmp_path, name, mean=[0.1] * 3, std=[0.4] * 3)
    grid, frames = started("timm", tmp_path, frames=2, size=160)
    expected = oracle.forward_features((frames - 0.1) / 0.4)
    expected = expected.permute(0, 2, 3, 1) if expected.ndim == 4 else expected[:, 1:]
    torch.testing.assert_close(grid, expected.reshape(grid.shape), atol=1e-3, rtol=1e-3)
    assert started("timm", tmp_path, size=64)[0].shape[:3] == (4, *[4 if "vit" in name else 2] * 2)


@pytest.mark.parametrize(
    ("kind", "config", "cells"),
    [
        (tf.ViTForImageClassification, tf.ViTConfig(**SMALL, image_size=32), (4, 2, 2)),
        (tf.Dinov2Model, tf.Dinov2Config(**VIT, image_size=64, patch_size=8), (4, 4, 4)),
        (tf.ResNetModel, tf.ResNetConfig(hidden_sizes=[8, 16], depths=[1, 1]), (4, 4, 4)),
        (tf.VideoMAEModel, tf.VideoMAEConfig(**SMALL, image_size=32, num_frames=4), (2, 2, 2)),
        (
            tf.TimesformerModel,
            tf.TimesformerConfig(**SMALL, image_size=32, num_frames=4),
            (4, 2, 2),
        ),
    ],
    ids=lambda value: getattr(value, "model_type", ""),
)
def test_transformers_takes_everything_from_the_checkpoint(tmp_path, kind, config, cells):
    oracle = save(kind(config), tmp_path).base_model
    scaling = {"image_mean": [0.2] * 3, "image_std": [0.3] * 3}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(scaling))
    grid, frames = started("transformers", tmp_path)
    frames = (frames - 0.2) / 0.3
    expected = oracle(frames[None] if hasattr(config, "num_frames") else frames).last_hidden_state
    assert grid.shape[:3] == cells
    if config.model_type == "resnet":
        expected = expected.permute(0, 2, 3, 1)
    elif config.model_type == "timesformer":
        expected = expected[0, 1:].view(4, 4, -1).transpose(0, 1)
    elif config.model_type != "videomae":
        expected = expected[:, 1:]
    torch.testing.assert_close(grid, expected.reshape(grid.shape), atol=1e-3, rtol=1e-3)


def test_a_model_of_images_and_text_gives_its_image_half(tmp_path):
    text = SMALL | {"vocab_size": 8, "bos_token_id": 0, "eos_token_id": 1}
    config = tf.CLIPConfig(
        text_config=text, vision_config=SMALL | {"image_size": 32, "patch_size": 16}
    )
    oracle = save(tf.CLIPModel(config), tmp_path)
    (tmp_path / "preprocessor_config.json").write_text('{"do_normalize": false}')
    grid, frames = started("transformers", tmp_path)
    expected = oracle.vision_model(frames).last_hidden_state[:, 1:]
    torch.testing.assert_close(grid.flatten(1, 2), expected, atol=1e-3, rtol=1e-3)


def test_mmaction_loads_the_checkpoint_that_its_config_lists(tmp_path, monkeypatch):
    oracle = mmaction_models().X3D(gamma_w=1, gamma_b=2.25, gamma_d=2.2)
    oracle.eval()
    tensors = {f"backbone.{key}": value for key, value in oracle.state_dict().items()}
    torch.save({"state_dict": tensors}, tmp_path / "x3d.pth")
    asked = []
    monkeypatch.setattr(
        mmaction_backbone, "published_file", lambda url: asked.append(url) or tmp_path / "x3d.pth"
    )
    grid, frames = started("mmaction", "x3d_s")
    expected = oracle((255 * frames - 114.75).transpose(0, 1)[None] / 57.38)[0].permute(1, 2, 3, 0)
    torch.testing.assert_close(grid, expected, atol=1e-6, rtol=1e-3)
    assert X3D in asked[0]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("swin-tiny", (4, 2, 2, 768)),
        ("vit-small-p16_videomaev2", (1, 1, 1, 384)),
        ("slowfast_r50_8xb8-4x16x1-256e_kinetics400", (8, 2, 2, 2304)),
        ("r2plus1d_r34_8xb8-8x8", (1, 2, 2, 512)),
        ("tanet_imagenet-pretrained-r50_8xb8-dense", (8, 2, 2, 2048)),
    ],
)
def test_mmactions_families_build_with_no_download_and_give_grids(name, cells):
    with torch.device("meta"):
        model = apezoo.build(recipe({"type": "mmaction", "model": name}, frames=8, size=64)).eval()
        assert model.stream("rgb")(model.example()["rgb"]).shape[1:] == cells


def test_dinov2_takes_its_sizes_from_the_checkpoint(tmp_path):
    save(tf.Dinov2Model(tf.Dinov2Config(**VIT, image_size=518)), tmp_path)
    for encoder in ("dinov2", {"type": "dinov2", "layers": 1}):
        assert started(encoder, tmp_path, size=28)[0].shape == (4, 2, 2, 24)


def test_a_mismatch_is_refused_before_any_weights_are_read(tmp_path):
    """These folders hold no weights."""
    tf.Dinov2Config(**VIT).save_pretrained(tmp_path / "dino")
    with pytest.raises(WeightsError, match="has width 24, unlike the encoder"):
        started({"type": "dinov2", "width": 48}, tmp_path / "dino", size=28)
    tf.TimesformerConfig(**SMALL, image_size=32, num_frames=8).save_pretrained(tmp_path / "time")
    with pytest.raises(WeightsError, match=r"set sampling\.frames=8"):
        started("transformers", tmp_path / "time")
    (tmp_path / "config.json").write_text('{"architecture": "resnet50"}')
    with pytest.raises(WeightsError, match="has model resnet50"):
        started({"type": "timm", "model": "test_resnet"}, tmp_path)
    with pytest.raises(WeightsError, match="has model x3d_m"):
        started({"type": "mmaction", "model": "x3d_s"}, "x3d_m")


@pytest.mark.parametrize(
    ("encoder", "cause"),
    [
        ({"type": "timm", "model": "resnet19"}, "did you mean"),
        ({"type": "timm", "model": "hf-hub:owner/repo"}, "timm has no model"),
        ({"type": "mmaction", "model": "x3d"}, "choose from x3d_m"),
        ({"type": "transformers", "model": "timm_wrapper"}, "no image or video model"),
        ({"type": "transformers", "model": "vit", "settings": {"patch_size": 64}}, "cannot run on"),
    ],
)
def test_a_wrong_backbone_is_refused_with_the_cure(encoder, cause):
    with pytest.raises(ConfigError, match=cause):
        apezoo.build(recipe(encoder))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    (folder / "r.yaml").write_text(
        json.dumps(recipe({"type": "transformers", "model": "vit", "settings": SMALL}))
    )
    apezoo.load(folder / "r.yaml", pretrained=False).save(folder / "model")
    return folder / "model", (folder / "model" / "config.json").read_text()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"settings": ['attn_implementation="sdpa"']}, "has no setting"),
        ({"settings": ['hidden_act="owner/repo"']}, "must be a word"),
        ({"settings": ['hidden_act={"type": "x"}']}, "must be a word"),
        ({"settings": {"hidden_size": 24}}, "is nested"),
        ({"settings": ["hidden_size=1000000000"]}, "must be a word"),
        ({"settings": ["num_hidden_layers=30000"]}, "far more layers"),
        ({"model": "videomae", "settings": ["patch_size=1", "hidden_size=24000"]}, "many patches"),
    ],
)
def test_a_saved_models_settings_are_held_to_limits(saved, changes, cause):
    folder, text = saved
    config = json.loads(text)
    config["model"]["streams"]["rgb"]["encoder"] |= changes
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelFormatError, match=cause):
        apezoo.load(folder)


@pytest.mark.parametrize(
    "encoder",
    [
        {"type": "timm", "model": "test_resnet"},
        {"type": "mmaction", "model": "x3d_s"},
        {"type": "transformers", "model": "videomae", "settings": SMALL},
    ],
    ids=lambda encoder: encoder["type"],
)
def test_it_trains_saves_reloads_and_predicts(encoder, clips, tmp_path, no_plots):
    trained = apezoo.train(recipe(encoder), clips, tmp_path)
    before, after = (
        model.predict(clips.parent / "camera0" / "0.mp4", boxes="none").windows
        for model in (trained, apezoo.load(tmp_path / "model", precision="fp32"))
    )
    assert len(before) == 3
    assert before.equals(after)
