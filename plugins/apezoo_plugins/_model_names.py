"""How a pretrained model is named in cache keys and on cards."""

from pathlib import Path

from apezoo.plugin_api import fingerprint


def model_key(source: str) -> object:
    """A Hub model is known by its name, so that the cache works offline; a folder by content."""
    if not (folder := Path(source).expanduser()).is_dir():
        return source
    return [fingerprint(path) for path in sorted(folder.iterdir()) if path.is_file()]


def credit(source: str, kind: str) -> str:
    """How a card names the model. A folder's name is the user's own business."""
    return f"a local {kind} model" if Path(source).expanduser().is_dir() else source
