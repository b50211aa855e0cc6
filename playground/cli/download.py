import click

from engine.data.builtin import DOWNLOADS
from engine.pretrained.backbones import BACKBONES
from playground.cli.console import notify, progress_bar


@click.command()
@click.argument("name", type=click.Choice([*DOWNLOADS, *BACKBONES]))
def download(name: str) -> None:
    """Fetch a large built-in data set or a pretrained network, once."""
    wanted, key = (
        (DOWNLOADS[name], "builtin") if name in DOWNLOADS else (BACKBONES[name], "pretrained")
    )
    with progress_bar(f"Downloading {wanted.title}") as progress:
        wanted.fetch(progress)
    notify(f"{wanted.title} is in {wanted.folder}. Use it with --set data.{key}={name}.")
