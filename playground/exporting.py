"""Writing an export, for the window and the command line alike."""

from pathlib import Path

from engine.errors import InputError, naming
from engine.files.atomic import write_atomically
from engine.files.exports import EXPORTS
from engine.training.run import Run


def export_run(run: Run, path: Path) -> None:
    export = EXPORTS.get(path.suffix.lower())
    if export is None:
        raise InputError(f"{path.name}: the name must end in one of {', '.join(EXPORTS)}.")
    write_output(run, path, export.content(run, path))


def write_output(run: Run, path: Path, content: bytes) -> None:
    data = run.experiment.data
    with naming(path):
        if any(
            file and Path(file).resolve() == path.resolve() for file in (data.file, data.test_file)
        ):
            raise InputError("this is the data that the run learnt from. Choose another name.")
        write_atomically(path, content)
