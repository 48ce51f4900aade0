"""A recipe: an architecture, where its weights start, and how it is trained."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from apezoo import registry
from apezoo.config.options import Fraction, NonNegative, Positive
from apezoo.config.spec import ModelSpec, Part, StreamSpec
from apezoo.config.validation import Strict
from apezoo.errors import did_you_mean

RANDOM = "random"
# The training settings that belong to a machine, and not to an experiment.
MACHINE_SETTINGS = {"device", "precision", "workers", "curves"}
Precision = Literal["auto", "fp32", "bf16", "fp16"]
Curves = Literal["tensorboard", "wandb", "mlflow", "clearml", "neptune", "dvclive", "aim", "local"]


class Augmentation(Strict):
    """Any other key names a component of the kind `augmentations`, and holds its options."""

    model_config = ConfigDict(extra="allow")

    mirror: bool = True
    """Mirror half of the training windows, if every stream can be mirrored."""
    zoom: Annotated[float, Field(ge=0, le=0.9)] = 0.1
    """Cut a random part of each crop, smaller by up to this share of its side."""

    @model_validator(mode="before")
    @classmethod
    def _others_are_components(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key, value in given.items():
            if key not in cls.model_fields and not isinstance(value, dict | None):
                names = [each.name for each in registry.components("augmentations")]
                if key in names:
                    raise ValueError(f"give the options of '{key}' as a mapping, or {{}} for none.")
                hint = did_you_mean(str(key), [*cls.model_fields, *names])
                raise ValueError(f"there is no option '{str(key)[:60]}'; {hint}")
        return {k: v for k, v in given.items() if v is not None or k in cls.model_fields}

    @property
    def parts(self) -> list[Part]:
        named = (self.model_extra or {}).items()
        return [Part(**{**options, "type": name}) for name, options in named]

    def resolved(self) -> Self:
        parts = (part.resolved("augmentations") for part in self.parts)
        return self.model_copy(update={part.type: part.options for part in parts})


class Training(Strict):
    epochs: Annotated[int, Field(ge=1, le=100_000)] = 30
    """Passes over the training windows."""
    batch_size: Annotated[int, Field(ge=1, le=65_536)] = 32
    """Windows a step, over all processes."""
    accumulate: Annotated[int, Field(ge=1)] = 1
    """Run each step in this many parts, to save memory. Triplets are mined within a part."""
    optimiser: Literal["sgd", "adamw", "ridge"] = "adamw"
    """SGD with momentum, AdamW, or a ridge regression on frozen streams. That has no epochs, rate,
    losses or augmentation, and chooses the streams' weights and its penalty across scenes."""
    scenes_by: str | None = None
    """For ridge with no cameras named: the stream whose image encoder compares the scenes."""
    find_animals: Literal["never", "auto", "always"] = "never"
    """For ridge on labels without boxes: detect each animal, and learn from "some animal here does
    this". auto does so if the cameras are fixed and the detector sees the subject."""
    detector: Part | None = None
    """What finds them, with its options; by default, prediction's."""
    lr: Positive = 1e-3
    """The peak learning rate."""
    momentum: Fraction = 0.9
    """For SGD."""
    weight_decay: NonNegative = 0.0
    """Applied to every trained parameter."""
    schedule: Literal["constant", "cosine"] = "cosine"
    """The learning rate after warm-up."""
    warmup_epochs: NonNegative = 0
    """The rate rises from a tenth of `lr` over this many epochs."""
    clip_gradient: Positive | None = None
    """The largest gradient norm."""
    max_steps: Annotated[int, Field(ge=1)] | None = None
    """The most steps in an epoch, for a quick trial."""
    validate_every: Annotated[int, Field(ge=1)] = 1
    """Epochs between validations; the last epoch is always validated."""
    select: Literal["class_average", "top1", "last"] = "class_average"
    """The validation score that chooses the epoch. Multi-label data uses mAP for either."""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """Seeds the starting weights, the order of windows and augmentation; never the split."""
    device: str = "auto"
    """auto, cpu, mps, cuda or cuda:N."""
    precision: Precision = "auto"
    """auto takes bf16 only on hardware that has it."""
    workers: Annotated[int, Field(ge=0, le=256)] | None = None
    """Threads that make batches: by default none on a CPU, and up to 8 beside a GPU."""
    curves: dict[Curves, dict[str, Any] | None] = {"tensorboard": {}}
    """MMEngine's back ends that get each epoch's figures, by name with their options: tensorboard,
    wandb, mlflow, clearml, neptune, dvclive, aim or local. null turns one off."""
    augment: Augmentation = Augmentation()

    @model_validator(mode="after")
    def _only_ridge_finds_animals(self) -> Self:
        if self.find_animals == "always" and self.optimiser != "ridge":
            raise ValueError("find_animals needs the optimiser ridge; set it, or give boxes.")
        return self

    @field_validator("curves")
    @classmethod
    def _tensorboard_too(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"tensorboard": {}} | given


