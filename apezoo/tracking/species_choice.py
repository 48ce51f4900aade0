"""What the `species`, `species_list` and `namer` arguments mean."""

import difflib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from apezoo import registry
from apezoo.config.spec import Part
from apezoo.config.validation import validate
from apezoo.errors import ConfigError, DataError
from apezoo.storage import digest, fingerprint
from apezoo.tracking.namer import Namer
from apezoo.tracking.species_list import SpeciesList, load_species
from apezoo.tracking.species_pooling import Chances, Evidence, Study, over_clip, over_track
from apezoo.video.decoding import VideoInfo
from apezoo.video.tracks import NOTHING, Naming, Track

if TYPE_CHECKING:
    from apezoo.extraction import Compute

DEFAULT_NAMER = "siglip"
ANY, ALL = "any", "all"
NamerSource = str | Path | Mapping[str, Any] | None


@dataclass(frozen=True)
class SpeciesChoice:
    namer: Namer
    key: str
    """Differs when the namer does."""
    listed: SpeciesList
    wanted: tuple[str, ...] = ()
    """The study animal in the user's words; ANY for every animal, and ALL for every track."""
    asked: bool = False
    """The user chose something, so that even boxes from a file are named."""

    def suiting(self, own: Sequence[str], *, detected: bool) -> "SpeciesChoice | None":
        """For a model of these animals. None if tracks are to be left unnamed."""
        wanted = self.wanted or tuple(own) or (ANY,) * self.asked
        if wanted in ((), (ALL,)) or not (detected or self.asked):
            return None
        return replace(self, wanted=wanted, listed=self.listed.including({*wanted} - {ANY}))

    @cached_property
    def study(self) -> Study:
        names = {kind.name for text in self.wanted for kind in self.listed.meant_by(text)}
        families = {kind.name: kind.family for kind in self.listed.species}
        return Study(None if ANY in self.wanted else names, families)

    def settings(self) -> dict[str, object]:
        names = sorted(self.study.names or [ANY])
        return {"species": " ".join(names), "namer": digest(self.key, self.listed.model_dump())}

    def chances(self, info: VideoInfo, track: Track | None, compute: "Compute") -> Chances:
        looks = self.namer.chances(info, track, self.listed, compute)
        return over_track(map(self._respelt, looks), self.study)

    def named(self, info: VideoInfo, tracks: Sequence[Track], compute: "Compute") -> list[Track]:
        namings = over_clip([self._evidence(info, track, compute) for track in tracks], self.study)
        return [replace(track, species=each) for track, each in zip(tracks, namings, strict=True)]

    def of_frames(self, info: VideoInfo, compute: "Compute") -> Naming:
        return over_clip([Evidence(self.chances(info, None, compute))], self.study)[0]

    def families_of(
        self, sample: Iterable[tuple[VideoInfo, Track]], compute: "Compute"
    ) -> list[str]:
        """The groups of animal that these tracks clearly show; none if most show no known one."""
        seen = [self.named(info, [track], compute)[0].species for info, track in sample]
        clear = [each.name for each in seen if each and each.name != NOTHING and each.score >= 0.5]
        counts = Counter(map(self.study.family, clear))
        usual = sorted(family for family, count in counts.items() if count >= len(seen) / 5)
        return usual if sum(counts[family] for family in usual) >= 0.7 * len(seen) else []

    def _evidence(self, info: VideoInfo, track: Track, compute: "Compute") -> Evidence:
        size = float(np.median((track.boxes[:, 2:] - track.boxes[:, :2]).max(1)))
        travel = np.hypot(*np.ptp(track.boxes[:, :2] + track.boxes[:, 2:], axis=0)) / 2 / size
        share = size / min(info.width, info.height)
        chances = self.chances(info, track, compute)
        return Evidence(chances, share, float(travel), track.lifeless, size)

    def _respelt(self, look: Chances) -> Chances:
        """Another program's names as the list has them. Those that it lacks stay as they are."""
        respelt: dict[str, float] = {}
        for text, chance in look.items():
            known = text in self.study.families
            names = (
                [text] if known else [kind.name for kind in self.listed.meant_by(text)] or [text]
            )
            for name in names:
                respelt[name] = respelt.get(name, 0) + chance / len(names)
        return respelt


def choose_species(
    species: str | Sequence[str] | None = None,
    species_list: str | Path | None = None,
    namer: NamerSource = None,
    videos: Mapping[str, Path] | None = None,
) -> SpeciesChoice:
    """It needs no model, so a wrong file or option is refused before one is loaded."""
    texts = [species] if isinstance(species, str) else species or ()
    wanted = tuple(w for text in texts for word in text.split(",") if (w := word.strip().lower()))
    if ALL in wanted and (len(wanted) > 1 or species_list or namer):
        raise ConfigError("With the species `all` no track is named; leave the others out.")
    listed = load_species(species_list)
    for word in {*wanted} - {ANY, ALL}:
        if not listed.meant_by(word) and (close := _nearest(word, listed)):
            raise ConfigError(
                f"The species list has no '{word}'; did you mean '{close}'? "
                "If not, give a list that has it."
            )
    asked = bool(wanted or species_list or namer)
    return SpeciesChoice(*_namer(namer or DEFAULT_NAMER, videos or {}), listed, wanted, asked)


def _nearest(word: str, listed: SpeciesList) -> str | None:
    names = [name for kind in listed.species for name in (kind.name, *kind.synonyms)]
    return next(iter(difflib.get_close_matches(word, names, 1, 0.8)), None)


def _namer(source: NamerSource, videos: Mapping[str, Path]) -> tuple[Namer, str]:
    if isinstance(source, Mapping) or not ((path := Path(source or "").expanduser()).suffix):
        part = validate(
            Part, source if isinstance(source, Mapping) else str(source), "the namer's options"
        ).resolved("namers")
        return part.build("namers"), digest(part.model_dump(mode="json"))
    if not path.is_file():
        raise DataError(f"There is no file {path} to take species from; check the path.")
    for component in registry.components("namers"):
        if not component.missing and (namer := component.load().reading(path, videos)):
            return namer, fingerprint(path)
    raise DataError(f"{path.name} holds no species in a known format; see `apezoo list namers`.")
