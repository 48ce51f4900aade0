"""The clips that were drawn at random for full review."""

from pathlib import Path

from apezoo.config.validation import Strict, validate
from apezoo.files.text import read_json
from apezoo.results.findings import Results
from apezoo.results.store_layout import STORE


class Sample(Strict):
    """Clips are named by their footage keys."""

    drawn: list[str]
    """In the order in which they were drawn, and are to be reviewed."""

    @classmethod
    def read(cls, folder: Path) -> "Sample | None":
        path = folder / STORE / "sample.json"
        return validate(cls, read_json(path), str(path)) if path.is_file() else None


def sample_queue(results: Results) -> list[str]:
    """The names of the drawn videos, in the order in which to review them."""
    names = {key: name for name, key in reversed(results.footage.items())}
    sample = Sample.read(results.folder)
    return [names[key] for key in sample.drawn if key in names] if sample else []
