"""Time budgets and event rates for groups of clips, corrected where the sample allows."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from apezoo.results.study.effort import Effort, station_of
from apezoo.results.study.estimator import Amounts, Estimate, corrected
from apezoo.results.study.population import Clip
from apezoo.results.tally import Tally, one_source

# Sampled clips with animals that a group needs for figures of its own.
FEWEST_SAMPLED = 5

Record = dict[str, object]

LEVELS: dict[str, Callable[[Clip], Record]] = {
    "study": lambda clip: {},
    "site": lambda clip: {"site": clip.recording.site},
    "camera": lambda clip: {"site": clip.recording.site, "camera": clip.recording.camera},
    "hour": lambda clip: {"hour": getattr(clip.recording.time_of_day, "hour", None)},
}


class Group:
    """The clips of one site, camera or hour, or all of them."""

    def __init__(self, level: str, clips: Sequence[Clip]) -> None:
        self.level, self.clips = level, clips
        self.key = LEVELS[level](clips[0])
        self.stations = sorted({station_of(clip) for clip in clips})
        roles = np.array([clip.role for clip in clips])
        self.known = roles == "known"
        self.weights = np.array([clip.weight for clip in clips])
        if self.weights.any():
            self.weights *= (~self.known).sum() / self.weights.sum()
        self.observed = self.each(lambda tally: tally.observed)
        busy = ((self.weights > 0) & (sum(self.observed) > 0)).sum()
        enough = busy >= FEWEST_SAMPLED or "undrawn" not in roles
        self.correctable = enough and "unsampled" not in roles
        numbers = {station: number for number, station in enumerate(self.stations)}
        self.cameras = np.array([numbers[station_of(clip)] for clip in clips])
        self.facts: Record = {
            "clips": len(clips),
            "cameras": len(self.stations),
            "sampled_clips": int(np.count_nonzero(self.weights)),
            "species": "; ".join(sorted(set().union(*(clip.study_species for clip in clips)))),
            "source": one_source(source for clip in clips for source in clip.tally.sources),
        }

    def each(self, value: Callable[[Tally], float]) -> list[np.ndarray]:
        """By the one answer, and by the model alone."""
        return [
            np.array([value(clip.tally) for clip in self.clips], float),
            np.array([value(clip.model) for clip in self.clips], float),
        ]

    def estimate(
        self,
        amounts: Sequence[np.ndarray],
        times: Sequence[np.ndarray],
        is_share: bool = False,
        efforts: np.ndarray | None = None,
    ) -> Estimate | None:
        if not self.correctable:
            return None
        truth, model = map(Amounts, amounts, times)
        return corrected(
            truth,
            model,
            self.weights,
            self.known,
            is_share=is_share,
            cameras=self.cameras if self.level == "site" else None,
            efforts=efforts,
        )


def groups(clips: Sequence[Clip], level: str) -> list[Group]:
    members = defaultdict(list)
    for clip in clips:
        members[*((value is None, value) for value in LEVELS[level](clip).values())].append(clip)
    return [Group(level, members[key]) for key in sorted(members)]


def budget(group: Group, kinds: Mapping[str, str], precision: float) -> Iterator[Record]:
    unsure = sum(clip.tally.unsure for clip in group.clips)
    spent = {
        name: group.each(lambda tally, name=name: tally.seconds.get(name, 0))  # type: ignore[misc]
        for name, kind in kinds.items()
        if kind != "point"
    }
    estimates = [group.estimate(each, group.observed, is_share=True) for each in spent.values()]
    if np.allclose(np.sum([*spent.values()], 0), group.observed, atol=0.01):
        estimates = _adding_up(estimates)
    for (name, seconds), estimate in zip(spent.items(), estimates, strict=True):
        yield {
            **group.key,
            "behaviour": name,
            **_figure("share", estimate, seconds, [each.sum() for each in group.observed]),
            "seconds": seconds[0].sum(),
            "observed_s": group.observed[0].sum(),
            "unsure_s": unsure,
            "more_clips": estimate and estimate.clips_for(precision),
            **group.facts,
        }


def _adding_up(estimates: list[Estimate | None]) -> list[Estimate | None]:
    """Behaviours that divide the time between them are estimated apart, and may miss 100%."""
    whole = sum(each.value for each in estimates if each) or 1
    return [
        each and each._replace(value=min(max(each.value / whole, each.low), each.high))
        for each in estimates
    ]


def rates(group: Group, kinds: Mapping[str, str], effort: Effort) -> Iterator[Record]:
    hours = [observed / 3600 for observed in group.observed]
    days = np.array([effort.days(station) for station in group.stations])
    running = np.array([effort.covers(clip) for clip in group.clips])
    # Days cannot be shared out among hours.
    daily = days.any() and group.level != "hour"
    for name in (name for name, kind in kinds.items() if kind != "none"):
        events = group.each(lambda tally, name=name: tally.bouts[name])  # type: ignore[misc]
        ways = [
            ("observed_hour", events, [each.sum() for each in hours], group.estimate(events, hours))
        ]
        if daily:
            events = [each * running for each in events]
            estimate = group.estimate(events, [0 * each for each in hours], efforts=days)
            ways.append(("camera_day", events, [days.sum()] * 2, estimate))
        for per, counted, totals, estimate in ways:
            yield {
                "level": group.level,
                **group.key,
                "behaviour": name,
                "per": per,
                **_figure("rate", estimate, counted, totals),
                "events": int(counted[0].sum()),
                "effort": totals[0],
                **group.facts,
            }


def _figure(
    name: str, estimate: Estimate | None, amounts: Sequence[np.ndarray], totals: Sequence[float]
) -> Record:
    plain, model = (a.sum() / t if t else None for a, t in zip(amounts, totals, strict=True))
    found = {f"uncorrected_{name}": plain, f"model_{name}": model}
    if estimate is None:
        return found | {name: plain, "basis": "uncorrected"}
    interval = {"low": estimate.low, "high": estimate.high, "unit": estimate.unit}
    return found | {name: estimate.value, "basis": "corrected", **interval}
