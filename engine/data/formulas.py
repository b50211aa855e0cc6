"""Formulas of the inputs, such as `sqrt(x1^2 + x2^2)`.

A formula is parsed into a tree, and only the arithmetic listed here is ever evaluated.
"""

import ast
import re
import warnings
from collections.abc import Callable, Sequence

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.words import listed

MAX_LENGTH = 200

FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "tanh": np.tanh,
    "sign": np.sign,
    "min": np.minimum,
    "max": np.maximum,
    "atan2": np.arctan2,
}
_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}

# An input's index, a constant, or a function with its arguments.
Node = int | float | tuple[np.ufunc, tuple["Node", ...]]


class Formula:
    """A parsed formula. It names the numeric inputs as `x1`, `x2`, ... or by their own names."""

    def __init__(self, text: str, inputs: Sequence[str]) -> None:
        self.text, self._inputs = text, list(inputs)
        self.tree: Node = self._inputs.index(text) if text in inputs else self._parse()

    def __call__(self, inputs: Numbers) -> Numbers:
        """One value for each row, NaN or infinite where the formula has none."""
        with np.errstate(all="ignore"):
            return np.zeros(len(inputs)) + _evaluate(self.tree, lambda index: inputs[:, index])

    @property
    def label(self) -> str:
        """The formula as it would be printed in a book."""
        if isinstance(self.tree, int):
            return subscripted(self._inputs[self.tree])
        text = re.sub(r"\bx\d+\b", lambda name: subscripted(name[0]), self.text)
        text = re.sub(r"\^([23])(?![\d.])", lambda power: "²³"[int(power[1]) - 2], text)
        return re.sub(r"\b(sin|cos)\((x\w)\)", r"\1 \2", re.sub(r"(?<=[₁-₉])\s*\*\s*x", "x", text))

    def for_inputs(self, inputs: Sequence[str]) -> str | None:
        """Its text when the inputs are these instead, or None if one that it needs has gone."""

        def uses(node: Node) -> set[str]:
            if isinstance(node, tuple):
                return set().union(*map(uses, node[1]))
            return {self._inputs[node]} if isinstance(node, int) else set()

        def renumbered(name: re.Match[str]) -> str:
            old = name[0] if name[0] in self._inputs else self._inputs[int(name[1]) - 1]
            return old if old == name[0] else f"x{inputs.index(old) + 1}"

        if not uses(self.tree) <= set(inputs):
            return None
        return (
            self.text if self.text in self._inputs else re.sub(r"\bx(\d+)\b", renumbered, self.text)
        )

    def _parse(self) -> Node:
        if len(self.text) > MAX_LENGTH:
            raise InputError(f"A formula may be at most {MAX_LENGTH} characters long.")
        try:
            with warnings.catch_warnings(action="ignore"):
                parsed = ast.parse(self.text.strip().replace("^", "**"), mode="eval")
        except (SyntaxError, ValueError):
            raise self._error("it is not complete. Check its brackets and signs") from None
        return self._convert(parsed.body)

    def _convert(self, node: ast.expr) -> Node:
        match node:
            case ast.Constant(value) if isinstance(value, int | float):
                return float(value)
            case ast.Name(name):
                return self._variable(name)
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)], (self._convert(operand),)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)], (self._convert(left), self._convert(right))
            case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
                if len(arguments) != FUNCTIONS[name].nin:
                    raise self._error(f"{name} takes {FUNCTIONS[name].nin} in its brackets")
                return FUNCTIONS[name], tuple(map(self._convert, arguments))
        raise self._error(f"it may hold only inputs, numbers, + - * / ^ and {', '.join(FUNCTIONS)}")

    def _variable(self, name: str) -> Node:
        numbered = [f"x{i + 1}" for i in range(len(self._inputs))]
        for names in (self._inputs, numbered):
            if name in names:
                return names.index(name)
        if name == "pi":
            return np.pi
        raise self._error(
            f"{name} is not an input. The inputs are {listed(numbered) or 'all text'}"
        )

    def _error(self, reason: str) -> InputError:
        return InputError(f"The formula “{self.text}” cannot be used: {reason}.")


def _evaluate(node: Node, column: Callable[[int], Numbers]) -> Numbers | float:
    if isinstance(node, tuple):
        result: Numbers = node[0](*(_evaluate(argument, column) for argument in node[1]))
        return result
    return column(node) if isinstance(node, int) else node


def subscripted(name: str) -> str:
    """x1 as x₁. Any other name stays as it is."""
    digits = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
    return name.translate(digits) if re.fullmatch(r"x\d+", name) else name
