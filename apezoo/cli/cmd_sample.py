"""apezoo sample"""

from itertools import count
from pathlib import Path
from typing import Any

import click

from apezoo.cli.own_file_options import coding_options
from apezoo.cli.shared_options import PATH


@click.command()
@click.argument("folder", type=PATH, metavar="RESULTS")
@click.option("--clips", default=100, show_default=True, help="How many the sample has in all.")
@click.option("--boris", is_flag=True, help="Also write a BORIS project in which to code them.")
@click.option("--seed", type=int, help="For a first draw that can be repeated.")
@coding_options
def command(folder: Path, boris: bool, **options: Any) -> None:
    """Draw clips at random for full review, so that `summarise` can correct for the model.

    Run it again with more --clips to enlarge the sample. What you have reviewed still counts.
    """
    from apezoo.jobs.draw_sample import LIST, sample
    from apezoo.results.export import export

    waiting, shown = sample(folder, **options), click.format_filename(folder)
    if not waiting:
        click.echo(f"Every clip of the sample is reviewed; run `apezoo summarise {shown}`.")
        return
    how = f"with `apezoo review {shown}`"
    if boris:
        names = (f"sample{'' if n == 1 else f'-{n}'}.boris" for n in count(1))
        project = folder / next(name for name in names if not (folder / name).exists())
        export(folder, "boris", project, blank=waiting)
        how = f"in {click.format_filename(project)}, setting each one's Reviewed to yes"
    listed = click.format_filename(folder / LIST)
    click.echo(
        f"{len(waiting):,} clips of {listed} await review. Watch all of each, in order, {how}."
    )
