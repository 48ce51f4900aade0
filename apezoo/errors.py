"""Every refusal is one of these, with one sentence that names the cause and the cure."""

import difflib
from collections.abc import Iterable


class ApezooError(Exception):
    """Base of all refusals; the command line prints it without a traceback."""


class ConfigError(ApezooError):
    """A recipe, option or argument is wrong."""


class PluginError(ApezooError):
    """A component is unknown, duplicated, or cannot be imported."""


class DataError(ApezooError):
    """Labels, boxes or an ethogram cannot be used as they are."""


class VideoError(DataError):
    """A video cannot be read."""


class WeightsError(ApezooError):
    """Weights are missing, cannot be downloaded, or do not fit."""


class ModelFormatError(ApezooError):
    """A saved model is damaged, unsafe or too new."""


class OutputError(ApezooError):
    """Results cannot be written, or writing them would destroy earlier work."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown name: the nearest known one, or the choices."""
    choices = sorted(known)
    if close := difflib.get_close_matches(name.lower(), choices, n=1):
        return f"did you mean '{close[0]}'?"
    return f"choose from {some(choices, 12)}." if choices else "there is nothing to choose from."


def some(names: Iterable[object], most: int = 5) -> str:
    """A list short enough for one sentence."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest
