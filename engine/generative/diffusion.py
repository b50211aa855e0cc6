"""Diffusion and flow matching: learn to undo noise, and then undo it step by step from pure noise.

Noising:    x_t = a(t) x + s(t) ε            from the data at t = 0 to pure noise at t = 1
Loss:       mean (F(x_t, t) − p x − q ε)²    where p x + q ε is the velocity, the noise or x
Sampling:   x_t and F give estimates of x and ε, which are mixed again for an earlier time

Diffusion has a = cos(πt / 2) and s = sin(πt / 2), and each step adds fresh noise, as in DDPM (Ho,
Jain and Abbeel, 2020). Flow matching has a = 1 − t and s = t, and then a step is Euler's (Lipman
and others, 2023). Every coefficient is worked out here in NumPy, for the kernels and ONNX alike.
"""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from engine.classical.method import Usual
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.generative.method import (
    Batch,
    GenerativeMethod,
    Phase,
    Source,
    Space,
    fill,
    hidden,
)
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, Step
from engine.kernels.matrices import sum_each
from engine.kernels.memory import Array, allocate, scalars
from engine.kernels.noise import Noise, add_scaled
from engine.kernels.vector import LANES, Floats, load, load_each, offset, store
from engine.networks.architecture import Architecture
from engine.networks.layers.fourier import Fourier
from engine.networks.network import Network

LEVELS = 1000  # the times that training draws from
MAX_STEPS = 200

_LAST_WITH_SIGNAL = 0.97  # Later than this, the noise says next to nothing of the data.


@Kernel
def _add_noise(
    inputs: Floats,
    targets: Floats,
    x: Floats,
    noise: Floats,
    chances: Floats,
    table: Floats,
    width: int,
    lanes: int,
) -> None:
    """Each lane's chance picks a line of the table: the time as an input, then a, s, p and q."""
    for lane in range(0, lanes, LANES):
        line = 5.0 * f.nearest_whole(load(chances, lane) * (LEVELS - 0.001) - 0.5)
        a, s = load_each(offset(table, 1), line), load_each(offset(table, 2), line)
        p, q = load_each(offset(table, 3), line), load_each(offset(table, 4), line)
        store(inputs, width * lanes + lane, load_each(table, line))
        for i in range(lane, width * lanes, lanes):
            store(inputs, i, a * load(x, i) + s * load(noise, i))
            store(targets, i, p * load(x, i) + q * load(noise, i))


