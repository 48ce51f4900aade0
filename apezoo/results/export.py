"""From a results folder to another tool's format, without harm to anything a user has made."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from apezoo import registry
from apezoo.config.validation import options_model, validate
from apezoo.errors import ConfigError, DataError, OutputError, PluginError, some
from apezoo.results.findings import Results
from apezoo.results.own_files import up_to_date
from apezoo.results.store_layout import STORE
from apezoo.results.writer import Export, Writer
from apezoo.storage import atomic_path, cache_dir, digest, fingerprint, write_text

EXPORTS = "exports"


def export(
    results: str | Path | Results, format: str, out: str | Path | None = None, **options: Any
) -> Export:
    """Write a results folder in a registered format, under its `exports` unless `out` is given.

    Nothing is replaced but an earlier export of the same folder that nobody has changed since.
    """
    writer = _writer(format, options)
    if not isinstance(results, str | Path | Results):
        raise ConfigError("Only a results folder can be exported; write one with `apezoo predict`.")
    results = up_to_date(results)
    if not len(results):
        raise DataError(f"{results.folder} holds no video's results yet; run `apezoo predict`.")
    done = Export(_destination(results, format, writer.suffix, out))
    receipt = cache_dir(EXPORTS, digest(results.folder.resolve(), format, done.path))
    _require_free(done.path, receipt)
    with atomic_path(done.path) as scratch:
        if not writer.suffix:
            scratch.mkdir()
        writer.write(results, scratch, done)
        # Again, because the earlier export may be open in another program.
        _require_free(done.path, receipt)
    with suppress(OutputError):  # Without a receipt the export merely counts as the user's own.
        write_text(receipt, _content(done.path))
    if failed := [video.name for video in results if video.status == "failed"]:
        done.notes.append(f"These videos failed, and have no behaviours: {some(failed, 3)}.")
    done.notes += filter(None, (results.unfinished, results.model.notice))
    return done


def _writer(format: str, options: dict[str, Any]) -> Writer:
    component = registry.find("writers", format)
    kind = component.load()
    if not (isinstance(kind, type) and issubclass(kind, Writer)):
        raise PluginError(f"The {component} is no subclass of apezoo.Writer; make it one.")
    return kind(**dict(validate(options_model(kind), options, f"the {component}")))


def _destination(results: Results, format: str, suffix: str, out: str | Path | None) -> Path:
    name = f"{format}{suffix}"
    path = results.folder / EXPORTS / name if out is None else Path(out).expanduser()
    if suffix and out is not None and (path.is_dir() or not path.suffix):
        path /= name
    path = path.resolve()
    if path.is_relative_to((results.folder / STORE).resolve()) or path == Path.cwd():
        raise OutputError(f"{path} is in use; give --out a new name.")
    return path


def _require_free(path: Path, receipt: Path) -> None:
    with suppress(OSError):
        if not path.exists() or (path.is_dir() and not any(path.iterdir())):
            return
        if receipt.read_text() == _content(path):
            return
    raise OutputError(
        f"{path} exists and may hold your own work, so it is left as it is; give --out a new "
        "name, or remove it."
    )


def _content(path: Path) -> str:
    members = sorted(path.rglob("*")) if path.is_dir() else [path]
    return digest([(each, each.is_file() and fingerprint(each)) for each in members])
