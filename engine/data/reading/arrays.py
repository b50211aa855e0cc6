"""NumPy's .npz files, and points listed in a preset."""

import io
import math
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.data.reading.content import DAMAGED, check_shape, open_archive
from engine.data.table import LARGEST_NUMBER, Column, Table
from engine.errors import InputError
from engine.words import listed


def read_arrays(content: bytes, *, needs_targets: bool = True) -> Table:
    with open_archive(content) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist()]
        x, y = "x", "y"
        if names == ["x"] and not needs_targets:
            return table_of_inputs(read_array(archive, "x"))
        if "x_train" in names:  # as Keras saves them
            names = [name.removesuffix("_train") for name in names]
            x, y = "x_train", "y_train"
        if not {"x", "y"} <= set(names) or ("x_test" in names) != ("y_test" in names):
            raise InputError(
                "it must hold the arrays x and y, and may hold both x_test and y_test. "
                f"This one holds {listed(names) or 'nothing'}."
            )
        table = table_of_arrays(read_array(archive, x), read_array(archive, y))
        if "x_test" not in names:
            return table
        test = table_of_arrays(read_array(archive, "x_test"), read_array(archive, "y_test"))
    if (test.names, test.shape) != (table.names, table.shape):
        raise InputError("x_test and y_test must have the same columns as x and y.")
    return table.with_test_rows(test)


def read_array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    """Never a pickle, and never more memory than the archive really holds."""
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
    """Inputs named x1, x2, ... and a target named y, or several named y1, y2, ..."""
    if not x.ndim or not y.ndim or len(x) != len(y) or not x.size or not y.size:
        raise InputError(f"x and y must have the same number of rows, not {x.shape} and {y.shape}.")
    check_shape(len(x), x[0].size + y[0].size)
    targets = [_column(f"y{i}", values) for i, values in enumerate(y.reshape(len(y), -1).T, 1)]
    if len(targets) == 1:
        targets = [replace(targets[0], name="y")]
    table = table_of_inputs(x)
    return replace(
        table, columns=(*table.columns, *targets), targets=tuple(column.name for column in targets)
    )


def table_of_inputs(x: NDArray[Any]) -> Table:
    """A row of two axes is a sequence, unless it holds bytes: then it is a grey image."""
    if not x.size or not 1 <= x.ndim <= 4:
        raise InputError(
            f"x must have from one to four axes and some rows, not the shape {x.shape}."
        )
    check_shape(len(x), x[0].size)
    x = x[..., None] if x.ndim == 3 and x.dtype == np.uint8 else x
    if x.ndim == 4 and x.shape[1] in (1, 3) and x.shape[3] > 4:  # as PyTorch keeps images
        x = np.moveaxis(x, 1, -1)
    if x.ndim < 3:
        return Table(tuple(_column(f"x{i}", v) for i, v in enumerate(x.reshape(len(x), -1).T, 1)))
    is_small = x.dtype in (np.uint8, np.float32)
    lines = np.ascontiguousarray(x.reshape(len(x), -1).T)
    columns = (_column(f"x{i}", values, keeps_type=is_small) for i, values in enumerate(lines, 1))
    return Table(tuple(columns), shape=x.shape[1:])


def _column(name: str, values: NDArray[Any], *, keeps_type: bool = False) -> Column:
    if values.dtype.kind in "US":
        cells = [v if isinstance(v, str) else v.decode(errors="replace") for v in values.tolist()]
        return Column.of_labels(name, cells)
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} holds {values.dtype}. It must hold real numbers or text.")
    numbers = values if keeps_type else values.astype(float)
    if np.any(np.abs(numbers) > LARGEST_NUMBER):
        raise InputError(f"{name} holds a number that is infinite or beyond ±{LARGEST_NUMBER:g}.")
    return Column(name, "number", numbers)
