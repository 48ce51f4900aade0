"""Where caches live, how files are identified, and writes that are whole or absent."""

import hashlib
import json
import os
import platform
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs
import psutil
import xxhash

from apezoo.errors import OutputError

# Hashing a smaller file costs less than looking its hash up.
REMEMBER_HASHES_ABOVE = 4 << 20
CHECKSUM_BYTES = 16
# Whether a writer on another machine is alive can be told only from its file's age.
ABANDONED_AFTER_S = 24 * 3600
_MACHINE = xxhash.xxh32_hexdigest(platform.node().encode(errors="replace"))


def cache_dir(*parts: str) -> Path:
    """A folder of things that can be made again; APEZOO_CACHE moves it."""
    root = os.environ.get("APEZOO_CACHE") or platformdirs.user_cache_dir("apezoo")
    return Path(root).expanduser().joinpath(*parts)


def home_dir(*parts: str) -> Path:
    """A folder of things that took long to make, such as trained weights; APEZOO_HOME moves it."""
    root = os.environ.get("APEZOO_HOME") or platformdirs.user_data_dir("apezoo")
    return Path(root).expanduser().joinpath(*parts)


def free_bytes(folder: Path) -> int:
    """On the disk that holds this folder, or that will once it is made."""
    return shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free


def packaged(folder: str) -> Path:
    """`configs` or `model_cards`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    inside = package / "_data" / folder
    return inside if inside.is_dir() else package.parent / folder


def digest(*parts: object) -> str:
    """A stable key for plain data."""
    return xxhash.xxh3_128_hexdigest(json.dumps(parts, sort_keys=True, default=str).encode())


def fingerprint(path: Path) -> str:
    """A hash of a file's whole content, so that a moved or renamed file is still known."""
    status = path.stat()
    stamp = digest(path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    memo = cache_dir("fingerprints", stamp[:2], stamp)
    if status.st_size > REMEMBER_HASHES_ABOVE and (known := recall(memo)):
        return known.decode()
    with path.open("rb") as file:
        value = hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
    if status.st_size > REMEMBER_HASHES_ABOVE:
        remember(memo, value.encode())
    return value


def remember(path: Path, content: bytes) -> None:
    """Keep these bytes in the cache with a checksum, unless it is full or read-only."""
    with suppress(OutputError), atomic_path(path, durable=False) as scratch:
        scratch.write_bytes(content + xxhash.xxh3_128_digest(content))


def recall(path: Path) -> bytes | None:
    """What `remember` kept there; None if it is missing or damaged."""
    with suppress(OSError):
        stored = path.read_bytes()
        content, checksum = stored[:-CHECKSUM_BYTES], stored[-CHECKSUM_BYTES:]
        if xxhash.xxh3_128_digest(content) == checksum:
            return content
    return None


def cached_json(key: object, make: Callable[[], Any]) -> Any:
    """Plain data that is slow to come by, from the cache if it is there and whole."""
    name = digest(key)
    path = cache_dir("facts", name[:2], name)
    if (known := recall(path)) is None:
        remember(path, known := json.dumps(make()).encode())
    return json.loads(known)


def writer_is_alive(scratch: Path) -> bool:
    """Whether a process on this machine may still be writing this path of `atomic_path`."""
    local = re.match(rf"\.partial-{_MACHINE}-(\d+)-", scratch.name)
    return bool(local and psutil.pid_exists(int(local[1])))


def clear_leftovers() -> None:
    """Remove what killed runs left half written in the cache. Live runs' files stay."""
    root = cache_dir()
    for path in [*root.glob("*/.partial-*"), *root.glob("*/*/.partial-*")]:
        with suppress(OSError):
            if path.name.startswith(f".partial-{_MACHINE}-"):
                abandoned = not writer_is_alive(path)
            else:
                abandoned = time.time() - path.stat().st_mtime > ABANDONED_AFTER_S
            if abandoned:
                remove(path)


@contextmanager
def atomic_path(destination: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a path to write a file or folder to; it becomes `destination` only on success.

    `durable` flushes to disk first, so that a power cut cannot leave an empty file in use.
    """
    writer = f"{_MACHINE}-{os.getpid()}-{uuid.uuid4().hex[:8]}"
    scratch = destination.with_name(f".partial-{writer}{destination.suffix}")
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        if durable:
            _flush(scratch)
        if scratch.is_dir() and destination.is_dir():
            _swap_folder(scratch, destination)
        else:
            scratch.replace(destination)
    except OSError as error:
        raise OutputError(
            f"Cannot write {destination} ({error.strerror or error}); free some space or "
            "choose another folder, and run the command again."
        ) from error
    finally:
        remove(scratch)


@contextmanager
def taking_turns(entry: Path) -> Iterator[None]:
    """Lets one process make a costly cache entry while others wait, if the cache is writable."""
    from filelock import FileLock

    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(FileLock(f"{entry}.lock"))
        yield


def write_text(destination: Path, text: str) -> None:
    with atomic_path(destination) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(destination: Path, value: object) -> None:
    """Write the file whole or not at all."""
    write_text(destination, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()


def _flush(path: Path) -> None:
    for member in path.rglob("*") if path.is_dir() else [path]:
        if member.is_file():
            with member.open("rb+") as file:
                os.fsync(file.fileno())


def _swap_folder(new: Path, destination: Path) -> None:
    # A rename cannot replace a folder that holds files.
    old = new.with_name(new.name + "-replaced")
    destination.rename(old)
    new.rename(destination)
    shutil.rmtree(old)
