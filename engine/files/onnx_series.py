"""The parts of an ONNX graph between a forecast's own values and its network's departures."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.common.onnx_builder import DOUBLE, FLOAT, OnnxGraph
from engine.data.series import past_names
from engine.data.series.framing import Framing
from engine.data.series.profile import LARGEST_LOG
from engine.data.series.windows import Profiles
from engine.data.signature import Signature
from engine.heads.head import OnnxOutput

_INT64 = 7


@dataclass
class SeriesPorts:
    """Adds to the graph what `Windows` does for one step. Values are [row, step, column]."""

    graph: OnnxGraph
    signature: Signature
    framing: Framing

    def __post_init__(self) -> None:
        self._window = self.signature.problem.window
        self._profiles = Profiles(self.framing, self._window)
        self._takes_times = bool(self._profiles.slope.any()) or any(
            table.any() for table in self._profiles.seasons
        )

    @property
    def columns(self) -> dict[str, list[str]]:
        """What each of the graph's inputs holds."""
        problem, time = self.signature.problem, self.framing.time.main or "step"
        return {
            "numbers": list(past_names(problem.series, self._window)),
            "categories": [self.framing.group] * bool(self.framing.group),
            "times": [*past_names([time], self._window), time] * self._takes_times,
        }

    def encode(self) -> str:
        graph, profiles, window = self.graph, self._profiles, self._window
        shape = graph.constant([-1, window, profiles.scale.shape[1]], np.int64)
        values = graph.add("Reshape", graph.add("Cast", "numbers", to=DOUBLE), shape)
        self._series = self._series_numbers()
        self._scale = self._own(profiles.scale)
        usual, seasons = self._usual()
        rest = graph.expression(
            "Div(Sub(Where(log, Log(Max(v, least)), Where(root, Sqrt(Max(v, zero)), v)), u), s)",
            v=values,
            u=self._steps(usual, 0, window),
            s=self._scale,
            least=self._own(profiles.least),
            **self._warps(),
        )
        rest = graph.add("Where", graph.add("IsNaN", values), values, rest)
        rest = self._with_gaps_filled(rest)
        weighted = graph.add("Mul", rest, self._gathered(profiles.weights))
        guess = graph.add("ReduceSum", weighted, graph.constant([1], np.int64))
        self._next = graph.expression(
            "Add(u, Mul(g, s))", u=self._steps(usual, window, window + 1), g=guess, s=self._scale
        )
        channels = [graph.add("Sub", rest, guess)]
        if self.framing.has_season_input:
            scaled = graph.add("Div", self._steps(seasons, 1, window + 1), self._scale)
            channels.append(self._columns(scaled, 1))
        scaler, x = self.signature.inputs.scaler, graph.add("Concat", *channels, axis=2)
        x = graph.expression(
            "Div(Sub(Flatten(x), c), s)",
            x=x,
            c=self._double(scaler.centre),
            s=self._double(scaler.spread),
        )
        return graph.add("Cast", x, to=FLOAT)

    def decode(self, outputs: dict[str, OnnxOutput]) -> dict[str, OnnxOutput]:
        """The first of the head's outputs, in the targets' own units."""
        graph, count = self.graph, len(self.signature.targets.names)
        name, first = next(iter(outputs.items()))
        departure = graph.add("Cast", first.value, to=DOUBLE)
        departure = graph.add("Unsqueeze", departure, graph.constant([1], np.int64))
        start, scale = self._columns(self._next, count), self._columns(self._scale, count)
        values = graph.expression(
            "Max(Where(log, Exp(Min(z, most)), Where(root, Mul(Max(z, zero), z), z)), floor)",
            z=graph.expression("Add(a, Mul(d, s))", a=start, d=departure, s=scale),
            most=self._double(LARGEST_LOG),
            floor=self._own(self._profiles.floor[:, :count]),
            **self._warps(count),
        )
        values = graph.add("Cast", graph.add("Flatten", values), to=FLOAT)
        return {name: OnnxOutput(values, first.shape)}

    def _series_numbers(self) -> str:
        """[row, 1]. A name that training never saw is out of range, and so an error."""
        graph, names = self.graph, self.framing.names
        if not self.framing.group:
            first = graph.add("Gather", "numbers", graph.constant([0], np.int64), axis=1)
            zeros = graph.expression("Where(IsNaN(x), 0, 0)", x=first)
            return graph.add("Cast", zeros, to=_INT64)
        return graph.add(
            "LabelEncoder",
            "categories",
            domain="ai.onnx.ml",
            keys_strings=list(names),
            values_int64s=list(range(len(names))),
            default_int64=len(names),
        )

    def _usual(self) -> tuple[str, str]:
        """The trend with the seasons, and the seasons, over the window and the step after it."""
        graph, profiles, calendar = self.graph, self._profiles, self.framing.calendar
        seasons = self._double(np.zeros((1, self._window + 1, 1)))
        trend = self._own(profiles.centre)
        if self._takes_times:
            origin = 1 if calendar.unit == "rows" else calendar.origin
            elapsed = graph.add("Sub", "times", self._double(origin))
            steps = graph.add("Unsqueeze", elapsed, graph.constant([2], np.int64))
            trend = graph.add("Add", trend, graph.add("Mul", steps, self._own(profiles.slope)))
            for cycle, table in zip(calendar.cycles, profiles.seasons, strict=True):
                pace, half = self._double(cycle.slots / cycle.length), self._double(0.5)
                slot = graph.expression("Floor(Add(Mul(t, p), h))", t=elapsed, p=pace, h=half)
                place = graph.expression(
                    "Add(Mul(series, n), Mod(slot, n))",
                    series=self._series,
                    slot=graph.add("Cast", slot, to=_INT64),
                    n=graph.constant(cycle.slots, np.int64),
                )
                flat = self._double(table.reshape(-1, table.shape[2]))
                seasons = graph.add("Add", seasons, graph.add("Gather", flat, place))
        return graph.add("Add", trend, seasons), seasons

    def _with_gaps_filled(self, values: str) -> str:
        """From before each gap, and at the start from after it. Each pass reaches twice as far."""
        graph, steps = self.graph, np.arange(self._window)
        for side in (-1, 1):
            for reach in (2**n for n in range((self._window - 1).bit_length())):
                places = graph.constant((steps + side * reach).clip(0, steps[-1]), np.int64)
                other = graph.add("Gather", values, places, axis=1)
                values = graph.expression("Where(IsNaN(x), y, x)", x=values, y=other)
        return values

    def _warps(self, count: int | None = None) -> dict[str, str]:
        graph, warps = self.graph, self._profiles.warp[:, :count]
        flags = {
            n: graph.add("Gather", graph.constant(warps == n, bool), self._series)
            for n in ("log", "root")
        }
        return flags | {"zero": self._double(0)}

    def _own(self, values: ArrayLike) -> str:
        """Each row's, from [series, column]."""
        return self.graph.add("Gather", self._double(values), self._series)

    def _gathered(self, values: ArrayLike) -> str:
        """Each row's, from [series, step, column]."""
        return self.graph.add("Squeeze", self._own(values), self.graph.constant([1], np.int64))

    def _steps(self, values: str, first: int, end: int) -> str:
        return self.graph.add(
            "Gather", values, self.graph.constant(range(first, end), np.int64), axis=1
        )

    def _columns(self, values: str, count: int) -> str:
        return self.graph.add("Gather", values, self.graph.constant(range(count), np.int64), axis=2)

    def _double(self, values: ArrayLike) -> str:
        return self.graph.constant(values, np.float64)
