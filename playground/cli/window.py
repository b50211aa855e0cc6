import gc
import sys

import click

from engine.common.errors import MissingFile
from engine.files.tf_playground import experiment_of_link, is_link
from playground.common.system_check import check_system
from playground.files.sources import locate


@click.command(hidden=True)
@click.argument("source", required=False)
def window(source: str | None) -> None:
    """Open the window."""
    if source and is_link(source):
        experiment_of_link(source)  # A bad one is refused before the window opens.
    elif source and not (path := locate(source)).exists():
        raise MissingFile(path)
    check_system()
    gc.disable()  # Imports make no garbage, and the window schedules its own collections.
    from playground.window.application import run_application

    sys.exit(run_application(source))
