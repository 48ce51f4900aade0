from pathlib import Path

import click

from apezoo.cli.shared_options import PATH, go_ahead, mirror_option, yes_option
from apezoo.errors import ConfigError, did_you_mean


@click.command()
@click.argument("name")
@click.option("--out", type=PATH, help="A new folder; by default, where `apezoo reproduce` looks.")
@mirror_option
@yes_option
def command(name: str, out: Path | None, mirror: str | None, yes: bool) -> None:
    """Download a public data set. NAME is panaf500.

    The licence is shown first. Run it again to carry on after an interruption.
    """
    from apezoo.labels import panaf_deposit

    if name.lower() == "panaf20k":
        raise ConfigError(
            "PanAf20K must be fetched by hand, from doi:10.5523/bris.1h73erszj3ckn2qjwm4sqmr2wt; "
            "then give its labels as --data."
        )
    if name.lower() != "panaf500":
        raise ConfigError(f"There is no data set '{name}'; {did_you_mean(name, ['panaf500'])}")
    folder = (out or panaf_deposit.default_folder()).expanduser()
    click.echo(panaf_deposit.TERMS, err=True)
    if not (yes or panaf_deposit.is_downloaded(folder)):
        go_ahead(f"Download about {panaf_deposit.BYTES / 1e9:.1f} GB into {folder}?")
    click.echo(
        f"{panaf_deposit.download_panaf500(folder, mirror)} annotated videos are in {folder}."
    )
