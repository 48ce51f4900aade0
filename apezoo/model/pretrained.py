"""Fetching pretrained weights. A failure is an error: nothing falls back to other weights."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import huggingface_hub
from filelock import FileLock
from torch import Tensor, nn

from apezoo.console import closing_bars
from apezoo.errors import DataError, WeightsError, some
from apezoo.files.downloads import download_file
from apezoo.storage import cache_dir

SAFE_FILES = ("*.json", "*.txt", "*.safetensors")


def hub_folder(source: str, files: Sequence[str] = SAFE_FILES) -> Path:
    """A local folder as it is, or a Hub repository's files, from the cache when offline."""
    if (folder := Path(source).expanduser()).is_dir():
        return folder
    try:
        with closing_bars() as bar:
            found = huggingface_hub.snapshot_download(
                source, allow_patterns=list(files), ignore_patterns=["*/*"], tqdm_class=bar
            )
        return Path(found)
    except Exception as error:
        raise WeightsError(
            f"'{source}' is no folder, and could not be downloaded from the Hugging Face Hub "
            f"({type(error).__name__}); check the name and the connection."
        ) from error


def published_file(url: str) -> Path:
    """A checkpoint that its authors publish at this address, downloaded once."""
    path = cache_dir("weights", PurePosixPath(urlsplit(url).path).name)
    if path.is_file():
        # With no lock, so that a read-only cache serves.
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if not path.is_file():
            try:
                download_file(url, path)
            except DataError as error:
                raise WeightsError(
                    f"{url} could not be downloaded; check the connection, or get the file "
                    f"elsewhere and save it as {path}."
                ) from error
    return path


def load_tensors(module: nn.Module, tensors: Mapping[str, Tensor], source: str) -> None:
    """Fill every tensor of `module`. Extra ones are ignored; missing or misfit ones are named."""
    wanted = module.state_dict()
    # BatchNorm's step counter is absent from older checkpoints, and changes no output.
    needed = [key for key in wanted if not key.endswith("num_batches_tracked")]
    if missing := [key for key in needed if key not in tensors]:
        raise WeightsError(f"{source} lacks {some(missing, 3)}; it is for another architecture.")
    if misfits := [key for key in needed if tensors[key].shape != wanted[key].shape]:
        raise WeightsError(
            f"{source} has other sizes for {some(misfits, 3)}; choose weights that fit the "
            "recipe's options, or `random`."
        )
    module.load_state_dict({key: tensors[key] for key in needed}, strict=False)
