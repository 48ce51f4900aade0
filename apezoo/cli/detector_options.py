"""Options of the commands that detect animals, or that can run on a cluster."""

from collections.abc import Callable
from typing import Any

import click

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Share the videos among this Dask scheduler's workers."
)


def detector_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """A command takes them as `detector` and `detector_settings`, for `detector_from`."""
    command = click.option(
        "--detector-set",
        "detector_settings",
        multiple=True,
        metavar="KEY=VALUE",
        help="every_s, threshold, or an option from `apezoo show DETECTOR`. May be repeated.",
    )(command)
    return click.option(
        "--detector", metavar="NAME", help="One of `apezoo list detectors`; by default detr."
    )(command)


def detector_from(name: str | None, settings: tuple[str, ...]) -> dict[str, Any]:
    from apezoo.config.recipe_files import parse_overrides

    return parse_overrides(settings) | ({"type": name} if name else {})
