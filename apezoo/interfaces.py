"""What a plugin implements.

One shape passes between components: a grid, float [B, T, H, W, D]. Targets are float [B, C].
Positional arguments come from the builder and keyword-only ones from the recipe, which is
validated against their annotations. Constructors neither download nor read files, and must
work on the meta device. Every tensor that a module needs is a parameter or a persistent buffer.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from apezoo.errors import WeightsError
from apezoo.ethogram import Ethogram
from apezoo.extraction import AnyExtractor, Compute


class ClipShape(NamedTuple):
    channels: int
    frames: int
    size: int


class Labels(NamedTuple):
    names: tuple[str, ...]
    multi_label: bool = False


class ClassCounts(NamedTuple):
    per_class: Tensor
    """Training windows of each class, float [C]."""
    total: int
    multi_label: bool = False


class Output(NamedTuple):
    logits: Tensor
    """[B, C]"""
    embedding: Tensor
    """[B, E]"""


class Pretrainable(nn.Module):
    def load_pretrained(self, source: str) -> None:
        """Called only when training starts, with the recipe's entry under `weights`."""
        raise WeightsError(
            f"{type(self).__name__} cannot load '{source}'; set its weights to `random`."
        )


class Encoder(Pretrainable, ABC):
    """A backbone. It sets `dim`, and says how its pretraining scaled colours from 0-1."""

    dim: int
    sees_motion: bool = True
    """It compares frames, so footage of few frames a second would mislead it."""
    needs_fp32: bool = False
    """Reduced precision changes over 1% of its answers, so that is used to train, or if asked."""
    mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    std: tuple[float, float, float] = (0.229, 0.224, 0.225)

    def __init__(self, shape: ClipShape) -> None:
        super().__init__()

    @classmethod
    def options_from(cls, source: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """The options that these weights need, found without downloading the weights themselves.

        They fill in what the recipe has not `given`, and a recipe that differs is refused.
        """
        return {}

    @abstractmethod
    def forward(self, clip: Tensor) -> Tensor:
        """Normalised float [B, T, H, W, channels] to a grid."""

    def simplify(self) -> None:
        """Swap modules for faster ones that give the same answers in evaluation mode.

        It is called on a copy that shares this encoder's tensors, so never change one in place.
        """


# Builds the encoder that the recipe names, for this many input channels.
EncoderFactory = Callable[[int], Encoder]


class Stream(nn.Module, ABC):
    """One view of the footage: an extractor, and an encoder of what it extracts."""

    channels: int = 3
    """Channels that `normalise` hands to the encoder. Set it before `super().__init__`."""
    compares_frames: ClassVar[bool] = False
    """Its extractor measures motion between one frame and the next."""

    def __init__(self, encoder: EncoderFactory) -> None:
        super().__init__()
        self.encoder = encoder(self.channels)

    @property
    def dim(self) -> int:
        return self.encoder.dim

    @property
    def needs_motion(self) -> bool:
        """Whether footage of few frames a second would mislead it."""
        return self.encoder.sees_motion or self.compares_frames

    @property
    def sources(self) -> list[str]:
        """The pretrained models that its extractor runs, for the licence and the card."""
        return []

    @abstractmethod
    def extractor(self) -> AnyExtractor: ...

    def normalise(self, clip: Tensor) -> Tensor:
        """Pictures are centred. Other arrays are kept, and [B, T, c] becomes [B, T, 1, 1, c]."""
        if not clip.is_floating_point():
            return (clip.float() - 128) / 64
        return clip.reshape(*clip.shape[:-1], *[1] * (5 - clip.ndim), clip.shape[-1])

    def forward(self, clip: Tensor) -> Tensor:
        """A batch of what its extractor gives, such as uint8 [B, T, H, W, c], to a grid."""
        return self.encoder(self.normalise(clip))


class Fusion(nn.Module, ABC):
    """Merges the streams' grids into one. It sets `dim`, the width of its own."""

    dim: int

    def __init__(self, dims: Mapping[str, int]) -> None:
        super().__init__()

    @abstractmethod
    def forward(self, grids: Mapping[str, Tensor]) -> Tensor: ...


class Head(Pretrainable, ABC):
    """From a grid to logits and an embedding."""

    classifier: nn.Linear | None
    """Row c of its weight scores class c."""
    queries: Tensor | None
    """[C, width], in a head that a query initialiser can start."""
    has_gallery: ClassVar[bool] = False
    unsure_below: ClassVar[float] = 0.0
    """A window whose best score is lower is called unsure, and enters no bout."""

    def __init__(self, dim: int, labels: Labels) -> None:
        super().__init__()
        self.labels = labels
        self.register_module("classifier", None)
        self.register_parameter("queries", None)

    @abstractmethod
    def forward(self, grid: Tensor) -> Output: ...

    def scores(self, output: Output) -> Tensor:
        """[B, C] between 0 and 1; rows sum to 1 unless the labels are multi-label."""
        return self.logit_scores(output)

    def logit_scores(self, output: Output) -> Tensor:
        return output.logits.sigmoid() if self.labels.multi_label else output.logits.softmax(-1)

    def fill_gallery(self, embeddings: Tensor, targets: Tensor) -> None:
        """Given every unaugmented training window before validation, if `has_gallery`."""


class Loss(nn.Module, ABC):
    """A term of the training objective. State that must survive a resume goes in buffers."""

    trains_classifier: ClassVar[bool] = True

    def __init__(self, counts: ClassCounts) -> None:
        super().__init__()

    @abstractmethod
    def forward(self, output: Output, target: Tensor) -> Tensor:
        """A scalar, from the whole batch of every process."""

    def constrain(self, head: Head) -> None:
        """Runs after each optimiser step, with gradients off."""

    def statistics(self) -> dict[str, float]:
        """Figures about the last step, for the training history."""
        return {}


class Augmenter(ABC):
    """Varies a training window, after mirroring and zoom. It is picklable."""

    @abstractmethod
    def __call__(
        self, clips: Mapping[str, np.ndarray], random: np.random.Generator
    ) -> Mapping[str, np.ndarray]:
        """New arrays, of the same shape and type, for whichever streams it changes.

        It gets every stream that is not frozen; pictures are uint8 [T, H, W, c]. All its chances
        come from `random`, so that a run can be repeated.
        """


class QueryInitialiser(ABC):
    """Not a module, so that a text model never enters the recogniser."""

    corpus_option: ClassVar[str] = ""
    """An option that names the user's own text, which counts towards the model's licence."""
    compute = Compute()
    """Where to run anything heavy; set from the recipe's `train` before it is called."""

    @abstractmethod
    def __call__(self, behaviours: Ethogram, dim: int) -> Tensor:
        """[C, dim], in the ethogram's order."""

    @property
    def sources(self) -> list[str]:
        """The pretrained models that it draws on, for the licence and the card."""
        return []


def pool_grid(grid: Tensor, cells: tuple[int | None, int | None, int | None]) -> Tensor:
    """Average a grid to this many cells along time, height and width; None keeps an axis."""
    for axis, wanted in enumerate(cells, start=1):
        have = grid.shape[axis]
        if wanted is None or wanted == have:
            continue
        if have % wanted == 0:
            grid = grid.unflatten(axis, (wanted, -1)).mean(axis + 1)
        else:
            bins = ((i * have // wanted, -(-(i + 1) * have // wanted)) for i in range(wanted))
            grid = torch.stack([grid.narrow(axis, a, b - a).mean(axis) for a, b in bins], axis)
    return grid
