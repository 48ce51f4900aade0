"""A model's architecture: the part of a recipe that is saved with the weights."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, model_validator

from apezoo import registry
from apezoo.config.options import GridShape
from apezoo.config.sampling import Sampling, Side
from apezoo.config.validation import Strict, options_model, validate
from apezoo.errors import WeightsError

MAX_WINDOW_PIXELS = 64 * 512**2
StreamName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,31}$")]


@contextmanager
def offering_random() -> Iterator[None]:
    try:
        yield
    except WeightsError as error:
        raise WeightsError(
            f"{str(error).rstrip('.')} (to start from nothing, --set weights=random)."
        ) from error


class Part(Strict):
    """A component by its registry name, with its options beside it."""

    model_config = ConfigDict(extra="allow")

    type: Annotated[str, Field(max_length=100)]

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, given: Any) -> Any:
        return {"type": given} if isinstance(given, str) else given

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    def resolved(self, kind: str, *, saved: bool = False) -> Self:
        """With its options validated and defaults written out, so that they cannot drift."""
        component = registry.find(kind, self.type)
        model = options_model(component.load())
        options = validate(model, self.options, f"the {component}", saved=saved)
        return self.model_copy(update=dict(options))

    def options_from(self, source: str) -> dict[str, Any]:
        """Of an encoder: the options that these pretrained weights settle."""
        encoder = registry.find("encoders", self.type).load()
        with offering_random():
            return dict(encoder.options_from(source, self.options))

    def build(self, kind: str, *arguments: object) -> Any:
        return registry.find(kind, self.type).load()(*arguments, **self.options)


class StreamSpec(Part):
    encoder: Part
    frozen: bool = False
    """A frozen stream is not trained, and its features are cached."""
    pool: GridShape | None = None
    """Average the stream's grid down to this many cells along time, height and width."""
    size: Side | None = None
    """This stream's crop size, where it differs from `sampling.size`."""


class ModelSpec(Strict):
    streams: Annotated[dict[StreamName, StreamSpec], Field(min_length=1, max_length=8)]
    fusion: Part = Part(type="identity")
    head: Part = Part(type="linear")
    sampling: Sampling = Sampling()

    @model_validator(mode="after")
    def _window_fits_in_memory(self) -> Self:
        if self.sampling.frames * max(map(self.size_of, self.streams)) ** 2 > MAX_WINDOW_PIXELS:
            raise ValueError("a window is larger than 64 frames of 512 px; use fewer or smaller.")
        return self

    def size_of(self, stream: str) -> int:
        return self.streams[stream].size or self.sampling.size

    def parts(self) -> Iterator[tuple[str, Part]]:
        """Each component, with its kind."""
        for stream in self.streams.values():
            yield "streams", stream
            yield "encoders", stream.encoder
        yield "fusions", self.fusion
        yield "heads", self.head

    def resolved(self, *, saved: bool = False) -> "ModelSpec":
        streams = {
            name: stream.resolved("streams", saved=saved).model_copy(
                update={"encoder": stream.encoder.resolved("encoders", saved=saved)}
            )
            for name, stream in self.streams.items()
        }
        return ModelSpec(
            streams=streams,
            fusion=self.fusion.resolved("fusions", saved=saved),
            head=self.head.resolved("heads", saved=saved),
            sampling=self.sampling,
        )
