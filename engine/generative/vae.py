"""The variational autoencoder (Kingma and Welling, 2014), with a Gaussian decoder.

Code:             z = μ + σ ε, where the encoder gives μ and log σ
Reconstruction:   Σ ½ ((x − m) / s)² + log s + ½ log 2π, where the decoder gives m and s
Divergence:       Σ ½ (μ² + σ² − 1) − log σ, of the code from a standard normal
Loss:             reconstruction + β divergence. With β = 1 it is minus the evidence lower bound.

A sample is a draw from the decoder's Gaussian for a code drawn from the standard normal. The
decoder learns its own spread, so the same settings suit sharp shapes and diffuse ones.
"""

import math
from collections.abc import Callable, Sequence
from typing import Literal

from pydantic import Field

from engine.classical.method import Usual
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.settings import stops
from engine.generative.method import (
    Batch,
    GenerativeMethod,
    Phase,
    Source,
    Space,
    fill,
    halves,
    hidden,
    junction_depth,
)
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, allocate, scalars
from engine.kernels.rows import TOTAL, real_lanes
from engine.kernels.vector import LANES, Doubles, Floats, Ints, lane_sum, load, splat, store
from engine.networks.architecture import Architecture
from engine.networks.layers.fourier import Fourier
from engine.networks.layers.junctions import Code
from engine.networks.network import Network

_HALF_LOG_TAU = 0.5 * math.log(2 * math.pi)


@Kernel
def _draw(out: Floats, gaussians: Floats, noise: Floats, size: int, least: Floats) -> None:
    """`gaussians` has the means, and then the logs of what the spreads have above the least."""
    for i in range(0, size, LANES):
        spread = least[0] + f.exp(load(gaussians, size + i))
        store(out, i, load(gaussians, i) + spread * load(noise, i))


@Kernel
def _reconstruction(
    tally: Doubles,
    dy: Floats,
    y: Floats,
    x: Floats,
    width: int,
    lanes: int,
    least: Floats,
    cursor: Ints,
) -> None:
    size, share, total = width * lanes, 1.0 / splat(cursor[TOTAL]), splat(0.0)
    for lane in range(0, lanes, LANES):
        weight = real_lanes(share, lane, cursor)
        for i in range(lane, size, lanes):
            extra = f.exp(load(y, size + i))
            precision = 1.0 / (least[0] + extra)
            error = (load(y, i) - load(x, i)) * precision
            total += weight * (0.5 * error * error - f.log(precision) + _HALF_LOG_TAU)
            store(dy, i, f.flush(weight * error * precision, 1e-15))
            store(dy, size + i, f.flush(weight * (1.0 - error * error) * extra * precision, 1e-15))
    tally[0] += lane_sum(total) * cursor[TOTAL]


@Kernel
def _divergence(
    tally: Doubles,
    dy: Floats,
    y: Floats,
    dz: Floats,
    noise: Floats,
    width: int,
    lanes: int,
    balance: Floats,
    cursor: Ints,
) -> None:
    """The gradient at the encoder's outputs: back through the draw, and of the divergence."""
    size, share, total = width * lanes, 1.0 / splat(cursor[TOTAL]), splat(0.0)
    for lane in range(0, lanes, LANES):
        weight = real_lanes(share, lane, cursor)
        for i in range(lane, size, lanes):
            mean, log_spread = load(y, i), load(y, size + i)
            spread, pull = f.exp(log_spread), balance[0] * weight
            total += weight * (0.5 * (mean * mean + spread * spread - 1.0) - log_spread)
            store(dy, i, load(dz, i) + pull * mean)
            through = load(dz, i) * load(noise, i) * spread
            store(dy, size + i, through + pull * (spread * spread - 1.0))
    tally[0] += lane_sum(total) * cursor[TOTAL]


