"""The clips that are drawn at random for full review."""

import secrets
from pathlib import Path

from apezoo.config.validation import Strict, validate
from apezoo.errors import ConfigError, DataError
from apezoo.files.text import read_json
from apezoo.results.findings import Results
from apezoo.results.store_layout import STORE, save_json
from apezoo.storage import digest

SAMPLE = f"{STORE}/sample.json"


class Sample(Strict):
    """Clips are named by their footage keys, so that copies are one clip."""

    seed: int
    size: int
    order: list[str]
    """Every clip that could be drawn, shuffled. The first `size` are the sample."""
    set_aside: list[str]
    """Clips that had been trained on, or reviewed by choice, before they could be drawn."""

    @classmethod
    def read(cls, folder: Path) -> "Sample | None":
        path = folder / SAMPLE
        return validate(cls, read_json(path), str(path)) if path.is_file() else None


def trained_on(results: Results) -> set[str]:
    """The footage keys of the videos that the model learnt from."""
    hashes = set(results.run.trained_on)
    length = max(map(len, hashes), default=0)
    return {e.footage for e in results.entries.values() if e.content[:length] in hashes}


def sample_queue(results: Results) -> list[str]:
    """The names of the drawn videos, in the order in which to review them."""
    if (sample := Sample.read(results.folder)) is None:
        return []
    names, seen = _names(results), trained_on(results)
    return [names[key] for key in sample.order[: sample.size] if key in names and key not in seen]


def draw(results: Results, clips: int, seed: int | None = None) -> None:
    """Draw a sample of this size, or enlarge the one that there is. It is never drawn anew."""
    if clips < 1:
        raise ConfigError(f"A sample cannot have {clips} clips; 100 is a good start.")
    if results.unfinished:
        raise DataError(f"{results.unfinished} A sample must be drawn from all of the videos.")
    earlier = Sample.read(results.folder)
    if earlier is None:
        seed = secrets.randbelow(10**9) if seed is None else seed
        earlier = Sample(seed=seed, size=0, order=[], set_aside=[])
    elif seed not in (None, earlier.seed):
        raise ConfigError(
            f"{results.folder} has a sample already, and choosing between samples would bias it; "
            "leave out --seed to enlarge it."
        )
    names = _names(results)
    new = names.keys() - {*earlier.order, *earlier.set_aside}
    touched = (key for key in new if names[key] in results.marks or names[key] in results.coding)
    chosen = {key for key in touched if results.answer(results[names[key]]).complete}
    aside = (new & trained_on(results)) | chosen
    # A clip's rank depends on nothing but itself, so new videos take their fair places.
    order = sorted({*earlier.order, *(new - aside)}, key=lambda key: digest(earlier.seed, key))
    if not order:
        raise DataError(
            f"Every readable video in {results.folder} was trained on or is reviewed already, so "
            "there is nothing to draw; predict on more footage."
        )
    drawn = order.index(earlier.order[earlier.size - 1]) + 1 if earlier.size else 0
    sample = Sample(
        seed=earlier.seed,
        size=min(max(clips, drawn), len(order)),
        order=order,
        set_aside=sorted({*earlier.set_aside, *aside}),
    )
    save_json(results.folder / SAMPLE, sample.model_dump())


def _names(results: Results) -> dict[str, str]:
    return {key: name for name, key in reversed(results.footage.items())}
