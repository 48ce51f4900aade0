from pathlib import Path
from typing import Any

import click

from apezoo.cli import shared_options as shared


@click.command()
@click.argument("folder", type=shared.PATH, metavar="DIR")
@click.argument("video")
@click.option("--at", type=float, metavar="SECONDS", help="Search for this moment of the video.")
@click.option("--track", metavar="ID", help="Search for this animal of the video.")
@click.option("--top", default=10, show_default=True, help="How many videos to list.")
@click.option("--other-cameras", is_flag=True, help="Leave out the video's own camera.")
@shared.json_option
def command(folder: Path, video: str, as_json: bool, **options: Any) -> None:
    """List the videos in a results folder that look most like VIDEO."""
    from apezoo.reports.similarity import similar

    found = similar(folder, video, **options)
    if as_json:
        shared.print_json(found.to_dict("records"))
    else:
        shared.print_table([list(found.columns), *found.itertuples(index=False)])
