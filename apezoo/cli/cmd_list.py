import click

from apezoo import registry
from apezoo.cli.shared_options import json_option, print_json, print_table
from apezoo.console import say
from apezoo.errors import ApezooError
from apezoo.zoo import catalogue

NO_WEIGHTS = "no weights"


@click.command()
@click.argument("kind", required=False)
@json_option
def command(kind: str | None, as_json: bool) -> None:
    """List the models, streams, losses and other components.

    KIND is one of: models, streams, encoders, fusions, heads, losses, augmentations, queries,
    ethograms, detectors, namers, species,
    readers, boxes, writers, commands. Beside each model stands where its
    weights are.
    """
    owner = catalogue.namespace()
    kinds = [kind] if kind else list(registry.KINDS)
    records = {name: [_record(each) for each in registry.components(name)] for name in kinds}
    if as_json:
        print_json([record for each in records.values() for record in each])
    else:
        for name, each in records.items():
            click.secho(name, bold=True)
            print_table(map(_row, each), indent="  ")
            if name == "models":
                click.echo(_footnote(owner))
    for problem in registry.problems():
        say(problem)


def _record(component: registry.Component) -> dict[str, object]:
    record: dict[str, object] = {
        "name": component.name,
        "kind": component.kind,
        "summary": component.summary,
        "distribution": component.distribution,
        "missing": list(component.missing),
    }
    return record | _weights(component.name) if component.kind == "models" else record


def _weights(name: str) -> dict[str, object]:
    try:
        place = catalogue.known_weights(name)
    except ApezooError as error:
        # One plugin's broken recipe must not hide the rest.
        say(str(error))
        place = None
    return {"has_weights": place is not None, "weights": place and place.kind}


def _row(record: dict[str, object]) -> list[object]:
    weights = [record["weights"] or NO_WEIGHTS] if "weights" in record else []
    return [record["name"], *weights, _summary(record)]


def _footnote(owner: str | None) -> str:
    cure = f"  Where a name has {NO_WEIGHTS}, `apezoo reproduce NAME` or `apezoo train` makes them."
    lab = f"\n  Loading looks in {owner}/NAME on the Hub first; only those in the cache show here."
    return cure + lab * bool(owner)


def _summary(record: dict[str, object]) -> str:
    owner = "" if record["distribution"] == "apezoo" else f" [{record['distribution']}]"
    return f"{record['summary']}{owner}{' (not installed)' if record['missing'] else ''}"
