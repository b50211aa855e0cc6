"""A list of ONNX operations being put together. Values are known by their names."""

import ast
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

FLOAT, UINT8, INT64, STRING, DOUBLE = 1, 2, 7, 8, 11  # ONNX's numbers for its element types


@dataclass
class OnnxGraph:
    nodes: list[tuple[str, list[str], list[str], dict[str, Any]]] = field(default_factory=list)
    constants: dict[str, NDArray[Any]] = field(default_factory=dict)
    _names: dict[object, str] = field(default_factory=dict)  # of the constants, by their content

    def add(
        self, operator: str, *inputs: str | ArrayLike, name: str = "", **attributes: Any
    ) -> str:
        """Add a node and return its output's name. Non-name inputs become float32 constants."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        name = name or f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append((operator, names, [name], attributes))
        return name

    def add_several(self, count: int, operator: str, *inputs: str, **attributes: Any) -> list[str]:
        """Add a node that has several outputs, and return their names."""
        names = [f"{operator.lower()}_{len(self.nodes)}_{n}" for n in range(count)]
        self.nodes.append((operator, list(inputs), names, attributes))
        return names

    def constant(self, values: ArrayLike, kind: type = np.float32) -> str:
        """Equal constants share a name, so a network that is run many times is stored once."""
        array: NDArray[Any] = np.array(values, kind)
        key = array.dtype, array.shape, array.tobytes()
        name = self._names.setdefault(key, f"constant_{len(self.constants)}")
        self.constants.setdefault(name, array)
        return name

    def columns(self, x: str, start: int, end: int) -> str:
        return self.add("Slice", x, *(self.constant([n], np.int64) for n in (start, end, 1)))

    def expression(self, text: str, **values: str) -> str:
        """Add nested operators written as calls, such as `Mul(z, Sigmoid(z))`."""

        def build(node: ast.expr) -> str:
            match node:
                case ast.Call(ast.Name(operator), arguments):
                    return self.add(operator, *map(build, arguments))
                case ast.Name(name):
                    return values[name]
            return self.constant(ast.literal_eval(node))

        return build(ast.parse(text, mode="eval").body)
