"""Ethograms from the registry, or from a user's YAML, table or file of labels."""

import re
from pathlib import Path
from typing import Any

from apezoo import registry
from apezoo.errors import DataError, did_you_mean, some
from apezoo.ethogram import Behaviour, Ethogram
from apezoo.files.cells import is_blank, number, split_list
from apezoo.files.tables import TABLE_SUFFIXES, Table, TableFile, column_key
from apezoo.files.text import read_text
from apezoo.files.yaml_files import read_yaml
from apezoo.labels.reader import usable_readers

_NAMES = (
    *("behaviourcode", "behaviour", "behaviours", "behaviourname"),
    *("name", "label", "class", "code", "action", "element"),
)
_DESCRIPTION = re.compile(r"(behaviour|operational)?(description|definition|desc)s?\d*")
_SYNONYM = re.compile(r"(synonym|alias|aliase|othername)s?\d*")
_OTHER = re.compile("categor|type|key|^id$|^no$|number|note|comment|^(looks|motion|close|share)$")
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")
_SETTINGS = ("name", "species", "source", "licence", "multilabel", "behaviours", "description")


def load_ethogram(ethogram: str | Path | Ethogram) -> Ethogram:
    """A registered ethogram by name, or the one in a YAML file, a table or a file of labels."""
    if isinstance(ethogram, Ethogram):
        return ethogram
    path = Path(ethogram).expanduser()
    if isinstance(ethogram, str):
        registered = any(each.name == ethogram for each in registry.components("ethograms"))
        if registered or not (path.suffix or len(path.parts) > 1 or path.is_file()):
            path = Path(registry.find("ethograms", ethogram).load())
    if not path.is_file():
        raise DataError(f"There is no ethogram file {path}; check the path.")
    if path.suffix.lower() in TABLE_SUFFIXES:
        return _from_table(path)
    if path.suffix.lower() not in (".yaml", ".yml"):
        for reader in usable_readers()[0]:
            if found := reader.read_ethogram(path):
                return found
    return _from_yaml(path)


def _texts(value: object, where: str) -> tuple[str, ...]:
    members = value if isinstance(value, list) else [value]
    if any(isinstance(member, dict | list | bool) for member in members):
        raise DataError(f"In {where}, {str(value)[:60]} is not text; put it in quotation marks.")
    texts = (" ".join(str(member).split()) for member in members if member is not None)
    return tuple(text for text in texts if not is_blank(text))


def _from_yaml(path: Path) -> Ethogram:
    document = read_yaml(path, "ethogram", lists_as="behaviours")
    settings = {
        column_key(str(key)).replace("license", "licence"): value for key, value in document.items()
    }
    if "behaviours" not in settings:
        lists = [key for key in settings if key in ("behaviour", "ethogram", "labels", "classes")]
        if lists:
            settings["behaviours"] = settings.pop(lists[0])
        elif settings.keys() & {*_SETTINGS}:
            raise DataError(f"{path.name} lists no behaviours; put them under `behaviours:`.")
        else:
            settings = {"behaviours": document}
    for key in settings.keys() - {*_SETTINGS}:
        if "did you mean" in (hint := did_you_mean(key, _SETTINGS)):
            raise DataError(f"{path.name} has an unknown key '{key}'; {hint}")
    entries = settings["behaviours"] or []
    if isinstance(entries, dict):
        entries = [(name, details) for name, details in entries.items()]
    elif not isinstance(entries, list):
        entries = split_list(str(entries))
    multi_label = str(settings.get("multilabel") or False).strip().lower()
    if multi_label not in (*_YES, *_NO):
        raise DataError(f"{path.name} has multi_label: {multi_label}; write true or false.")
    name, species, source, licence = (
        ", ".join(_texts(settings.get(key), path.name)) for key in _SETTINGS[:4]
    )
    behaviours = tuple(_behaviour(entry, path.name) for entry in entries if entry is not None)
    return Ethogram(name or path.stem, behaviours, species, source, licence, multi_label in _YES)


def _behaviour(entry: object, where: str) -> Behaviour:
    """From a name, a pair of name and details, or a mapping that holds the name."""
    name, details = entry if isinstance(entry, tuple) else (entry, None)
    if isinstance(entry, dict):
        keyed = {column_key(str(key)): value for key, value in entry.items()}
        if key := next((key for key in _NAMES if key in keyed), None):
            name, details = keyed[key], entry
        elif len(entry) == 1 and not _DESCRIPTION.fullmatch(next(iter(keyed))):
            [(name, details)] = entry.items()
        else:
            name = None
    if len(names := _texts(name, where)) != 1:
        raise DataError(f"In {where}, {str(entry)[:60]} has no name; give it a `name:`.")
    descriptions: list[str] = []
    synonyms: list[str] = []
    for key, value in (details if isinstance(details, dict) else {"desc": details}).items():
        if _DESCRIPTION.fullmatch(field := column_key(str(key))):
            descriptions += _texts(value, where)
        elif _SYNONYM.fullmatch(field):
            words = _texts(value, where)
            synonyms += words if isinstance(value, list) else split_list(",".join(words))
        elif "did you mean" in (hint := did_you_mean(field, ("descriptions", "synonyms"))):
            raise DataError(f"In {where}, '{names[0]}' has an unknown key '{key}'; {hint}")
    kind: Any = details.get("kind", "state") if isinstance(details, dict) else "state"
    if kind not in ("state", "point", "none"):
        raise DataError(f"In {where}, '{names[0]}' has the kind '{kind}'; write state or point.")
    keyed = {column_key(str(k)): v for k, v in details.items()} if isinstance(details, dict) else {}
    cues = _cues(keyed, f"{where}, '{names[0]}'")
    return Behaviour(names[0], tuple(descriptions), tuple(synonyms), kind, **cues)


