import click

from engine.data.builtin import DOWNLOADS
from playground.cli.console import notify, progress_bar


@click.command()
@click.argument("name", type=click.Choice(list(DOWNLOADS)))
def download(name: str) -> None:
    """Fetch a large built-in data set, once."""
    wanted = DOWNLOADS[name]
    with progress_bar(f"Downloading {wanted.title}") as progress:
        wanted.fetch(progress)
    notify(f"{wanted.title} is in {wanted.folder}. Use it with --set data.builtin={name}.")