class Vae(GenerativeMethod):
    kind: Literal["vae"] = "vae"
    title, networks, junction = "VAE", ("encoder", "decoder"), Code
    help = "Squeezes each row into a noisy code and back. Decoding random codes gives samples."
    rows_at = ("input", "output")
    losses = {"reconstruction": "reconstruction", "divergence": "divergence"}  # noqa: RUF012
    loss_help = (
        "Reconstruction is how unlikely the decoder finds each row. Divergence is how far the "
        "codes are from a standard normal. Both are in nats, and they pull against each other."
    )
    unlearnt = ("grain",)

    balance: float = Field(
        1.0,
        ge=0,
        le=100,
        title="Balance β",
        description="How much the divergence counts. Less gives sharper reconstructions, with gaps "
        "between the codes. More gives tidier codes, and blurrier samples.",
        json_schema_extra=stops(0, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10),
    )
    warm_up: int = Field(
        10,
        ge=0,
        le=10**6,
        title="Warm-up",
        description="The divergence comes in over so many epochs, so that the code is in use "
        "before it is tidied. 0 is off.",
        json_schema_extra=stops(0, 1, 2, 3, 5, 10, 20, 30, 50, 100),
    )
    grain: bool = Field(
        True,
        title="Grain",
        description="Whether samples get the decoder's own noise, as the model says they should. "
        "Without it they are its means, which are smoother than real rows.",
    )
    least_spread: float = Field(
        0.005,
        ge=1e-4,
        le=10,
        description="The decoder's spread is never less, in scaled units. Otherwise a column that "
        "hardly varies would take all its attention.",
    )

    @property
    def in_a_sentence(self) -> str:
        return "the VAE"

    def usual(self, space: Space, epochs: int) -> Usual:
        training = {"batch_size": 256, "learning_rate": 0.008, "clip": 10.0}
        method: dict[str, float] = {"warm_up": -(-epochs // 10)}
        if space.is_plane:  # The decoder must be deep to tear the plane of codes into clusters.
            encoder, decoder = [Fourier(octaves=5), *hidden(1, 64)], hidden(4, 64)
            return Usual([*encoder, Code(units=max(space.width, 2)), *decoder], training, method)
        each, size = hidden(2, 96), min(space.width, 8)
        if space.is_wide:
            each, size = hidden(2, 192), 12
            training |= {"batch_size": 128, "learning_rate": 0.002}
            method["least_spread"] = 0.6 if space.is_large else 0.12
            method["grain"] = not (space.is_large and space.is_picture)
        return Usual([*each, Code(units=size), *each], training, method)

    def inputs(self, space: Space) -> dict[str, Sequence[str]]:
        return {"row": space.names}

    def outputs(self, space: Space) -> tuple[str, Sequence[str]]:
        return "mean, spread", [*space.names, *(f"± {name}" for name in space.names)]

    def network_inputs(
        self, x: Array, codes: Callable[[int], Array], architecture: Architecture
    ) -> list[Array]:
        return [x, codes(code_width(architecture))]

    def noise_width(self, architecture: Architecture, space: Space) -> int:
        return code_width(architecture) + (space.width if self.grain else 0)

    def plan_learning(
        self, network: Network, batch: Batch, gradients: Array, tally: Numbers
    ) -> list[Phase]:
        first, second = (each.fused() for each in halves(network))
        feed, cut, is_learning = batch.feed, first.architecture.size, batch.is_learning
        encoder = first.plan(None, feed, gradients[:cut], is_learning=is_learning)
        decoder = second.plan(None, feed, gradients[cut:], is_learning=is_learning, to_input=True)
        code, z, y = encoder.tensors[-1], decoder.tensors[0], decoder.tensors[-1]
        noise, balance = allocate(code.size // 2, feed.lanes), scalars(0)
        least, x = scalars(self.least_spread), batch.x
        forward = [
            *fill(encoder.tensors[0], x, batch.classes),
            *encoder.forward,
            batch.noise.normal(noise),
            _draw(z.values, code.values, noise, noise.size, scalars(0)),
            *fill(z, batch.classes),
            *decoder.forward,
            _reconstruction(tally, y.gradient, y.values, x, *x.shape, least, feed.cursor),
        ]
        both = code.gradient, code.values, z.gradient, noise
        divergence = _divergence(tally[1:], *both, *noise.shape, balance, feed.cursor)
        layers = range(len(network.architecture.layers))
        if not is_learning:
            return [Phase([*forward, divergence], [], layers)]
        fade = batch.fade(balance, 0, self.balance, self.warm_up)
        return [Phase(forward, [*decoder.backward, fade, divergence, *encoder.backward], layers)]

    def plan_sampling(self, network: Network, source: Source) -> tuple[list[Step], Array]:
        feed, noise, classes, _ = source
        decoder, size = (
            halves(network)[1].fused().plan(None, feed),
            code_width(network.architecture),
        )
        x, y = allocate(*noise[size:].shape), decoder.tensors[-1].values
        steps = [*fill(decoder.tensors[0], noise[:size], classes), *decoder.forward]
        if not self.grain:
            return steps, y[: len(y) // 2]
        return [*steps, _draw(x, y, noise[size:], x.size, scalars(self.least_spread))], x

    def sampling_in_onnx(
        self, graph: OnnxGraph, network: Network, noise: str, classes: list[str]
    ) -> str:
        size, width = code_width(network.architecture), network.architecture.shapes[-1][0] // 2
        inputs = graph.add("Concat", graph.columns(noise, 0, size), *classes, axis=1)
        y = halves(network)[1].to_onnx(graph, inputs)
        if not self.grain:
            return graph.columns(y, 0, width)
        return graph.expression(
            "Add(mean, Mul(Add(least, Exp(logs)), noise))",
            mean=graph.columns(y, 0, width),
            logs=graph.columns(y, width, 2 * width),
            least=graph.constant(self.least_spread),
            noise=graph.columns(noise, size, size + width),
        )


def code_width(architecture: Architecture) -> int:
    code = architecture.layers[junction_depth(architecture) - 1]
    assert isinstance(code, Code)
    return code.units
