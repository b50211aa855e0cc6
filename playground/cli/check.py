import click

from engine.common.errors import InputError
from engine.files.preset import read_preset
from engine.teaching.checking import check_lesson
from playground.cli.console import progress_bar
from playground.files.sources import locate


@click.command()
@click.argument("lesson")
def check(lesson: str) -> None:
    """Train a lesson's steps with five seeds, and check its claims, goals and solutions."""
    experiment = read_preset(locate(lesson))
    if not experiment.steps:
        raise InputError(f"{lesson} has no steps, so it is not a lesson.")
    with progress_bar("Checking") as progress:
        faults = list(check_lesson(experiment, progress))
    if faults:
        raise InputError("\n".join(["this lesson does not do what it says.", *faults]))
    click.echo("Every claim holds, and every goal needs its solution and is met by it.")
