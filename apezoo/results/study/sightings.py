"""Which species were seen where and when, and the tables that camtrapR reads."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from apezoo.results.study.effort import Effort, Station, station_of
from apezoo.results.study.figures import Record
from apezoo.results.study.population import UNNAMED, Clip
from apezoo.results.tally import one_source

DELTAS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400}


class Sightings:
    """A clip starts a new event once its species has been away from that camera for `gap`."""

    def __init__(self, clips: Sequence[Clip], gap: timedelta, effort: Effort) -> None:
        self.clips, self.effort = clips, effort
        self.seen: dict[tuple[Station, str], list[Clip]] = defaultdict(list)
        for clip in clips:
            for species in clip.in_view:
                self.seen[station_of(clip), species].append(clip)
        self.events = {key: _events(found, gap) for key, found in sorted(self.seen.items())}
        self.stations = sorted({station_of(clip) for clip in clips})
        cameras = [camera for _, camera in self.stations]
        moved = len(set(cameras)) < len(cameras)
        self.names = {each: "/".join(each) if moved else each[1] for each in self.stations}

    def in_view(self) -> Iterator[Record]:
        for clip in self.clips:
            for species in clip.in_view:
                yield {
                    "video": clip.name,
                    "recorded_at": clip.recording.when,
                    **_about(station_of(clip), species, [clip]),
                }

    def independent_events(self) -> Iterator[Record]:
        """Every species has a row at every camera, so that absences are zeros."""
        for station in self.stations:
            for species in sorted({species for _, species in self.seen}):
                clips, events = (
                    self.seen.get((station, species), []),
                    self.events.get((station, species), []),
                )
                undated = len(clips) - sum(map(len, events))
                days, within = (
                    self.effort.days(station),
                    sum(self.effort.covers(e[0]) for e in events),
                )
                yield {
                    **_about(station, species, clips),
                    "events": len(events) if events or not undated else None,
                    "clips": len(clips),
                    "undated_clips": undated,
                    "camera_days": days or None,
                    "events_per_camera_day": within / days
                    if days and (events or not undated)
                    else None,
                    "basis": "uncorrected",
                }

    def records(self) -> Iterator[Record]:
        for (station, species), events in self.events.items():
            starts = [_start(event[0]) for event in events]
            for event, before, start in zip(events, starts[:1] + starts, starts, strict=False):
                since = (start - before).total_seconds()
                doing = (c for c in event if species in (c.study_species or {UNNAMED}))
                yield {
                    "Station": self.names[station],
                    "Species": species,
                    "DateTimeOriginal": start.isoformat(" "),
                    "Date": start.date().isoformat(),
                    "Time": start.time().isoformat(),
                    **{f"delta.time.{unit}": since / size for unit, size in DELTAS.items()},
                    "Directory": event[0].path.parent.as_posix(),
                    "FileName": event[0].path.name,
                    "n_images": len(event),
                    "behaviours": "; ".join(sorted({n for c in doing for n in c.tally.bouts})),
                    **_about(station, species, event),
                }

    def operation(self) -> Iterator[Record]:
        """Pauses between a camera's deployments are what camtrapR calls problems."""
        for station, periods in sorted(self.effort.periods.items()):
            row: Record = {"Station": self.names[station], "site": station[0]}
            row |= {"Setup_date": str(periods[0][0]), "Retrieval_date": str(periods[-1][1])}
            for number, ((_, stop), (start, _)) in enumerate(pairwise(periods), 1):
                row |= {f"Problem{number}_from": str(stop), f"Problem{number}_to": str(start)}
            yield row


def _start(clip: Clip) -> datetime:
    return clip.recording.recorded_at or datetime.min


def _events(clips: Sequence[Clip], gap: timedelta) -> list[list[Clip]]:
    events: list[list[Clip]] = []
    end = datetime.min
    for clip in sorted((clip for clip in clips if clip.recording.recorded_at), key=_start):
        if not events or not gap or _start(clip) - end >= gap:
            events.append([])
        events[-1].append(clip)
        end = max(end, _start(clip) + timedelta(seconds=clip.tally.footage))
    return events


def _about(station: Station, species: str, clips: Sequence[Clip]) -> Record:
    counts = [count for clip in clips if (count := clip.in_view[species])]
    return {
        "site": station[0],
        "camera": station[1],
        "species": species,
        "most_in_view": max(counts, default=None if clips else 0),
        "source": one_source(source for clip in clips for source in clip.tally.sources),
    }
