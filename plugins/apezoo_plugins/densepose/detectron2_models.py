"""Building any detectron2 model from files that a recipe names, and from nothing else.

detectron2's own loaders run code from YAML tags and pickles, and follow `_BASE_` and
`MODEL.WEIGHTS` to other files and addresses, so neither is used.
"""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import BeforeValidator, Field
from torch import nn

from apezoo.config.options import LocalFile, stored_file
from apezoo.plugin_api import ConfigError, PluginError, read_yaml
from apezoo_plugins.densepose.weights import Weights, fill

_PIP = "pip install --no-build-isolation git+https://github.com/facebookresearch/detectron2"
INSTALL = {"detectron2": _PIP, "densepose": f"{_PIP}#subdirectory=projects/DensePose"}

# An option's type: a config file, or every file of its `_BASE_` chain with the base first.
ConfigFiles = Annotated[
    list[LocalFile],
    Field(min_length=1, max_length=8),
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]


def require(*modules: str) -> None:
    for module in modules:
        if not find_spec(module):
            raise PluginError(
                f"This model needs {module}, which is not installed; run `{INSTALL[module]}`."
            )


def read_settings(files: Sequence[str]) -> list[dict[str, Any]]:
    """What each file of a ConfigFiles option says, as plain data."""
    chain: list[dict[str, Any]] = []
    for file in files:
        settings = read_yaml(stored_file(file), "detectron2 config")
        base = settings.pop("_BASE_", [])
        if len(base if isinstance(base, list) else [base]) > len(chain):
            raise ConfigError(
                f"A detectron2 config builds on {str(base)[:100]}; give `config` as a list of "
                "every file in the chain, with the base first."
            )
        chain.append(settings)
    return chain


def load_config(files: Sequence[str]) -> Any:
    """detectron2's CfgNode, not yet frozen, from the value of a ConfigFiles option."""
    require("detectron2")
    from detectron2.config import CfgNode, get_cfg

    chain, config = read_settings(files), get_cfg()
    try:
        if any("DENSEPOSE_ON" in settings.get("MODEL", {}) for settings in chain):
            require("densepose")
            from densepose import add_densepose_config

            add_densepose_config(config)
        for settings in chain:
            config.merge_from_other_cfg(CfgNode(settings))
    except (AssertionError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise _refused(error) from error
    config.MODEL.WEIGHTS = ""
    if "ROI_DENSEPOSE_HEAD" in config.MODEL:
        # Mesh embedders unpickle the files that they name; neither boxes nor charts use them.
        config.MODEL.ROI_DENSEPOSE_HEAD.CSE.EMBEDDERS = CfgNode()
    return config


def load_model(config: Any, weights: Weights, device: str) -> nn.Module:
    """The model in evaluation mode. `weights` is the value of a LocalFile option, or a seed."""
    from detectron2.modeling import build_model

    config = config.clone()
    config.MODEL.DEVICE = device
    try:
        # Initialising the layers must not disturb the random numbers of a seeded run.
        with torch.random.fork_rng(devices=[]):
            model = build_model(config)
    except (AssertionError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise _refused(error) from error
    fill(model, weights)
    return model.requires_grad_(False).eval().to(memory_format=torch.channels_last)


def model_input(config: Any, image: np.ndarray) -> dict[str, Any]:
    """A uint8 RGB frame as the model takes it; detections come back in the frame's pixels."""
    from detectron2.data.transforms import ResizeShortestEdge

    resize = ResizeShortestEdge(config.INPUT.MIN_SIZE_TEST, config.INPUT.MAX_SIZE_TEST)
    resized = resize.get_transform(image).apply_image(image)
    pixels = torch.tensor(resized).permute(2, 0, 1).float()
    pixels = pixels.flip(0) if config.INPUT.FORMAT == "BGR" else pixels
    return {"image": pixels, "height": image.shape[0], "width": image.shape[1]}


def _refused(error: Exception) -> ConfigError:
    reason = " ".join(str(error).split())[:200]
    return ConfigError(f"detectron2 refuses the config ({reason}); mend that setting.")
