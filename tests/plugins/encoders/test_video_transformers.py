import pytest
import torch
import transformers as tf
from torchvision.models.video import mvit_v2_s

from apezoo import registry
from apezoo.errors import ConfigError, WeightsError
from apezoo.interfaces import ClipShape, pool_grid
from apezoo.storage import digest
from apezoo_plugins.encoders import _memory, mvitv2
from support.published import TINY, VIT, save, save_xclip, stirred

# Options, the side of a clip of 4 frames, and the grid that comes of it.
SMALL = {
    "timesformer": (TINY, 32, (4, 2, 2, 24)),
    "vjepa2": (TINY, 48, (2, 3, 3, 24)),
    "dinov2": (TINY, 28, (4, 2, 2, 24)),
    "xclip": (TINY | {"shared_width": 16}, 64, (4, 2, 2, 32)),
    "mvitv2": ({"width": 4, "stages": (1, 1, 1, 1), "drop_path": 0}, 72, (2, 3, 3, 32)),
}


def build(name, channels=3, frames=4, size=None, **changes):
    options, side, _ = SMALL[name]
    shape = ClipShape(channels, frames, size or side)
    encoder = registry.find("encoders", name).load()(shape, **options | changes)
    return encoder.eval(), torch.randn(2, frames, shape.size, shape.size, channels)


def channels_first(clip):
    return clip.permute(0, 1, 4, 2, 3)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    time = tf.TimesformerConfig(**VIT, image_size=32, num_frames=4, intermediate_size=96)
    jepa = tf.VJEPA2Config(**VIT, crop_size=48, pred_hidden_size=24, pred_num_hidden_layers=1)
    models = {
        "timesformer": tf.TimesformerForVideoClassification(time),
        "vjepa2": tf.VJEPA2Model(jepa),
        "dinov2": tf.Dinov2Model(tf.Dinov2Config(**VIT, image_size=518)),
    }
    found = {name: (save(each, folder / name), str(folder / name)) for name, each in models.items()}
    return found | {"xclip": (save_xclip(folder / "xclip"), str(folder / "xclip"))}


@pytest.mark.parametrize("name", SMALL)
def test_gives_a_grid_and_trains_every_parameter(name):
    encoder, clip = build(name, channels=2)
    grid = encoder.train()(clip)
    assert grid.shape == (2, *SMALL[name][2])
    assert encoder.dim == grid.shape[-1]
    grid.square().sum().backward()
    assert [key for key, each in encoder.named_parameters() if each.grad is None] == []


@pytest.mark.parametrize("name", SMALL)
def test_runs_with_bf16_weights_under_autocast(name):
    encoder, clip = build(name)
    with torch.inference_mode():
        exact = encoder(clip)
    for module in encoder.modules():
        if isinstance(module, torch.nn.Linear | torch.nn.modules.conv._ConvNd):
            module.bfloat16()
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
        assert (encoder(clip) - exact).norm() < 0.05 * exact.norm()


@pytest.mark.parametrize("name", SMALL)
def test_builds_at_full_size_without_memory(name):
    with torch.device("meta"):
        encoder = registry.find("encoders", name).load()(ClipShape(3, 16, 224))
    assert all(tensor.is_meta for tensor in encoder.state_dict().values())


@pytest.mark.parametrize("name", ["timesformer", "mvitv2", "xclip"])
def test_a_large_batch_keeps_less_and_has_the_same_gradients(name, monkeypatch):
    encoder, clip = build(name)

    def gradients():
        kept = []
        with torch.autograd.graph.saved_tensors_hooks(lambda x: kept.append(x) or x, lambda x: x):
            loss = encoder.train()(clip).sin().sum()
        return len(kept), torch.autograd.grad(loss, list(encoder.parameters()))

    many, plain = gradients()
    monkeypatch.setattr(_memory, "RECOMPUTE_ABOVE", 0)
    few, recomputed = gradients()
    assert few < many / 2
    torch.testing.assert_close(recomputed, plain)


