from pathlib import Path
from typing import Any

import click

from apezoo.cli import shared_options as shared
from apezoo.cli.own_file_options import coding_options


@click.command()
@click.argument("folder", type=shared.PATH, metavar="DIR")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@coding_options
def command(
    folder: Path, no_browser: bool, port: int, data: tuple[Path, ...], **reading: Any
) -> None:
    """Watch and correct what `predict` found, in a browser. Each decision is saved in DIR.

    If the videos have moved, name their folder with --videos.
    """
    from apezoo.errors import DataError
    from apezoo.reports.server import review
    from apezoo.results.findings import Results
    from apezoo.results.own_coding import add_coding

    results = Results(folder)
    if videos := reading["videos"]:
        if not videos.is_dir():
            raise DataError(f"There is no folder {videos} to look for videos in; check --videos.")
        results.root = videos.absolute()
    for source in data:
        add_coding(results, source, reading)
    review(results, port=port, browser=not no_browser)
