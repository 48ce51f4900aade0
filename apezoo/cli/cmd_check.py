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

MOST_SHOWN = 20


@click.command()
@click.argument("data", type=PATH)
@reading_options
@ethogram_option
@json_option
def command(data: Path, as_json: bool, **reading: Any) -> None:
    """Show what was read from the labels, and what is wrong with them.

    DATA is a labels table, a BORIS file or a folder of them, a PanAf folder, or a folder of class
    folders. The exit status is 1 if something must be mended before training.
    """
    from apezoo.labels.check import check
    from apezoo.labels.label_files import read_annotations

    report = check(read_annotations(data, **reading))
    if as_json:
        print_json(report)
    else:
        _print(report)
    if report["fatal"]:
        raise SystemExit(1)


def _print(report: dict[str, Any]) -> None:
    splits, labels = report["splits"], report["labels"]
    rows = [
        [name, count, *(split["labels"].get(name, 0) for split in splits.values())]
        for name, count in labels.items()
    ]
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
