"""A decision as the page sends it. Nothing is accepted that could not be read back."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from apezoo.results.corrections import LABELLING, Mark
from apezoo.results.video_result import VideoResult


class Row(BaseModel, allow_inf_nan=False, str_max_length=10_000):
    track: str
    start: int = Field(ge=0)
    end: int
    labels: list[str]
    box: tuple[float, float, float, float] | None
    verdict: Literal["confirmed", "corrected", "excluded", "withdrawn"]
    species: str = ""
    earlier: str = ""

    @model_validator(mode="after")
    def _can_be_read_back(self) -> Self:
        if self.end <= self.start or self.end > 10**9:
            raise ValueError("a row must end after it starts")
        if self.box and (self.box[2] <= self.box[0] or self.box[3] <= self.box[1]):
            raise ValueError("a box must have an area")
        return self

    def mark(self, video: VideoResult) -> Mark:
        mark: Mark = {
            "video": video.name,
            "footage": video.footage,
            "track": self.track,
            "start": self.start,
            "end": self.end,
            "labels": self.labels if self.verdict in LABELLING else [],
            "box": list(self.box) if self.box else None,
            "verdict": self.verdict,
            "at": 0,
        }
        if self.species:
            mark["species"] = self.species
        if self.earlier:
            mark["earlier"] = self.earlier
        return mark


class Decision(BaseModel):
    version: str
    """Of the clip's corrections, as the page last saw them."""
    bouts: list[list[Row]] = Field(min_length=1)
