"""Options that bring the user's own files to a results folder, which remembers them."""

from collections.abc import Callable
from typing import Any

import click

from apezoo.cli.shared_options import PATH, reading_options

cameras_option = click.option(
    "--cameras",
    type=PATH,
    multiple=True,
    metavar="TABLE",
    help="A table of camera, site, start, end and clock_offset_s, or of video and recorded_at, or "
    "a Camtrap DP package. May be repeated.",
)


def coding_options(command: Callable[..., Any]) -> Callable[..., Any]:
    return click.option(
        "--data",
        type=PATH,
        multiple=True,
        help="Your own coding, which counts before corrections and the model. May be repeated.",
    )(reading_options(command))