def test_timesformer_matches_transformers(published):
    oracle, source = published["timesformer"]
    encoder, clip = build("timesformer")
    of_class, _ = build("timesformer", tokens="class")
    encoder.load_pretrained(source)
    of_class.load_pretrained(source)
    tokens = oracle.timesformer(channels_first(clip)).last_hidden_state
    grid = encoder(clip)
    for time, row, column in [(0, 0, 1), (3, 1, 0), (1, 1, 1)]:
        expected = tokens[:, 1 + (row * 2 + column) * 4 + time]
        torch.testing.assert_close(grid[:, time, row, column], expected)
    torch.testing.assert_close(of_class(clip)[:, 0, 0, 0], tokens[:, 0])


@pytest.mark.parametrize("frame", [0, 5, 7])
def test_pooling_timesformer_tokens_keeps_time(frame):
    torch.manual_seed(0)
    encoder, clip = build("timesformer", frames=8, size=64)
    changed = clip.clone()
    changed[:, frame] += 2
    steps = pool_grid(encoder(changed) - encoder(clip), (None, 1, 1)).norm(dim=-1)[0].flatten()
    assert steps.argmax() == frame
    assert steps[frame] > 3 * steps.median()


def test_timesformer_stretches_its_embeddings_over_more_frames_and_pixels(published):
    oracle, source = published["timesformer"]
    encoder, clip = build("timesformer", frames=8, size=96)
    encoder.load_pretrained(source)
    theirs, ours = oracle.timesformer.embeddings, encoder.embeddings
    times = theirs.time_embeddings[0]
    torch.testing.assert_close(ours.time_embeddings[0, 0], times[0])
    torch.testing.assert_close(ours.time_embeddings[0, 1], 0.75 * times[0] + 0.25 * times[1])
    # At three times the side, the middle of each 3x3 block lies on an old patch.
    middles = ours.position_embeddings[0, 1:].view(6, 6, -1)[1::3, 1::3].flatten(0, 1)
    torch.testing.assert_close(middles, theirs.position_embeddings[0, 1:])
    assert encoder(clip).shape == (2, 8, 6, 6, 24)


def test_vjepa2_matches_transformers_and_can_stop_early(published):
    oracle, source = published["vjepa2"]
    whole, clip = build("vjepa2")
    early, _ = build("vjepa2", layers=1)
    whole.load_pretrained(source)
    early.load_pretrained(source)
    output = oracle(channels_first(clip), skip_predictor=True, output_hidden_states=True)
    torch.testing.assert_close(whole(clip).flatten(1, 3), output.last_hidden_state)
    first = oracle.encoder.layernorm(output.hidden_states[1])
    torch.testing.assert_close(early(clip).flatten(1, 3), first)


def test_dinov2_matches_transformers_frame_by_frame(published):
    oracle, source = published["dinov2"]
    patches, clip = build("dinov2")
    of_class, _ = build("dinov2", tokens="class")
    patches.load_pretrained(source)
    of_class.load_pretrained(source)
    tokens = oracle(channels_first(clip)[1]).last_hidden_state
    torch.testing.assert_close(patches(clip)[1].flatten(1, 2), tokens[:, 1:])
    torch.testing.assert_close(of_class(clip)[1, :, 0, 0], tokens[:, 0])
    both, _ = build("dinov2", tokens="both")
    both.load_pretrained(source)
    torch.testing.assert_close(both(clip)[1, :, 0, 1], tokens[:, [2, 0]].flatten(1))


def test_mvitv2_loads_a_file_in_torchvisions_layout_and_computes_the_same(tmp_path, monkeypatch):
    oracle = stirred(mvit_v2_s())
    torch.save(oracle.state_dict(), tmp_path / "mvit.pth")
    monkeypatch.setattr(mvitv2, "published_file", lambda url: tmp_path / "mvit.pth")
    encoder = mvitv2.MViTv2(ClipShape(3, 4, 64), tokens="class").eval()
    encoder.load_pretrained("kinetics400")
    oracle.pos_encoding.temporal_size, oracle.pos_encoding.spatial_size = 2, (16, 16)
    clip = torch.randn(1, 4, 64, 64, 3)
    with torch.no_grad():
        logits = oracle.head(encoder(clip).flatten(1))
        torch.testing.assert_close(logits, oracle(clip.permute(0, 4, 1, 2, 3)))


