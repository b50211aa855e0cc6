"""What a table's files were when they were read, so that a later change can be noticed."""

from engine.common.settings import Settings


class Provenance(Settings):
    columns: tuple[str, ...] = ()  # all the file's, the unused ones included
    file: str | None = None  # its fingerprint
    test_file: str | None = None
