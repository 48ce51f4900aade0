"""An ethogram: a species' behaviours, with the words that describe them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, get_args

from apezoo.errors import DataError, did_you_mean

Motion = Literal["still", "slow", "fast", "up", "down"]
MOTIONS: tuple[Motion, ...] = get_args(Motion)

NONE_OF_THESE = "none_of_these"
"""The class of watched time in which no behaviour was coded."""


def label_key(name: str) -> str:
    """What spellings of one label share: `Climbing Up` and `climbing-up` give `climbing_up`."""
    folded = unicodedata.normalize("NFKC", name).casefold().strip()
    # A hyphen at the end tells labels apart (`play-`, `play+`), so only inner ones fold.
    return re.sub(r"(?<=[^\s_-])[\s_-]+(?=[^\s_-])", "_", folded)


@dataclass(frozen=True)
class Behaviour:
    name: str
    descriptions: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    kind: Literal["state", "point", "none"] = "state"
    """A point is counted, and has no duration. `none` is watched time with no behaviour in it."""
    looks: tuple[str, ...] = ()
    """What one picture of it shows, for zero-shot models. {species} stands for the animal."""
    motion: tuple[Motion, ...] = ()
    """How the animal may travel meanwhile; any way if none is given."""
    close: bool = False
    """It happens right at the camera."""
    share: float | None = None
    """About what share of an animal's time it takes."""

    def __post_init__(self) -> None:
        if unknown := [word for word in self.motion if word not in MOTIONS]:
            raise DataError(
                f"'{self.name}' has the motion '{unknown[0]}'; {did_you_mean(unknown[0], MOTIONS)}"
            )
        if self.share is not None and not 0 < self.share <= 1:
            raise DataError(f"'{self.name}' has the share {self.share:g}; write it as 0.25 or 25%.")

    @property
    def words(self) -> str:
        """The name as it would stand in a sentence."""
        return self.name.replace("_", " ")


@dataclass(frozen=True)
class Ethogram:
    name: str
    behaviours: tuple[Behaviour, ...]
    species: str = ""
    source: str = ""
    licence: str = ""
    multi_label: bool = False

    def __post_init__(self) -> None:
        if not self.behaviours:
            raise DataError(f"The ethogram '{self.name}' lists no behaviours; add at least one.")
        seen: set[str] = set()
        for name in self.labels:
            if not name.strip() or name in seen:
                raise DataError(
                    f"The ethogram '{self.name}' has a blank or repeated behaviour ('{name}'); "
                    "give each behaviour one name of its own."
                )
            seen.add(name)

    def __iter__(self) -> Iterator[Behaviour]:
        return iter(self.behaviours)

    def __len__(self) -> int:
        return len(self.behaviours)

    @property
    def labels(self) -> list[str]:
        return [behaviour.name for behaviour in self.behaviours]

    @classmethod
    def of(cls, labels: Iterable[str], *, multi_label: bool = False) -> "Ethogram":
        """An ethogram of bare names."""
        return cls("custom", tuple(map(Behaviour, labels)), multi_label=multi_label)

    def find(self, name: str) -> Behaviour | None:
        """The behaviour with this name, in any spelling, or with it as a synonym."""
        return self._by_name.get(name) or self._by_key.get(label_key(name))

    def covering(self, labels: Iterable[str]) -> "Ethogram":
        """Exactly these labels, spelt as given, with whatever this ethogram says of them."""
        behaviours = (replace(self.find(name) or Behaviour(name), name=name) for name in labels)
        return replace(self, behaviours=tuple(behaviours))

    @cached_property
    def _by_name(self) -> dict[str, Behaviour]:
        return {behaviour.name: behaviour for behaviour in self}

    @cached_property
    def _by_key(self) -> dict[str, Behaviour]:
        synonyms = {label_key(word): each for each in self for word in each.synonyms}
        return synonyms | {label_key(each.name): each for each in self}
