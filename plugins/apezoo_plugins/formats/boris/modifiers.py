"""Which events of a BORIS file are read, and under which labels."""

from collections import defaultdict

from apezoo.plugin_api import ConfigError, Source, label_key, some
from apezoo_plugins.formats.boris.events import Event


class Labeller:
    """Applies --subject and --modifier. `names` holds each behaviour's sets of modifiers."""

    def __init__(self, source: Source, events: list[Event], names: dict[str, list[str]]) -> None:
        subjects = {event.subject for event in events}
        chosen = (_matching(name, subjects, "subject") for name in source.subjects)
        self.subjects = set().union(*chosen) or subjects
        self.filled: dict[str, set[int]] = {event.code: set() for event in events}
        for code, modifiers in {(event.code, event.modifiers) for event in events}:
            self.filled[code] |= {at for at, cell in enumerate(modifiers) if _values(cell)}
        self.places: dict[str, set[int]] = defaultdict(set)
        for choice in source.modifier:
            self._choose(choice, names)

    def wanted(self, event: Event) -> bool:
        return event.subject in self.subjects

    def labels(self, event: Event) -> tuple[str, ...]:
        """Empty where the chosen modifier was left unset."""
        if event.code not in self.places:
            return (event.code,)
        cells = (cell for at, cell in enumerate(event.modifiers) if at in self.places[event.code])
        return tuple(sorted({value for cell in cells for value in _values(cell)}))

    def _choose(self, choice: str, names: dict[str, list[str]]) -> None:
        behaviour, _, sets = choice.rpartition(":")
        codes = _matching(behaviour, set(self.filled), "behaviour") if behaviour else self.filled
        named = {
            (code, at): {str(at + 1), *map(label_key, names.get(code, [])[at : at + 1])}
            for code in sorted(codes)
            for at in sorted(self.filled[code])
        }
        wanted = set(map(label_key, sets.split(",")))
        # A numbered set may well be empty throughout one file; an unknown name is a slip.
        unknown = {word for word in wanted if not word.isdigit()}.difference(*named.values())
        places = [place for place, words in named.items() if words & wanted]
        if unknown or not places:
            offered = [f"'{code}:{at + 1}'" for code, at in named]
            cure = f"choose from {some(offered, 12)}" if offered else "leave --modifier out"
            raise ConfigError(f"No event has the modifier '{some(unknown) or sets}'; {cure}.")
        for code, at in places:
            self.places[code].add(at)


def _values(cell: str) -> list[str]:
    # BORIS joins a multiple selection with commas, and writes None for no choice.
    return [value for value in map(str.strip, cell.split(",")) if value not in ("", "None")]


def _matching(name: str, known: set[str], what: str) -> set[str]:
    found = {name} & known or {each for each in known if label_key(each) == label_key(name)}
    if not found:
        raise ConfigError(
            f"No event has the {what} '{name}'; choose from {some(sorted(known), 12)}."
        )
    return found
