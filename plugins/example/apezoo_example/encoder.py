from safetensors.torch import load_file
from torch import Tensor, nn
from torchvision.models import resnet18

from apezoo.interfaces import ClipShape, Encoder
from apezoo.plugin_api import hub_folder, load_tensors


class ResNetStem(Encoder):
    """The first half of a ResNet-18, on each frame."""

    dim = 128
    sees_motion = False

    def __init__(self, shape: ClipShape) -> None:
        super().__init__(shape)
        self.layers = nn.Sequential()
        for name, layer in list(resnet18().named_children())[:6]:
            self.layers.add_module(name, layer)

    def forward(self, clip: Tensor) -> Tensor:
        maps = self.layers(clip.flatten(0, 1).permute(0, 3, 1, 2))
        return maps.permute(0, 2, 3, 1).unflatten(0, clip.shape[:2])

    def load_pretrained(self, source: str) -> None:
        file = hub_folder(source, ["model.safetensors"]) / "model.safetensors"
        load_tensors(self.layers, load_file(file), source)
