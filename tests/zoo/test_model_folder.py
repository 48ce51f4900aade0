"""A model folder runs no code, and cannot ask for more than it holds."""

import json
import pickle
import struct
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

import apezoo
from apezoo.errors import ApezooError, ModelFormatError, OutputError, PluginError
from apezoo.zoo import limits

ENCODER = "model.streams.rgb.encoder"


def test_it_reloads_every_tensor(model, tmp_path):
    loaded = apezoo.load(model.save(tmp_path / "model"))
    torch.testing.assert_close(
        loaded.recogniser.state_dict(), model.recogniser.state_dict(), rtol=0, atol=0
    )
    assert loaded.manifest.model_dump(mode="json") == model.manifest.model_dump(mode="json")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2}, "upgrade apezoo"),
        ({"format_version": "1"}, "is damaged"),
        ({"model.head.type": "torch.nn.Linear"}, "no head named 'torch.nn.Linear'"),
        ({"model.head.type": "apezoo_plugins.heads.knn:KnnHead"}, "no head named"),
        ({f"{ENCODER}.type": "mmaction.ResNet3d"}, "no encoder named"),
        ({"model.fusion.type": "unheard-of"}, "no fusion named"),
        ({f"{ENCODER}.width": {"type": "torch.nn.Linear"}}, "is nested"),
        ({"model.fusion.grid": [[{"type": "Linear"}]]}, "is nested"),
        ({f"{ENCODER}.pretrained": "weights.pth"}, "no option 'pretrained'"),
        ({"custom_imports": {"imports": ["this"]}}, "no option 'custom_imports'"),
        ({"model.fusion.dim": 10**12}, "less than or equal to 8192"),
        ({f"{ENCODER}.width": 10**10}, "does not fit"),
        ({f"{ENCODER}.width": 10**30}, "no model that can be built"),
        ({"model.sampling.frames": 256, "model.sampling.size": 1024}, "window is larger"),
        (
            {"model.sampling": {"frames": 64, "size": 512, "stride": 256, "hop": 1}},
            "overlapping windows",
        ),
        ({"model.head": {"type": "query-decoder", "width": 8192, "layers": 48}}, "does not fit"),
        ({"labels": ["a"] * 3000}, "at most 2000"),
        ({"labels": ["a", "b", "c"]}, "same classes"),
        ({"temperature": 0}, "greater than 0"),
        (
            {"model.streams.flow": {"type": "densepose", "encoder": "tiny", "checkpoint": "a.pkl"}},
            "only by its hash",
        ),
    ],
)
def test_a_bad_config_gets_one_sentence(edit, changes, message):
    with pytest.raises((ModelFormatError, PluginError), match=message) as refusal:
        apezoo.load(edit(changes))
    assert "\n" not in str(refusal.value)


def test_small_weights_cannot_ask_for_huge_activations(tmp_path):
    encoder = {"type": "vjepa2", "width": 24, "layers": 1, "heads": 2}
    recipe = {"streams": {"rgb": {"type": "rgb", "encoder": encoder}}}
    recipe |= {"fusion": {"type": "avg", "dim": 8}, "sampling": {"frames": 2, "size": 16}}
    (tmp_path / "recipe.yaml").write_text(json.dumps(recipe))
    folder = apezoo.load(tmp_path / "recipe.yaml", pretrained=False).save(tmp_path / "model")
    config = json.loads((folder / "config.json").read_bytes())
    config["model"]["fusion"]["grid"] = [256, 256, 256]
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelFormatError, match="working memory"):
        apezoo.load(folder)


def test_loading_does_not_stall_an_initialiser_that_draws_until_it_is_in_range():
    # First the cause, as the effect would be a test that never ends.
    with limits.Uninitialised():
        assert torch.full((9,), 1e9).normal_().abs().max() < 100
        assert torch.nn.init.trunc_normal_(torch.full((9,), 1e9)).abs().max() <= 2


