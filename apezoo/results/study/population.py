"""Every clip of a study once, with what people and the model say of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, takewhile
from pathlib import Path
from typing import Literal

from apezoo.console import progress
from apezoo.errors import DataError, some
from apezoo.results.findings import Results
from apezoo.results.lanes import Span
from apezoo.results.random_sample import Sample, trained_on
from apezoo.results.recordings import ONE_SITE, Recording
from apezoo.results.resolution import Answer, resolve
from apezoo.results.study.agreement import Agreement
from apezoo.results.tally import Tally, bouts_of
from apezoo.video.cameras import camera_of
from apezoo.video.tracks import NOTHING

UNNAMED = "unidentified"


@dataclass
class Clip:
    name: str
    path: Path
    recording: Recording
    tally: Tally
    model: Tally
    """The model's own."""
    in_view: dict[str, int | None]
    """By species, the most at once; None where animals were not told apart."""
    study_species: set[str]
    complete: bool
    role: Literal["drawn", "undrawn", "known", "unsampled"] = "unsampled"
    """`known` was reviewed or trained on apart from the sample; `unsampled` came after it."""
    weight: float = 0.0
    """For a drawn clip, how many it stands for."""


@dataclass
class Population:
    kinds: dict[str, str]
    agreement: Agreement
    clips: list[Clip] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    finished: bool = True


def gather(folders: Sequence[Results]) -> Population:
    kinds = {name: kind for results in folders for name, kind in results.kinds.items()}
    for results in folders[1:]:
        if differing := set(results.labels) ^ set(folders[0].labels):
            raise DataError(
                f"{results.folder} and {folders[0].folder} differ in their behaviours "
                f"({some(sorted(differing))}); summarise each on its own."
            )
    population = Population(kinds, Agreement(kinds))
    counted: set[str] = set()
    copies, failed = [], []
    for results, prefix in zip(folders, _prefixes(folders), strict=True):
        own: dict[str, Clip] = {}
        for answer in progress(results.answers(), "Summing", total=len(results), unit="video"):
            video, recording = answer.video, results.recordings[answer.video.name]
            if answer.status == "failed":
                failed.append(video.name)
            elif video.footage in counted:
                copies.append(video.name)
            else:
                counted.add(video.footage)
                if prefix and not recording.deployments:
                    camera = camera_of(f"{prefix}/{video.name}")
                    site = camera.rpartition("/")[0] or ONE_SITE
                    recording = recording._replace(camera=camera, site=site)
                own[video.footage] = _clip(answer, recording)
        notes = [results.unfinished, results.model.notice, *_cast(results, own)]
        where = f"{results.folder}: " if len(folders) > 1 else ""
        population.notes += [where + note for note in notes if note]
        population.finished &= not results.unfinished
        population.clips += own.values()
        for clip in own.values():
            if clip.role == "drawn":
                population.agreement.add(results.answer(results[clip.name]))
    if copies:
        population.notes.append(
            f"Copies of other videos count once ({len(copies):,}): {some(copies, 3)}."
        )
    if failed:
        population.notes.append(
            f"Videos that failed are left out ({len(failed):,}): {some(failed, 3)}."
        )
    return population


def _prefixes(folders: Sequence[Results]) -> list[str]:
    """Each videos' folder below the one that they share, since two sites may both have a cam1."""
    roots = [results.root.parts for results in folders]
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*roots, strict=False))))
    return ["/".join(parts[shared:]) for parts in roots]


def _clip(answer: Answer, recording: Recording) -> Clip:
    video, tally = answer.video, Tally.of(answer, bouts_of(answer))
    model = tally
    if tally.sources - {"model"} or answer.coding:
        own = resolve(video, answer.model)
        model = Tally.of(own, bouts_of(own))
    lanes = (lane for lane in answer.lanes if lane.study and lane.spans)
    study = {lane.species or answer.study_species for lane in lanes} - {""}
    return Clip(
        video.name, video.path, recording, tally, model, _in_view(answer), study, answer.complete
    )


def _in_view(answer: Answer) -> dict[str, int | None]:
    """Coded subjects and the model's tracks are the same animals, so they are not added up."""
    times: dict[str, dict[bool, list[tuple[int, int]]]] = {}
    for lane in answer.lanes:
        spans = [span for span in lane.spans if span.state != "excluded"]
        if lane.tracked and not spans:
            frames = answer.video.tracks[lane.place or 0].stretches()
            edges = (1000 * answer.video.times[frames]).astype(int).tolist()
            spans = [Span(start, end + 1) for start, end in edges]
        idle = answer.model.none_class
        if not lane.id and idle:
            spans = [span for span in spans if set(span.labels) - {idle}]
        species = lane.species or (lane.study and answer.study_species) or UNNAMED
        if spans and species != NOTHING:
            coded = bool(answer.coding) and not lane.tracked
            steps = times.setdefault(species, {}).setdefault(coded, [])
            for span in spans if lane.id else ():
                steps += ((span.start, 1), (span.end, -1)) if span.start < span.end else ()
    return {name: max(map(_peak, ways.values())) or None for name, ways in times.items()}


def _peak(steps: list[tuple[int, int]]) -> int:
    return max(accumulate(step for _, step in sorted(steps)), default=0)


def _cast(results: Results, clips: dict[str, Clip]) -> list[str]:
    """Give each clip its role in the sample, and return what the user should know."""
    if (sample := Sample.read(results.folder)) is None:
        return [
            "Figures are uncorrected for the model's errors; `apezoo sample` is the first step."
        ]
    seen = trained_on(results)
    queue = [clips[key] for key in sample.order[: sample.size] if key in clips and key not in seen]
    # Clips that were passed over may be the hard ones, so the sample ends at the first.
    done = list(takewhile(lambda clip: clip.complete, queue))
    notes = []
    if len(done) < len(queue):
        waiting = some((clip.name for clip in queue if not clip.complete), 3)
        notes.append(
            f"The sample counts up to its first unfinished clip, which gives {len(done):,} of "
            f"{len(queue):,}; next to review are {waiting}."
        )
    if not done:
        return [*notes, "Figures are uncorrected for the model's errors."]
    frame = [clips[key] for key in sample.order if key in clips and key not in seen]
    for clip in frame:
        clip.role = "undrawn"
    for clip in done:
        clip.role, clip.weight = "drawn", len(frame) / len(done)
    for key in clips.keys() & {*sample.set_aside, *seen}:
        clips[key].role = "known"
    notes.append(f"Figures are corrected by a random sample of {len(done):,} clips.")
    if unchecked := sum(clip.role == "known" and not clip.complete for clip in clips.values()):
        notes.append(
            f"{unchecked:,} clips that could not be drawn, as training clips cannot, are not "
            "reviewed in full and count as they stand; --data adds your coding of them."
        )
    if late := sum(clip.role == "unsampled" for clip in clips.values()):
        notes.append(
            f"{late:,} clips came after the sample was drawn, so figures that hold "
            "them are uncorrected; run `apezoo sample` again."
        )
    return notes
