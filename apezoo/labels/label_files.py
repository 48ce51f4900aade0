"""From a file or folder of labels, in any registered format, to Annotations."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from apezoo import registry
from apezoo.errors import ConfigError, DataError, some
from apezoo.ethogram import Ethogram, label_key
from apezoo.files.text import read_json
from apezoo.labels.annotations import Annotations, Problem
from apezoo.labels.ethogram_files import is_ethogram_header, load_ethogram
from apezoo.labels.overlaps import without_overlaps
from apezoo.labels.reader import Reader, Source, usable_readers
from apezoo.video.decoding import is_video

MAX_LABELS = 1000
# Beside the labels, it says where the footage came from.
ORIGIN_FILE = "footage.json"

DataSource = str | Path | Annotations


def read_annotations(
    data: DataSource,
    *,
    videos: str | Path | None = None,
    ethogram: str | Path | Ethogram | None = None,
    modifier: str | int | Sequence[str] | None = None,
    subjects: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    reader: str | None = None,
    classes: Ethogram | None = None,
) -> Annotations:
    """Read labels. What is wrong with their videos is in `.problems`; see `require_usable`.

    `videos` is the folder to look for them in, and `ethogram` gives the behaviours' proper names.
    `modifier` and `subjects` select from a BORIS file, `ignore` leaves behaviours out, and
    `reader` names the format instead of recognising it. A model's `classes` give the names when
    there is no `ethogram`.
    """
    if isinstance(data, Annotations):
        return data
    named = None if ethogram is None else load_ethogram(ethogram)
    source = Source(
        Path(data).expanduser().absolute(),
        None if videos is None else Path(videos).expanduser().absolute(),
        named or classes,
        _several(modifier),
        _several(subjects),
        named or _origin(classes),
    )
    if not source.path.exists():
        raise DataError(f"There is no file or folder {data}; check the path.")
    if source.videos and not source.videos.is_dir():
        raise DataError(f"There is no folder {videos} to look for videos in; check --videos.")
    chosen = registry.find("readers", reader).load()() if reader else _recognise(source)
    for option, flag in (("modifier", "--modifier"), ("subjects", "--subject")):
        if getattr(source, option) and option not in chosen.options:
            raise ConfigError(f"{flag} does not apply to labels such as {data}; leave it out.")
    annotations = chosen.read(source)
    annotations.problems = source.problems + annotations.problems
    _respell(annotations, source.ethogram, chosen.keeps_spelling, _several(ignore))
    _separate(annotations)
    _note_gaps(annotations, source)
    annotations.source = _declared_source(source.folder) or annotations.source
    return annotations


def require_usable(annotations: Annotations) -> None:
    """Refuse data that has a fatal problem. Splitting can find more, so call this after it."""
    for problem in annotations.problems:
        if problem.fatal:
            raise DataError(problem.message)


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


def _recognise(source: Source) -> Reader:
    if is_video(source.path):
        raise DataError(f"{source.path.name} is a video; give the file or folder that labels it.")
    readers, broken = usable_readers()
    for reader in readers:
        if reader.recognises(source):
            return reader
    if source.path.is_dir():
        raise DataError(
            f"{source.path} holds no labels that can be recognised; give a labels table, BORIS "
            f"files, a PanAf folder, or a folder with a folder of videos for each class.{broken}"
        )
    top = some(source.table_file.first_row())
    if not top:
        raise DataError(f"{source.path.name} is empty; add rows of a video and a behaviour.")
    if source.table_file.has(is_ethogram_header):
        raise DataError(
            f"{source.path.name} is an ethogram, and labels no videos; give it with --ethogram, "
            "beside the labels."
        )
    raise DataError(
        f"{source.path.name} starts with {top!r}, which is no known format of labels; "
        f"a table needs columns headed video and behaviour.{broken}"
    )


def _respell(
    annotations: Annotations, ethogram: Ethogram | None, keep: bool, ignore: tuple[str, ...]
) -> None:
    """Give each label its one name, and drop the ignored."""
    written = sorted({*annotations.labels, *(annotations.coded or ())})
    if len(written) > MAX_LABELS:
        raise DataError(
            f"There are {len(written)} different labels ({some(written, 3)}), over the limit of "
            f"{MAX_LABELS}; check that they are behaviours, and not notes or ids."
        )
    names = {name: name if keep else label_key(name) for name in written}
    if ethogram:
        known = {name: found.name for name in written if (found := ethogram.find(name))}
        names |= known
    left_out = _ignored(names, ignore)
    if ethogram and (unknown := {names[name] for name in names.keys() - known - left_out}):
        message = f"The ethogram '{ethogram.name}' lacks {some(sorted(unknown))}; kept as labelled."
        annotations.problems.append(Problem(message))
    spellings = defaultdict(list)
    for name in written:
        spellings[names[name]].append(f"'{name}'")
    for name, forms in spellings.items():
        if len(forms) > 1:
            annotations.problems.append(Problem(f"{some(forms)} are read as one label, {name}."))
    renamed = {
        old: tuple(sorted({names[name] for name in old if name not in left_out}))
        for old in {item.behaviours for item in annotations.items}
    }
    annotations.items = [
        item if new == item.behaviours else replace(item, behaviours=new)
        for item in annotations.items
        if (new := renamed[item.behaviours]) or not item.behaviours
    ]
    if annotations.coded is not None:
        coded = annotations.coded.elements()
        annotations.coded = Counter(names[name] for name in coded if name not in left_out)
    annotations.ethogram = ethogram or annotations.ethogram


def _ignored(names: dict[str, str], ignore: tuple[str, ...]) -> set[str]:
    left_out: set[str] = set()
    for word in ignore:
        meant = {new for old, new in names.items() if word in (old, new)} or {
            new for old, new in names.items() if label_key(word) in map(label_key, (old, new))
        }
        if not meant:
            choices = some(sorted(set(names.values())), 12)
            raise ConfigError(f"There is no label '{word}' to ignore; choose from {choices}.")
        left_out |= {old for old, new in names.items() if new in meant}
    return left_out


def _separate(annotations: Annotations) -> None:
    distinct = set(annotations.items)
    if annotations.coded is None and (repeats := len(annotations.items) - len(distinct)):
        annotations.problems.append(Problem(f"{repeats} repeated labels are counted once."))
    annotations.items = without_overlaps(distinct)
    if annotations.coded is None:
        timed = {item.video for item in distinct if item.seconds}
        given = (item for item in distinct if item.seconds)
        clips = (item for item in annotations.items if not item.seconds)
        coded = Counter(name for item in (*given, *clips) for name in item.behaviours)
        if timed and coded != annotations.counts():
            annotations.coded = coded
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


def _note_gaps(annotations: Annotations, source: Source) -> None:
    # A video with no labels has no part in training, so its absence must not stop it.
    labelled = sorted({item.video for item in annotations.items})
    annotations.videos = {name: annotations.videos[name] for name in labelled}
    if not annotations.labels:
        message = f"{source.path.name} holds no labelled behaviour; label some footage first."
        annotations.problems.append(Problem(message, fatal=True))
    if missing := [name for name, video in annotations.videos.items() if video.path is None]:
        message = (
            f"{len(missing)} of {len(labelled)} labelled videos cannot be found under "
            f"{source.videos or source.folder} ({some(missing, 3)}); name their folder with "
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
