"""What a checkpoint says of itself, read from its small files and never from its weights."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from apezoo.plugin_api import WeightsError, hub_folder

_Level = Annotated[float, Field(ge=0, le=1)]
_Spread = Annotated[float, Field(ge=1e-3, le=1)]
Mean = tuple[_Level, _Level, _Level]
Std = tuple[_Spread, _Spread, _Spread]

SIZES = {"width": "hidden_size", "layers": "num_hidden_layers", "heads": "num_attention_heads"}
# So that the zoo's own recipes can be built and shown with no connection.
ZOO_SIZES = {
    "facebook/dinov2-small": (384, 12, 6),
    "facebook/timesformer-base-finetuned-k400": (768, 12, 12),
    "facebook/vjepa2-vitl-fpc64-256": (1024, 24, 16),
    "microsoft/xclip-base-patch32": (768, 12, 12),
}


def description(source: str, file: str = "config.json") -> dict[str, Any]:
    """One of its JSON files; only config.json has to exist."""
    folder = hub_folder(source, [file])
    if file != "config.json" and not (folder / file).exists():
        return {}
    try:
        return {**json.loads((folder / file).read_bytes())}
    except (OSError, ValueError, TypeError) as error:
        raise WeightsError(
            f"'{source}' has no readable {file}; name a Hub repository, or a model's folder."
        ) from error


def vit_options(source: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """A vision transformer's sizes. A recipe may take fewer `layers`, which are its first."""
    if source in ZOO_SIZES:
        options = dict(zip(SIZES, ZOO_SIZES[source], strict=True))
    else:
        config = description(source)
        vision = config.get("vision_config", config)
        options = {ours: vision[theirs] for ours, theirs in SIZES.items() if theirs in vision}
        if config.get("model_type") == "xclip":
            options["patch"] = vision.get("patch_size", 32)
            options["shared_width"] = config.get("projection_dim", 512)
    if given.get("layers") in range(1, options.get("layers", 0)):
        del options["layers"]
    return options
