"""Options and output that several commands share."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
data_option = click.option(
    "--data",
    type=PATH,
    required=True,
    multiple=True,
    help="A file or folder of labels. May be repeated; where they overlap, the last wins.",
)
set_option = click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change the recipe, as in train.epochs=10. May be repeated.",
)
ethogram_option = click.option(
    "--ethogram", metavar="NAME|FILE", help="A registered ethogram, or a YAML, CSV or xlsx file."
)
device_option = click.option("--device", default="auto", help="auto, cpu, mps, cuda or cuda:N.")
precision_option = click.option(
    "--precision",
    default="auto",
    type=click.Choice(["auto", "fp32", "bf16", "fp16"]),
    help="auto takes bf16 only on hardware that has it.",
)
mirror_option = click.option(
    "--mirror",
    metavar="URL",
    envvar="APEZOO_PANAF500_URL",
    help="A copy of the deposit's PanAf500 folder, to download from instead.",
)
yes_option = click.option("--yes", is_flag=True, help="Do not ask before starting.")


def go_ahead(question: str) -> None:
    """Ask only a person at a terminal: a batch job would wait for ever."""
    if sys.stdin.isatty():
        click.confirm(question, default=True, abort=True, err=True)


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Options for reading labels; a command takes them as **reading, for `read_annotations`."""
    options = [
        click.option("--videos", type=PATH, help="The folder to look for the labelled videos in."),
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="ROLE=HEADING",
            help="Which column is the video, behaviour, start, end, duration, camera, split and "
            "so on, or one to ignore. May be repeated.",
        ),
        click.option(
            "--time-unit",
            type=click.Choice(["s", "ms", "min", "frames", "mm:ss"]),
            help="Of a table's times. mm:ss is for 0:12 that a spreadsheet made 00:12:00.",
        ),
        click.option(
            "--gaps",
            type=click.Choice(["none", "unwatched"]),
            help="What time with no label is: none of the behaviours (the default for BORIS and "
            "ELAN), or unwatched and not trained on (the default for tables).",
        ),
        click.option(
            "--tier",
            "tiers",
            multiple=True,
            metavar="NAME",
            help="ELAN: the tier of behaviours; * stands for any text. May be repeated.",
        ),
        click.option(
            "--modifier",
            multiple=True,
            metavar="[BEHAVIOUR:]SET",
            help="BORIS: take labels from this set of modifiers, by number or name.",
        ),
        click.option(
            "--subject",
            "subjects",
            multiple=True,
            metavar="NAME",
            help="BORIS: read this subject's events alone. May be repeated.",
        ),
        click.option(
            "--ignore",
            multiple=True,
            metavar="LABEL",
            help="Leave out a label, such as a coder's marker. May be repeated.",
        ),
        click.option(
            "--reviewed",
            is_flag=True,
            help="Take apezoo's own predictions in these files as labels: you have checked all.",
        ),
        click.option("--reader", metavar="NAME", help="The labels' format, if it is mistaken."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def print_json(value: object) -> None:
    """Print the result of a command that was given --json."""
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def print_table(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        click.echo(indent + "  ".join(padded).rstrip())
