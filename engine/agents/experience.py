"""What an agent carries from batch to batch beside its weights, as named arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


class Experience:
    """Fills a method's arrays from those of an earlier state, and copies them for the next."""

    def __init__(self, earlier: Arrays) -> None:
        self._earlier, self._arrays = earlier, dict[str, NDArray[Any]]()

    def keep(self, **arrays: NDArray[Any]) -> None:
        """Keep arrays that belong together. If all have earlier ones that fit, fill them."""
        self._arrays |= arrays
        earlier = {name: self._earlier.get(name) for name in arrays}
        if not all(_fits(earlier[name], values) for name, values in arrays.items()):
            return
        for name, values in arrays.items():
            values[...] = self._earlier[name]
            if values.dtype == np.int64:  # They may come from a file, and kernels index by them.
                values.clip(0, 2**56, out=values)

    def copies(self) -> Arrays:
        return {
            name: values.copy() if np.isfinite(values).all() else np.zeros_like(values)
            for name, values in self._arrays.items()
        }


def recalled(arrays: Arrays, name: str, blank: NDArray[Any]) -> NDArray[Any]:
    """The array of that name, or `blank` if there is none like it."""
    return arrays[name] if _fits(arrays.get(name), blank) else blank


def _fits(earlier: NDArray[Any] | None, values: NDArray[Any]) -> bool:
    return earlier is not None and (earlier.shape, earlier.dtype) == (values.shape, values.dtype)
