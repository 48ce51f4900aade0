"""From the chances that each look gives, to a name for each of a clip's tracks."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from apezoo.video.tracks import NOTHING, Naming

MOST_LOOKS = 3
# One look settles a track if it puts the study animal's chance outside these bounds.
SETTLED = 0.03, 0.9
DOUBTFUL = 0.2, 0.7
# Animals come in parties: the others multiply the odds of their kind in a track by up to this.
COMPANY = 30.0
# The odds that a track is misnamed, as any of at least this many groups.
MISNAMED, FEWEST = 0.2, 10
# That helps only tracks up to this many times its size. A larger one needs no help, or is a tree.
SIMILAR_SIZE = 2.0
# Within a group, such as the apes, the study animal is this much likelier than each other kind.
EXPECTED = 4.0
# So it is among all animals, for a traveller that is a blur of fewer pixels than this.
BLUR = 32
TRAVELLED, TRAVELLING_ROCK = 0.75, 0.2
# A small track that stays put counts as an animal only in the company of a clearer one.
SMALL, STUMP_ODDS = 0.12, 1.0
# What never stirs must look clearly like an animal, and more so where one may stray into its crops.
LIFELESS_ODDS, PASSER_BY = 0.5, 0.6

Chances = Mapping[str, float]


class Evidence(NamedTuple):
    chances: Chances
    size: float = 1.0
    """The longer side of the track's usual box, as a share of the frame's shorter side."""
    travel: float = 0.0
    """How far it went, in its own lengths."""
    lifeless: bool = False
    pixels: float = np.inf
    """The longer side of that box."""

    def weighed(self, study: "Study") -> Chances:
        """What travels is no rock, and a small dark patch that stays put is usually a stump."""
        chances, nothing = dict(self.chances), self.chances.get(NOTHING, 0)
        if self.travel >= TRAVELLED and not self.lifeless:
            if self.pixels < BLUR:
                chances = {
                    n: c * (EXPECTED if study.resembles(n) else 1) for n, c in chances.items()
                }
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
    tracks = [each._replace(chances=each.weighed(study)) for each in tracks]
    namings = []
    for own in tracks:
        live = [each for each in tracks if each is not own and not each.lifeless]
        if own.lifeless:
            passed = _party(live, study)[1] >= 0.5
            odds = {name: PASSER_BY for name in own.chances if passed and name != NOTHING}
        else:
            family, chance = _party([e for e in live if own.size <= SIMILAR_SIZE * e.size], study)
            helped = (name for name in own.chances if study.family(name) == family)
            odds = dict.fromkeys(helped, COMPANY * chance if chance >= 0.5 else 1)
        pooled = _normalised({name: c * odds.get(name, 1) for name, c in own.chances.items()})
        namings.append(_naming(pooled, own, tracks, study))
    return namings


def _party(tracks: Sequence[Evidence], study: Study) -> tuple[str, float]:
    """The likeliest group, and its chance, if these tracks' animals are all of one."""
    named = (name for each in tracks for name in each.chances)
    families = sorted({*map(study.family, named), *study.families.values()} - {NOTHING})
    if not (tracks and families):
        return NOTHING, 0.0
    totals = [_by_family(each.chances, study) for each in tracks]
    chances = np.array([[each[family] for family in families] for each in totals])
    # A rock speaks for no group, and any track may be misnamed.
    unknown = np.array([[each[NOTHING] + MISNAMED] for each in totals]) / max(len(families), FEWEST)
    logs = np.log(chances + unknown).sum(0)
    unlisted = max(FEWEST - len(families), 0) * np.exp(np.log(unknown).sum() - logs.max())
    return families[logs.argmax()], float(1 / (np.exp(logs - logs.max()).sum() + unlisted))


def _naming(pooled: Chances, own: Evidence, clip: Sequence[Evidence], study: Study) -> Naming:
    chance = study.chance(pooled)
    side = {n: c for n, c in pooled.items() if study.resembles(n) == (chance >= 0.5)}
    totals = _by_family(side, study)
    family = max(totals, key=totals.__getitem__, default=NOTHING)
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


def _by_family(chances: Chances, study: Study) -> defaultdict[str, float]:
    totals: defaultdict[str, float] = defaultdict(float)
    for name, chance in chances.items():
        totals[study.family(name)] += chance
    return totals


def _normalised(chances: Chances) -> dict[str, float]:
    total = sum(chances.values())
    return {name: chance / total for name, chance in chances.items()} if total else {NOTHING: 1.0}
