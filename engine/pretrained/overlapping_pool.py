"""The pooling in a ResNet's stem: y = ReLU(the largest x in a window of 3×3), at every second x.

Its windows overlap, which the backward pass of pooling does not allow, so it is only run forward.
"""

from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import Shape
from engine.kernels.memory import scalars
from engine.networks.layers.base import LayerWeights, Plan, Wiring
from engine.networks.layers.conv import with_frame
from engine.networks.layers.pool import Pool, largest, window_arguments
from engine.networks.layers.sliding import Sliding
from engine.networks.tensor import Tensor


class OverlappingPool(Pool):
    def sliding(self, shape: Shape) -> Sliding:
        return Sliding(shape, size=3, stride=2, margins=(1, 1))

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        sliding = self.sliding(x.shape)
        # A frame of zeros changes nothing, as ReLU never gives less.
        framed, framing = with_frame(x.values, sliding)
        y = Tensor(wiring.output_shape, x.lanes, with_gradient=False)
        windows = window_arguments(sliding.framed, x.lanes, *self.windows(x.shape))
        return Plan(y, [*framing, largest(y.values, framed, *windows, scalars(0))])

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        return "nn.MaxPool2d(3, stride=2, padding=1)", [f"x = F.relu({name}(x))"]

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        pooled = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        return graph.add("Relu", pooled)
