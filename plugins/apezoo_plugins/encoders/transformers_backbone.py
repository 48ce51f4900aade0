"""An image or video model of transformers.

Its configuration is saved as a list of `name=value`. Each is checked, as a saved model's come
from a stranger, and transformers acts on some names by fetching and running code.
"""

import inspect
import json
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field
from torch import Tensor, nn
from transformers import CONFIG_MAPPING, MODEL_MAPPING, PreTrainedConfig
from transformers.models.auto import modeling_auto

from apezoo.interfaces import ClipShape, Encoder
from apezoo.plugin_api import ConfigError, WeightsError, did_you_mean, load_model, load_tensors
from apezoo_plugins.encoders._descriptions import Mean, Std, description
from apezoo_plugins.encoders._library import LibraryEncoder, patches_in

VIDEO_MODELS = set(modeling_auto.MODEL_FOR_VIDEO_CLASSIFICATION_MAPPING_NAMES)
_IMAGE_MODELS = {
    *modeling_auto.MODEL_FOR_IMAGE_CLASSIFICATION_MAPPING_NAMES,
    *("clip_vision_model", "siglip_vision_model", "dinov3_vit", "dinov3_convnext"),
}
MODELS = (VIDEO_MODELS | _IMAGE_MODELS) & modeling_auto.MODEL_MAPPING_NAMES.keys()
FRAMES_SETTINGS = ("num_frames", "frames_per_clip")
SIZE_SETTINGS = ("image_size", "crop_size")
CHANNELS_SETTINGS = ("num_channels", "in_chans")
MAX_NUMBER = 1 << 15
# VideoMAE fills its table of positions in a Python loop.
MAX_POSITION_VALUES = 8 << 20


def _known(name: str) -> str:
    # A model that wraps others could be made to name any.
    if name not in MODELS or name == "timm_wrapper" or CONFIG_MAPPING[name].sub_configs:
        hint = did_you_mean(name, MODELS - {name})
        raise ValueError(f"'{name}' is no image or video model of transformers; {hint}")
    return name


def _is_plain(value: object, depth: int = 2) -> bool:
    if isinstance(value, list | tuple):
        return depth > 0 and len(value) <= 64 and all(_is_plain(x, depth - 1) for x in value)
    if isinstance(value, str):
        return bool(re.fullmatch(r"\w{1,32}", value))
    return value is None or (isinstance(value, int | float) and abs(value) <= MAX_NUMBER)


def _parsed(settings: list[str]) -> dict[str, Any]:
    return {name: json.loads(value) for name, _, value in (x.partition("=") for x in settings)}


def _listed(settings: object) -> object:
    if not isinstance(settings, Mapping):
        return settings
    return [f"{name}={json.dumps(value)}" for name, value in settings.items()]


def _checked(settings: list[str]) -> list[str]:
    for name, value in _parsed(settings).items():
        if not _is_plain(value):
            raise ValueError(f"{name[:60]} must be a word, a number up to {MAX_NUMBER}, or a list.")
    return sorted(settings)


def _own_settings(model: str) -> set[str]:
    """Not those of every model, such as which code computes attention."""
    own, shared = (
        set(inspect.signature(each.__init__).parameters)
        for each in (CONFIG_MAPPING[model], PreTrainedConfig)
    )
    return {name for name in own - shared if not name.startswith(("_", "out_"))}


Settings = Annotated[
    list[Annotated[str, Field(max_length=400)]],
    Field(max_length=100),
    BeforeValidator(_listed),
    AfterValidator(_checked),
]


