import gc
import sys

import click

from engine.errors import MissingFile
from playground.sources import locate
from playground.system_check import check_system


@click.command(hidden=True)
@click.argument("source", required=False)
def window(source: str | None) -> None:
    """Open the window."""
    if source and not (path := locate(source)).exists():
        raise MissingFile(path)
    check_system()
    gc.disable()  # Imports make no garbage, and the window collects at moments of its own.
    from playground.application import run_application

    sys.exit(run_application(source))
