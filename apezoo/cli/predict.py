from collections import Counter
from pathlib import Path
from typing import Any

import click

from apezoo.cli import _shared as shared


@click.command()
@click.argument("model")
@click.argument("paths", nargs=-1, required=True, type=shared.PATH, metavar="PATH...")
@click.option("--out", type=shared.PATH, required=True, help="The folder for the results.")
@click.option("--boxes", default="auto", metavar="auto|none|FILE")
@shared.ethogram_option
@shared.device_option
@shared.precision_option
def command(model: str, paths: tuple[Path, ...], out: Path, **options: Any) -> None:
    """Find who did what, and when, in videos or folders of them."""
    from apezoo.zoo.predicting import predict

    statuses = Counter(video.status for video in predict(model, paths, out, **options))
    click.echo(", ".join(f"{count} {status}" for status, count in statuses.items()))
    if statuses["failed"]:
        raise SystemExit(1)
