"""Progress and remarks. They go to stderr, so that stdout holds results alone."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from tqdm import tqdm


def _silent() -> bool:
    # Under torchrun every process runs the same code, and one voice is enough.
    return os.environ.get("RANK", "0") != "0" or bool(os.environ.get("APEZOO_QUIET"))


def say(message: str) -> None:
    """Tell the user something, on stderr."""
    if not _silent():
        tqdm.write(message, file=sys.stderr)


class Bar(tqdm):
    """A bar with the time left. Quick jobs show none, and log files get few lines."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        interactive = sys.stderr.isatty()
        manner = {
            "file": sys.stderr,
            "disable": _silent(),
            "dynamic_ncols": True,
            "delay": 0.5 if interactive else 3,
            "mininterval": 0.2 if interactive else 15,
        }
        super().__init__(*arguments, **options | manner)

    def refresh(self, *arguments: Any, **options: Any) -> Any:
        # tqdm's own ignores the delay, so a download with nothing to fetch would draw its bars.
        if not self.disable and self.format_dict["elapsed"] >= self.delay:
            return super().refresh(*arguments, **options)
        return None


@contextmanager
def closing_bars() -> Iterator[type[Bar]]:
    """A kind of bar for the Hub's client, which leaves its own open to be drawn again later."""
    with ExitStack() as stack:

        class Closed(Bar):
            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(*arguments, **options)
                stack.callback(self.close)

        yield Closed


def progress(items: Iterable[Any] | None, description: str, **options: Any) -> Bar:
    """The items, with a progress bar on stderr."""
    return Bar(items, desc=description, **options)
