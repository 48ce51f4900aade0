"""Collecting components from entry points, and looking them up by exact name."""

import inspect
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

import pluggy

from apezoo.errors import PluginError, did_you_mean
from apezoo.registry.component import KINDS, Component

GROUP = "apezoo"
IN_PROCESS = "this program"

hookimpl = pluggy.HookimplMarker(GROUP)


class Hooks:
    @pluggy.HookspecMarker(GROUP)
    def apezoo_components(self) -> Iterable[Component]:
        """Yield a Component for each thing that the plugin adds, importing nothing heavy."""
        raise NotImplementedError


@dataclass
class Catalogue:
    claims: dict[tuple[str, str], list[Component]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)


def _offered_by(entry: EntryPoint) -> list[Component]:
    # A manager for each plugin, so that one plugin's failure cannot cut short another's call.
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(Hooks)
    manager.register(entry.load())
    offers = manager.hook.apezoo_components()
    if not offers:
        raise PluginError("it has no function apezoo_components marked with @apezoo.hookimpl")
    owner = _owner(entry)
    return [replace(component, distribution=owner) for offer in offers for component in offer]


def _owner(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module


@cache
def catalogue() -> Catalogue:
    found = Catalogue()
    for entry in entry_points(group=GROUP):
        try:
            offered = _offered_by(entry)
        except (Exception, SystemExit) as error:
            found.failures.append(
                f"The plugin '{entry.name}' from {_owner(entry)} failed to load "
                f"({type(error).__name__}: {error}); upgrade or uninstall it."
            )
            continue
        for component in offered:
            found.claims.setdefault((component.kind, component.name), []).append(component)
    return found


def _clash(claims: list[Component]) -> str:
    owners = " and ".join(claim.distribution for claim in claims)
    return f"The {claims[0]} is offered by both {owners}; rename or uninstall one of them."


def problems() -> list[str]:
    """Plugins that failed to load, and names claimed twice."""
    found = catalogue()
    return found.failures + [_clash(claims) for claims in found.claims.values() if len(claims) > 1]


def components(kind: str) -> list[Component]:
    if kind not in KINDS:
        raise PluginError(f"'{kind}' is no kind of component; {did_you_mean(kind, KINDS)}")
    return [claims[0] for key, claims in sorted(catalogue().claims.items()) if key[0] == kind]


def find(kind: str, name: str) -> Component:
    claims = catalogue().claims.get((kind, name))
    if not claims:
        hint = did_you_mean(name, (component.name for component in components(kind)))
        failures = "".join(f" {failure}" for failure in catalogue().failures)
        raise PluginError(f"There is no {KINDS[kind]} named '{name}'; {hint}{failures}")
    if len(claims) > 1:
        raise PluginError(_clash(claims))
    return claims[0]


def register(kind: str, name: str, target: str | Path | type, summary: str = "") -> None:
    """Add a component for this process alone, as from a notebook; a second call replaces it."""
    if not summary and isinstance(target, type):
        summary = inspect.cleandoc(target.__doc__ or "").partition("\n")[0]
    component = Component(kind, name, target, summary, distribution=IN_PROCESS)
    earlier = catalogue().claims.get((kind, name), [])
    if installed := [claim for claim in earlier if claim.distribution != IN_PROCESS]:
        raise PluginError(_clash([*installed, component]))
    catalogue().claims[kind, name] = [component]
