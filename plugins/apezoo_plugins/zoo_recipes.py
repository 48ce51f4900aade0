"""The built-in recipes: each YAML file at the top of `configs` is a zoo name."""

from collections.abc import Iterator

from apezoo import Component, hookimpl
from apezoo.plugin_api import packaged


@hookimpl
def apezoo_components() -> Iterator[Component]:
    for path in sorted(packaged("configs").glob("*.yaml")):
        # Each starts with its summary, so that listing needs no YAML parser.
        first_line = path.read_text(encoding="utf-8").partition("\n")[0]
        yield Component("models", path.stem, path, first_line.removeprefix("summary: "))
