"""The kinds of animal that a track can be called."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, field_validator, model_validator

from apezoo import registry
from apezoo.config.validation import Strict, validate
from apezoo.errors import ConfigError
from apezoo.ethogram import label_key
from apezoo.files.cells import is_blank, split_list
from apezoo.files.tables import TABLE_SUFFIXES, TableFile
from apezoo.files.yaml_files import read_yaml
from apezoo.video.tracks import NOTHING

DEFAULT_LIST = "forest"
MAX_KINDS = 300
Words = Annotated[str, Field(min_length=1, max_length=300)]


class Kind(Strict):
    """A species, or a wider kind of animal."""

    name: Words
    group: str = ""
    """Kinds that are easily taken for one another, such as the apes, share one."""
    scientific_name: str = ""
    synonyms: tuple[Words, ...] = ()
    looks: tuple[Words, ...] = ()
    """What a picture of it shows; by default its name."""

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @field_validator("name", "group")
    @classmethod
    def _one_spelling(cls, text: str) -> str:
        return " ".join(text.lower().split())

    @property
    def family(self) -> str:
        return self.group or self.name


class SpeciesList(Strict):
    """The kinds of animal at a site."""

    source: str = ""
    species: Annotated[tuple[Kind, ...], Field(min_length=1, max_length=MAX_KINDS)]

    def meant_by(self, text: str) -> list[Kind]:
        """The kinds that a name, a group, a plural or a longer name such as a subspecies means."""
        words = _words(text)
        fits = {
            kind: max(
                (
                    len(own)
                    for name in (kind.name, kind.scientific_name, *kind.synonyms)
                    if _within(own := _words(name), words)
                ),
                default=0,
            )
            for kind in self.species
        }
        if best := max(fits.values()):
            return [kind for kind, fit in fits.items() if fit == best]
        return [kind for kind in self.species if _within(_words(kind.group), words)]

    def including(self, names: Iterable[str]) -> "SpeciesList":
        """With a kind for each name that it lacks."""
        new = (Kind(name=name) for name in dict.fromkeys(names) if not self.meant_by(name))
        return self.model_copy(update={"species": (*self.species, *new)})


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.removesuffix("s") for word in re.findall(r"[^\W_]+", label_key(text)))


def _within(name: tuple[str, ...], text: tuple[str, ...]) -> bool:
    """A common name ends with its kind, and a scientific one starts with it."""
    return bool(name) and (
        text[-len(name) :] == name or (len(name) > 1 and text[: len(name)] == name)
    )


def load_species(source: str | Path | None = None) -> SpeciesList:
    """A registered list, a YAML file, or a table with a column headed species."""
    path = Path(source or DEFAULT_LIST).expanduser()
    if not (path.suffix or path.is_file()):
        path = registry.find("species", str(path)).load()
    if path.suffix.lower() in TABLE_SUFFIXES:
        content: dict[str, Any] = {"species": _rows(path)}
    else:
        content = read_yaml(path, "species list", lists_as="species")
    listed = validate(SpeciesList, content, path.name)
    if any(kind.name == NOTHING for kind in listed.species):
        return listed
    # Without it, every rock would be the nearest animal.
    nothing = load_species().meant_by(NOTHING)
    return listed.model_copy(update={"species": (*listed.species, *nothing)})


def _rows(path: Path) -> list[dict[str, Any]]:
    names = "species", "name", "commonname"
    if not (tables := TableFile(path).tables(lambda keys: any(key in names for key in keys))):
        raise ConfigError(f"{path.name} has no column headed species; add that heading.")
    if not tables[0].rows:
        raise ConfigError(f"{path.name} lists no species; add a row for each.")
    keys = names, ["group"], ["scientificname"], ["synonyms"], ["looks"]
    columns = [
        ["" if is_blank(cell) else cell for cell in tables[0].cells(tables[0].column(*each))]
        for each in keys
    ]
    return [
        {
            "name": name,
            "group": group,
            "scientific_name": latin,
            "synonyms": split_list(others),
            "looks": [looks] if looks else [],
        }
        for name, group, latin, others, looks in zip(*columns, strict=True)
        if name
    ]


@cache
def scientific_name(species: str) -> str:
    """Of a kind in an installed species list; blank if none knows it."""
    lists = (load_species(each.name).species for each in registry.components("species"))
    return next(
        (kind.scientific_name for each in lists for kind in each if kind.name == species), ""
    )
