"""When each camera was running, by the user's table."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from apezoo.results.study.population import Clip

Period = tuple[datetime, datetime]
Station = tuple[str, str]


def station_of(clip: Clip) -> Station:
    return clip.recording.site, clip.recording.camera


class Effort:
    def __init__(self, clips: Iterable[Clip]) -> None:
        found = defaultdict(set)
        for (site, camera), rows in {
            (station_of(c), tuple(c.recording.deployments)) for c in clips
        }:
            for row in rows:
                if row.start and row.end and row.site in ("", site) and row.camera in ("", camera):
                    found[site, camera].add((row.start, row.end))
        self.periods = {station: _joined(periods) for station, periods in found.items()}

    def days(self, station: Station) -> float:
        periods = self.periods.get(station, ())
        return sum((end - start) / timedelta(days=1) for start, end in periods)

    def covers(self, clip: Clip) -> bool:
        """A clip with no date is taken to lie within its camera's dates."""
        moment, station = clip.recording.recorded_at, station_of(clip)
        return self.days(station) > 0 and (
            moment is None
            or any(
                start.date() <= moment.date() <= end.date() for start, end in self.periods[station]
            )
        )


def _joined(periods: Iterable[Period]) -> list[Period]:
    joined: list[Period] = []
    for start, end in sorted(periods):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
