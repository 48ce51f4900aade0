"""Results as ELAN files."""

import mimetypes
import os
from collections import defaultdict
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from apezoo import Results, Writer
from apezoo.plugin_api import Answer, Bout, Export
from apezoo_plugins.formats.writer_helpers import (
    each_answer,
    file_stems,
    maker,
    notice,
    rounded_bouts,
    subject_names,
)

SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
TYPE = "behaviour"


class ElanWriter(Writer):
    """A file for each video, with a tier for each animal. Unreviewed bouts have their own tiers."""

    def write(self, results: Results, scratch: Path, export: Export) -> None:
        stems = file_stems(results.names)
        for answer in each_answer(results):
            if answer.status != "failed":
                name = f"{stems[answer.video.name]}.eaf"
                document = _document(answer, notice(results), (export.path / name).parent)
                indent(document)
                (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                ElementTree(document).write(scratch / name, "UTF-8", xml_declaration=True)


def _document(answer: Answer, remark: str, folder: Path) -> Element:
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    document = Element(
        "ANNOTATION_DOCUMENT", SCHEMA, AUTHOR="", DATE=now, FORMAT="3.0", VERSION="3.0"
    )
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    _add_media(header, answer.video.path.absolute(), folder)
    order, subjects = SubElement(document, "TIME_ORDER"), subject_names(answer)
    tiers = _tiers(rounded_bouts(answer), subjects)
    edges = {edge for bouts in tiers.values() for bout in bouts for edge in _edges(bout)}
    slots: dict[int, list[str]] = {edge: [] for edge in sorted(edges)}
    count = 0
    for name, bouts in tiers.items():
        tier = SubElement(document, "TIER", LINGUISTIC_TYPE_REF=TYPE, TIER_ID=name)
        if bouts[0].track:
            tier.set("PARTICIPANT", subjects[bouts[0].track])
        if not bouts[0].reviewed:
            tier.set("ANNOTATOR", maker(answer.model))
        for bout in bouts:
            count += 1
            ids = {"ANNOTATION_ID": f"a{count}"}
            for side, edge in enumerate(_edges(bout), 1):
                ids[f"TIME_SLOT_REF{side}"] = f"ts{2 * count + side - 2}"
                slots[edge].append(ids[f"TIME_SLOT_REF{side}"])
            aligned = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ids)
            SubElement(aligned, "ANNOTATION_VALUE").text = bout.behaviour
    for edge, names in slots.items():
        for name in names:
            SubElement(order, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(edge))
    species = {f"species of {subjects[a.id]}": a.species for a in answer.lanes if a.tracked}
    for name, text in {"lastUsedAnnotationId": str(count), "notice": remark, **species}.items():
        if text:
            SubElement(header, "PROPERTY", NAME=name).text = text
    SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=TYPE, TIME_ALIGNABLE="true")
    return document


def _add_media(header: Element, video: Path, folder: Path) -> None:
    kind = mimetypes.guess_type(video.name)[0] or ""
    media = SubElement(header, "MEDIA_DESCRIPTOR")
    # ELAN writes paths as they are, without the escapes of an address.
    media.set("MEDIA_URL", f"file:///{video.as_posix().lstrip('/')}")
    media.set("MIME_TYPE", kind if kind.startswith("video/") else "video/*")
    if video.drive == folder.drive:
        media.set("RELATIVE_MEDIA_URL", f"./{Path(os.path.relpath(video, folder)).as_posix()}")


def _edges(bout: Bout) -> tuple[int, int]:
    """ELAN has no instants, so a point event lasts a millisecond."""
    start = round(1000 * bout.start)
    return start, max(round(1000 * bout.end), start + 1)


def _tiers(bouts: list[Bout], subjects: dict[str, str]) -> dict[str, list[Bout]]:
    groups = defaultdict(list)
    for bout in bouts:
        groups[subjects[bout.track] or "whole frame", bout.reviewed].append(bout)
    tiers = defaultdict(list)
    for (subject, reviewed), own in groups.items():
        # A tier's annotations may not overlap, so those that would get a tier for each behaviour.
        overlap = any(a[1] > b[0] for a, b in pairwise(sorted(map(_edges, own))))
        for bout in own:
            name = f"{subject}: {bout.behaviour}" if overlap else subject
            tiers[name if reviewed else f"{name} (predicted)"].append(bout)
    return tiers
