"""What results say of the model that made them."""

from functools import cached_property
from typing import Literal

from apezoo.config.validation import Strict
from apezoo.ethogram import Ethogram

_NOTICES = {
    "zero-shot": "The model is zero-shot: its labels are a first pass, so review a random "
    "sample before you rely on its figures.",
    "untrained": "The model is untrained: its weights are random, and its labels mean nothing.",
}


class ModelDescription(Strict):
    """A model's name, classes and standing."""

    name: str
    status: Literal["trained", "zero-shot", "untrained"]
    ethogram: Ethogram
    input: Literal["crops", "frames"]
    """Whether it was trained on animal crops or on whole frames."""
    sampling: str
    """Its windows, in words."""
    calibrated: bool = False
    """Its scores were fitted to validation data."""
    thresholds: list[float] | None = None
    """For multi-label models: the score from which each class counts as present."""
    generated: bool = False
    """It was trained on generated footage."""

    @property
    def labels(self) -> list[str]:
        return self.ethogram.labels

    @cached_property
    def kinds(self) -> dict[str, str]:
        return {behaviour.name: behaviour.kind for behaviour in self.ethogram}

    @cached_property
    def places(self) -> dict[str, int]:
        return {label: place for place, label in enumerate(self.labels)}

    @property
    def none_class(self) -> str:
        """The class of watched time that holds no behaviour, if there is one."""
        return next((label for label, kind in self.kinds.items() if kind == "none"), "")

    @property
    def multi_label(self) -> bool:
        return self.ethogram.multi_label

    @property
    def cutoffs(self) -> list[float] | None:
        """None unless the model is multi-label."""
        return (self.thresholds or [0.5] * len(self.ethogram)) if self.multi_label else None

    @property
    def notice(self) -> str:
        """What must be shown beside its results; blank for a model trained on real footage."""
        if self.generated:
            return "The model was trained on generated footage, and knows nothing of real apes."
        return _NOTICES.get(self.status, "")
