"""A recogniser and its losses, in the form that MMEngine's Runner trains."""

from collections.abc import Mapping
from typing import Any

from mmengine.model import BaseModel
from torch import Tensor

from apezoo.interfaces import Output
from apezoo.model.objective import Objective
from apezoo.model.processes import gathered
from apezoo.model.recogniser import Recogniser


class Learner(BaseModel):
    def __init__(self, recogniser: Recogniser, objective: Objective) -> None:
        super().__init__()
        self.recogniser = recogniser
        self.objective = objective

    def init_weights(self) -> None:
        """The Runner calls this, and would draw pretrained backbones' weights afresh."""

    def forward(
        self, inputs: Mapping[str, Tensor], target: Tensor, mode: str = "loss"
    ) -> dict[str, Tensor]:
        return self.losses(self.recogniser(inputs), target)

    def losses(self, output: Output, target: Tensor) -> dict[str, Tensor]:
        """Over the global batch, so that triplets are mined across processes."""
        everyone = Output(*map(gathered, output))
        terms = self.objective(everyone, gathered(target.to(output.logits.device)))
        # The Runner sums the entries whose names hold "loss".
        return {f"loss_{name}": value for name, value in terms.items()}

    def learned(self) -> dict[str, Any]:
        """A copy of all state but frozen streams', which a checkpoint need not repeat."""
        frozen = tuple(f"recogniser.streams.{name}." for name in self.recogniser.frozen)
        state = self.state_dict().items()
        return {
            key: value.to("cpu", copy=True) for key, value in state if not key.startswith(frozen)
        }

    def restore(self, learned: Mapping[str, Any]) -> None:
        self.load_state_dict(learned, strict=False)
