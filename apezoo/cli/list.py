import click

from apezoo import registry
from apezoo.cli._shared import json_option, print_json, print_table
from apezoo.console import say


@click.command()
@click.argument("kind", required=False)
@json_option
def command(kind: str | None, as_json: bool) -> None:
    """List the models, streams, losses and other components.

    KIND is one of: models, streams, encoders, fusions, heads, losses, queries, ethograms,
    detectors, readers, boxes, writers.
    """
    kinds = [kind] if kind else list(registry.KINDS)
    records = {name: [_record(each) for each in registry.components(name)] for name in kinds}
    if as_json:
        print_json([record for each in records.values() for record in each])
    else:
        for name, each in records.items():
            click.secho(name, bold=True)
            print_table(((r["name"], _summary(r)) for r in each), indent="  ")
    for problem in registry.problems():
        say(problem)


def _record(component: registry.Component) -> dict[str, object]:
    return {
        "name": component.name,
        "kind": component.kind,
        "summary": component.summary,
        "distribution": component.distribution,
        "missing": list(component.missing),
    }


def _summary(record: dict[str, object]) -> str:
    owner = "" if record["distribution"] == "apezoo" else f" [{record['distribution']}]"
    return f"{record['summary']}{owner}{' (not installed)' if record['missing'] else ''}"
