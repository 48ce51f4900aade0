"""Behaviours from the chosen tiers of ELAN's files and exports."""

import os
import re
from collections import Counter, defaultdict
from pathlib import Path

from apezoo import Annotations, Reader
from apezoo.plugin_api import (
    TABLE_SUFFIXES,
    ConfigError,
    DataError,
    Item,
    Source,
    Video,
    column_key,
    is_blank,
    some,
    split_list,
)
from apezoo_plugins.formats.elan.eaf_files import eaf_tiers
from apezoo_plugins.formats.elan.tab_exports import export_tiers, is_export
from apezoo_plugins.formats.elan.tiers import Tier
from apezoo_plugins.formats.table.headings import name_camera

# ELAN has no instants, so a point event is the shortest annotation that it allows.
POINT_S = 0.0015


class Elan(Reader):
    priority = 5
    options = ("tiers", "time_unit")
    suffixes = (".eaf", *TABLE_SUFFIXES)

    def recognises(self, source: Source) -> bool:
        if source.path.suffix.lower() in TABLE_SUFFIXES:
            # With its times named, an export is read as any other table.
            return "start" not in source.columns and is_export(source.table_file)
        return _is_eaf(source.path)

    def read(self, source: Source) -> Annotations:
        saved = [tier for path in source.files if _is_eaf(path) for tier in _tiers(path, source)]
        exported = [t for path in source.files if not _is_eaf(path) for t in _tiers(path, source)]
        found = source.find_videos(tier.video for tier in (*saved, *exported))
        # A file is never older than an export of it.
        own = {_identity(found[tier.video]) for tier in saved}
        tiers = saved + [tier for tier in exported if _identity(found[tier.video]) not in own]
        chosen = _chosen(tiers, source)
        annotations = Annotations({video.name: video for video in found.values()}, [])
        by_file: dict[tuple[str, str], list[Tier]] = defaultdict(list)
        for tier in tiers:
            by_file[tier.file, found[tier.video].name].append(tier)
        for (file, video), members in by_file.items():
            _add(annotations, video, members, chosen, source)
            taken = source.taken.setdefault(file, {})
            taken["behaviour"] = list(dict.fromkeys(t.name for t in members if t.name in chosen))
            values = {column_key(t.name): {each.value for each in t.annotations} for t in members}
            constant = {key: min(said) for key, said in values.items() if len(said) == 1}
            key = name_camera(annotations.videos[video], constant, source.columns.get("camera", ()))
            taken["camera"] = [t.name for t in members if column_key(t.name) == key]
            used = {*chosen, *taken["camera"]}
            taken["unread"] = [t.name for t in members if t.annotations and t.name not in used]
            source.taken[file] = {role: names for role, names in taken.items() if names}
        return annotations


def _identity(video: Video) -> object:
    return video.path or re.sub(r".*/|\.[A-Za-z]\w{1,3}$", "", video.name)


def _is_eaf(path: Path) -> bool:
    return path.suffix.lower() == ".eaf"


def _tiers(path: Path, source: Source) -> list[Tier]:
    tiers = eaf_tiers(path) if _is_eaf(path) else export_tiers(path, source)
    names = {name: _short(name, path, source) for name in {tier.video for tier in tiers}}
    for tier in tiers:
        tier.video = names[tier.video]
    return tiers


def _short(video: str, path: Path, source: Source) -> str:
    root, whole = source.videos or source.folder, Path(os.path.normpath(video))
    if whole.is_relative_to(root):
        return whole.relative_to(root).as_posix()
    return source.name_in(path, video)


def _chosen(tiers: list[Tier], source: Source) -> set[str]:
    """The tiers of behaviours. A tier may hold anything, so few are taken unasked."""
    if not source.reviewed:
        for tier in filter(lambda tier: tier.predicted, tiers):
            source.unreviewed[tier.file] += len(tier.annotations)
    usable = [tier for tier in tiers if source.reviewed or not tier.predicted]
    sizes: Counter[str] = Counter()
    for tier in usable:
        sizes[tier.name] += len(tier.annotations)
    offered = some((f"'{name}' ({size})" for name, size in sizes.most_common() if size), 40)
    if wanted := source.tiers or source.columns.get("behaviour", ()):
        chosen = set()
        for word in wanted:
            pattern = ".*".join(map(column_key, re.split(r"\*+", word)))
            names = {word} & sizes.keys() or {
                n for n in sizes if re.fullmatch(pattern, column_key(n))
            }
            if not names and usable and source.tiers:
                raise ConfigError(f"There is no tier '{word}'; choose from {offered}.")
            chosen |= names
        if chosen:
            return chosen
    for pattern in ("behaviours?", "gestures?"):
        if named := {tier.name for tier in usable if re.fullmatch(pattern, column_key(tier.name))}:
            break
    if named := named | {tier.name for tier in usable if column_key(tier.kind) == "behaviour"}:
        return named
    if len(+sizes) > 1:
        raise DataError(
            f"{tiers[0].file} has several tiers; name each that holds behaviours with --tier, "
            f"from {offered}."
        )
    return set(+sizes)


def _add(
    annotations: Annotations, video: str, tiers: list[Tier], chosen: set[str], source: Source
) -> None:
    """One file's labels of one video."""
    own = [tier for tier in tiers if tier.name in chosen]
    before, untimed = len(annotations.items), 0
    for tier in own:
        for value, seconds in tier.annotations:
            if seconds is None:
                untimed += 1
            elif not 0 <= seconds[0] <= seconds[1]:
                raise DataError(
                    f"In {tier.file}, '{value}' at {seconds[0]:g} s has no length; mend it."
                )
            elif is_blank(value):
                annotations.unsure.append(Item(video, (), seconds))
            else:
                start, end = seconds
                known = source.ethogram and source.ethogram.find(value)
                labels = (value,) if known else tuple(split_list(value))
                span = start, start if end - start < POINT_S else end
                subject = tier.participant or (tier.name if len(chosen) > 1 else "")
                annotations.items.append(Item(video, labels, span, subject=subject))
    if untimed:
        source.note(
            f"{tiers[0].file}: {untimed} annotations with no time of their own are left out."
        )
    # Another tier with the same vocabulary is the same behaviour in another animal.
    vocabularies = {tier.vocabulary for tier in own} - {""}
    for tier in tiers:
        if tier.name not in chosen and tier.vocabulary in vocabularies:
            annotations.unsure += [Item(video, (), each.seconds) for each in tier.annotations]
    unchecked = any(t.predicted and t.annotations and t.name not in chosen for t in tiers)
    if len(annotations.items) > before and not (untimed or unchecked):
        annotations.observed.append(Item(video, ()))
        annotations.watched[video] = annotations.videos[video]
