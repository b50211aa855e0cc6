"""The head that predicts numbers: one output for each scaled target."""

from typing import Self

import numpy as np

from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.words import counted
from engine.data.scaling import Scaler
from engine.data.target_encoding import TargetEncoding
from engine.experiments.experiment import Output
from engine.heads.ends import output_layer
from engine.heads.head import Chunk, Head, OnnxOutput, PyTorchCode
from engine.heads.onnx_outputs import onnx_outputs
from engine.heads.r2 import target_variances
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array
from engine.kernels.rows import Rows, real_lanes
from engine.kernels.vector import LANES, Doubles, Floats, Ints, lane_sum, load, splat, where
from engine.networks.losses import Loss


@Kernel
def _sum_squared_errors(
    tally: Doubles,
    y: Floats,
    t: Floats,
    outputs: int,
    lanes: int,
    weights: Doubles,
    floors: Floats,
    cursor: Ints,
) -> None:
    for k in range(outputs):
        squares = splat(0.0)
        for lane in range(0, lanes, LANES):
            answer = load(y, k * lanes + lane)
            error = where(answer < floors[k], floors[k], answer) - load(t, k * lanes + lane)
            squares += real_lanes(error * error, lane, cursor)
        tally[0] += weights[k] * lane_sum(squares)


class NumberHead(Head):
    metric = "r2"

    @classmethod
    def build(cls, encoding: TargetEncoding, loss: Loss, output: Output) -> Self:
        return cls(encoding, loss, output_layer(output, len(encoding.names)))

    @property
    def scaler(self) -> Scaler:
        assert self.encoding.scaler
        return self.encoding.scaler

    @property
    def caption(self) -> str:
        return counted(self.outputs, "number")

    @property
    def loss_name(self) -> str:
        return "loss" if set(self.scaler.spread) == {1} else "scaled loss"

    def answers(self, outputs: Array | Numbers) -> Numbers:
        return self.encoding.decode(np.nan_to_num(outputs).astype(float))

    def plan_scores(
        self, chunk: Chunk, sums: Numbers, targets: Array, rows: Rows
    ) -> tuple[list[Step], dict[str, int]]:
        y, t, cursor = chunk
        variances = target_variances(targets, rows, pooled=self.encoding.are_alike)
        weights, indices = [], {}
        if variances is not None:
            weights.append(1 / variances)
            indices["r2"] = 0
        if len(sums) > 1:
            weights.append(np.square(self.scaler.spread))
            indices["rmse"] = 1
        return [
            _sum_squared_errors(sums[index:], y, t, *y.shape, weight / len(y), self._floors, cursor)
            for index, weight in zip(indices.values(), weights, strict=True)
        ], indices

    def to_onnx(self, graph: OnnxGraph, y: str) -> dict[str, OnnxOutput]:
        return onnx_outputs(graph, self.encoding, self.encoding.decode_in_onnx(graph, y))

    def to_pytorch(self) -> PyTorchCode:
        if self.encoding.are_alike:
            return PyTorchCode("R2", "1 - (y - t).square().mean() / t.var(0, correction=0).mean()")
        y = "y"
        if np.isfinite(self.encoding.lowest).any():
            y = f"y.clamp(min=torch.tensor({self._floors.clip(min=-1e30).tolist()}))"
        return PyTorchCode(
            "R2", f"(1 - ({y} - t).square().mean(0) / t.var(0, correction=0)).mean()"
        )

    @property
    def _floors(self) -> Array:
        """The least that each scaled output counts as."""
        scaled = (self.encoding.lowest - self.scaler.centre) / self.scaler.spread
        return np.asarray(scaled, np.float32)
