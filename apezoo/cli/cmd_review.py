from pathlib import Path

import click

from apezoo.cli import shared_options as shared


@click.command()
@click.argument("folder", type=shared.PATH, metavar="DIR")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option(
    "--videos",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The videos' folder, if it has moved.",
)
def command(folder: Path, no_browser: bool, port: int, videos: Path | None) -> None:
    """Watch and correct what `predict` found, in a browser. Each decision is saved in DIR."""
    from apezoo.reports.server import review
    from apezoo.results.findings import Results

    results = Results(folder)
    if videos:
        results.root = videos.absolute()
    review(results, port=port, browser=not no_browser)
