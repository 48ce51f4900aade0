"""apezoo summarise"""

from pathlib import Path
from typing import Any

import click

from apezoo.cli.own_file_options import cameras_option, coding_options
from apezoo.cli.shared_options import PATH, print_table


@click.command()
@click.argument("folders", nargs=-1, required=True, type=PATH, metavar="RESULTS...")
@click.option("--out", type=PATH, help="Where to write, if not in the first folder's summary.")
@cameras_option
@click.option(
    "--precision",
    default=0.05,
    show_default=True,
    help="The half-width that you want of a share's interval.",
)
@click.option(
    "--gap-minutes",
    default=30.0,
    show_default=True,
    help="The time without a species after which its next clip is an independent event.",
)
@coding_options
def command(folders: tuple[Path, ...], **options: Any) -> None:
    """Write time budgets, rates and records, with plots. `apezoo sample` gives them intervals."""
    import pandas as pd

    from apezoo.console import say
    from apezoo.jobs.summarise import summarise

    summary = summarise(folders, **options)
    budget = summary.tables["budget"].dropna(subset="share").sort_values("share", ascending=False)
    rows = [["Behaviour", "Share, uncorrected"]]
    if is_corrected := (budget.basis == "corrected").any():
        wanted = f"More clips for \N{PLUS-MINUS SIGN}{100 * options['precision']:g} points"
        rows = [["Behaviour", "Share", "95% interval", "Uncorrected", "Kappa", wanted]]
    kappas = summary.tables["agreement"].set_index("behaviour").kappa
    for row in budget.itertuples():
        rows.append([row.behaviour, f"{row.share:.1%}"])
        if is_corrected:
            kappa = kappas.get(row.behaviour)
            rows[-1] += [
                f"{row.low:.1%} to {row.high:.1%}",
                "-" if pd.isna(row.uncorrected_share) else f"{row.uncorrected_share:.1%}",
                "-" if pd.isna(kappa) else f"{kappa:.2f}",
                "needs more footage" if pd.isna(row.more_clips) else f"{row.more_clips:,}",
            ]
    if len(budget):
        print_table(rows)
    for note in summary.notes:
        say(note)
    click.echo(f"The tables and plots are in {click.format_filename(summary.folder)}.")
