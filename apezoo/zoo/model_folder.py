"""Saving and opening a model folder. Opening runs no code from it, and trusts no size in it."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from apezoo import registry
from apezoo.config.validation import validate
from apezoo.errors import ApezooError, ModelFormatError, OutputError, PluginError, some
from apezoo.model.recogniser import Recogniser
from apezoo.storage import atomic_path
from apezoo.zoo import limits
from apezoo.zoo.catalogue import CARD, CONFIG, WEIGHTS
from apezoo.zoo.manifest import FORMAT_VERSION, Manifest

# Only plots of totals. A run's inputs.png shows footage, and must never be among them.
PLOTS = {
    "plots/per-class.png": "Each behaviour's score against its share of the training data",
    "plots/confusion.png": "Confusion matrix",
    "plots/training.png": "Training curves",
}
FILES = [CONFIG, WEIGHTS, CARD, *PLOTS]
MAX_SMALL_FILE_BYTES = 16 << 20
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


def write_folder(
    folder: Path, recogniser: Recogniser, manifest: Manifest, papers: Mapping[str, bytes]
) -> None:
    """`papers` is the card and its plots, by their names in FILES."""
    _require_replaceable(folder)
    # Copies, since safetensors refuses tensors that share memory.
    tensors = {
        key: value.to("cpu", copy=True, memory_format=torch.contiguous_format)
        for key, value in recogniser.state_dict().items()
    }
    with atomic_path(folder.resolve()) as scratch:
        for name, content in {
            CONFIG: manifest.model_dump_json(indent=2).encode(),
            **papers,
        }.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(content)
        try:
            save_file(tensors, scratch / WEIGHTS)
        except SafetensorError as error:
            raise OSError(str(error)) from error
        # safetensors makes a file that only its owner can read.
        shutil.copymode(scratch / CONFIG, scratch / WEIGHTS)


def _require_replaceable(folder: Path) -> None:
    members = (path for path in folder.rglob("*") if path.name not in _LITTER)
    names = (path.relative_to(folder).as_posix() for path in members)
    if folder.is_file() or any(name not in (*FILES, "plots") for name in names):
        raise OutputError(f"{folder} holds other files than a model's; choose a new folder.")
    if any((folder / name).exists() for name in FILES):
        try:
            _read_config(folder)
        except ModelFormatError:
            raise OutputError(
                f"{folder} holds files that are no apezoo model's; choose a new folder."
            ) from None


def read_papers(folder: Path) -> dict[str, bytes]:
    """The card and its plots, as far as the folder has them."""
    papers = {}
    for name in (CARD, *PLOTS):
        path = folder / name
        with suppress(OSError):
            # A link could bring any file of this machine into the next upload.
            own = not path.is_symlink() or (folder / CONFIG).is_symlink()
            inside = own and path.resolve().is_relative_to((folder / CONFIG).resolve().parent)
            if inside and path.is_file() and path.stat().st_size <= MAX_SMALL_FILE_BYTES:
                papers[name] = path.read_bytes()
    return papers


def _read_config(folder: Path) -> dict[str, Any]:
    path = folder / CONFIG
    if not path.is_file():
        raise ModelFormatError(
            f"{folder} has no {CONFIG}, so it is no saved model; check the path."
        )
    if path.stat().st_size > MAX_SMALL_FILE_BYTES:
        raise ModelFormatError(f"{path} is too large to be a model's; get the model again.")
    try:
        content = json.loads(path.read_bytes())
        if (version := content["format_version"]) > FORMAT_VERSION:
            raise ModelFormatError(
                f"{folder} has format {version}, newer than this apezoo's {FORMAT_VERSION}; "
                "upgrade apezoo."
            )
    except OSError as error:
        raise ModelFormatError(f"Cannot read {path} ({error.strerror}); mend that.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ModelFormatError(
            f"{path} is damaged, or not an apezoo model's; check the path, or get the model again."
        ) from None
    return content


@contextmanager
def _refusing(folder: Path) -> Iterator[None]:
    try:
        yield
    except ApezooError as error:
        # The sentence may quote the folder's text, which must not steer the terminal.
        text = "".join(c if c.isprintable() else " " for c in str(error))[:1000]
        if isinstance(error, PluginError | ModelFormatError):
            raise type(error)(text) from None
        raise ModelFormatError(f"{folder} cannot be loaded. {text}") from None


def read_manifest(folder: Path) -> Manifest:
    content = _read_config(folder)
    with _refusing(folder):
        manifest = validate(Manifest, content, CONFIG, saved=True)
        limits.require_plain_options(manifest.model)
        _require_plugins(manifest)
        return manifest.model_copy(update={"model": manifest.model.resolved(saved=True)})


def read_folder(folder: Path) -> tuple[Recogniser, Manifest]:
    manifest = read_manifest(folder)
    path = folder / WEIGHTS
    try:
        if not path.is_file():
            raise FileNotFoundError
        with safe_open(path, "pt") as file, _refusing(folder):
            names = list(file.keys())
            _check_header(manifest, {name: file.get_slice(name) for name in names}, path)
            with limits.Uninitialised():
                recogniser = Recogniser(manifest.model, manifest.head_labels)
            recogniser.load_state_dict({name: file.get_tensor(name) for name in names})
    except (SafetensorError, OSError):
        raise ModelFormatError(
            f"{path} is missing, cut short or not a safetensors file, and no other format is "
            "read; get the model again."
        ) from None
    if any(tensor.isnan().any() for tensor in recogniser.state_dict().values()):
        raise ModelFormatError(f"{path} holds values that are not numbers; get the model again.")
    return recogniser.eval(), manifest


def _require_plugins(manifest: Manifest) -> None:
    for kind, part in manifest.model.parts():
        owner = manifest.plugins.get(f"{kind}/{part.type}")
        if owner and part.type not in (each.name for each in registry.components(kind)):
            if owner == registry.IN_PROCESS:
                cure = "call apezoo.register for it before loading"
            elif failure := next((p for p in registry.problems() if f" {owner} " in p), None):
                cure = f"t{failure[1:].rstrip('.')}"
            elif re.fullmatch(r"[A-Za-z0-9][\w.-]*", owner):
                cure = f"install the distribution '{owner}' if you trust it"
            else:
                cure = "ask the model's author for its plugin"
            raise PluginError(f"This model needs the {registry.KINDS[kind]} '{part.type}'; {cure}.")


def _check_header(manifest: Manifest, header: Mapping[str, Any], path: Path) -> None:
    """Load on the meta device, so that only what the file really holds is ever allocated."""
    try:
        outline = limits.outline(manifest.model, manifest.head_labels)
    except (ArithmeticError, AssertionError, RuntimeError, TypeError, ValueError) as error:
        raise ModelFormatError(
            f"{path.with_name(CONFIG)} describes no model that can be built ({error}); "
            "get the model again."
        ) from error
    expected = outline.state_dict()
    misfits = sorted(expected.keys() ^ header.keys())
    for key in sorted(expected.keys() & header.keys()):
        wanted, shape = expected[key], tuple(header[key].get_shape())
        # A buffer that starts with no rows, such as a gallery, may have any number.
        free = int(wanted.shape[:1] == (0,))
        kinds = _FLOATS if wanted.is_floating_point() else _WHOLE_NUMBERS
        same = len(shape) == wanted.ndim and shape[free:] == wanted.shape[free:]
        if not same or header[key].get_dtype() not in kinds:
            misfits.append(key)
    if not misfits:
        try:
            outline.load_state_dict(
                {k: tensor.new_empty(header[k].get_shape()) for k, tensor in expected.items()}
            )
        except RuntimeError:
            misfits = [key for key, tensor in expected.items() if not tensor.numel()]
    if misfits:
        raise ModelFormatError(
            f"{path} does not fit {CONFIG} ({some(misfits, 2)}); get the model again."
        )
    limits.require_modest(outline)


_FLOATS = ("F64", "F32", "F16", "BF16")
_WHOLE_NUMBERS = ("I64", "I32", "I16", "I8", "U8", "BOOL")
