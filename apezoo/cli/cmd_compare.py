import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from apezoo.cli.shared_options import PATH, json_option, print_json, print_table

if TYPE_CHECKING:
    import pandas as pd


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=PATH)
@json_option
def command(runs: tuple[Path, ...], as_json: bool) -> None:
    """Set runs side by side, with each one's difference from the first.

    A RUN is a folder from `train`, with or without --seeds, or from `evaluate --out`.
    """
    from apezoo.jobs.compare import compare

    table = compare(*runs)
    if as_json:
        print_json(json.loads(table.to_json(orient="records")))
    else:
        print_comparison(table)


def print_comparison(table: "pd.DataFrame") -> None:
    paired = table["difference"].notna().any()
    rows = [["score", "run", "seeds", "mean", "sd", "difference", "95% interval"]]
    for row in table.sort_values("score", ascending=False, kind="stable").to_dict("records"):
        forms = ["{mean:.1%}", "{sd:.1%}", "{difference:+.1%}", "{low:+.1%} to {high:+.1%}"]
        figures = (form.format(**row) for form in forms)
        rows.append(
            [row["score"], row["run"], row["seeds"], *("" if "nan" in x else x for x in figures)]
        )
    print_table(row if paired else row[:5] for row in rows)
    if paired:
        ((units, count),) = table.attrs["resampled"].items()
        click.echo(f"\nDifferences are from the first run, paired on {count} {units}.")
        if (table["seeds"] == 1).any():
            click.echo("With one seed, an interval leaves out the luck of training; see --seeds.")
