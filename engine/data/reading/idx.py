"""IDX files, in which MNIST and its relatives come: one of images, and beside it one of labels."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.data.reading.arrays import table_of_arrays, table_of_inputs
from engine.data.reading.content import DAMAGED, read_content
from engine.data.table import Table

_NAME = re.compile(r"idx\d|ubyte|\.idx$", re.IGNORECASE)
_OTHER_KIND = re.compile(r"\.(csv|tsv|txt|data|xlsx?|ods|npz|png|jpe?g)(\.gz)?$", re.IGNORECASE)
_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def is_idx(path: Path) -> bool:
    return _NAME.search(path.name) is not None and not _OTHER_KIND.search(path.name)


def read_idx(path: Path, *, needs_targets: bool = True) -> Table:
    """Read a pair of IDX files, images and labels. `path` may be either of them."""
    images, labels = (_partner(path, kind) for kind in ("images", "labels"))
    if images is None:
        raise InputError(
            "it holds labels, and there is no file of images with a like name beside it."
        )
    x = _read_array(images)
    x = x[..., None] if x.ndim == 3 else x
    if labels:
        return table_of_arrays(x, _read_array(labels))
    if needs_targets:
        raise InputError(
            "its labels are not beside it. They must have the same name, with “labels” for "
            "“images”."
        )
    return table_of_inputs(x)


def read_idx_folder(paths: list[Path]) -> Table:
    """Read one pair of IDX files, or one pair for training and one for testing."""
    images = {_stem(path): path for path in sorted(paths) if "label" not in path.name.lower()}
    tests = [path for stem, path in images.items() if re.search("t10k|test", stem)]
    others = [path for path in images.values() if path not in tests]
    if len(others) != 1 or len(tests) > 1:
        raise InputError(
            "it holds several sets of IDX files, or none whole. Open one of its files."
        )
    table = read_idx(others[0])
    return table.with_test_rows(read_idx(tests[0])) if tests else table


def _stem(path: Path) -> str:
    return re.sub(r"(?i)images?|labels?|idx\d?|\.gz$|[-._]", "", path.name).lower()


def _partner(path: Path, kind: str) -> Path | None:
    wants_labels = kind == "labels"
    others = (each for each in (path, *sorted(path.parent.iterdir())) if _stem(each) == _stem(path))
    return next(
        (
            each
            for each in others
            if ("label" in each.name.lower()) == wants_labels and (each == path or each.is_file())
        ),
        None,
    )


def _read_array(path: Path) -> NDArray[Any]:
    content = read_content(path)
    if len(content) < 4 or content[:2] != b"\0\0" or content[2] not in _TYPES:
        raise InputError(f"{path.name} is not an IDX file.")
    kind, start = np.dtype(_TYPES[content[2]]), 4 + 4 * content[3]
    shape = [int.from_bytes(content[at : at + 4]) for at in range(4, start, 4)]
    if not 0 < len(shape) <= 4 or start + math.prod(shape) * kind.itemsize != len(content):
        raise InputError(DAMAGED)
    return np.frombuffer(content, kind, offset=start).reshape(shape)
