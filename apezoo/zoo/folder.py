"""Saving and opening a model folder. Opening runs no code from it, and trusts no size in it."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch.overrides import TorchFunctionMode

from apezoo import registry
from apezoo.config.validation import validate
from apezoo.errors import ConfigError, DataError, ModelFormatError, OutputError, PluginError, some
from apezoo.model.recogniser import Recogniser
from apezoo.storage import atomic_path
from apezoo.zoo.manifest import FORMAT_VERSION, Manifest

CONFIG, WEIGHTS, CARD = "config.json", "model.safetensors", "README.md"
MAX_CONFIG_BYTES = 16 << 20


def is_model_folder(folder: Path) -> bool:
    return (folder / CONFIG).is_file() and (folder / WEIGHTS).is_file()


def write_folder(folder: Path, recogniser: Recogniser, manifest: Manifest, card: str) -> None:
    ours = {CONFIG, WEIGHTS, CARD}
    if folder.is_file() or (folder.is_dir() and {p.name for p in folder.iterdir()} - ours):
        raise OutputError(f"{folder} holds other files than a model's; choose a new folder.")
    tensors = {key: value.cpu().contiguous() for key, value in recogniser.state_dict().items()}
    with atomic_path(folder.resolve()) as scratch:
        scratch.mkdir()
        (scratch / CONFIG).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        (scratch / CARD).write_text(card, encoding="utf-8")
        try:
            save_file(tensors, scratch / WEIGHTS)
        except SafetensorError as error:
            raise OSError(str(error)) from error


def read_manifest(folder: Path) -> Manifest:
    path = folder / CONFIG
    if not path.is_file():
        raise ModelFormatError(
            f"{folder} has no {CONFIG}, so it is no saved model; check the path."
        )
    if path.stat().st_size > MAX_CONFIG_BYTES:
        raise ModelFormatError(f"{path} is too large to be a model's; get the model again.")
    try:
        content = json.loads(path.read_bytes())
        version = content["format_version"]
        if version > FORMAT_VERSION:
            raise ModelFormatError(
                f"{folder} has format {version}, newer than this apezoo's {FORMAT_VERSION}; "
                "upgrade apezoo."
            )
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ModelFormatError(f"{path} is not an apezoo model's; check the path.") from None
    try:
        manifest = validate(Manifest, content, str(path))
        _require_plugins(manifest)
        return manifest.model_copy(update={"model": manifest.model.resolved(saved=True)})
    except (ConfigError, DataError) as error:
        raise ModelFormatError(str(error)) from None


def read_folder(folder: Path) -> tuple[Recogniser, Manifest]:
    manifest = read_manifest(folder)
    path = folder / WEIGHTS
    try:
        with safe_open(path, "pt") as file:
            shapes = {key: tuple(file.get_slice(key).get_shape()) for key in file.keys()}  # noqa: SIM118
    except (SafetensorError, OSError):
        raise ModelFormatError(
            f"{path} is missing, cut short or not a safetensors file, and no other format is "
            "read; get the model again."
        ) from None
    _check_shapes(manifest, shapes, path)
    with _Uninitialised():
        recogniser = Recogniser(manifest.model, manifest.head_labels)
    try:
        recogniser.load_state_dict(load_file(path))
    except RuntimeError:
        raise ModelFormatError(f"{path} does not fit {CONFIG}; get the model again.") from None
    return recogniser.eval(), manifest


def _require_plugins(manifest: Manifest) -> None:
    for kind, part in manifest.model.parts():
        owner = manifest.plugins.get(f"{kind}/{part.type}")
        if owner and part.type not in (each.name for each in registry.components(kind)):
            cure = (
                "call apezoo.register for it before loading"
                if owner == registry.IN_PROCESS
                else f"install the distribution '{owner}' if you trust it"
            )
            raise PluginError(f"This model needs the {registry.KINDS[kind]} '{part.type}'; {cure}.")


def _check_shapes(manifest: Manifest, shapes: dict[str, tuple[int, ...]], path: Path) -> None:
    """Compare on the meta device, so that only what the file really holds is ever allocated."""
    with torch.device("meta"), _Uninitialised():
        expected = Recogniser(manifest.model, manifest.head_labels).state_dict()
    misfits = sorted(expected.keys() ^ shapes.keys())
    for key in expected.keys() & shapes.keys():
        wanted = tuple(expected[key].shape)
        # A buffer that starts with no rows, such as a gallery, may have any number.
        free = int(wanted[:1] == (0,))
        if len(wanted) != len(shapes[key]) or wanted[free:] != shapes[key][free:]:
            misfits.append(key)
    if misfits:
        raise ModelFormatError(
            f"{path} does not fit {CONFIG} ({some(misfits, 2)}); get the model again."
        )


class _Uninitialised(TorchFunctionMode):
    """Skips drawing random weights that are about to be replaced, which takes seconds."""

    _DRAWS = frozenset({"uniform_", "normal_", "kaiming_uniform_", "trunc_normal_"})

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if getattr(func, "__name__", "") in self._DRAWS:
            return args[0] if args else kwargs["tensor"]
        return func(*args, **(kwargs or {}))
