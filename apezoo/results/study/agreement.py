"""How well the model agrees with the person who reviewed the random sample."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from apezoo.results.lanes import Span, flattened, without
from apezoo.results.resolution import Answer


class Agreement:
    """A state is compared moment by moment, and a point event by the clips that have it."""

    def __init__(self, kinds: Mapping[str, str]) -> None:
        self.kinds = {name: kind for name, kind in kinds.items() if kind != "none"}
        # What both say, what the model says, what the reviewer says, and all that was compared.
        self.sums = {name: np.zeros(4) for name in self.kinds}
        self.clips: Counter[str] = Counter()

    def add(self, answer: Answer) -> None:
        pairs = [(_observed(lane.runs), _observed(lane.spans)) for lane in answer.lanes]
        guessed, true = ([span for pair in pairs for span in pair[side]] for side in (0, 1))
        if answer.coding and any(lane.place is None and lane.spans for lane in answer.lanes):
            # Coded subjects are not tied to tracks, so the question is whether any animal does it.
            pairs = [(_any_animal(guessed), _any_animal(true))]
        for name, kind in self.kinds.items():
            said, seen = (any(name in span.labels for span in side) for side in (guessed, true))
            self.clips[name] += seen
            if kind == "point":
                self.sums[name] += said and seen, said, seen, 1
                continue
            for model, person in pairs:
                a, b = ([s for s in spans if name in s.labels] for spans in (model, person))
                both = _length(a) - _length(without(a, b))
                whole = _length(person) + _length(without(model, person))
                self.sums[name] += both, _length(a), _length(b), whole

    def rows(self) -> Iterator[dict[str, object]]:
        for name, sums in self.sums.items():
            both, said, seen, whole = sums.tolist()
            by_chance = said * (whole - seen) + seen * (whole - said)
            disagreed = said + seen - 2 * both
            yield {
                "behaviour": name,
                "kappa": 1 - whole * disagreed / by_chance if by_chance else None,
                "precision": both / said if said else None,
                "recall": both / seen if seen else None,
                "clips_with_it": self.clips[name],
                "compared": "clips" if self.kinds[name] == "point" else "time",
            }


def _observed(spans: Sequence[Span]) -> list[Span]:
    return [span for span in spans if span.state == "observed"]


def _any_animal(spans: Sequence[Span]) -> list[Span]:
    end = max((span.end for span in spans), default=0)
    return flattened([(*span[:2], *span.labels) for span in spans], 0, end)


def _length(spans: Sequence[Span]) -> int:
    return sum(span.end - span.start for span in spans)
