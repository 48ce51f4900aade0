"""The tiers in an .eaf file."""

import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from apezoo.plugin_api import DataError, is_video, read_xml
from apezoo_plugins.formats.elan.tiers import Annotation, Tier

Span = tuple[float, float]


def eaf_tiers(path: Path) -> list[Tier]:
    root = read_xml(path)
    header = root.find("HEADER")
    if root.tag != "ANNOTATION_DOCUMENT" or header is None:
        raise DataError(f"{path.name} is no ELAN file; open and save it in ELAN.")
    if (unit := header.get("TIME_UNITS", "milliseconds")) != "milliseconds":
        raise DataError(f"{path.name} counts time in {unit}; open and save it in ELAN.")
    vocabularies = {
        each.get("LINGUISTIC_TYPE_ID"): each.get("CONTROLLED_VOCABULARY_REF", "")
        for each in root.findall("LINGUISTIC_TYPE")
    }
    tiers = []
    try:
        video, origin = _video(header, path)
        spans = _spans(root, origin)
        for element in root.findall("TIER"):
            kind = element.get("LINGUISTIC_TYPE_REF", "")
            about = element.get("PARTICIPANT", "").strip(), kind, vocabularies.get(kind, "")
            tiers.append(Tier(path.name, video, element.attrib["TIER_ID"].strip(), *about))
            for each in element.findall("ANNOTATION/*"):
                value = (each.findtext("ANNOTATION_VALUE") or "").strip()
                tiers[-1].annotations.append(Annotation(value, spans[each.attrib["ANNOTATION_ID"]]))
    except (KeyError, ValueError, OverflowError) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        raise DataError(
            f"{path.name} is not as ELAN saves it ({reason}); open and save it in ELAN."
        ) from None
    return tiers


def media_path(address: str) -> str:
    """ELAN writes `file:///D:/a b.mp4` with no escapes, but programs that write for it use them."""
    return unquote(re.sub(r"^file:(/+(?=\w:)|//(?=/))?", "", address.strip()))


def _video(header: Element, path: Path) -> tuple[str, int]:
    """The first linked video, and the millisecond of it at which the annotations' clock starts."""
    for media in header.findall("MEDIA_DESCRIPTOR"):
        whole, relative = (
            media_path(media.get(k, "")) for k in ("MEDIA_URL", "RELATIVE_MEDIA_URL")
        )
        if media.get("MIME_TYPE", "").startswith("video") or is_video(Path(whole or relative)):
            origin = int(media.get("TIME_ORIGIN") or 0)
            beside = path.parent / relative
            return (str(beside) if relative and _exists(beside) else whole or relative), origin
    return path.stem, 0


def _exists(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False


def _spans(root: Element, origin: int) -> dict[str, Span | None]:
    slots = {
        slot.attrib["TIME_SLOT_ID"]: (int(time) + origin) / 1000 if time else None
        for slot in root.findall("TIME_ORDER/TIME_SLOT")
        for time in [slot.get("TIME_VALUE")]
    }
    spans: dict[str, Span | None] = {}
    parents = {}
    for each in root.findall("TIER/ANNOTATION/*"):
        if (name := each.attrib["ANNOTATION_ID"]) in spans or name in parents:
            raise ValueError(f"two annotations are called {name}")
        if each.tag == "REF_ANNOTATION":
            parents[name] = each.attrib["ANNOTATION_REF"]
            continue
        start, end = (slots[each.attrib[f"TIME_SLOT_REF{side}"]] for side in (1, 2))
        spans[name] = None if start is None or end is None else (start, end)
    # An annotation on a symbolic tier lasts as long as the one that it describes.
    for name in list(parents):
        chain = [name]
        while chain[-1] not in spans:
            chain.append(parents.pop(chain[-1]))
        spans |= dict.fromkeys(chain, spans[chain[-1]])
    return spans
