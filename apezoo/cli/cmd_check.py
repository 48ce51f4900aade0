"""apezoo check"""

from pathlib import Path
from typing import Any

import click

from apezoo.cli.shared_options import (
    PATH,
    ethogram_option,
    json_option,
    print_json,
    print_table,
    reading_options,
)
from apezoo.errors import some
from apezoo.ethogram import NONE_OF_THESE

MOST_SHOWN = 20


@click.command()
@click.argument("paths", type=PATH, nargs=-1, metavar="DATA...")
@click.option("--data", type=PATH, multiple=True, help="The same as DATA, as in `apezoo train`.")
@reading_options
@ethogram_option
@json_option
def command(paths: tuple[Path, ...], data: tuple[Path, ...], as_json: bool, **reading: Any) -> None:
    """Show what was read from the labels, and what is wrong with them.

    DATA is a table, a BORIS, ELAN or CVAT file, a Camtrap DP package, an MMAction2 list, a folder
    of those, a PanAf folder, or a folder of class folders. The exit status is 1 if something must
    be mended before training.
    """
    from apezoo.labels.check import check
    from apezoo.labels.label_files import read_annotations

    report = check(read_annotations([*paths, *data], **reading))
    if as_json:
        print_json(report)
    else:
        _print(report)
    if report["fatal"]:
        raise SystemExit(1)


def _print_columns(columns: dict[str, dict[str, list[str]]]) -> None:
    alike: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for name, roles in columns.items():
        rows = tuple((role, some(headings, 12)) for role, headings in roles.items())
        alike.setdefault(rows, []).append(name)
    for rows, names in list(alike.items())[:MOST_SHOWN]:
        click.echo(f"In {some(names, 3)}:")
        print_table(rows, "  ")
        click.echo()


def _print(report: dict[str, Any]) -> None:
    _print_columns(report["columns"])
    splits, labels = report["splits"], report["labels"]
    rows = [
        [name, count, *(split["labels"].get(name, 0) for split in splits.values())]
        for name, count in labels.items()
    ]
    gaps = [split["labels"].get(NONE_OF_THESE, 0) for split in splits.values()]
    if any(gaps) and NONE_OF_THESE not in labels:
        rows.append([NONE_OF_THESE, sum(gaps), *gaps])
    videos = ["(videos)", report["videos"], *(split["videos"] for split in splits.values())]
    print_table([["behaviour", "labelled", *splits], *rows, videos])
    remarks = list(report["remarks"])
    if report["multi_label"]:
        remarks.append("The data is multi-label: several behaviours, or none, can go on at once.")
    if any(row[1] != sum(row[2:]) for row in rows):
        remarks.append("The splits count items, which are cut where labels overlap or files end.")
    notes = report["problems"][len(report["fatal"]) :]
    for title, lines in (("", remarks), ("Worth a look", notes), ("To mend", report["fatal"])):
        if lines:
            click.echo(f"\n{title}:" if title else "")
        for line in lines[:MOST_SHOWN]:
            click.echo(f"- {line}" if title else line)
        if lines[MOST_SHOWN:]:
            click.echo(f"- {len(lines) - MOST_SHOWN} more; --json lists them all.")
    if not report["fatal"]:
        click.echo("\nThe labels and videos are ready to use.")
