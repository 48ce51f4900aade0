"""One name for each behaviour, however its files spell it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from apezoo.errors import ConfigError, DataError, some
from apezoo.ethogram import NONE_OF_THESE, Ethogram, label_key
from apezoo.labels.annotations import Annotations, Problem

MAX_LABELS = 1000


def respell(
    parts: Sequence[tuple[Annotations, bool]], ethogram: Ethogram | None, ignore: Sequence[str]
) -> list[Problem]:
    """Rename the labels of each part, which says whether it keeps its spelling, or drop them."""
    names = _names(parts, ethogram)
    spellings = defaultdict(set)
    for written, name in (pair for own in names for pair in own.items()):
        spellings[name].add(written)
    if len(spellings) > MAX_LABELS:
        raise DataError(
            f"There are {len(spellings)} different labels ({some(sorted(spellings), 3)}), over the "
            f"limit of {MAX_LABELS}; check that they are behaviours, and not notes or ids."
        )
    left_out = {name for word in ignore for name in _meant(word, spellings)}
    for (annotations, _), own in zip(parts, names, strict=True):
        _rename(annotations, {old: new for old, new in own.items() if new not in left_out})
    problems = [
        Problem(f"{some(map(repr, sorted(forms)))} are read as one label, {name}.")
        for name, forms in sorted(spellings.items())
        if len(forms) > 1
    ]
    if ethogram and (unknown := spellings.keys() - {*ethogram.labels, *left_out, NONE_OF_THESE}):
        message = f"The ethogram '{ethogram.name}' lacks {some(sorted(unknown))}; kept as labelled."
        problems.insert(0, Problem(message))
    return problems


def _names(
    parts: Sequence[tuple[Annotations, bool]], ethogram: Ethogram | None
) -> list[dict[str, str]]:
    """A table's `groom` takes the spelling of BORIS's `Groom`, unless BORIS has `groom` too."""
    written = [{*annotations.labels, *(annotations.coded or ())} for annotations, _ in parts]
    codes: dict[str, set[str]] = {}
    for own, (_, keeps) in zip(written, parts, strict=True):
        by_key = defaultdict(set)
        for name in own if keeps else ():
            by_key[label_key(name)].add(name)
        codes |= {key: each for key, each in by_key.items() if len(each) > len(codes.get(key, ()))}

    def proper(name: str, keeps: bool) -> str:
        if ethogram and (known := ethogram.find(name)):
            return known.name
        forms = codes.get(label_key(name), {label_key(name)})
        return min(forms) if len(forms) == 1 else name if keeps else label_key(name)

    return [
        {name: proper(name, keeps) for name in own}
        for own, (_, keeps) in zip(written, parts, strict=True)
    ]


def _meant(word: str, spellings: Mapping[str, set[str]]) -> set[str]:
    forms = {name: {name, *written} for name, written in spellings.items()}
    meant = {name for name in forms if word in forms[name]} or {
        name for name in forms if label_key(word) in map(label_key, forms[name])
    }
    if not meant and label_key(word) != NONE_OF_THESE:
        choices = some(sorted(spellings), 12)
        raise ConfigError(f"There is no label '{word}' to ignore; choose from {choices}.")
    return meant


def _rename(annotations: Annotations, names: Mapping[str, str]) -> None:
    renamed = {
        old: tuple(sorted({names[name] for name in old if name in names}))
        for old in {item.behaviours for item in annotations.items}
    }
    items, annotations.items = annotations.items, []
    for item in items:
        if (new := renamed[item.behaviours]) == item.behaviours:
            annotations.items.append(item)
        elif new:
            annotations.items.append(replace(item, behaviours=new))
        else:
            # An ignored label may be `out of view`, so its time is not taken for nothing.
            annotations.unsure.append(item)
    if annotations.coded is not None:
        coded = annotations.coded.elements()
        annotations.coded = Counter(names[name] for name in coded if name in names)
