"""The endings of the program's own files."""

from pathlib import Path

PRESET_SUFFIX, RUN_SUFFIX = ".toml", ".nnp"


def is_data_file(path: Path) -> bool:
    return path.suffix.lower() not in (PRESET_SUFFIX, RUN_SUFFIX)
