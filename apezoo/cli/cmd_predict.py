import shlex
from pathlib import Path
from typing import Any

import click

from apezoo.cli import shared_options as shared
from apezoo.cli.detector_options import detector_from, detector_options, scheduler_option
from apezoo.cli.own_file_options import cameras_option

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
    "FILE is a MegaDetector, MOT, CVAT or PanAf file, or a folder of the last three.",
)
@detector_options
@click.option(
    "--species",
    multiple=True,
    metavar="NAME",
    help="The animals that get behaviours; by default the model's own. `any` is every animal, and "
    "`all` is every track, unnamed. May be repeated.",
)
@click.option("--species-list", metavar="NAME|FILE", help="The kinds of animal to choose from.")
@click.option(
    "--species-from",
    "--namer",
    "namer",
    metavar="FILE|NAME",
    help="A MegaDetector, SpeciesNet or zamba file of species, or one of `apezoo list namers`.",
)
@cameras_option
@click.option("--overlay", is_flag=True, help="Also write video with boxes and labels drawn on.")
@shared.ethogram_option
@shared.device_option
@shared.precision_option
@click.option(
    "--workers", type=int, help="Processes to use; by default one for each core, in a long job."
)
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
    from apezoo.reports.closing_lines import closing_lines

    results = predict(
        model, paths, out, detector=detector_from(detector, detector_settings), **options
    )
    faults = [video for video in results if video.message]
    for video in faults[:FAILURES_SHOWN]:
        say(f"{video.name} ({video.status}): {video.message}")
    undrawn = []
    if overlay:
        from apezoo.reports.overlay import write_overlays

        undrawn = write_overlays(results).faults
    if results.model.notice:
        say(results.model.notice)
    for line in closing_lines(results):
        click.echo("".join(c if c.isprintable() else "?" for c in line))
    folder = click.format_filename(out)
    click.echo(f"The tables are in {folder}. To check them: apezoo review {shlex.quote(folder)}")
    if undrawn or any(video.status == "failed" for video in faults):
        raise SystemExit(1)