class Diffusion(GenerativeMethod):
    kind: Literal["diffusion"] = "diffusion"
    title, networks = "Diffusion", ("denoiser",)
    help = "Learns to take a little noise away. Many such steps turn pure noise into a sample."
    rows_at = ("input", "output")
    losses = {"loss": "train"}  # noqa: RUF012  (It is a ClassVar.)
    loss_help = "The squared error of the denoiser. It cannot reach 0, as noise hides the data."
    unlearnt = ("steps",)

    process: Literal["diffusion", "flow"] = Field(
        "diffusion",
        title="Process",
        description="Diffusion adds fresh noise at each step back, so its paths jitter. Flow "
        "matching mixes data and noise along straight lines, and its paths are smooth.",
    )
    steps: int = Field(
        32,
        ge=1,
        le=MAX_STEPS,
        title="Steps",
        description="How many steps lead from noise to a sample. More are slower and more exact. "
        "Training does not depend on it.",
    )
    predicts: Literal["velocity", "noise", "data"] = Field(
        "velocity",
        title="Predicts",
        description="What the network is trained to give: how the noisy row moves, the noise in "
        "it, or the clean row. Only the last can pass through layers narrower than the data.",
    )
    focus: float = Field(
        2.0,
        ge=0.25,
        le=4,
        description="Times are evenly spread numbers to this power, in training and in sampling. "
        "Above 1, more of them are near the data, where fine detail is made.",
    )

    @property
    def in_a_sentence(self) -> str:
        return "flow matching" if self.process == "flow" else "diffusion"

    def usual(self, space: Space, epochs: int) -> Usual:
        if space.is_wide:
            method = {"predicts": "data" if space.is_large else "velocity", "focus": 1.0}
            layers = hidden(3, 320 if space.is_large else 192, "silu")
            return Usual(layers, {"batch_size": 128, "learning_rate": 0.002}, method)
        layers = [*[Fourier()] * space.is_plane, *hidden(3, 64 if space.is_plane else 96, "silu")]
        return Usual(layers, {"batch_size": 256, "learning_rate": 0.005}, {})

    def inputs(self, space: Space) -> dict[str, Sequence[str]]:
        return {"noisy row": space.names, "time": ["time"]}

    def outputs(self, space: Space) -> tuple[str, Sequence[str]]:
        return {"data": "clean row"}.get(self.predicts, self.predicts), space.names

    def network_inputs(
        self, x: Array, codes: Callable[[int], Array], architecture: Architecture
    ) -> list[Array]:
        return [np.pad(x, ((0, 0), (0, 1)))]  # at the middle time

    def noise_width(self, architecture: Architecture, space: Space) -> int:
        return space.width

    def times(self, shares: Numbers) -> Numbers:
        """The times t for evenly spread numbers from 0 to 1."""
        return np.asarray(
            shares**self.focus * (_LAST_WITH_SIGNAL if self.predicts == "noise" else 1)
        )

    def coefficients(self, shares: Numbers) -> Numbers:
        """At those times: what the network is told of the time, and a, s, p and q."""
        t, ones = self.times(shares), np.ones_like(shares)
        if self.process == "flow":
            a, s, velocity = 1 - t, t, (-ones, ones)
        else:
            a, s = np.cos(np.pi / 2 * t), np.sin(np.pi / 2 * t)
            velocity = -s, a
        target = {"velocity": velocity, "noise": (0 * ones, ones), "data": (ones, 0 * ones)}
        return np.array([2 * shares - 1, a, s, *target[self.predicts]])

    @property
    def shares(self) -> Numbers:
        """Of the times that sampling passes through, from the noise to the data."""
        return np.linspace(1, 0, self.steps + 1)

    def estimates(self, shares: Numbers) -> Numbers:
        """[time, x or ε, x_t or F]: the factors that give the estimates of x and ε."""
        return np.linalg.inv(self.coefficients(shares)[1:].T.reshape(-1, 2, 2)).astype(float)

    def strides(self) -> Numbers:
        """For each step: the time as an input, and the factors of x_t, F and fresh noise."""
        time, a, s, _, _ = self.coefficients(self.shares)
        fresh = np.zeros(self.steps)
        if self.process == "diffusion":
            fresh = s[1:] * np.sqrt(1 - np.square(a[:-1] * s[1:] / (a[1:] * s[:-1])))
        mix = np.column_stack([a[1:], np.sqrt((s[1:] ** 2 - fresh**2).clip(min=0))])
        factors = np.einsum("ti,tij->tj", mix, self.estimates(self.shares[:-1]))
        # DDPM's two choices of spread bound the right one: the least would thin out fine detail.
        wider = np.sqrt(s[:-1] / s[1:].clip(min=1e-30))
        return np.column_stack([time[:-1], factors, fresh * wider])

    def plan_learning(
        self, network: Network, batch: Batch, gradients: Array, tally: Numbers
    ) -> list[Phase]:
        passes = network.fused().plan(None, batch.feed, gradients, is_learning=batch.is_learning)
        inputs, x = passes.tensors[0], batch.x
        targets, noise, chances = allocate(*x.shape), allocate(*x.shape), allocate(x.shape[1])
        table = self.coefficients((np.arange(LEVELS) + 0.5) / LEVELS).T.astype(np.float32, "C")
        forward = [
            batch.noise.uniform(chances),
            batch.noise.normal(noise),
            _add_noise(inputs.values, targets, x, noise, chances, table, *x.shape),
            *fill(inputs, batch.classes),
            *passes.forward,
            batch.loss("mse", passes.tensors[-1], targets, tally),
        ]
        return [Phase(forward, passes.backward, range(len(network.architecture.layers)))]

    def plan_steps(self, network: Network, source: Source) -> tuple[list[list[Step]], Array]:
        """What leads to each time of `shares`, and where the samples are then."""
        feed, noise, classes, temperature = source
        passes, draws = network.fused().plan(None, feed), Noise(feed)
        inputs, y, fresh = passes.tensors[0], passes.tensors[-1].values, allocate(*noise.shape)
        x, clock = inputs.values[: len(noise)], inputs.values[len(noise)]
        stages = [[*sum_each(x, [noise]), *fill(inputs, classes)]]
        for time, own, predicted, spread in self.strides():
            (now := allocate(feed.lanes))[:] = time
            steps = [*sum_each(clock, [now]), *passes.forward]
            steps.append(add_scaled(x, x, y, scalars(own, predicted)))
            if spread:
                steps += [
                    draws.normal(fresh),
                    add_scaled(x, x, fresh, scalars(1, temperature * spread)),
                ]
            stages.append(steps)
        return stages, x

    def plan_sampling(self, network: Network, source: Source) -> tuple[list[Step], Array]:
        stages, x = self.plan_steps(network, source)
        return [step for stage in stages for step in stage], x

    def sampling_in_onnx(
        self, graph: OnnxGraph, network: Network, noise: str, classes: list[str]
    ) -> str:
        x, zeros = noise, graph.add("Mul", graph.columns(noise, 0, 1), 0.0)
        for time, own, predicted, spread in self.strides():
            inputs = graph.add("Concat", x, graph.add("Add", zeros, time), *classes, axis=1)
            y = network.to_onnx(graph, inputs)
            x = graph.add("Add", graph.add("Mul", x, own), graph.add("Mul", y, predicted))
            if spread:
                x = graph.add("Add", x, graph.add("RandomNormalLike", x, scale=float(spread)))
        return x
