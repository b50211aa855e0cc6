"""Writing an export, for the window and the command line alike."""

from dataclasses import dataclass
from pathlib import Path

from engine.analysis.plane import Axes
from engine.errors import InputError, naming
from engine.files.atomic import write_atomically
from engine.files.exports import EXPORTS
from engine.progress import Progress, no_progress
from engine.training.run import Run, Which
from playground.system_check import check_system

PICTURES = {
    ".png": ("Picture", "The network, the result and the curves."),
    ".svg": ("Vector picture", "The network, the result and the curves, sharp at any size."),
    ".gif": ("Animation", "The run over time, since the network last changed its shape."),
}
# By ending: a title and a line of help.
ALL_EXPORTS = {suffix: (each.title, each.help) for suffix, each in EXPORTS.items()} | PICTURES


@dataclass(frozen=True)
class OnScreen:
    """A picture from the window shows what the window does."""

    axes: Axes | None
    which: Which
    pins: tuple[Run, ...]


def export_content(
    run: Run, path: Path, progress: Progress = no_progress, screen: OnScreen | None = None
) -> bytes:
    """Pictures must be asked for in the main thread."""
    suffix = path.suffix.lower()
    if suffix in EXPORTS:
        return EXPORTS[suffix].content(run, path)
    if suffix not in PICTURES:
        raise InputError(f"{path.name}: the name must end in one of {', '.join(ALL_EXPORTS)}.")
    check_system(needs_display=False)
    from playground.figures import draw_figure

    return draw_figure(run, suffix, progress, screen)


def write_output(run: Run, path: Path, content: bytes, *inputs: Path) -> None:
    """Never over the run's data, or over any other file that the content was made from."""
    data = run.experiment.data
    sources = [*inputs, *(Path(file) for file in (data.file, data.test_file) if file)]
    with naming(path):
        if path.resolve() in map(Path.resolve, sources):
            raise InputError("this is a file that the result is made from. Choose another name.")
        write_atomically(path, content)
