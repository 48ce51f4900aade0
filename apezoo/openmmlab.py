"""Every workaround that OpenMMLab's last releases need, each with its reason."""

import sys
import types
import warnings
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch

from apezoo.errors import PluginError, WeightsError

# mmaction2 requires decord, which has no Arm build and which nothing here uses.
INSTALL_MMACTION = "pip install --no-deps mmaction2==1.2.0 einops"


@cache
def mmaction_models() -> types.ModuleType:
    """Import `mmaction.models`, which fails as published."""
    if not find_spec("mmaction"):
        raise PluginError(
            f"This needs MMAction2, which is not installed; run `{INSTALL_MMACTION}`."
        )
    # The wheel lacks the package `localizers.drn`, yet imports it.
    placeholder = types.ModuleType("mmaction.models.localizers.drn.drn")
    placeholder.DRN = None  # type: ignore[attr-defined]
    sys.modules.setdefault(placeholder.__name__, placeholder)
    with warnings.catch_warnings():
        # They warn of torch features that are deprecated, and of compiled ops that we never use.
        warnings.simplefilter("ignore")
        # Its multimodal models import internals that transformers has removed.
        import_module("mmaction.utils.dependency").WITH_MULTIMODAL = False  # type: ignore[attr-defined]
        return import_module("mmaction.models")


class _Inert:
    """Stands in for any class or function that a checkpoint names, and does nothing."""

    def __new__(cls, *arguments: object, **options: object) -> "_Inert":
        return super().__new__(cls)

    def __init__(self, *arguments: object, **options: object) -> None: ...

    def __setstate__(self, state: object) -> None: ...


def read_checkpoint(path: Path) -> dict[str, torch.Tensor]:
    """The tensors of an OpenMMLab checkpoint, whose log history `weights_only` would refuse."""
    try:
        named = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        # torch keeps one name for each allowed object, so each name needs a class of its own.
        stand_ins: list[Any] = [(type("Inert", (_Inert,), {}), name) for name in named]
        with torch.serialization.safe_globals(stand_ins):
            content = torch.load(path, map_location="cpu", weights_only=True)
        tensors = content.get("state_dict", content)
        return {key: value for key, value in tensors.items() if isinstance(value, torch.Tensor)}
    except Exception as error:
        raise WeightsError(
            f"{path} is not a readable checkpoint of plain tensors; download it again."
        ) from error
