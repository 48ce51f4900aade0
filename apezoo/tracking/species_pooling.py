"""From the chances that each look gives, to a name for each of a clip's tracks."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from apezoo.video.tracks import NOTHING, Naming

MOST_LOOKS = 3
# One look settles a track if it puts the study animal's chance outside these bounds.
SETTLED = 0.03, 0.9
DOUBTFUL = 0.2, 0.7
# Animals come in parties: a clear one multiplies the odds of its kind in the others by up to this.
COMPANY = 30.0
# That helps only tracks up to this many times its size. A larger one needs no help, or is a tree.
SIMILAR_SIZE = 2.0
# Within a group, such as the apes, the study animal is this much likelier than each other kind.
EXPECTED = 4.0
TRAVELLED, TRAVELLING_ROCK = 0.75, 0.2
# A small track that stays put counts as an animal only in the company of a clearer one.
SMALL, STUMP_ODDS = 0.12, 1.0
# What never stirs must look clearly like an animal, and more so where one may stray into its crops.
LIFELESS_ODDS, PASSER_BY = 0.35, 0.4

Chances = Mapping[str, float]


class Evidence(NamedTuple):
    chances: Chances
    size: float = 1.0
    """The longer side of the track's usual box, as a share of the frame's shorter side."""
    travel: float = 0.0
    """How far it went, in its own lengths."""
    lifeless: bool = False

    @property
    def weighed(self) -> Chances:
        """What travels is no rock, and a small dark patch that stays put is usually a stump."""
        chances, nothing = dict(self.chances), self.chances.get(NOTHING, 0)
        if self.travel >= TRAVELLED and not self.lifeless:
            chances[NOTHING] = nothing * TRAVELLING_ROCK
        elif self.size < SMALL:
            chances[NOTHING] = nothing + STUMP_ODDS
        elif self.lifeless:
            chances[NOTHING] = nothing + LIFELESS_ODDS
        return _normalised(chances)


class Study(NamedTuple):
    names: Collection[str] | None
    """None for every animal."""
    families: Mapping[str, str]
    """The group of each name that has one."""

    def family(self, name: str) -> str:
        return self.families.get(name, name)

    def has(self, name: str) -> bool:
        return name != NOTHING if self.names is None else name in self.names

    def resembles(self, name: str) -> bool:
        return self.has(name) or self.family(name) in map(self.family, self.names or ())

    def chance(self, chances: Chances) -> float:
        return sum(chance for name, chance in chances.items() if self.resembles(name))


def over_track(looks: Iterable[Chances], study: Study) -> Chances:
    total: Counter[str] = Counter()
    for count, look in enumerate(islice(looks, MOST_LOOKS), 1):
        total.update(look)
        if not SETTLED[0] < study.chance(total) / count < SETTLED[1]:
            break
    return _normalised(total)


def over_clip(tracks: Sequence[Evidence], study: Study) -> list[Naming]:
    tracks = [each._replace(chances=each.weighed) for each in tracks]
    # The clearest sight of each kind, among the tracks that most of its belief goes to.
    leads = [_leading(each.chances, study) for each in tracks]
    namings = []
    for place, own in enumerate(tracks):
        odds: dict[str, float] = {}
        for other, (family, chance) in enumerate(leads):
            near = own.size <= SIMILAR_SIZE * tracks[other].size
            if other == place or family == NOTHING or chance < 0.5:
                continue
            if own.lifeless and not tracks[other].lifeless:
                odds[family] = PASSER_BY
            elif near and not own.lifeless:
                odds[family] = max(odds.get(family, 1), COMPANY * chance)
        pooled = _normalised({n: c * odds.get(study.family(n), 1) for n, c in own.chances.items()})
        namings.append(_naming(pooled, own, tracks, study))
    return namings


def _naming(pooled: Chances, own: Evidence, clip: Sequence[Evidence], study: Study) -> Naming:
    chance = study.chance(pooled)
    side = {n: c for n, c in pooled.items() if study.resembles(n) == (chance >= 0.5)}
    family, _ = _leading(side, study)
    # Which ape it is, the whole clip tells better than one track.
    votes = {
        name: (own.chances[name] + sum(each.chances.get(name, 0) for each in clip) / len(clip))
        * (EXPECTED if study.has(name) else 1)
        for name in side
        if study.family(name) == family
    }
    name = max(votes, key=votes.__getitem__, default=NOTHING)
    score = sum(pooled[each] for each in votes)
    unclear = DOUBTFUL[0] < chance < DOUBTFUL[1] or (chance >= 0.5 and not study.has(name))
    return Naming(name, float(score), study.has(name), bool(unclear))


def _leading(chances: Chances, study: Study) -> tuple[str, float]:
    totals: dict[str, float] = {}
    for name, chance in chances.items():
        totals[study.family(name)] = totals.get(study.family(name), 0) + chance
    return max(totals.items(), key=lambda pair: pair[1], default=(NOTHING, 0.0))


def _normalised(chances: Chances) -> dict[str, float]:
    total = sum(chances.values())
    return {name: chance / total for name, chance in chances.items()} if total else {NOTHING: 1.0}
