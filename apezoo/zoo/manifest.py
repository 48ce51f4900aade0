"""What `config.json` holds. Nothing in it may name a path, a folder, a camera or a person."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from apezoo import __version__, registry
from apezoo.config.options import Fraction, Positive
from apezoo.config.spec import ModelSpec
from apezoo.config.validation import Strict
from apezoo.ethogram import Ethogram
from apezoo.interfaces import Labels

FORMAT_VERSION = 1
MAX_CLASSES = 2000
MAX_TEXT = 500
Text = Annotated[str, Field(max_length=MAX_TEXT)]


class Provenance(Strict):
    status: Literal["trained", "zero-shot", "untrained"] = "untrained"
    recipe: Text = "custom"
    """The zoo name that it was made from; a user's own file name is not kept."""
    modified: bool = False
    """The recipe was changed, so the model must not answer to the zoo name."""
    reproduction: bool = False
    """An unmodified run on the whole of the recipe's public data set."""
    weights: dict[Text, Text] = {}
    """Where each part started; a part that is absent started at random."""
    text_models: list[Text] = []
    """What the queries came from."""
    queries: dict[Text, Any] = {}
    """The query initialiser's options, for the card. Loading never acts on them."""
    licences: dict[Text, Text] = {}
    """Each thing that went into the weights, with its licence."""
    parent: "Provenance | None" = None
    """The model that this one was fine-tuned from."""
    data: Text = ""
    """A public data set's name, "generated", or blank for the user's own."""
    losses: dict[Text, dict[Text, Any]] = {}
    train: dict[Text, Any] = {}
    best_epoch: int | None = None
    chosen: dict[Text, Any] = {}
    """What cross-validation chose: the streams' weights and the penalty."""
    found_animals: bool = False
    """Its labels had no boxes, and it learnt from the animals that a detector found."""
    animals: list[Text] = []
    """The groups of animal, such as "ape", that its training tracks clearly showed."""
    trained_classifier: bool = True
    class_shares: list[Fraction] = []
    """Each class's share of the training samples."""
    training_videos: list[Text] = []
    """Short content hashes, by which evaluation recognises footage that was trained on."""
    apezoo: Text = __version__


class Manifest(Strict):
    format_version: Annotated[int, Field(ge=1)] = FORMAT_VERSION
    model: ModelSpec
    labels: Annotated[list[Text], Field(min_length=1, max_length=MAX_CLASSES)]
    ethogram: Ethogram
    input: Literal["crops", "frames"] = "crops"
    """Whether it was trained on animal crops or on whole frames."""
    temperature: Positive = 1.0
    thresholds: list[Fraction] | None = None
    plugins: dict[Text, Text] = {}
    """The distribution that supplies each component that is not built in, by "kind/name"."""
    licence: Text = "unknown"
    """That of the most restrictive input."""
    provenance: Provenance = Provenance()
    metrics: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _one_of_each_per_class(self) -> "Manifest":
        lists = (self.thresholds, self.provenance.class_shares)
        if self.labels != self.ethogram.labels or any(
            each and len(each) != len(self.labels) for each in lists
        ):
            raise ValueError("the labels, ethogram and thresholds do not list the same classes.")
        return self

    @property
    def head_labels(self) -> Labels:
        return Labels(tuple(self.labels), self.ethogram.multi_label)


def needed_plugins(spec: ModelSpec) -> dict[str, str]:
    owners = {
        f"{kind}/{part.type}": registry.find(kind, part.type).distribution
        for kind, part in spec.parts()
    }
    return {key: owner for key, owner in owners.items() if owner != "apezoo"}
