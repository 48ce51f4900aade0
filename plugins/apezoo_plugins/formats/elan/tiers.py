"""What ELAN's files and its exports both hold: annotations on tiers."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Annotation(NamedTuple):
    value: str
    seconds: tuple[float, float] | None
    """None where ELAN knows only its order among others."""


@dataclass
class Tier:
    file: str
    video: str
    name: str
    participant: str = ""
    kind: str = ""
    """The name of its linguistic type."""
    vocabulary: str = ""
    annotations: list[Annotation] = field(default_factory=list)

    @property
    def predicted(self) -> bool:
        """apezoo's export names tiers so, and whoever has checked one renames it."""
        return self.name.endswith("(predicted)")
