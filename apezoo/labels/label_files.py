"""From files and folders of labels, in any registered formats, to Annotations."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from apezoo import registry
from apezoo.errors import ConfigError, DataError, some
from apezoo.ethogram import NONE_OF_THESE, Ethogram, label_key
from apezoo.files.tables import column_key
from apezoo.files.text import read_json
from apezoo.labels.annotations import Annotations, Item, Problem
from apezoo.labels.combining import combine
from apezoo.labels.ethogram_files import load_ethogram
from apezoo.labels.overlaps import without_overlaps
from apezoo.labels.reader import TIME_UNITS, Reader, Source, column_choices
from apezoo.labels.recognition import readings
from apezoo.labels.spelling import respell
from apezoo.labels.uncoded_time import fill_gaps

# Beside the labels, it says where the footage came from.
ORIGIN_FILE = "footage.json"
_FLAGS = {
    "modifier": "--modifier",
    "subjects": "--subject",
    "tiers": "--tier",
    "time_unit": "--time-unit",
}

DataSource = str | Path | Sequence[str | Path] | Annotations


def read_annotations(
    data: DataSource,
    *,
    videos: str | Path | None = None,
    ethogram: str | Path | Ethogram | None = None,
    columns: str | Sequence[str] | Mapping[str, str] | None = None,
    time_unit: str | None = None,
    gaps: str | None = None,
    tiers: str | Sequence[str] | None = None,
    modifier: str | int | Sequence[str] | None = None,
    subjects: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    reviewed: bool = False,
    reader: str | None = None,
    classes: Ethogram | None = None,
) -> Annotations:
    """Read labels. What is wrong with their videos is in `.problems`; see `require_usable`.

    The options are those of `apezoo check`, and `columns` may be a mapping from role to heading.
    A model's `classes` give the names when there is no `ethogram`. Where several paths overlap,
    coding wins over corrections, and then the later path.
    """
    if isinstance(data, Annotations):
        return data
    if time_unit not in (None, *TIME_UNITS):
        raise ConfigError(f"There is no time unit '{time_unit}'; choose from {some(TIME_UNITS)}.")
    if gaps not in (None, "none", "unwatched"):
        raise ConfigError(f"Gaps cannot be '{gaps}'; choose none or unwatched.")
    named = None if ethogram is None else load_ethogram(ethogram)
    paths = _paths(data)
    asked = Source(
        paths[0],
        None if videos is None else Path(videos).expanduser().absolute(),
        named or classes,
        _several(modifier),
        _several(subjects),
        named or _origin(classes),
        tiers=_several(tiers),
        columns=column_choices(columns if isinstance(columns, Mapping) else _several(columns)),
        time_unit=time_unit,
        reviewed=reviewed,
        alone=len(paths) == 1,
    )
    if asked.videos and not asked.videos.is_dir():
        raise DataError(f"There is no folder {videos} to look for videos in; check --videos.")
    found = [each for path in paths[::-1] for each in readings(replace(asked, path=path), reader)]
    found.sort(key=lambda each: each[0].corrects)
    for option, flag in _FLAGS.items():
        if getattr(asked, option) and not any(option in each.options for each, _ in found):
            raise ConfigError(
                f"{flag} does not apply to labels such as {paths[0].name}; leave it out."
            )
    if NONE_OF_THESE in map(label_key, _several(ignore)):
        gaps = "unwatched"
    parts = [_read(chosen, source, gaps) for chosen, source in found]
    _require_named_columns(asked)
    keeping = [(part, each.keeps_spelling) for part, (each, _) in zip(parts, found, strict=True)]
    of_spelling = respell(keeping, asked.ethogram, _several(ignore))
    titles = (some((path.name for path in each.files or [each.path]), 3) for _, each in found)
    annotations = combine(list(zip(titles, parts, strict=True)))
    annotations.problems = asked.problems + annotations.problems + of_spelling
    annotations.columns = asked.taken
    _separate(annotations)
    multi_label = any(each and each.multi_label for each in (annotations, named, classes))
    fill_gaps(annotations, classes, multi_label)
    if known := asked.ethogram or annotations.ethogram:
        annotations.ethogram = annotations.marked(known)
    _note_absences(annotations, asked, paths)
    return annotations


def require_usable(annotations: Annotations) -> None:
    """Refuse data that has a fatal problem. Splitting can find more, so call this after it."""
    for problem in annotations.problems:
        if problem.fatal:
            raise DataError(problem.message)


def _paths(data: str | Path | Sequence[str | Path]) -> list[Path]:
    given = [data] if isinstance(data, str | os.PathLike) else list(data)
    if not given:
        raise ConfigError("No labels are given; name a file or folder of them.")
    for each in given:
        if not Path(each).expanduser().exists():
            raise DataError(f"There is no file or folder {each}; check the path.")
    return list(dict.fromkeys(Path(each).expanduser().absolute() for each in given))


def _several(names: str | int | Sequence[str] | None) -> tuple[str, ...]:
    return (str(names),) if isinstance(names, str | int) else tuple(map(str, names or ()))


def _origin(classes: Ethogram | None) -> Ethogram | None:
    """The named ethogram that a model's classes came from; bare names have no order to trust."""
    if classes is None or not classes.multi_label or classes.name == "custom":
        return None
    if any(each.name == classes.name for each in registry.components("ethograms")):
        whole = load_ethogram(classes.name)
        if [name for name in whole.labels if name in classes.labels] == classes.labels:
            return whole
    return classes


