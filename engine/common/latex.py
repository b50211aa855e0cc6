"""Numbers and sums as LaTeX, for formulas with real values in them."""

from collections.abc import Iterable
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import NDArray

_MOST_TERMS = 3


def value(number: SupportsFloat, digits: int = 7) -> str:
    """A number as LaTeX, by default to all the digits that float32 has."""
    mantissa, _, exponent = f"{float(number) + 0.0:.{digits}g}".partition("e")
    mantissa = mantissa.replace("-", r"\text{−}")  # A sign, with none of a subtraction's spacing.
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def factor(number: SupportsFloat) -> str:
    """A number as LaTeX to four digits, for the working, in brackets if it needs them."""
    text = value(number, 4)
    return f"({text})" if float(number) < 0 or " " in text else text


def product(*numbers: SupportsFloat) -> str:
    return r" \cdot ".join(map(factor, numbers))


def total(terms: Iterable[str]) -> str:
    first, *rest = terms
    return " + ".join(
        [first, *rest] if len(rest) < _MOST_TERMS else [first, rest[0], r"\cdots", rest[-1]]
    )


def dot(a: NDArray[Any], b: NDArray[Any]) -> str:
    """A sum of products. Only those that will be shown are spelled out."""
    shown = np.unique([0, 1, -2, -1] % np.array(a.size))
    return total(map(product, a.ravel()[shown], b.ravel()[shown]))


def partial(of: str) -> str:
    return rf"\frac{{\partial L}}{{\partial {of}}}"
