from collections import Counter
from pathlib import Path
from typing import Any

import click

from apezoo.cli import shared_options as shared
from apezoo.cli.detector_options import detector_from, detector_options, scheduler_option

FAILURES_SHOWN = 10


@click.command()
@click.argument("model")
@click.argument("paths", nargs=-1, required=True, type=shared.PATH, metavar="PATH...")
@click.option("--out", type=shared.PATH, required=True, help="The folder for the results.")
@click.option(
    "--boxes",
    default="auto",
    metavar="auto|detect|none|FILE",
    help="auto detects animals if the model was trained on crops, and none scores whole frames. "
    "FILE is a MegaDetector, MOT or PanAf file, or a folder of MOT or PanAf files.",
)
@detector_options
@click.option("--overlay", is_flag=True, help="Also write video with boxes and labels drawn on.")
@shared.ethogram_option
@shared.device_option
@shared.precision_option
@scheduler_option
def command(
    model: str,
    paths: tuple[Path, ...],
    out: Path,
    overlay: bool,
    detector: str | None,
    detector_settings: tuple[str, ...],
    **options: Any,
) -> None:
    """Find who did what, and when, in videos or folders of them.

    MODEL is a zoo name, a saved model's folder or OWNER/REPO. Run the same command again to
    continue a stopped run, or to add new videos.
    """
    from apezoo.console import say
    from apezoo.jobs.predict import predict

    results = predict(
        model, paths, out, detector=detector_from(detector, detector_settings), **options
    )
    statuses: Counter[str] = Counter()
    for video in results:
        statuses[video.status] += 1
        if video.message and statuses["failed"] + statuses["partial"] <= FAILURES_SHOWN:
            say(f"{video.name} ({video.status}): {video.message}")
    undrawn = []
    if overlay:
        from apezoo.reports.overlay import write_overlays

        undrawn = write_overlays(results).faults
    if results.model.notice:
        say(results.model.notice)
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    folder = click.format_filename(out)
    click.echo(f"{counts}. The tables are in {folder}; `apezoo report` makes a page of them.")
    if statuses["failed"] or undrawn:
        raise SystemExit(1)