def _read(reader: Reader, source: Source, gaps: str | None) -> Annotations:
    annotations = reader.read(source)
    annotations.source = _declared_source(source.folder) or annotations.source
    if gaps == "unwatched":
        annotations.watched, annotations.observed = {}, []
    elif gaps == "none" and not (annotations.observed or reader.corrects):
        timed = {item.video for item in annotations.items if item.seconds and not item.track}
        annotations.watched = {name: annotations.videos[name] for name in sorted(timed)}
        annotations.observed = [Item(name, ()) for name in annotations.watched]
    return annotations


def _require_named_columns(asked: Source) -> None:
    for role, headings in asked.columns.items():
        taken = {column_key(h) for roles in asked.taken.values() for h in roles.get(role, ())}
        if unused := [heading for heading in headings if column_key(heading) not in taken]:
            others = {
                h: None for roles in asked.taken.values() for hs in roles.values() for h in hs
            }
            cure = f"choose from {some(others, 12)}" if others else "leave --column out"
            raise ConfigError(f"No column '{unused[0]}' can be read as the {role}; {cure}.")


def _separate(annotations: Annotations) -> None:
    annotations.events = list(dict.fromkeys(annotations.items))
    if repeats := len(annotations.items) - len(annotations.events):
        annotations.problems.append(Problem(f"{repeats} repeated labels are counted once."))
    nameless = {replace(item, subject="") if item.subject else item for item in annotations.events}
    annotations.items = without_overlaps(nameless)
    cut = Counter(name for item in annotations.items for name in item.behaviours)
    if annotations.coded == cut and not annotations.observed:
        annotations.coded = None
    mixed = [item for item in annotations.items if len(item.behaviours) != 1]
    if mixed and not annotations.multi_label:
        annotations.multi_label = True
        if len(mixed) < 0.05 * len(annotations.items):
            first = mixed[0]
            when = f" at {first.seconds[0]:g} s" if first.seconds else ""
            message = (
                f"The data is multi-label because of {len(mixed)} of {len(annotations.items)} "
                f"items, such as {first.video}{when} ({some(first.behaviours) or 'no behaviour'})."
            )
            annotations.problems.append(Problem(message))


def _note_absences(annotations: Annotations, asked: Source, paths: list[Path]) -> None:
    # A video with no labels has no part in training, so its absence must not stop it.
    labelled = sorted({item.video for item in annotations.items})
    annotations.videos = {name: annotations.videos[name] for name in labelled}
    if skipped := +asked.unreviewed:
        cure = (
            f"{skipped.total()} of apezoo's own predictions in {some(skipped, 3)} are left out as "
            "unreviewed; mark those that you check, or add --reviewed if you have checked them all."
        )
    else:
        cure = "label some footage first."
    if not any(item.behaviours for item in annotations.events):
        message = f"{some(path.name for path in paths)} holds no labelled behaviour; {cure}"
        annotations.problems.append(Problem(message, fatal=True))
    elif skipped:
        annotations.problems.append(Problem(cure))
    if missing := [name for name, video in annotations.videos.items() if video.path is None]:
        folders = dict.fromkeys(replace(asked, path=path).folder for path in paths)
        message = (
            f"{len(missing)} of {len(labelled)} labelled videos cannot be found under "
            f"{asked.videos or some(folders, 3)} ({some(missing, 3)}); name their folder with "
            "--videos, or mend the names."
        )
        annotations.problems.append(Problem(message, fatal=True))


def _declared_source(folder: Path) -> str:
    """The labels may be in `annotations/train`, two folders below the declaration."""
    roots = [part.parent for part in (folder, folder.parent) if part.name == "annotations"]
    for root in (folder, *roots):
        with suppress(DataError):
            if read_json(root / ORIGIN_FILE).get("generated") is True:
                return "generated"
    return ""
