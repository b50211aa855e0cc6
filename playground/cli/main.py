"""The `playground` command."""

import atexit
import functools
import gc
import importlib
import os
import sys
from typing import NoReturn

import click

from engine.common.errors import InputError
from playground.cli.console import INTERRUPTED, checked_output, notify

BAD_INPUT = 2
COMMANDS = (
    *("window", "train", "presets", "inspect", "predict", "explain", "forecast"),
    *("generate", "export", "compare", "sweep", "rules", "check", "mark", "download"),
    "launcher",
)
_ENVIRONMENT = {
    # On a busy machine, BLAS's threads spend far longer waiting for each other than they save.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_WAIT_POLICY": "passive",  # Boosting's threads would spin likewise.
    "PYDANTIC_DISABLE_PLUGINS": "__all__",  # Looking for them reads every installed package.
}


class _Commands(click.Group):
    """The commands, each imported only when it is asked for. With none, the window opens."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        if name != "window":  # The window schedules its own garbage collection.
            # A command makes many objects and little garbage.
            ctx.call_on_close(functools.partial(_collect_as_usual, gc.get_threshold()))
            gc.set_threshold(1_000_000)
        command: click.Command = getattr(importlib.import_module(f"playground.cli.{name}"), name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or not (args[0] in COMMANDS or args[0].startswith("-")):
            args = ["window", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


@click.group(
    cls=_Commands,
    subcommand_metavar="[SOURCE | COMMAND ...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="nn-playground")
def playground() -> None:
    """Drag a neural network together and watch it learn.

    With no command, this opens the window. SOURCE is a preset file, the name of a shipped preset,
    a saved run, a data file or a TensorFlow Playground link.
    """


def main() -> None:
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    atexit.register(gc.freeze)  # A last collection of all that was imported would only waste time.
    try:
        with checked_output():
            playground(prog_name="playground")
    except InputError as error:
        _fail(str(error))
    except MemoryError:
        _fail("there is not enough memory. Use fewer rows or a smaller network.")


def _collect_as_usual(thresholds: tuple[int, int, int]) -> None:
    """Without collecting at once: freezing and thawing makes all that exists count as old."""
    gc.freeze()
    gc.unfreeze()
    gc.set_threshold(*thresholds)


def _fail(message: str) -> NoReturn:
    notify(f"Error: {message}")
    sys.exit(BAD_INPUT)
