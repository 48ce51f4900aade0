import pickle

import pytest
import torch

import apezoo
from apezoo.extraction import Compute

ENCODERS = {
    "basic blocks": {"type": "slow-resnet", "depth": 18, "width": 4},
    "bottlenecks": {"type": "slow-resnet", "depth": 50, "width": 4},
    "all temporal": {"type": "slow-resnet", "depth": 50, "width": 4, "stages": 2},
    "no temporal": {"type": "slow-resnet", "depth": 18, "width": 4, "temporal": 0},
    "timesformer": {"type": "timesformer", "width": 32, "layers": 2, "heads": 2},
    "vjepa2": {"type": "vjepa2", "width": 64, "layers": 2, "heads": 2},
    "xclip": {"type": "xclip", "width": 32, "layers": 1, "heads": 2, "shared_width": 16},
}


def unsettled(encoder):
    """With every statistic and bias away from the start, where folding would be trivial."""
    torch.manual_seed(0)
    streams = {"rgb": {"type": "rgb", "encoder": encoder}}
    model = apezoo.build({"streams": streams, "sampling": {"frames": 4, "size": 64}})
    for name, tensor in model.state_dict().items():
        if tensor.is_floating_point():
            tensor += 0.1 * (torch.rand_like(tensor) if "var" in name else torch.randn_like(tensor))
    return model.eval()


def error(model, clip):
    with torch.no_grad():
        plain = model.stream("rgb")(clip)
        return float((model.encode("rgb", clip) - plain).norm() / plain.norm())


@pytest.mark.parametrize("name", ENCODERS)
def test_the_twin_gives_the_plain_modules_answer_and_leaves_the_weights_alone(name):
    model = unsettled(ENCODERS[name])
    before = {key: value.clone() for key, value in model.state_dict().items()}
    clip = model.example(3)["rgb"]
    assert error(model, clip) < 1e-4
    assert 0 < error(model.run_on(Compute("cpu", "bf16")), clip) < 0.05
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)


def test_frames_in_chunks_give_the_same_answer(monkeypatch):
    monkeypatch.setattr("apezoo_plugins.encoders._fast_resnet.PIXELS_AT_ONCE", 1)
    model = unsettled(ENCODERS["bottlenecks"])
    assert error(model, model.example(3)["rgb"]) < 1e-4


def test_the_twin_follows_loaded_and_trained_weights():
    model = unsettled(ENCODERS["basic blocks"])
    inputs = model.example(2)
    error(model, inputs["rgb"])
    model.load_state_dict({key: value * 2 for key, value in model.state_dict().items()})
    assert error(model, inputs["rgb"]) < 1e-4

    model.train()(inputs).logits.sum().backward()
    torch.optim.AdamW(model.parameters(), lr=0.1, fused=True).step()
    assert error(model.eval(), inputs["rgb"]) < 1e-4


def test_gradients_reach_a_model_in_evaluation_mode():
    model = unsettled(ENCODERS["basic blocks"])
    inputs = model.example(2)
    error(model, inputs["rgb"])
    model(inputs).logits.sum().backward()
    assert model.stream("rgb").encoder.backbone.conv1.conv.weight.grad.abs().sum() > 0


def test_a_used_model_pickles_to_the_same_size():
    model = unsettled(ENCODERS["basic blocks"])
    size = len(pickle.dumps(model))
    error(model, model.example()["rgb"])
    assert len(pickle.dumps(model)) == pytest.approx(size, rel=0.01)


def test_an_encoder_that_needs_fp32_gets_it_unless_it_trains_or_the_user_insists():
    model = unsettled(ENCODERS["basic blocks"]).run_on(Compute("cpu", "bf16", automatic=True))
    assert error(model, model.example()["rgb"]) < 1e-4
    assert model.train().compute_of("rgb").precision == "bf16"
    assert model.eval().run_on(Compute("cpu", "bf16")).compute_of("rgb").precision == "bf16"
