"""How windows are cut from video, and the named protocols that published scores rest on."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from apezoo.config.options import Count
from apezoo.config.validation import Strict
from apezoo.errors import did_you_mean

Side = Annotated[int, Field(ge=8, le=1024)]
Frames = Annotated[int, Field(ge=1, le=10_000)]

_TIGHT = {"stride": 1, "hop": None, "crop": "tight", "context": 0.0, "square": False}
_UNION = _TIGHT | {"crop": "union", "context": 0.25}
_TRACKED = {"spread": False, "focus": "frame"}

PROTOCOLS: dict[str, dict[str, Any]] = {
    "field": {},
    "triple-stream": _TIGHT | _TRACKED | {"frames": 5, "min_run": 24},
    "two-stream": _TIGHT | _TRACKED | {"frames": 20, "min_run": 72},
    "chimpvlm": _TIGHT | _TRACKED | {"frames": 16, "min_run": 16},
    "privi": _UNION | _TRACKED | {"frames": 16, "min_run": 17},
    "panaf20k": {"frames": 16, "spread": True, "focus": "frame", "square": False},
}


class Sampling(Strict):
    protocol: str = "field"
    """A named set of the options below: field, triple-stream, two-stream, chimpvlm, privi or
    panaf20k."""
    frames: Count = 16
    """Frames in a window."""
    stride: Count = 1
    """Steps of `frame_rate` between a window's frames."""
    frame_rate: Annotated[float, Field(ge=0.1, le=1000)] | None = None
    """Steps a second. By default the training footage's rate; other footage is sampled at it."""
    hop: Frames | None = None
    """Steps between windows when scoring. By default windows do not overlap."""
    train_hop: Frames | None = None
    """Steps between training windows; by default `hop`."""
    max_windows: Frames | None = None
    """The most windows taken, evenly spaced, from one labelled clip, bout or run."""
    cover: bool = False
    """A clip labelled whole gets a last window that ends where it ends, as in prediction."""
    min_run: Frames = 1
    """A tracked animal's run of one behaviour is left out if it has fewer steps than this."""
    spread: bool = False
    """Take one window, with its frames spread over the whole clip."""
    crop: Literal["tight", "union"] = "union"
    """Crop each frame to its own box, or the whole window to the union of its boxes."""
    context: Annotated[float, Field(ge=0, le=2)] = 0.1
    """Margin on each side of a box, as a share of its size."""
    square: bool = True
    """Widen an animal's crop to a square rather than stretch it."""
    focus: Literal["frame", "motion"] = "frame"
    """With no boxes, show the whole frame, or the part of it in which something moves."""
    size: Side = 224
    """Crops are resized to this many pixels each way."""

    @model_validator(mode="before")
    @classmethod
    def _start_from_protocol(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        name = str(given.get("protocol", "field"))
        if name not in PROTOCOLS:
            raise ValueError(f"there is no protocol '{name[:60]}'; {did_you_mean(name, PROTOCOLS)}")
        return PROTOCOLS[name] | given

    @property
    def span(self) -> int:
        """Steps that a window covers."""
        return self.frames * self.stride

    @property
    def name(self) -> str:
        """The protocol's name, marked if an option departs from it."""
        fixed = PROTOCOLS[self.protocol]
        changed = any(getattr(self, key) != value for key, value in fixed.items())
        capped = bool(fixed) and self.max_windows is not None
        return f"{self.protocol} (modified)" if changed or capped else self.protocol

    def describe(self) -> str:
        if self.spread:
            return f"{self.frames} frames spread over the clip, {self.size} px"
        rate = f" at {self.frame_rate / self.stride:.3g} fps" if self.frame_rate else ""
        runs = f", runs of at least {self.min_run}" if self.min_run > 1 else ""
        return f"{self.frames} frames{rate}, every {self.hop or self.span}{runs}, {self.size} px"
