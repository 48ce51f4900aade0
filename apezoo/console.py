"""Progress and remarks. They go to stderr, so that stdout holds results alone."""

import os
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def _silent() -> bool:
    # Under torchrun every process runs the same code, and one voice is enough.
    return os.environ.get("RANK", "0") != "0" or bool(os.environ.get("APEZOO_QUIET"))


def say(message: str) -> None:
    if not _silent():
        tqdm.write(message, file=sys.stderr)


def progress(items: Iterable[Any] | None, description: str, **options: Any) -> tqdm:
    """A bar with the time left. Quick jobs show none, and log files get few lines."""
    interactive = sys.stderr.isatty()
    return tqdm(
        items,
        desc=description,
        file=sys.stderr,
        disable=_silent(),
        dynamic_ncols=True,
        delay=0.5 if interactive else 3,
        mininterval=0.2 if interactive else 15,
        **options,
    )
