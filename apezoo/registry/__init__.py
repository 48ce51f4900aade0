"""Every component is found here, whether built in or a stranger's."""

from apezoo.registry.component import KINDS, Component
from apezoo.registry.discovery import IN_PROCESS, components, find, hookimpl, problems, register

__all__ = [
    "IN_PROCESS",
    "KINDS",
    "Component",
    "components",
    "find",
    "hookimpl",
    "problems",
    "register",
]
