import os
from typing import Any

import click

from apezoo.cli.shared_options import PATH, go_ahead, mirror_option, set_option, yes_option


@click.command()
@click.argument("name")
@click.option("--data", type=PATH, help="Your own copy of the data; PanAf20K needs it.")
@click.option("--videos", type=PATH, help="The folder to look for the labelled videos in.")
@click.option(
    "--corpus", type=PATH, help="A text file to fine-tune BERT on, where the recipe does."
)
@click.option("--out", type=PATH, help="The run's folder; by default under APEZOO_HOME.")
@set_option
@mirror_option
@click.option("--publish", metavar="OWNER/REPO", help="Upload the model to the Hub afterwards.")
@click.option("--public", is_flag=True, help="Let anyone read what is published.")
@click.option("--pin", is_flag=True, help="Write the published commit into the name's card.")
@click.option("--dry-run", is_flag=True, help="Estimate the time and disk, and stop.")
@yes_option
def command(name: str, dry_run: bool, yes: bool, **options: Any) -> None:
    """Make a zoo name's weights: download, extract, train, evaluate and write the card.

    Run it again to carry on after an interruption. Only an unmodified run on the whole data set
    answers to NAME afterwards.
    """
    from apezoo.evaluation.summary import describe
    from apezoo.jobs.reproduce import reproduce
    from apezoo.zoo.catalogue import places

    def proceed() -> bool:
        # Processes under torchrun share one terminal.
        if not (dry_run or yes or "RANK" in os.environ):
            go_ahead("Go ahead?")
        return not dry_run

    if (done := reproduce(name, proceed=proceed, **options)) is None:
        return
    click.echo(describe(done.model.metrics or {}))
    click.echo(f"\nThe model and its card are in {done.folder}.")
    if done.publication:
        click.echo(done.publication)
    if done.shortfall:
        click.echo(f"It does not answer to the name '{name}', as {done.shortfall}.")
    elif done.pinned_in:
        private = done.publication and done.publication.private
        caveat = "; only those who may read the repository can load it" if private else ""
        click.echo(f"That commit is pinned in {done.pinned_in}{caveat}.")
    elif (first := places(name)[0]).kind == "reproduced":
        click.echo(f'apezoo.load("{name}") now gives it.')
    else:
        click.echo(f'apezoo.load("{name}") looks at {first.where} first; give it the folder.')
