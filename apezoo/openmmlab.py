"""Every workaround that OpenMMLab's last releases need, each with its reason."""

import logging
import pickle
import pkgutil
import sys
import time
import types
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from apezoo.errors import PluginError, WeightsError
from apezoo.files.old_checkpoints import Inert, read_old_checkpoint

# mmaction2 requires decord, which has no Arm build and which nothing here uses.
INSTALL_MMACTION = "pip install --no-deps mmaction2==1.2.0 einops"


def import_mmengine() -> None:
    """Import it, and mend what newer Pythons break."""
    try:
        # Its first import writes a cache that a second process may read half of.
        import_module("yapf")
    except (EOFError, pickle.UnpicklingError):
        time.sleep(1)
    # Python 3.14 removed this, and mmengine and mmcv ask it whether mmcv is compiled.
    vars(pkgutil).setdefault("find_loader", lambda name: getattr(find_spec(name), "loader", None))
    # `_base_ = "mmdet::..."` finds the package through pkg_resources, which setuptools removed.
    vars(import_module("mmengine.config.config")).update(
        is_installed=lambda package: bool(find_spec(package)), get_installed_path=_package_folder
    )


def _package_folder(package: str) -> str:
    return str(Path(import_module(package).__file__ or "").parent)


@cache
def mmaction_models() -> types.ModuleType:
    """Import `mmaction.models`, which fails as published."""
    if not find_spec("mmaction"):
        raise PluginError(
            f"This needs MMAction2, which is not installed; run `{INSTALL_MMACTION}`."
        )
    import_mmengine()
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


@contextmanager
def mmaction_scope() -> Iterator[None]:
    """Within it configs' names mean MMAction2's components, and those build without chatter."""
    mmaction_models()
    from mmengine import DefaultScope

    silenced = logging.root.manager.disable
    logging.disable(max(logging.INFO, silenced))
    try:
        with DefaultScope.overwrite_default_scope("mmaction"):
            yield
    finally:
        logging.disable(silenced)


def read_checkpoint(path: Path) -> dict[str, torch.Tensor]:
    """The tensors of an OpenMMLab checkpoint."""
    content = _load(path)
    tensors = content.get("state_dict", content)
    return {key: value for key, value in tensors.items() if isinstance(value, torch.Tensor)}


def checkpoint_meta(path: Path) -> dict[str, Any]:
    """What a checkpoint says of itself, such as the names of its classes."""
    meta = _load(path).get("meta")
    return meta if isinstance(meta, dict) else {}


def _load(path: Path) -> dict[str, Any]:
    """Without its log history, which `weights_only` would refuse."""
    try:
        if not zipfile.is_zipfile(path):
            return {**read_old_checkpoint(path)}
        named = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        # torch keeps one name for each allowed object, so each name needs a class of its own.
        stand_ins: list[Any] = [(type("Inert", (Inert,), {}), name) for name in named]
        with torch.serialization.safe_globals(stand_ins):
            return {**torch.load(path, map_location="cpu", weights_only=True)}
    except Exception as error:
        raise WeightsError(
            f"{path} is not a readable checkpoint of plain tensors; download it again."
        ) from error


@contextmanager
def mmdet_scope() -> Iterator[None]:
    """Within it mmdet can be imported and run, and configs' names mean its components."""
    import_mmengine()
    from mmengine import DefaultScope

    # mmdet imports mmcv's compiled operators, which mmcv-lite lacks.
    if not find_spec(name := "mmcv._ext"):
        sys.modules[name] = _Operators(name)
        sys.modules[name].__spec__ = ModuleSpec(name, None)
    with warnings.catch_warnings(), DefaultScope.overwrite_default_scope("mmdet"):
        # It warns of deprecated torch features, and of weights that we load ourselves.
        warnings.simplefilter("ignore")
        # If MMAction2 came first, mmcv left this name out, for want of the operators.
        attention = import_module("mmcv.ops").MultiScaleDeformableAttention
        vars(import_module("mmcv.cnn.bricks.transformer"))[attention.__name__] = attention
        import_module("mmdet.apis")
        yield


class _Operators(types.ModuleType):
    """The operators that the usual detectors need for inference, from torchvision."""

    @staticmethod
    def nms(boxes: Tensor, scores: Tensor, iou_threshold: float, offset: int) -> Tensor:
        from torchvision.ops import nms

        return nms(boxes + boxes.new_tensor([0, 0, offset, offset]), scores, iou_threshold)

    @staticmethod
    def roi_align_forward(maps: Tensor, rois: Tensor, out: Tensor, *_: Tensor, **how: Any) -> None:
        from torchvision.ops import roi_align

        if how["pool_mode"] == 0:
            _lacking("roi_align by maximum")
        scaling = how["spatial_scale"], how["sampling_ratio"], how["aligned"]
        out.copy_(roi_align(maps, rois, out.shape[2:], *scaling))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return partial(_lacking, name)


def _lacking(operator: str, *_: object, **__: object) -> None:
    raise PluginError(
        f"This detector needs mmcv's compiled operator {operator}; choose another detector, or "
        "replace mmcv-lite with a build of mmcv 2.1.0."
    )
