"""The behaviours that people have observed in a Camtrap DP package's videos."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

from apezoo import Annotations, Reader
from apezoo.plugin_api import (
    Item,
    Source,
    Table,
    Video,
    is_blank,
    is_video,
    label_key,
    read_json,
    some,
    walk,
)
from apezoo_plugins.formats.camtrap.media import MEDIA_COLUMNS, Medium, match_media, medium_of
from apezoo_plugins.formats.camtrap.package import DESCRIPTOR, Package

COLUMNS = ("deploymentID", "eventStart", "eventEnd", "behavior")
_KEYS = ("mediaid", "behaviour", "classificationmethod", "individualid", "observationtags")
# apezoo's own export keeps the fractions of a second, which eventStart and eventEnd cannot hold.
_EXACT = re.compile(r"startSeconds:(\d+\.?\d*)\|endSeconds:(\d+\.?\d*)")


class Camtrap(Reader):
    priority = 25
    suffixes = (DESCRIPTOR, "deployments.csv", "media.csv", "observations.csv")

    def recognises(self, source: Source) -> bool:
        file = source.path.with_name(DESCRIPTOR)
        if not (source.path.name.lower() in self.suffixes and file.is_file()):
            return False
        return "observations" in str(read_json(file).get("resources"))

    def read(self, source: Source) -> Annotations:
        annotations = Annotations({}, [])
        for folder in dict.fromkeys(path.parent for path in source.files):
            _Reading(Package(folder), source).add_to(annotations)
        return annotations


class _Reading:
    def __init__(self, package: Package, source: Source) -> None:
        self.source = source
        self.observations = package.table("observations", COLUMNS)
        table = package.table("media", MEDIA_COLUMNS)
        self.media = {
            each.id: each for each in (medium_of(table, n) for n in range(len(table.rows)))
        }
        self.videos = _videos(package, table, source)
        self.timelines: dict[str, list[Medium]] = defaultdict(list)
        for medium in sorted(self.media.values(), key=lambda medium: medium.start):
            self.timelines[medium.deployment].append(medium)

    def add_to(self, annotations: Annotations) -> None:
        table, source = self.observations, self.source
        photographed: Counter[str] = Counter()
        of_media, of_events = list[Item](), list[Item]()
        columns = (table.cells(table.column(key)) for key in _KEYS)
        for (row, cells), media, behaviour, method, subject, tags in zip(
            table.rows, *columns, strict=True
        ):
            if is_blank(behaviour):
                continue
            if method.lower() == "machine" and not source.reviewed:
                source.unreviewed[table.name] += 1
                continue
            labels = tuple(name.strip() for name in behaviour.split("|") if name.strip())
            placed = self._placed(row, cells, "" if is_blank(media) else media, tags)
            items = [
                Item(
                    self.videos[m.id].name,
                    labels,
                    span,
                    subject="" if is_blank(subject) else subject,
                )
                for m, span in placed
                if m.id in self.videos
            ]
            (of_events if is_blank(media) else of_media).extend(items)
            photographed.update(() if items else labels)
        # An event repeats what its media show, but less exactly.
        exact = {item.video for item in of_media}
        annotations.items += of_media + [item for item in of_events if item.video not in exact]
        annotations.videos |= {video.name: video for video in self.videos.values()}
        if photographed:
            counts = some(f"{name} {count}" for name, count in photographed.most_common())
            source.note(f"{table.name}: observations that are of no video are left out: {counts}.")

    def _placed(
        self, row: int, cells: list[str], media: str, tags: str
    ) -> list[tuple[Medium, tuple[float, float] | None]]:
        """Its media, each with the seconds that it covers, or None for all."""
        table = self.observations
        deployment, *stamps = (cells[table.header.index(name)] for name in COLUMNS[:3])
        start, end = (_moment(stamp, table, row) for stamp in stamps)
        if end < start:
            raise table.fault(row, "the observation ends before it starts; mend it.")
        if not media:
            timeline = self.timelines[deployment]
            first = bisect_left(timeline, start, key=lambda medium: medium.start)
            within = timeline[first : bisect_right(timeline, end, key=lambda medium: medium.start)]
            return [(each, None) for each in within]
        if (medium := self.media.get(media)) is None:
            raise table.fault(row, f"the media table has no mediaID '{media}'; add it.")
        if exact := _EXACT.search(tags):
            return [(medium, (float(exact[1]), float(exact[2])))]
        begins, ends = ((each - medium.start).total_seconds() for each in (start, end))
        if begins <= -1:
            raise table.fault(row, "it starts before its media file does; mend the time or zone.")
        # Most tools give a whole file's observation the file's own time at both ends.
        return [(medium, None if ends <= 0 else (max(begins, 0), ends))]


def _moment(stamp: str, table: Table, row: int) -> datetime:
    try:
        if (moment := datetime.fromisoformat(stamp)).tzinfo:
            return moment
    except ValueError:
        pass
    raise table.fault(row, f"'{stamp}' is no time with a zone; write it as 2024-05-30T04:57:37Z.")


def _videos(package: Package, media: Table, source: Source) -> dict[str, Video]:
    """By mediaID. A camera's place is its group, so that its deployments stay together."""
    root = source.videos or package.folder
    on_disk = match_media(media, {name: root / name for name in walk(root)})
    paths = {medium.id: root / name for name, medium in on_disk.items()}
    deployments = package.table("deployments", ["deploymentID"])
    keys = ("deploymentid", "locationid", "locationname")
    rows = zip(*(deployments.cells(deployments.column(key)) for key in keys), strict=True)
    places = {
        own: next(n for n in (*names, own) if n == own or not is_blank(n)) for own, *names in rows
    }
    facts = ("mediaid", "deploymentid", "filepath", "filename", "filemediatype")
    videos = {}
    for own, deployment, path, name, kind in zip(
        *(media.cells(media.column(k)) for k in facts), strict=True
    ):
        if kind.startswith("video") or (is_blank(kind) and is_video(Path(name or path))):
            found, top = paths.get(own), source.videos or source.folder
            title = found.relative_to(top).as_posix() if found else f"{deployment}/{name or path}"
            videos[own] = Video(title, found, label_key(places.get(deployment, deployment)))
    return videos
