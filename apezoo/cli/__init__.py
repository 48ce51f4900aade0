"""The command line. Each `cmd_` module here is a command, and defers its heavy imports."""

import atexit
import gc
import pkgutil
from importlib import import_module
from typing import Any

import click

from apezoo import __version__, registry
from apezoo.errors import ApezooError, did_you_mean


class Refusal(click.ClickException):
    exit_code = 2


def _built_in() -> list[str]:
    names = (module.name for module in pkgutil.iter_modules(__path__))
    return [name.removeprefix("cmd_") for name in names if name.startswith("cmd_")]


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*_built_in(), *(each.name for each in registry.components("commands"))})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in (known := self.list_commands(ctx)):
            raise Refusal(f"There is no command '{cmd_name}'; {did_you_mean(cmd_name, known)}")
        if cmd_name not in _built_in():
            return registry.find("commands", cmd_name).load()
        return import_module(f"{__name__}.cmd_{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ApezooError as error:
            raise Refusal(str(error)) from error
        except ImportError as error:
            if "libGL" not in str(error) and "libgthread" not in str(error):
                raise
            raise Refusal(import_module(f"{__name__}.cmd_doctor").HEADLESS_CURE) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="apezoo")
def main() -> None:
    """Recognise great-ape behaviour in camera-trap video. Start with `apezoo demo`."""
    # The collector would otherwise spend half a second on the objects that imports make.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
