"""From a model to one commit on the Hub, or to an account of what that commit would hold."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from apezoo.errors import OutputError
from apezoo.zoo import hub
from apezoo.zoo.catalogue import CARD, CONFIG, Pin
from apezoo.zoo.model_folder import FILES
from apezoo.zoo.privacy import path_in

_LOAD_LINE = re.compile(rb'^(model = apezoo\.load\()"[^"\n]*"', re.MULTILINE)


@dataclass(frozen=True, repr=False)
class Publication:
    repo: str
    private: bool
    files: dict[str, int]
    """Each file's size in bytes."""
    texts: dict[str, str]
    """The whole of each file that is text."""
    commit: str | None = None
    """None after a dry run."""

    @property
    def url(self) -> str:
        return hub.page_of(self.repo)

    def __repr__(self) -> str:
        access = "private" if self.private else "public"
        if self.commit is None:
            return f"Nothing was sent. These files would go to {self.url} ({access}, if it is new)."
        return f"Published {Pin(self.repo, self.commit)} ({access}) at {self.url}"


def publish(
    save: Callable[[Path], object], repo: str, *, private: bool, dry_run: bool
) -> Publication:
    """`save` writes the model afresh, so nothing that lies beside a saved one can go with it."""
    repo = repo.removeprefix("hf://")
    hub.check_repository(repo)
    with tempfile.TemporaryDirectory(prefix="apezoo-") as scratch:
        folder = Path(scratch, "model")
        save(folder)
        card = _LOAD_LINE.sub(rb'\1"%s"' % repo.encode(), (folder / CARD).read_bytes())
        (folder / CARD).write_bytes(card)
        files = {name: folder / name for name in FILES if (folder / name).is_file()}
        texts = {name: files[name].read_text("utf-8", "replace") for name in (CONFIG, CARD)}
        _require_no_paths(texts[CARD])
        sizes = {name: path.stat().st_size for name, path in files.items()}
        planned = Publication(repo, private, sizes, texts)
        if dry_run:
            return planned
        pin, private = hub.upload(files, repo, private=private)
    return replace(planned, commit=pin.commit, private=private)


def _require_no_paths(card: str) -> None:
    """A card may have been edited by hand since it was written."""
    ours = "|".join(map(re.escape, [*FILES, "clip.mp4", "labels.csv"]))
    if path := path_in(re.sub(ours, "", card)):
        raise OutputError(
            f"The model's {CARD} names a file or folder ('{path}'), which could give away a "
            "site; take it out, and publish again."
        )
