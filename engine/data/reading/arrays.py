"""NumPy's .npz files, and points listed in a preset."""

import functools
import io
import math
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.common.words import listed
from engine.data.reading.content import DAMAGED, check_shape, open_archive
from engine.data.table import LARGEST_NUMBER, Column, Table

_ROLE = r"(?P<role>x|y|data|features|inputs|images|labels?|targets?)"
_PART = r"(?P<part>train(?:ing)?|val(?:id(?:ation)?)?|test|)"
_ARRAY_NAMES = re.compile(f"{_ROLE}_?{_PART}"), re.compile(f"{_PART}_?{_ROLE}")


def read_arrays(content: bytes, *, needs_targets: bool = True) -> Table:
    with open_archive(content) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist()]
        # Only those of use are unpacked. The others may be pickles.
        return table_of_named_arrays(
            names, functools.partial(read_array, archive), needs_targets=needs_targets
        )


def usual_name(name: str) -> str:
    """An array's standard name: `x` for X or X_train, `y_test` for test_labels. "" if unknown."""
    found = next(filter(None, (each.fullmatch(name.lower()) for each in _ARRAY_NAMES)), None)
    if found is None:
        return ""
    letter = "y" if found["role"].startswith(("y", "label", "target")) else "x"
    return letter + {"val": "_val", "tes": "_test"}.get(found["part"][:3], "")


def table_of_named_arrays(
    names: Sequence[str], read: Callable[[str], NDArray[Any]], *, needs_targets: bool
) -> Table:
    """A table from the arrays x and y, and any such pairs for validation and for the test."""
    # Beside X_train, a plain X would hold the test rows too. Beside x, `labels` are mere names.
    order = sorted(names, key=lambda name: ("train" in name.lower(), -len(name)))
    chosen = {usual_name(name): name for name in order if usual_name(name)}
    arrays = {usual: read(name) for usual, name in chosen.items()}
    if set(arrays) == {"x"} and not needs_targets:
        return table_of_inputs(arrays["x"])
    parts = [part for part in ("", "_val", "_test") if {f"x{part}", f"y{part}"} & set(arrays)]
    if not all({f"x{part}", f"y{part}"} <= set(arrays) for part in ("", *parts)):
        raise InputError(
            "it must hold the arrays x and y, and may hold both x_test and y_test. "
            f"This one holds {listed(names) or 'nothing'}."
        )
    are_classes = all(_is_one_hot(arrays[f"y{part}"]) for part in parts)
    table, *others = (
        table_of_arrays(x, y.argmax(axis=1) if are_classes else y)
        for x, y in ((arrays[f"x{part}"], arrays[f"y{part}"]) for part in parts)
    )
    for part, other in zip(parts[1:], others, strict=True):
        if (other.names, other.shape) != (table.names, table.shape):
            raise InputError(f"x{part} and y{part} must have the same columns as x and y.")
        table = table.with_test_rows(other)
        if part == "_val":
            table = replace(table, validation_rows=len(other), test_rows=0)
    if are_classes:  # However many there are, they are not numbers to be fitted.
        *inputs, target = table.columns
        labels = tuple(map(str, range(arrays["y"].shape[1])))
        table = replace(table, columns=(*inputs, replace(target, kind="category", labels=labels)))
    return table


def _is_one_hot(y: NDArray[Any]) -> bool:
    if y.ndim != 2 or y.shape[1] < 2 or y.dtype.kind not in "biuf":
        return False
    return bool(np.isin(y, (0, 1)).all() and (y.sum(axis=1) == 1).all())


def read_array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    """Read one array, but never a pickle, nor more memory than the archive really holds."""
    try:
        file = io.BytesIO(archive.read(f"{name}.npy"))
        is_first_version = np.lib.format.read_magic(file) == (1, 0)
        header = np.lib.format.read_array_header_1_0, np.lib.format.read_array_header_2_0
        shape, _, kind = header[not is_first_version](file)
        if kind.hasobject:
            raise InputError(f"{name} holds Python objects. Save it as numbers or as text.")
        if math.prod(shape) * max(kind.itemsize, 1) > len(file.getbuffer()):
            raise InputError(DAMAGED)
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)
    except (InputError, MemoryError):
        raise
    except Exception:  # The unpackers and NumPy's header parser raise a dozen kinds between them.
        raise InputError(DAMAGED) from None


def table_of_arrays(x: NDArray[Any], y: NDArray[Any]) -> Table:
    """A table with inputs named x1, x2, ... and a target named y, or several named y1, y2, ..."""
    if not x.ndim or not y.ndim or len(x) != len(y) or not x.size or not y.size:
        raise InputError(f"x and y must have the same number of rows, not {x.shape} and {y.shape}.")
    check_shape(len(x), x[0].size + y[0].size)
    targets = [
        column_of_array(f"y{i}", values) for i, values in enumerate(y.reshape(len(y), -1).T, 1)
    ]
    if len(targets) == 1:
        targets = [replace(targets[0], name="y")]
    table = table_of_inputs(x)
    return replace(
        table, columns=(*table.columns, *targets), targets=tuple(column.name for column in targets)
    )


def table_of_inputs(x: NDArray[Any]) -> Table:
    """A table of x alone. A row of two axes is a sequence, or a grey image if it holds bytes."""
    if not x.size or not 1 <= x.ndim <= 4:
        raise InputError(
            f"x must have from one to four axes and some rows, not the shape {x.shape}."
        )
    check_shape(len(x), x[0].size)
    x = x[..., None] if x.ndim == 3 and x.dtype == np.uint8 else x
    if x.ndim == 4 and x.shape[1] in (1, 3) and x.shape[3] > 4:  # as PyTorch keeps images
        x = np.moveaxis(x, 1, -1)
    if x.ndim < 3:
        return Table(
            tuple(column_of_array(f"x{i}", v) for i, v in enumerate(x.reshape(len(x), -1).T, 1))
        )
    is_small = x.dtype in (np.uint8, np.float32)
    lines = np.ascontiguousarray(x.reshape(len(x), -1).T)
    columns = (
        column_of_array(f"x{i}", values, keeps_type=is_small) for i, values in enumerate(lines, 1)
    )
    return Table(tuple(columns), shape=x.shape[1:])


def column_of_array(name: str, values: NDArray[Any], *, keeps_type: bool = False) -> Column:
    if values.dtype.kind in "US":
        cells = [v if isinstance(v, str) else v.decode(errors="replace") for v in values.tolist()]
        return Column.of_labels(name, cells)
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} holds {values.dtype}. It must hold real numbers or text.")
    numbers = values if keeps_type else values.astype(float)
    if np.any(np.abs(numbers) > LARGEST_NUMBER):
        raise InputError(f"{name} holds a number that is infinite or beyond ±{LARGEST_NUMBER:g}.")
    return Column(name, "number", numbers)
