from pathlib import Path

import click

from apezoo.cli import shared_options as shared


@click.command()
@click.argument("folder", type=shared.PATH, metavar="DIR")
@click.option(
    "--corrections",
    type=shared.PATH,
    multiple=True,
    metavar="FILE",
    help="A table downloaded from a page, besides DIR/corrections*.csv. May be repeated.",
)
@click.option("--overlay", is_flag=True, help="First draw annotated video for the page to play.")
@click.option(
    "--thumbnails", default=1000, show_default=True, help="The most pictures in the page."
)
def command(folder: Path, corrections: tuple[Path, ...], overlay: bool, thumbnails: int) -> None:
    """Write an offline page on which to review and correct what `predict` found."""
    from apezoo.reports.overlay import write_overlays
    from apezoo.reports.page import report
    from apezoo.results.findings import Results

    results = Results(folder)
    faults = write_overlays(results).faults if overlay else []
    click.echo(report(results, corrections=corrections, thumbnails=thumbnails))
    if faults:
        raise SystemExit(1)
