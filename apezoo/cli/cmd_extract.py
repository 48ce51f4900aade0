from pathlib import Path
from typing import Any

import click

from apezoo.cli.detector_options import scheduler_option
from apezoo.cli.shared_options import data_option, ethogram_option, reading_options, set_option


@click.command()
@click.argument("recipe")
@data_option
@set_option
@ethogram_option
@reading_options
@scheduler_option
def command(recipe: str, data: tuple[Path, ...], **options: Any) -> None:
    """Fill the flow, IUV and feature caches ahead of training.

    A second run skips what is done. APEZOO_CACHE moves the cache.
    """
    from apezoo.jobs.fill_cache import extract

    click.echo(extract(recipe, data, **options))