def _cues(given: dict[str, Any], where: str) -> dict[str, Any]:
    """What a zero-shot model reads, from a YAML entry or a table's row."""
    close, share = (str(given.get(key) or "").strip().lower() for key in ("close", "share"))
    fraction = None if is_blank(share) else number(share.removesuffix("%").strip())
    if fraction is None and not is_blank(share):
        raise DataError(f"In {where}, the share '{share}' is no number; write it as 0.25 or 25%.")
    if not (is_blank(close) or close in (*_YES, *_NO)):
        raise DataError(f"In {where}, close is '{close}'; write true or false.")
    return {
        "looks": _texts(given.get("looks"), where),
        "motion": tuple(split_list(",".join(_texts(given.get("motion"), where)).lower())),
        "close": close in _YES,
        "share": fraction and fraction / (100 if share.endswith("%") else 1),
    }


def is_ethogram_header(keys: list[str]) -> bool:
    return sum(map(bool, keys)) > 1 and any(map(_DESCRIPTION.fullmatch, keys))


def _from_table(path: Path) -> Ethogram:
    file = TableFile(path)
    tables = file.tables(is_ethogram_header) or file.tables(
        lambda keys: any(k in _NAMES for k in keys)
    )
    if not tables and path.suffix.lower() == ".txt" and "\t" not in (text := read_text(path)):
        # MMAction2's label maps have a name on each line, and no header.
        return Ethogram(path.stem, tuple(Behaviour(n.strip()) for n in text.strip().splitlines()))
    if not tables:
        raise DataError(
            f"{path.name} has no ethogram's header; head its columns behaviour and description."
        )
    if len(tables) > 1:
        named = [t for t in tables if column_key(t.sheet) in ("ethogram", "behaviours")]
        if len(named) != 1:
            raise DataError(
                f"{path.name} has several sheets that could be the ethogram "
                f"({some(table.sheet for table in tables)}); name the right one Ethogram."
            )
        tables = named
    return Ethogram(path.stem, _table_behaviours(tables[0]))


def _name_column(table: Table) -> int:
    if (column := table.column(*_NAMES)) is not None:
        return column
    # Under a heading of the team's own, such as `Play Element`, names are short and not repeated.
    candidates = []
    for place, key in enumerate(table.keys):
        cells = [cell for cell in table.cells(place) if not is_blank(cell)]
        words = sum(len(cell.split()) for cell in cells)
        if (
            key
            and not (_DESCRIPTION.fullmatch(key) or _SYNONYM.fullmatch(key) or _OTHER.search(key))
            and len(set(cells)) > 0.8 * len(table.rows)
            and words <= 3 * len(cells)
        ):
            candidates.append(place)
    if len(candidates) != 1:
        raise DataError(f"{table.name} has no clear column of names; head it behaviour.")
    return candidates[0]


def _table_behaviours(table: Table) -> tuple[Behaviour, ...]:
    column = _name_column(table)
    described = [place for place, key in enumerate(table.keys) if _DESCRIPTION.fullmatch(key)]
    aliased = [place for place, key in enumerate(table.keys) if _SYNONYM.fullmatch(key)]
    found: dict[str, tuple[list[str], list[str]]] = {}
    cues: dict[str, dict[str, Any]] = {}
    for row, cells in table.rows:
        texts = _texts([cells[place] for place in described], table.name)
        if not (name := " ".join(cells[column].strip("`").split())):
            if texts:
                raise table.fault(row, "a description has no behaviour; name it.")
            continue
        # A name on several rows has several descriptions.
        descriptions, synonyms = found.setdefault(name, ([], []))
        descriptions += texts
        cues.setdefault(
            name, _cues(dict(zip(table.keys, cells, strict=True)), f"{table.name}, row {row}")
        )
        synonyms += _texts([w for place in aliased for w in split_list(cells[place])], table.name)
    return tuple(
        Behaviour(
            name, tuple(dict.fromkeys(descriptions)), tuple(dict.fromkeys(synonyms)), **cues[name]
        )
        for name, (descriptions, synonyms) in found.items()
    )
