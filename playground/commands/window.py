import sys

import click


@click.command(hidden=True)
@click.argument("source", required=False)
def window(source: str | None) -> None:
    """Open the window."""
    from playground.application import run_application

    sys.exit(run_application(source))