def test_weights_past_the_limit_are_refused(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WEIGHT_BYTES", 1000)
    with pytest.raises(ModelFormatError, match="for weights"):
        apezoo.load(saved)


@pytest.mark.parametrize(
    ("text", "times"),
    [("", 1), ("[]", 1), ("[", 100_000), ('{"model_type": "bert"}', 1), (" ", 2**25)],
)
def test_a_config_that_is_no_models_is_refused(saved, text, times):
    (saved / "config.json").write_text(text * times)
    with pytest.raises(ModelFormatError, match="get the model again"):
        apezoo.load(saved)


class Marker:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("name", ["model.safetensors", "pytorch_model.bin"])
def test_a_pickle_is_never_opened(saved, tmp_path, name):
    (saved / "model.safetensors").unlink()
    (saved / name).write_bytes(pickle.dumps(Marker(tmp_path / "ran")))
    with pytest.raises(ModelFormatError, match="not a safetensors file"):
        apezoo.load(saved)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("keep", [0, 4, 100, -1])
def test_truncated_weights_are_refused(saved, keep):
    path = saved / "model.safetensors"
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(ModelFormatError, match="cut short"):
        apezoo.load(saved)


def test_a_header_cannot_promise_more_than_the_file_holds(saved):
    tensor = {"dtype": "F32", "shape": [10**11], "data_offsets": [0, 4 * 10**11]}
    header = json.dumps({"head.gallery": tensor}).encode()
    (saved / "model.safetensors").write_bytes(struct.pack("<Q", len(header)) + header)
    with pytest.raises(ModelFormatError, match="cut short"):
        apezoo.load(saved)


@pytest.mark.parametrize(
    ("tensor", "message"),
    [
        (None, "does not fit"),
        (torch.zeros(10**12, 0), "does not fit"),
        (torch.zeros(5, 16), "does not fit"),
        (torch.nan, "not numbers"),
    ],
)
def test_tensors_must_fit_the_config(saved, tensor, message):
    tensors = {key: each.clone() for key, each in load_file(saved / "model.safetensors").items()}
    gallery = tensors.pop("head.gallery")
    if tensor is not None:
        tensors["head.gallery"] = gallery.fill_(tensor) if isinstance(tensor, float) else tensor
    save_file(tensors, saved / "model.safetensors")
    with pytest.raises(ModelFormatError, match=message):
        apezoo.load(saved)


KEYS = """model model.streams model.streams.rgb model.streams.rgb.pool model.streams.flow.bound
model.head model.head.k model.sampling.protocol model.sampling.frame_rate labels ethogram
ethogram.behaviours thresholds plugins licence metrics metrics.intervals metrics.support provenance
provenance.queries provenance.train provenance.losses provenance.parent""".split()  # noqa: SIM905
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(key=st.sampled_from(KEYS), value=VALUES)
def test_any_edit_loads_and_saves_or_is_refused(saved, edit, tmp_path, key, value):
    (saved / "README.md").unlink(missing_ok=True)
    original = (saved / "config.json").read_bytes()
    try:
        card, refusal = apezoo.load(edit({key: value})).card, None
    except ApezooError as error:
        card, refusal = None, str(error)
    finally:
        (saved / "config.json").write_bytes(original)
    assert card.startswith("---\n") if card else refusal.isprintable()


def test_saving_replaces_a_model_and_nothing_else(model, saved, tmp_path):
    model.save(saved)
    for name in ("notes.txt", "README.md"):
        (folder := tmp_path / name.partition(".")[0]).mkdir()
        (folder / name).write_text("mine")
        with pytest.raises(OutputError, match="choose a new folder"):
            model.save(folder)
        assert [path.read_text() for path in folder.iterdir()] == ["mine"]


def test_a_failed_save_leaves_the_earlier_model(model, saved, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("apezoo.zoo.model_folder.save_file", full)
    with pytest.raises(OutputError, match="No space left"):
        model.save(saved)
    assert apezoo.load(saved).labels == model.labels
    assert list(saved.parent.iterdir()) == [saved]


def test_a_linked_card_does_not_bring_another_file_along(saved, tmp_path):
    (tmp_path / "diary.txt").write_text("private words")
    (saved / "README.md").unlink()
    (saved / "README.md").symlink_to(tmp_path / "diary.txt")
    assert "private words" not in apezoo.load(saved).card
