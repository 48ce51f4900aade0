import os
from pathlib import Path
from typing import Any

import click

from apezoo.cli.cmd_compare import print_comparison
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
@click.option(
    "--seeds",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="Train N times, with a folder in --out for each seed, and give the mean and spread.",
)
@click.option("--resume", is_flag=True, help="Continue the run in --out from its last epoch.")
@click.option("--overwrite", is_flag=True, help="Replace the run in --out.")
def command(
    recipe: str, data: tuple[Path, ...], out: Path, seeds: int | None, **options: Any
) -> None:
    """Train a model on labelled video.

    RECIPE is a name from `apezoo list models`, a YAML file, or a saved model to fine-tune.
    For several processes: torchrun --nproc-per-node 2 -m apezoo train ...
    """
    leads = os.environ.get("RANK", "0") == "0"
    if seeds:
        from apezoo.jobs.compare import compare
        from apezoo.jobs.seeds import train_seeds

        train_seeds(recipe, data, out, seeds, **options)
        if leads:
            print_comparison(compare(out))
        return

    from apezoo.evaluation.summary import describe
    from apezoo.training.train import train

    model = train(recipe, data, out, **options)
    if leads and model.metrics:
        click.echo(describe(model.metrics))
        click.echo(f"\nThe model is in {out / 'model'}, and plots are in {out / 'plots'}.")
