"""Bringing numbers to a like size."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.settings import Settings
from engine.data.settings import Scaling
from engine.data.table import LARGEST_NUMBER
from engine.kernels.memory import Array

MAX_WHITENED = 1000

_LEAST_ROOM = 1e-4  # Nearer to the limit than this, float32 has lost the value.


class Scaler(Settings):
    """scaled = (values − centre) R / spread, where the rotation R is for whitening.

    With a `limit` L, that is then squashed softly into ±L, as z / √(1 + (z / L)²).
    """

    centre: tuple[float, ...]
    spread: tuple[Annotated[float, Field(gt=0)], ...]
    rotation: tuple[tuple[float, ...], ...] = ()
    limit: Annotated[float, Field(gt=0)] | None = None

    @classmethod
    def fit(cls, values: Numbers, scaling: Scaling) -> Self:
        low, high = values.min(axis=0), values.max(axis=0)
        if scaling == "whiten" and values.shape[1] > 1:
            return cls._whitening(values)
        if scaling in ("standard", "whiten"):
            centre, spread = values.mean(axis=0), values.std(axis=0)
        elif scaling == "range":
            centre, spread = (high + low) / 2, (high - low) / 2
        else:
            centre, spread = np.zeros_like(low), np.ones_like(low)
        spread = np.where((high > low) & (spread > 0), spread, 1.0)
        return cls(centre=centre.tolist(), spread=spread.tolist())

    @classmethod
    def _whitening(cls, values: Numbers) -> Self:
        if values.shape[1] > MAX_WHITENED:
            raise InputError(
                f"Whitening takes at most {MAX_WHITENED:,} inputs. Choose standard scaling."
            )
        centre = values.mean(axis=0)
        triangle = np.linalg.qr(values - centre, mode="r")
        rotation = np.linalg.svd(triangle)[2].T
        rotation *= np.sign(rotation[np.abs(rotation).argmax(axis=0), np.arange(len(rotation))])
        spread = np.linalg.norm(triangle @ rotation, axis=0) / np.sqrt(len(values))
        # A direction in which the training rows do not vary must not be blown up.
        spread = np.where(spread > 1e-10 * spread.max(), spread, spread.max() or 1.0)
        return cls(centre=centre.tolist(), spread=spread.tolist(), rotation=rotation.tolist())

    def repeated(self, times: int) -> Self:
        return type(self)(centre=self.centre * times, spread=self.spread * times)

    def scale(self, values: Numbers) -> Numbers:
        with np.errstate(over="ignore", invalid="ignore"):
            centred = values - self.centre
            if self.rotation:
                centred = np.where(np.isfinite(centred), centred, 0) @ np.array(self.rotation)
            scaled: Numbers = np.divide(centred, self.spread, out=centred)
        # Where a formula has no value, it gets the typical one.
        np.copyto(scaled, 0, where=~np.isfinite(scaled))
        scaled.clip(-LARGEST_NUMBER, LARGEST_NUMBER, out=scaled)
        return scaled / np.sqrt(1 + np.square(scaled / self.limit)) if self.limit else scaled

    def without_limit(self, values: Array | Numbers) -> Numbers:
        """Scaled values as they were before they were squashed."""
        room = (1 - np.square(values / self.limit)).clip(min=_LEAST_ROOM) if self.limit else 1
        return np.asarray(values / np.sqrt(room))

    def without_limit_in_onnx(self, graph: OnnxGraph, x: str) -> str:
        """In doubles."""
        if not self.limit:
            return x
        numbers = {"one": 1, "square": self.limit**2, "least": _LEAST_ROOM}
        return graph.expression(
            "Div(x, Sqrt(Max(Sub(one, Div(Mul(x, x), square)), least)))",
            x=x,
            **{name: graph.constant(value, np.float64) for name, value in numbers.items()},
        )

    def unscale(self, values: Array | Numbers) -> Numbers:
        centred = self.without_limit(values) * np.array(self.spread)
        return np.asarray(
            (centred @ np.array(self.rotation).T if self.rotation else centred) + self.centre
        )

    def unscale_in_onnx(self, graph: OnnxGraph, y: str) -> str:
        """For targets, which have no limit and no rotation."""
        return graph.add("Add", graph.add("Mul", y, self.spread), self.centre)
