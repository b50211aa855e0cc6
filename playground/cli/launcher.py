import sys

import click

from playground.cli.console import notify
from playground.common.system_check import check_system


@click.command()
@click.option("--remove", is_flag=True, help="Take it away again. Your work and settings stay.")
def launcher(remove: bool) -> None:
    """Put the program among your applications, on Linux or macOS."""
    check_system(needs_display=False)
    from playground.files.launchers import launcher_for

    entry = launcher_for(sys.platform)
    if not remove:
        entry.install()
        notify(f"nn-playground is among your applications: {entry.path}")
    elif any(path.exists() for path in entry.files):
        entry.remove()
        notify(f"Removed {entry.path}")
    else:
        notify(f"There is no launcher at {entry.path}")