class Recipe(ModelSpec):
    name: str = "custom"
    summary: str = ""
    ethogram: str = "panaf500"
    """A registered ethogram or a file. Training takes its classes from the data, and their
    descriptions from here."""
    weights: dict[str, str] | Literal["random"] = {}
    """Where each stream, and the head, starts: a name that its encoder knows, a Hub repository,
    a file, or `random`. `weights: random` starts everything at random."""
    start_from: str | None = None
    """A saved model to fine-tune; classes are matched by name."""
    queries: Part | None = None
    """The query initialiser, for a head that has queries."""
    losses: Annotated[dict[str, dict[str, Any]], Field(min_length=1)] = {"ce": {}}
    """Each loss by name, with its options and its `weight` in the sum."""
    zero_shot: bool = False
    """The pretrained parts predict as they are, so `load` needs no trained weights."""
    train: Training = Training()

    @model_validator(mode="after")
    def _weights_name_parts(self) -> Self:
        parts = [*self.streams, "head"]
        for part in self.weights if isinstance(self.weights, dict) else ():
            if part not in parts:
                raise ValueError(
                    f"weights are given for '{part}', which is no stream; "
                    f"{did_you_mean(part, parts)}"
                )
        return self

    @property
    def pretrained(self) -> dict[str, str]:
        """The source of each part that does not start at random."""
        sources = self.weights if isinstance(self.weights, dict) else {}
        return {part: source for part, source in sources.items() if source != RANDOM}

    @property
    def loss_terms(self) -> list["LossTerm"]:
        return [LossTerm(**{**options, "type": name}) for name, options in self.losses.items()]

    @model_validator(mode="after")
    def _loss_weights_are_numbers(self) -> Self:
        for name, options in self.losses.items():
            try:
                LossTerm(type=name, weight=options.get("weight", 1))
            except ValueError:
                raise ValueError(f"the weight of the loss '{name}' must be a number.") from None
        return self

    def resolved(self, *, saved: bool = False) -> "Recipe":
        terms = [term.resolved("losses") for term in self.loss_terms]
        streams = {name: self._fitted(name) for name in self.streams}
        spec = self.spec.model_copy(update={"streams": streams})
        return self.model_copy(
            update={
                **dict(spec.resolved(saved=saved)),
                "train": self.train.model_copy(update={"augment": self.train.augment.resolved()}),
                "queries": self.queries and self.queries.resolved("queries"),
                "losses": {term.type: term.model_dump(exclude={"type"}) for term in terms},
            }
        )

    def _fitted(self, name: str) -> StreamSpec:
        """The stream, with its checkpoint's options wherever the recipe gives none."""
        stream, encoder = self.streams[name], self.streams[name].encoder
        if name not in self.pretrained or self.start_from:
            return stream
        options = encoder.options_from(self.pretrained[name]) | encoder.options
        return stream.model_copy(update={"encoder": Part(type=encoder.type, **options)})

    @property
    def spec(self) -> ModelSpec:
        return ModelSpec(**{key: getattr(self, key) for key in ModelSpec.model_fields})


class LossTerm(Part):
    weight: NonNegative = 1.0
