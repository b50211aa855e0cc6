"""MATLAB's and LIBSVM's files."""

import io
import math
import re
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.data.reading.arrays import column_of_array, table_of_named_arrays, usual_name
from engine.data.reading.content import DAMAGED, MAX_BYTES, check_shape, check_size
from engine.data.schema import Schema
from engine.data.table import Column, Table, check_values
from engine.errors import InputError

_LIBSVM_LINE = re.compile(r"[+-]?[\d.eE+-]+([ \t]+(qid|0|[1-9]\d*):[\d.eE+-]+)*\s*(#.*)?")
_CLOCK_TIME = re.compile(r"\d\d?:[0-5]\d")


def is_libsvm(start: str) -> bool:
    """Lines such as `1 3:0.5 7:2`, which a number beside a time of day only resembles."""
    lines = [line for line in start.split("\n")[:-1] or [start] if line and line[0] != "#"][:50]
    if not all(map(_LIBSVM_LINE.fullmatch, lines)):
        return False
    return any(not _CLOCK_TIME.fullmatch(word) for line in lines for word in line.split()[1:])


def read_libsvm(text: bytes, like: Schema | None) -> Table:
    """The inputs are named after their numbers in the file. One that a row omits is 0."""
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
    """X and y as in an .npz file, or else every variable that has a value for each row."""
    arrays = _variables(content)
    if {"x", "y"} <= set(map(usual_name, arrays)):
        return table_of_named_arrays(arrays, needs_targets=needs_targets)
    arrays = {name: each for name, each in arrays.items() if each.ndim <= 2 and len(each) > 1}
    if not arrays:
        raise InputError("it holds no matrix or vector of numbers or text.")
    rows = len(max(arrays.values(), key=np.size))
    columns: list[Column] = []
    for name, values in arrays.items():
        if len(values) == rows:
            check_shape(rows, len(columns) + values[0].size)
            stem = usual_name(name) if usual_name(name) == "x" else name
            columns += (
                [column_of_array(name, values)]
                if values.ndim == 1
                else [column_of_array(f"{stem}{n}", v) for n, v in enumerate(values.T, 1)]
            )
    return Table(tuple(columns))


def _variables(content: bytes) -> dict[str, NDArray[Any]]:
    from scipy import io as scipy_io
    from scipy import sparse

    if content.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB's format 7.3 cannot be read. In MATLAB, save it again with -v7.")
    try:
        with warnings.catch_warnings(action="ignore"):
            listed = scipy_io.whosmat(io.BytesIO(content))
            check_size(sum(math.prod(shape) for _, shape, _ in listed), MAX_BYTES // 4)
            found = scipy_io.loadmat(io.BytesIO(content), simplify_cells=True)
    except (InputError, MemoryError):
        raise
    except Exception:  # SciPy's parser raises a dozen kinds.
        raise InputError(DAMAGED) from None
    for name in [name for name, value in found.items() if isinstance(value, dict)]:
        found |= found.pop(name)  # A struct's fields count as variables.
    arrays = {}
    for name, value in found.items():
        value = value.toarray() if sparse.issparse(value) else value
        if isinstance(value, np.ndarray) and value.size and not name.startswith("__"):
            is_text = value.dtype.kind in "OU" and all(isinstance(v, str) for v in value.flat)
            if is_text or value.dtype.kind in "biuf":
                arrays[name] = np.char.strip(value.astype(str)) if is_text else value
    return arrays
