"""The record that a plugin gives for each thing it adds."""

import pkgutil
import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from apezoo.errors import ApezooError, PluginError, did_you_mean

# Each kind, with its name in a sentence.
KINDS = {
    "models": "model",
    "streams": "stream",
    "encoders": "encoder",
    "fusions": "fusion",
    "heads": "head",
    "losses": "loss",
    "augmentations": "augmentation",
    "queries": "query initialiser",
    "ethograms": "ethogram",
    "detectors": "detector",
    "namers": "namer",
    "species": "species list",
    "readers": "labels reader",
    "boxes": "boxes reader",
    "writers": "export format",
    "commands": "command",
}
FILE_KINDS = ("models", "ethograms", "species")


@dataclass(frozen=True)
class Component:
    """`target` is "module:Class", a class, or the YAML file of a model, ethogram or species list.

    `requires` maps each optional module that the component needs to the way to install it.
    `licences` maps each pretrained source that it can use to its licence, such as "apache-2.0".
    """

    kind: str
    name: str
    target: str | Path | type
    summary: str = ""
    requires: dict[str, str] | None = None
    distribution: str = ""
    licences: dict[str, str] | None = None

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise PluginError(
                f"'{self.kind}' is no kind of component; {did_you_mean(self.kind, KINDS)}"
            )
        # With a slash, a model's name could be taken for a repository or a folder.
        if not (isinstance(self.name, str) and re.fullmatch(r"\w[\w.-]*", self.name)):
            raise PluginError(
                f"{self.name!r} cannot name a component; use letters, digits and hyphens."
            )
        if self.kind in FILE_KINDS:
            if not isinstance(self.target, str | Path):
                raise PluginError(f"The {self} must be a YAML file; give its path.")
            object.__setattr__(self, "target", Path(self.target).expanduser().absolute())

    def __str__(self) -> str:
        return f"{KINDS[self.kind]} '{self.name}'"

    @property
    def missing(self) -> dict[str, str]:
        return {name: cure for name, cure in (self.requires or {}).items() if not find_spec(name)}

    def load(self) -> Any:
        """The class, imported now, or the path of the data file."""
        for module, cure in self.missing.items():
            raise PluginError(f"The {self} needs {module}, which is not installed; run `{cure}`.")
        if not isinstance(self.target, str):
            return self.target
        try:
            return pkgutil.resolve_name(self.target)
        except ApezooError:
            raise
        except Exception as error:
            raise PluginError(
                f"The {self} from {self.distribution} cannot be imported "
                f"({type(error).__name__}: {error}); run `apezoo doctor`, or reinstall it."
            ) from error
