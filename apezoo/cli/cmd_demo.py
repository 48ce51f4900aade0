from pathlib import Path

import click

from apezoo.cli.shared_options import PATH, set_option

NEXT_STEPS = """
All of this footage is generated, so the model knows nothing about real apes.
The footage, the model and its plots are in {out}.

On your own video:
  apezoo predict zero-shot VIDEOS --out sorted            find the apes, with no labels
  apezoo check labels.csv                                 see how your labels or BORIS file are read
  apezoo train quick --data labels.csv --out run          train on them
  apezoo predict run/model VIDEOS --out results           who did what, when
  apezoo review results                                   watch and correct it all"""


@click.command()
@click.option("--out", type=PATH, default="apezoo-demo", show_default=True)
@set_option
def command(out: Path, overrides: tuple[str, ...]) -> None:
    """Run the whole job on generated footage, offline."""
    from apezoo.config.recipe_files import parse_overrides
    from apezoo.evaluation.summary import describe
    from apezoo.jobs.demo import run_demo

    demo = run_demo(out, parse_overrides(overrides))
    click.echo(f"\n{describe(demo.metrics)}\n\nBouts in {demo.video.name}:")
    columns = ["track", "start_s", "end_s", "behaviour", "score"]
    click.echo(demo.bouts[columns].round(2).to_string(index=False))
    click.echo(NEXT_STEPS.format(out=out))
