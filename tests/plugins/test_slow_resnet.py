import os

import pytest
import torch
import torchvision
from mmengine.logging import HistoryBuffer
from safetensors.torch import save_file

from apezoo.errors import WeightsError
from apezoo.interfaces import ClipShape
from apezoo.openmmlab import mmaction_models
from apezoo_plugins.encoders import slow_resnet
from apezoo_plugins.encoders.slow_resnet import SlowResNet


def test_inflated_weights_give_the_image_networks_answer_on_a_still_clip(tmp_path):
    flat = torchvision.models.resnet18().eval()
    save_file(flat.state_dict(), tmp_path / "model.safetensors")
    encoder = SlowResNet(ClipShape(3, 19, 32), depth=18).eval()
    encoder.load_pretrained(str(tmp_path))
    image = torch.randn(1, 3, 32, 32)
    with torch.no_grad():
        expected = torch.nn.Sequential(*list(flat.children())[:-2])(image)
        grid = encoder(image.permute(0, 2, 3, 1)[:, None].expand(-1, 19, -1, -1, -1))
    # Only the middle frame is out of reach of the padding in time.
    torch.testing.assert_close(grid[:, 9].permute(0, 3, 1, 2), expected, atol=1e-3, rtol=1e-3)


def test_a_kinetics_checkpoint_loads_as_mmaction2_would_run_it(tmp_path, monkeypatch):
    stock = mmaction_models().ResNet3dSlowOnly(depth=50, pretrained=None, base_channels=8)
    stock.eval()
    tensors = {f"backbone.{key}": value for key, value in stock.state_dict().items()}
    history = {"log_scalars": {"loss": HistoryBuffer([1.0], [1])}}
    torch.save({"state_dict": tensors, "message_hub": history}, tmp_path / "k400.pth")
    monkeypatch.setattr(slow_resnet, "published_file", lambda url: tmp_path / "k400.pth")
    rgb, flow = (SlowResNet(ClipShape(channels, 4, 32), width=8).eval() for channels in (3, 2))
    rgb.load_pretrained("kinetics400")
    flow.load_pretrained("kinetics400")
    clip = torch.randn(1, 3, 4, 32, 32)
    with torch.no_grad():
        ours = rgb(clip.permute(0, 2, 3, 4, 1)).permute(0, 4, 1, 2, 3)
        torch.testing.assert_close(ours, stock(clip), atol=1e-3, rtol=1e-3)
    mean_filter = stock.conv1.conv.weight.mean(1)
    torch.testing.assert_close(flow.backbone.conv1.conv.weight[:, 1], mean_filter)
    with pytest.raises(WeightsError, match="other sizes"):
        SlowResNet(ClipShape(3, 4, 32), width=4).load_pretrained("kinetics400")


def test_a_checkpoint_runs_no_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    torch.save({"state_dict": {}, "meta": MakesFolder()}, tmp_path / "odd.pth")
    with pytest.raises(WeightsError):
        SlowResNet(ClipShape(3, 4, 32), width=4).load_pretrained(str(tmp_path / "odd.pth"))
    assert not (tmp_path / "made").exists()


@pytest.mark.hub
def test_timm_weights_from_the_hub_load():
    encoder = SlowResNet(ClipShape(2, 4, 32), depth=18)
    encoder.load_pretrained("timm/resnet18.a1_in1k")
    assert encoder.backbone.layer4[1].conv2.bn.running_var.std() > 0


@pytest.mark.parametrize("depth", [18, 50])
def test_outputs_and_gradients_are_mmactions(depth):
    torch.manual_seed(0)
    ours = SlowResNet(ClipShape(3, 3, 40), depth=depth, width=4).double()
    stock = mmaction_models().ResNet3dSlowOnly(depth=depth, base_channels=4, pretrained=None)
    stock.double().load_state_dict(ours.backbone.state_dict())
    clip = torch.randn(2, 3, 40, 48, 3, dtype=torch.double)
    grid, expected = ours(clip), stock(clip.permute(0, 4, 1, 2, 3)).permute(0, 2, 3, 4, 1)
    torch.testing.assert_close(grid, expected)
    (grid.square().sum() + expected.square().sum()).backward()
    torch.testing.assert_close(ours.backbone.conv1.conv.weight.grad, stock.conv1.conv.weight.grad)
