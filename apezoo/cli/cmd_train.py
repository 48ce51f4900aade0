import os
from pathlib import Path
from typing import Any

import click

from apezoo.cli.shared_options import (
    PATH,
    data_option,
    ethogram_option,
    reading_options,
    set_option,
)


@click.command()
@click.argument("recipe")
@data_option
@click.option(
    "--out", type=PATH, required=True, help="The folder for the model, metrics and plots."
)
@set_option
@ethogram_option
@reading_options
@click.option("--resume", is_flag=True, help="Continue the run in --out from its last epoch.")
@click.option("--overwrite", is_flag=True, help="Replace the run in --out.")
def command(recipe: str, data: tuple[Path, ...], out: Path, **options: Any) -> None:
    """Train a model on labelled video.

    RECIPE is a name from `apezoo list models`, a YAML file, or a saved model to fine-tune.
    For several processes: torchrun --nproc-per-node 2 -m apezoo train ...
    """
    from apezoo.evaluation.summary import describe
    from apezoo.training.train import train

    model = train(recipe, data, out, **options)
    if os.environ.get("RANK", "0") == "0" and model.metrics:
        click.echo(describe(model.metrics))
        click.echo(f"\nThe model is in {out / 'model'}, and plots are in {out / 'plots'}.")
