"""The backbone of any recognition config that comes with MMAction2.

A saved model holds only the config's name, so no stranger's mapping reaches MMEngine's registry.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import torch
from pydantic import AfterValidator, Field
from torch import Tensor, nn

from apezoo.interfaces import ClipShape, pool_grid
from apezoo.plugin_api import (
    ConfigError,
    WeightsError,
    did_you_mean,
    load_tensors,
    mmaction_models,
    mmaction_scope,
    published_file,
    read_checkpoint,
    read_yaml,
    some,
)
from apezoo_plugins.encoders._library import LibraryEncoder

FRAMES_OPTIONS = ("num_frames", "num_segments", "t_size")
SIZE_OPTIONS = ("img_size", "input_resolution")


@cache
def _configs() -> dict[str, Path]:
    folder = Path(mmaction_models().__path__[0]).with_name(".mim") / "configs" / "recognition"
    return {path.stem: path for path in sorted(folder.glob("*/*.py"))}


def full_name(start: str) -> str:
    """The one config whose name starts so."""
    found = [name for name in _configs() if name.lower().startswith(start.lower())]
    if start in found or len(found) == 1:
        return start if start in found else found[0]
    found = found or [name for name in _configs() if start.lower() in name.lower()]
    hint = f"choose from {some(found, 6)}." if found else did_you_mean(start, _configs())
    raise ValueError(f"'{start}' is not the start of exactly one MMAction2 config; {hint}")


@cache
def _model_settings(name: str) -> dict[str, Any]:
    mmaction_models()
    from mmengine import Config

    try:
        return Config.fromfile(_configs()[name]).model.to_dict()
    except OSError as error:
        raise ConfigError(f"MMAction2's config {name} is broken; choose another.") from error


class MMActionBackbone(LibraryEncoder):
    """`model` is the name of an MMAction2 recognition config, or its start, such as `x3d_s`.

    The weights are such a name, for the checkpoint that was published with it, or a file.
    """

    def __init__(
        self,
        shape: ClipShape,
        *,
        model: Annotated[str, Field(min_length=1, max_length=200), AfterValidator(full_name)],
    ) -> None:
        super().__init__(shape)
        settings = _model_settings(model)
        self.model, self.settings = model, settings["backbone"]
        self.by_frame = settings["type"] == "Recognizer2D"
        self.kind = getattr(mmaction_models().backbones, self.settings["type"], None)
        if self.kind is None:
            raise ConfigError(f"The backbone of {model} is not MMAction2's; try the encoder timm.")
        colours = settings["data_preprocessor"]
        self.mean, self.std = (tuple(x / 255 for x in colours[key]) for key in ("mean", "std"))
        self.set_up(shape, f"MMAction2's {model}")

    @classmethod
    def options_from(cls, source: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
        if Path(source).expanduser().is_file():
            return {}
        try:
            return {"model": full_name(source)}
        except ValueError as error:
            raise WeightsError(f"There is no file {source}, and {error}") from None

    def make(self, shape: ClipShape) -> nn.Module:
        assert self.kind
        options = {key: value for key, value in deepcopy(self.settings).items() if key != "type"}
        taken = self.kind.__init__.__code__.co_varnames
        options |= {key: shape.frames for key in FRAMES_OPTIONS if key in taken}
        options |= {key: shape.size for key in SIZE_OPTIONS if key in taken}
        if shape.channels != 3:
            options["in_chans" if "in_chans" in taken else "in_channels"] = shape.channels
        if "pretrained" in options:
            # The image weights that its own training started from, which some fetch at once.
            options["pretrained"] = None
        with mmaction_scope():
            return self.kind(**options)

    def run(self, backbone: Any, clip: Tensor) -> Tensor:
        if self.by_frame:
            maps = [*_tensors(backbone(clip.flatten(0, 1).permute(0, 3, 1, 2).contiguous()))][-1]
            return maps.permute(0, 2, 3, 1).unflatten(0, (len(clip), -1))
        outputs = list(_tensors(backbone(clip.permute(0, 4, 1, 2, 3).contiguous())))
        grids = [each.permute(0, 2, 3, 4, 1) for each in outputs if each.ndim == 5]
        if not grids:
            return outputs[-1].unflatten(0, (len(clip), -1, 1, 1))
        # SlowFast gives one for each pathway.
        _, frames, rows, columns, _ = grids[-1].shape
        return torch.cat([pool_grid(grid, (frames, rows, columns)) for grid in grids], -1)

    def load_pretrained(self, source: str) -> None:
        if not (path := Path(source).expanduser()).is_file():
            frames, size = (
                next((self.settings[key] for key in keys if key in self.settings), ours)
                for keys, ours in [
                    (FRAMES_OPTIONS, self.shape.frames),
                    (SIZE_OPTIONS, self.shape.size),
                ]
            )
            self.require_same_tensors(ClipShape(3, frames, size), source)
            path = published_file(_published_at(self.model))
        tensors = {key.removeprefix("backbone."): x for key, x in read_checkpoint(path).items()}
        load_tensors(self.backbone, tensors, source)


def _tensors(output: Any) -> Iterator[Tensor]:
    if isinstance(output, Tensor):
        yield output
    else:
        for each in output:
            yield from _tensors(each)


def _published_at(name: str) -> str:
    listed = read_yaml(_configs()[name].with_name("metafile.yml"), "list of models")["Models"]
    for entry in listed:
        if entry["Name"] == name and entry.get("Weights"):
            return entry["Weights"]
    raise WeightsError(f"MMAction2 lists no weights for {name}; name a checkpoint file.")