class TransformersBackbone(LibraryEncoder):
    """Every option comes from the weights, which are a Hub repository or a folder.

    For a random start, `model` is a model type such as `vit` or `videomae`, and `settings` maps
    the fields of its configuration to their values. An image model sees each frame alone.
    """

    def __init__(
        self,
        shape: ClipShape,
        *,
        model: Annotated[str, Field(max_length=100), AfterValidator(_known)],
        settings: Settings = [],  # noqa: B006
        mean: Mean = Encoder.mean,
        std: Std = Encoder.std,
    ) -> None:
        super().__init__(shape)
        self.model, self.settings, self.mean, self.std = model, _parsed(settings), mean, std
        self.sees_motion = model in VIDEO_MODELS
        self.own = _own_settings(model)
        for name in self.settings.keys() - self.own:
            hint = did_you_mean(name, self.own)
            raise ConfigError(f"transformers' {model} has no setting '{name[:60]}'; {hint}")
        self.kind = MODEL_MAPPING[CONFIG_MAPPING[model]]
        self.stretches = "interpolate_pos_encoding" in _parameters(self.kind.forward)
        self.set_up(shape, f"transformers' {model}")

    @classmethod
    def options_from(cls, source: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
        config = description(source)
        model = str(config.get("model_type"))
        if model in ("clip", "siglip"):
            model, config = f"{model}_vision_model", config.get("vision_config", {})
        try:
            own = _own_settings(_known(model))
        except ValueError:
            raise WeightsError(f"'{source}' is no image or video model of transformers.") from None
        options = {"model": model, "settings": {k: v for k, v in config.items() if k in own}}
        scaling = description(source, "preprocessor_config.json")
        scaling |= description(source, "video_preprocessor_config.json")
        if not scaling.get("do_normalize", True):
            return options | {"mean": (0, 0, 0), "std": (1, 1, 1)}
        colours = {key: scaling.get(f"image_{key}") for key in ("mean", "std")}
        return options | {key: values for key, values in colours.items() if values}

    def make(self, shape: ClipShape) -> nn.Module:
        fitted = dict.fromkeys(FRAMES_SETTINGS, shape.frames)
        fitted |= dict.fromkeys(CHANNELS_SETTINGS, shape.channels)
        # DINOv2 stretches its table of positions without being asked.
        if not (self.stretches or self.model.startswith("dinov2")):
            fitted |= dict.fromkeys(SIZE_SETTINGS, shape.size)
        settings = self.settings | {name: fitted[name] for name in self.own & fitted.keys()}
        config = CONFIG_MAPPING[self.model](**settings)
        if self.model == "videomae":
            positions = shape.frames * (shape.size // config.patch_size) ** 2
            if positions * config.hidden_size > MAX_POSITION_VALUES:
                raise ConfigError("VideoMAE would have too many patches; use smaller windows.")
        pooler = (
            {"add_pooling_layer": False} if "add_pooling_layer" in _parameters(self.kind) else {}
        )
        return self.kind(config, **pooler)

    def run(self, backbone: Any, clip: Tensor) -> Tensor:
        frames = clip.permute(0, 1, 4, 2, 3)
        asked = {"interpolate_pos_encoding": True} if self.stretches else {}
        asked |= {"skip_predictor": True} if self.model == "vjepa2" else {}
        pixels = frames if self.model in VIDEO_MODELS else frames.flatten(0, 1)
        features = backbone(pixels, **asked).last_hidden_state
        if features.ndim == 4:
            return features.permute(0, 2, 3, 1).unflatten(0, clip.shape[:2])
        patch = getattr(backbone.config, "patch_size", None) or getattr(
            backbone.config, "tubelet_size", None
        )
        patch = patch[-1] if isinstance(patch, list | tuple) else patch
        steps, side = patches_in(features.shape[1], patch and clip.shape[2] // patch)
        steps = min(steps, clip.shape[1] if self.model in VIDEO_MODELS else 1)
        # Class and register tokens come first.
        patches = features[:, -steps * side**2 :]
        if self.model == "timesformer":
            return patches.unflatten(1, (side, side, steps)).permute(0, 3, 1, 2, 4)
        return patches.reshape(len(clip), -1, side, side, features.shape[-1])

    def load_pretrained(self, source: str) -> None:
        usual = CONFIG_MAPPING[self.model](**self.settings)
        frames, size = (
            next((getattr(usual, name) for name in names if name in self.own), ours)
            for names, ours in [
                (FRAMES_SETTINGS, self.shape.frames),
                (SIZE_SETTINGS, self.shape.size),
            ]
        )
        self.require_same_tensors(ClipShape(3, frames, size), source)
        load_tensors(self.backbone, load_model(self.kind, source).state_dict(), source)


def _parameters(function: Any) -> set[str]:
    return set(inspect.signature(function).parameters)
