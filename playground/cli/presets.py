import json

import click

from engine.files.preset import read_preset
from presets import SHIPPED_PRESETS


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def presets(as_json: bool) -> None:
    """List the shipped presets."""
    titles = {name: read_preset(path).title for name, path in SHIPPED_PRESETS.items()}
    if as_json:
        click.echo(json.dumps([{"name": name, "title": title} for name, title in titles.items()]))
        return
    width = max(map(len, titles))
    for name, title in titles.items():
        click.echo(f"{name:{width}}  {title}")
