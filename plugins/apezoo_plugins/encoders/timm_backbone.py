"""Any image model of timm, applied to each frame."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import timm
from pydantic import AfterValidator, Field
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from apezoo.interfaces import ClipShape, Encoder
from apezoo.plugin_api import (
    WeightsError,
    did_you_mean,
    hub_folder,
    load_tensors,
    read_checkpoint,
)
from apezoo_plugins.encoders._descriptions import Mean, Std, description
from apezoo_plugins.encoders._library import LibraryEncoder, patches_in

WEIGHTS = "model.safetensors"


def _known(name: str) -> str:
    # Exactly: timm would take `hf-hub:...` or `local-dir:...` as a place to read from.
    if name not in (names := timm.list_models()):
        raise ValueError(f"timm has no model '{name}'; {did_you_mean(name, names)}")
    return name


class TimmBackbone(LibraryEncoder):
    """`model` is a name from `timm.list_models()`. It, `mean` and `std` come from the weights.

    Those are a Hub repository such as `timm/resnet18.a1_in1k`, a folder like it, or a file.
    """

    sees_motion = False

    def __init__(
        self,
        shape: ClipShape,
        *,
        model: Annotated[str, Field(max_length=100), AfterValidator(_known)],
        mean: Mean | None = None,
        std: Std | None = None,
    ) -> None:
        super().__init__(shape)
        self.model = model
        usual: Any = timm.get_pretrained_cfg(model)
        self.mean = mean or getattr(usual, "mean", Encoder.mean)
        self.std = std or getattr(usual, "std", Encoder.std)
        self.sized = getattr(usual, "fixed_input_size", False)
        self.set_up(shape, f"timm's {model}")

    @classmethod
    def options_from(cls, source: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
        if Path(source).expanduser().is_file():
            return {}
        config = description(source)
        if "architecture" not in config:
            raise WeightsError(f"'{source}' is no timm model; try the encoder `transformers`.")
        settings = config.get("pretrained_cfg", {})
        colours = {key: settings[key] for key in ("mean", "std") if key in settings}
        return {"model": config["architecture"], **colours}

    def make(self, shape: ClipShape, **loading: Any) -> nn.Module:
        size: dict[str, Any] = {"img_size": shape.size} if self.sized else {}
        return timm.create_model(
            self.model, num_classes=0, in_chans=shape.channels, **size, **loading
        )

    def run(self, backbone: Any, clip: Tensor) -> Tensor:
        features = backbone.forward_features(clip.flatten(0, 1).permute(0, 3, 1, 2))
        if features.ndim == 3:
            tokens = features.shape[1] - getattr(backbone, "num_prefix_tokens", 0)
            side = patches_in(tokens, None).side
            features = features[:, -(side**2) :].unflatten(1, (side, side))
        elif features.shape[1] == backbone.num_features:
            features = features.permute(0, 2, 3, 1)
        return features.unflatten(0, clip.shape[:2])

    def load_pretrained(self, source: str) -> None:
        if not (path := Path(source).expanduser()).is_file():
            path = hub_folder(source, [WEIGHTS]) / WEIGHTS
        try:
            tensors = load_file(path) if path.suffix == ".safetensors" else read_checkpoint(path)
            # timm fits the first layer to the channels, and position tables to the size.
            overlay = {"state_dict": tensors, "custom_load": False}
            published = self.make(self.shape, pretrained=True, pretrained_cfg_overlay=overlay)
        except (OSError, RuntimeError, KeyError, SafetensorError) as error:
            cause = " ".join(str(error).split())[:200]
            raise WeightsError(
                f"'{source}' holds no weights for {self.title} ({cause})."
            ) from error
        load_tensors(self.backbone, published.state_dict(), source)
