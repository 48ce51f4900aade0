"""Finding each animal in footage whose labels have no boxes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from apezoo.config.recipe import Training
from apezoo.config.sampling import Sampling
from apezoo.console import progress, say
from apezoo.errors import WeightsError
from apezoo.extraction import Compute
from apezoo.labels.annotations import Split
from apezoo.samples.labelled_windows import Footage, hop_of, is_act, on_animals, plan_video
from apezoo.samples.preparation import Footages
from apezoo.storage import cached_json
from apezoo.tracking.detected_boxes import DetectedBoxes, Detecting, DetectorSource
from apezoo.tracking.species_choice import ANY, choose_species
from apezoo.video.box_fit import tracks_within
from apezoo.video.glimpses import glimpse
from apezoo.video.tracks import Naming, Track

SAMPLE = 15
NAMED_TRACKS = 10
MOST_MISSED = 1 / 3
# A fixed camera's frames are alike by 0.55 or more, even with an animal close to the lens.
STEADY = 0.5


@dataclass
class Finder:
    """A detector whose tracks are cached, by the video's content."""

    boxes: DetectedBoxes
    sampling: Sampling
    key: object

    @classmethod
    def of(cls, detector: DetectorSource, sampling: Sampling, compute: Compute) -> "Finder":
        detecting = Detecting.of(detector)
        key = detecting.settings(), compute.precision
        return cls(DetectedBoxes(detecting, compute), sampling, key)

    def tracks(self, footage: Footage) -> list[Track]:
        def find() -> list[dict]:
            found = tracks_within(footage.info, self.boxes.tracks(footage.info))
            return [
                vars(t) | {"frames": t.frames.tolist(), "boxes": t.boxes.tolist()} for t in found
            ]

        return [_track(**saved) for saved in cached_json((self.key, footage.content), find)]

    def followed(self, footage: Footage) -> Footage:
        """With a window for each animal in view, wherever a label has no box of its own."""
        items = dict.fromkeys(footage.items)
        if all(item.track is not None for item in items):
            return footage
        hop = hop_of(self.sampling, footage.video.split)
        found = self.tracks(footage)
        return plan_video(footage.video, footage.info, items, self.sampling, hop, found)

    def follow(self, footages: Footages) -> dict[Split, str]:
        """Replace each footage by its `followed`. Returns a note on each split's misses."""
        notes = {}
        for split, members in footages.items():
            bar = progress(members, f"Finding animals ({split})", unit="video")
            members[:] = map(self.followed, bar)
            if missed := sum(map(_is_missed, members)):
                notes[split] = (
                    f"The detector found no animal in {missed} of the {len(members)} videos, so "
                    "their frames stood in; `predict` would call them no_animals."
                )
        return notes


def finder_for(
    settings: Training, training: Sequence[Footage], sampling: Sampling, compute: Compute
) -> Finder | None:
    """None, with the reason said, where the model must learn from the frame instead."""
    detector = settings.detector.model_dump() if settings.detector else None
    finder = Finder.of(detector, sampling, compute)
    if settings.find_animals == "always":
        return finder
    acting = [each for each in training if any(map(is_act, each.items))]
    try:
        reason = _hindrance(finder, sorted(acting, key=lambda footage: footage.content))
    except WeightsError as error:
        if detector:
            raise
        reason = f"The detector cannot be loaded ({str(error).rstrip('.')})"
    if reason:
        shown = "what moves in the frame" if sampling.focus == "motion" else "the whole frame"
        say(
            f"{reason}, so the model learns from {shown}, and will not tell "
            "animals apart (--set train.find_animals=always insists)."
        )
        return None
    say("The labels have no boxes, so each animal is found, and the model will score each one.")
    return finder


def view_moves(footages: Sequence[Footage]) -> bool:
    """Whether most of these videos are hand-held or cut."""
    return 2 * sum(glimpse(each.info.path).steadiness < STEADY for each in footages) > len(footages)


def _hindrance(finder: Finder, footages: Sequence[Footage]) -> str:
    if view_moves(footages):
        return "The view moves or cuts in most training videos, which breaks animals' tracks"
    sample, missed = footages[:SAMPLE], 0
    for tried, footage in enumerate(progress(sample, "Trying the detector", unit="video"), 1):
        if (missed := missed + _is_missed(finder.followed(footage))) > MOST_MISSED * len(sample):
            return f"The detector found no animal in {missed} of the {tried} videos that it tried"
    return ""


def kinds_of_animal(training: Sequence[Footage], compute: Compute) -> list[str]:
    """What the training tracks show, so that prediction gives behaviours to no other animal."""
    if not on_animals(training):
        return []
    sample = []
    for footage in sorted(training, key=lambda footage: footage.content):
        shown = zip(footage.windows, footage.items, strict=True)
        if tracks := Counter(w.followed for w, item in shown if w.followed and is_act(item)):
            sample.append((footage.info, tracks.most_common(1)[0][0]))
    try:
        return choose_species(ANY).families_of(sample[:NAMED_TRACKS], compute)
    except WeightsError as error:
        say(f"The model cannot record which kind of animal it is for: {error}")
        return []


def _is_missed(footage: Footage) -> bool:
    acts = any(map(is_act, footage.items))
    return acts and all(window.track is None for window in footage.windows)


def _track(frames: list, boxes: list, species: list | None, **rest: object) -> Track:
    naming = Naming(*species) if species else None
    return Track(frames=np.array(frames), boxes=np.array(boxes), species=naming, **rest)  # type: ignore[arg-type]
