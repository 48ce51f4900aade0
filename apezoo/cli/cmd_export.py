"""apezoo export"""

from pathlib import Path

import click

from apezoo.cli.shared_options import PATH
from apezoo.console import say


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option(
    "--format",
    required=True,
    metavar="NAME",
    help="boris, megadetector, camtrap-dp, elan, mot, or another of `apezoo list writers`.",
)
@click.option("--out", type=PATH, help="Where to write it, if not under DIR/exports.")
@click.option("--package", type=PATH, help="camtrap-dp: the package to add observations to.")
@click.option("--model-only", is_flag=True, help="Leave out your coding and corrections.")
@click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="KEY=VALUE",
    help="An option of the format, as in every=1. May be repeated.",
)
def command(
    folder: Path,
    format: str,
    out: Path | None,
    package: Path | None,
    model_only: bool,
    overrides: tuple[str, ...],
) -> None:
    """Write the results of `apezoo predict` for another tool, and print where they are.

    No file that you have made or changed is replaced. The exit status is 1 if the format could not
    take some of the videos.
    """
    from apezoo.config.recipe_files import parse_overrides
    from apezoo.errors import ConfigError
    from apezoo.results.export import export
    from apezoo.results.findings import Results

    options = parse_overrides(overrides) | ({"package": package} if package else {})
    for name in options.keys() & {"results", "format", "out"}:
        raise ConfigError(f"'{name}' is no option of a format; leave it out of --set.")
    done = export(Results(folder, model_only=model_only), format, out, **options)
    for note in done.notes:
        say(note)
    click.echo(done.path)
    if done.left_out:
        raise SystemExit(1)
