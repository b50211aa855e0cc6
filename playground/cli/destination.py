"""Where a command saves its run."""

import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from engine.common.atomic import stamp_of
from engine.common.errors import InputError
from engine.files.outputs import Kind
from engine.files.saved_run import Work, save_run
from engine.files.suffixes import RUN_SUFFIX
from playground.cli.options import check_outputs, refusal_to_replace
from playground.cli.overrides import Request
from playground.files.exporting import data_files


class Destination:
    """Checked before training, so that a slip of the finger does not cost the result."""

    def __init__(self, path: Path, request: Request, *, force: bool) -> None:
        if path.suffix.lower() != RUN_SUFFIX or path.is_dir():
            raise InputError(
                f"{path.name}: a saved run must be a file whose name ends in {RUN_SUFFIX}."
            )
        check_outputs({path: Kind.RUN}, data_files(request.work.run), force=force)
        is_source = bool(request.saved_run and path.exists() and path.samefile(request.saved_run))
        if is_source and request.starts_again and not force:
            raise refusal_to_replace(path, "its trained weights would be lost.")
        self._path, self._force = path, force
        self._stamp = request.work.stamp if is_source else stamp_of(path)

    def save(self, work: Work) -> InputError | None:
        """If it cannot go where it should, it goes somewhere else, and the error says where."""
        try:
            if not self._force and stamp_of(self._path) not in (None, self._stamp):
                raise InputError(f"{self._path.name}: another program has written it meanwhile.")
            save_run(work.run, self._path, work.pins, work.bookmark)
        except InputError as error:
            name = f"{self._path.stem[:100]}-{secrets.token_hex(3)}{RUN_SUFFIX}"
            for spare in (self._path.with_name(name), Path(tempfile.gettempdir(), name)):
                with suppress(InputError):
                    save_run(work.run, spare, work.pins, work.bookmark)
                    return InputError(f"{error} The run is in {spare} instead.")
            return error
        return None