def test_timesformer_loads_the_older_file_format(published, tmp_path):
    oracle, _ = published["timesformer"]
    oracle.config.save_pretrained(tmp_path)
    torch.save(oracle.state_dict(), tmp_path / "pytorch_model.bin")
    encoder, _ = build("timesformer")
    encoder.load_pretrained(str(tmp_path))
    assert torch.equal(encoder.layernorm.bias, oracle.timesformer.layernorm.bias)


@pytest.mark.parametrize("name", ["timesformer", "vjepa2", "dinov2", "xclip"])
def test_a_two_channel_stem_starts_from_the_mean_colour_filter(name, published):
    stems = []
    for channels in (3, 2):
        encoder, _ = build(name, channels=channels)
        encoder.load_pretrained(published[name][1])
        stems += [each for each in encoder.parameters() if each.ndim > 3]
    colour, flow = stems
    torch.testing.assert_close(flow, colour.mean(1, keepdim=True).expand_as(flow))


@pytest.mark.parametrize(
    ("weights", "changes", "cause"),
    [
        ("vjepa2", {}, "is a vjepa2 model"),
        ("dinov2", {"heads": 3}, "2 attention heads, not 3"),
        ("dinov2", {"layers": 3}, "lacks layer.2"),
        ("dinov2", {"width": 48}, "other sizes"),
    ],
)
def test_weights_that_do_not_fit_are_refused(published, weights, changes, cause):
    with pytest.raises(WeightsError, match=cause):
        build("dinov2", **changes)[0].load_pretrained(published[weights][1])


def test_damaged_or_incomplete_weights_are_refused(published, tmp_path):
    oracle, _ = published["dinov2"]
    encoder, _ = build("dinov2")
    with pytest.raises(WeightsError, match="cannot be read"):
        encoder.load_pretrained(str(tmp_path))
    tensors = {key: each for key, each in oracle.state_dict().items() if key != "layernorm.bias"}
    oracle.save_pretrained(tmp_path, state_dict=tensors)
    with pytest.raises(WeightsError, match=r"lacks layernorm\.bias"):
        encoder.load_pretrained(str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(WeightsError, match="cannot be read"):
        encoder.load_pretrained(str(tmp_path))
    with pytest.raises(WeightsError):
        build("mvitv2")[0].load_pretrained(str(tmp_path / "absent.pth"))


@pytest.mark.parametrize(
    ("name", "changes", "cure"),
    [
        ("vjepa2", {"frames": 5}, "sampling.frames=6"),
        ("dinov2", {"size": 160}, "sampling.size=154"),
        ("timesformer", {"size": 8}, "sampling.size=16"),
        ("xclip", {"heads": 5}, "divide"),
    ],
)
def test_impossible_shapes_name_the_cure(name, changes, cure):
    with pytest.raises(ConfigError, match=cure):
        build(name, **changes)


@pytest.mark.parametrize(
    ("name", "fingerprint"),
    [
        ("timesformer", "c98eea2e"),
        ("vjepa2", "956e406f"),
        ("dinov2", "be268018"),
        ("xclip", "bc6ed311"),
        ("mvitv2", "502087be"),
    ],
)
def test_tensor_names_are_those_in_saved_models(name, fingerprint):
    """The libraries choose these names. If one changes them, saved models need a translation."""
    assert digest(sorted(build(name)[0].state_dict()))[:8] == fingerprint


@pytest.mark.hub
def test_the_published_dinov2_loads_with_the_default_options():
    source = "facebook/dinov2-small"
    encoder = registry.find("encoders", "dinov2").load()(ClipShape(3, 1, 56)).eval()
    encoder.load_pretrained(source)
    clip = torch.randn(1, 1, 56, 56, 3)
    tokens = tf.Dinov2Model.from_pretrained(source)(channels_first(clip)[0]).last_hidden_state
    torch.testing.assert_close(encoder(clip).flatten(1, 3), tokens[:, 1:])
