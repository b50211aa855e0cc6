"""MATLAB's and LIBSVM's files."""

import io
import math
import re
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.common.words import listed
from engine.data.reading.arrays import column_of_array, table_of_named_arrays, usual_name
from engine.data.reading.content import DAMAGED, MAX_BYTES, check_shape, check_size
from engine.data.schema import Schema
from engine.data.table import Column, Table, check_values

_LIBSVM_LINE = re.compile(r"[+-]?[\d.eE+-]+([ \t]+(qid|0|[1-9]\d*):[\d.eE+-]+)*\s*(#.*)?")
_FEW = 20
_CLOCK_TIME = re.compile(r"\d\d?:[0-5]\d")


def is_libsvm(start: str) -> bool:
    """Whether the lines are such as `1 3:0.5 7:2`, and not just a number and a time of day."""
    lines = [line for line in start.split("\n")[:-1] or [start] if line and line[0] != "#"][:50]
    if not all(map(_LIBSVM_LINE.fullmatch, lines)):
        return False
    return any(not _CLOCK_TIME.fullmatch(word) for line in lines for word in line.split()[1:])


def read_libsvm(text: bytes, like: Schema | None) -> Table:
    """Read a LIBSVM file. Inputs are named after their numbers, and one that a row omits is 0."""
    from sklearn.datasets import load_svmlight_file

    try:
        x, y = load_svmlight_file(io.BytesIO(text), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(f"this is not a valid LIBSVM file ({error}).") from None
    known = [c.name for c in like.columns if re.fullmatch(r"x\d{1,9}", c.name)] if like else []
    numbers = [int(name[1:]) for name in known]
    first = 0 if 0 in numbers or (x.indices == 0).any() else 1
    width = max(x.shape[1], *(number + 1 for number in numbers), first + 1)
    check_shape(len(y), width)
    check_values(len(y), width)
    x.resize(len(y), width)
    columns = enumerate(x.T.toarray()[first:], first)
    inputs = (column_of_array(f"x{number}", values) for number, values in columns)
    return Table((*inputs, column_of_array("y", y)), targets=("y",))


def read_matlab(content: bytes, *, needs_targets: bool) -> Table:
    """Read a .mat file: X and y as in an .npz file, or else its variables side by side."""
    arrays = {name: each for name, each in _variables(content).items() if each.size > 1}
    if not arrays:
        raise InputError("it holds no matrix or vector of numbers or text.")
    roles = {usual_name(name): name for name in arrays}
    if {"x", "y"} <= roles.keys() or (not needs_targets and [*roles] == ["x"]):
        for part in ("", "_val", "_test"):
            if (x := roles.get(f"x{part}")) and (y := roles.get(f"y{part}")):
                arrays[x], arrays[y] = _rows_first([arrays[x], arrays[y]])
        return table_of_named_arrays([*arrays], arrays.__getitem__, needs_targets=needs_targets)
    arrays = dict(zip(arrays, _rows_first([*arrays.values()]), strict=True))
    rows = len(max(arrays.values(), key=np.size))
    # A few class names may be passed over, but not a second set of rows.
    others = [n for n, each in arrays.items() if each.ndim > 2 or _FEW < len(each) != rows]
    if others or any("test" in name.lower() for name in arrays):
        raise InputError(
            f"its variables {listed([*arrays], 6)} do not make one table. Name the inputs X and "
            "the targets y, and those of a test set Xtest and ytest."
        )
    columns: list[Column] = []
    for name, values in arrays.items():
        if len(values) == rows:
            check_shape(rows, len(columns) + values[0].size)
            lines = values.reshape(rows, -1).T
            names = [f"{name}{n + 1}" for n in range(len(lines))] if len(lines) > 1 else [name]
            columns += map(column_of_array, names, lines)
    return Table(tuple(columns))


def _rows_first(arrays: list[NDArray[Any]]) -> list[NDArray[Any]]:
    """The arrays with a row per example. MATLAB's toolbox uses columns; vectors lie either way."""
    main = max(arrays, key=np.size)
    sides = {side for each in arrays if each is not main for side in each.shape}
    is_turned = len(main) not in sides - {1} and main.shape[-1] in sides - {1}
    rows = main.shape[-1] if is_turned else len(main)
    return [np.moveaxis(a, -1, 0) if len(a) != rows == a.shape[-1] else a for a in arrays]


def _variables(content: bytes) -> dict[str, NDArray[Any]]:
    from scipy import io as scipy_io

    if content.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB's format 7.3 cannot be read. In MATLAB, save it again with -v7.")
    try:
        with warnings.catch_warnings(action="ignore"):
            variables = scipy_io.whosmat(io.BytesIO(content))
            check_size(sum(math.prod(shape) for _, shape, _ in variables), MAX_BYTES // 4)
            found = scipy_io.loadmat(io.BytesIO(content))
    except (InputError, MemoryError):
        raise
    except Exception:  # SciPy's parser raises a dozen kinds.
        raise InputError(DAMAGED) from None
    return {name: values for each in found.items() for name, values in _arrays_in(*each)}


def _arrays_in(name: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """The arrays in a variable: a struct gives its fields, a cell array of words a text vector."""
    value = value.toarray() if hasattr(value, "toarray") else value
    if not isinstance(value, np.ndarray) or name.startswith("__"):
        return
    if value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            is_part = usual_name(f"{name}_{field}") and not usual_name(name)
            yield from _arrays_in(f"{name}_{field}" if is_part else field, value.flat[0][field])
    elif value.dtype.kind in "biufU":
        yield name, np.char.strip(value) if value.dtype.kind == "U" else value
    elif value.dtype == object and all(np.asarray(v).dtype.kind == "U" for v in value.flat):
        yield name, np.array(["".join(each.flat) for each in value.flat]).reshape(value.shape)
