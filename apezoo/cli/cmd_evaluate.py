from pathlib import Path
from typing import Any

import click

from apezoo.cli import shared_options as shared
from apezoo.cli.detector_options import detector_from, detector_options


@click.command()
@click.argument("model")
@shared.data_option
@click.option(
    "--split",
    default="test",
    show_default=True,
    type=click.Choice(["train", "validation", "test", "all"]),
)
@click.option("--out", type=shared.PATH, help="A folder for metrics.json and plots.")
@click.option(
    "--boxes",
    default="given",
    metavar="given|detect|FILE",
    help="Also score on a detector's boxes, or on those in a file, and report both.",
)
@detector_options
@shared.ethogram_option
@shared.reading_options
@shared.device_option
@shared.precision_option
@shared.json_option
def command(
    model: str,
    data: tuple[Path, ...],
    ethogram: str | None,
    device: str,
    precision: str,
    as_json: bool,
    detector: str | None,
    detector_settings: tuple[str, ...],
    **options: Any,
) -> None:
    """Score a model on labelled video.

    MODEL is a saved model's folder, a zoo name or OWNER/REPO.
    """
    from apezoo.evaluation.summary import describe
    from apezoo.jobs.evaluate import evaluate
    from apezoo.zoo.load import load

    loaded = load(model, device=device, precision=precision, ethogram=ethogram)
    detecting = detector_from(detector, detector_settings)
    metrics = evaluate(loaded, data, detector=detecting, ethogram=ethogram, **options)
    if as_json:
        shared.print_json(metrics)
    else:
        click.echo(describe(metrics))
