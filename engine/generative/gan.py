"""The generative adversarial network (Goodfellow and others, 2014), with the non-saturating loss.

Discriminator's loss:   −log D(x) − log(1 − D(G(z)))
Generator's loss:       −log D(G(z))

They take turns, each with a batch of its own. The discriminator sees real and made-up rows through
the same blur of added noise, which fades away (Sønderby and others, 2017). Until then it has an
opinion of places far from both, and so can lead samples to the parts of the data that they miss.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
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
)
from engine.kernels.compiler import Step
from engine.kernels.matrices import sum_each
from engine.kernels.memory import Array, allocate, scalars
from engine.kernels.noise import add_scaled
from engine.networks.architecture import Architecture
from engine.networks.layers import Dense
from engine.networks.layers.fourier import Fourier
from engine.networks.layers.junctions import Sample
from engine.networks.network import Network, Passes

USUAL_BLUR = 0.25


class Gan(GenerativeMethod):
    kind: Literal["gan"] = "gan"
    title, networks, junction = "GAN", ("generator", "discriminator"), Sample
    help = "One network makes rows up, and learns from another that tries to tell them from real."
    rows_at = ("junction",)
    losses = {"discriminator": "discriminator", "loss": "generator"}  # noqa: RUF012
    loss_help = (
        "Each network's gain is the other's loss, so neither says how good the samples are. When "
        "the discriminator can only guess, they are 1.39 and 0.69."
    )

    blur: float = Field(
        USUAL_BLUR,
        ge=0,
        le=10,
        title="Blur",
        description="The spread of the noise that is at first added to all that the discriminator "
        "sees. It helps the generator to find every part of the data. 0 is off.",
        json_schema_extra=stops(0, 0.02, 0.05, 0.1, 0.15, 0.25, 0.4, 0.6, 1, 2),
    )
    blur_epochs: int = Field(
        80, ge=1, le=10**6, description="The blur fades away over so many epochs."
    )
    discriminator_rate: float = Field(
        0.5,
        ge=0,
        le=100,
        title="Discriminator's rate",
        description="The discriminator learns at so many times the learning rate. A little "
        "slower gives the generator time to spread out.",
        json_schema_extra=stops(0, 0.01, 0.03, 0.1, 0.2, 0.5, 1, 2, 5, 10),
    )
    noise: int = Field(
        2,
        ge=1,
        le=512,
        title="Noise inputs",
        description="How many random numbers the generator starts from.",
        json_schema_extra=stops(1, 2, 3, 4, 8, 16, 32, 64, 128),
    )

    @property
    def in_a_sentence(self) -> str:
        return "the GAN"

    def usual(self, space: Space, epochs: int) -> Usual:
        training = {"optimizer": "rmsprop", "rate_warm_up": 100, "batch_size": 256}
        training["learning_rate"] = 0.002 if space.is_plane else 0.001
        method: dict[str, float] = {"blur_epochs": max(4 * epochs // 5, 1)}
        method["noise"] = 32 if space.is_wide else max(space.width, 2)
        each = hidden(2, 192 if space.is_wide else 96)
        layers = [*each, Sample(activation="tanh" if space.is_picture else "linear"), *each]
        if space.is_wide:
            training |= {"batch_size": 128, "learning_rate": 0.0005}
        if space.is_plane:
            generator, waves = [Fourier(octaves=2), *hidden(3, 64)], Fourier(octaves=3)
            layers = [*generator, Sample(), waves, *hidden(2, 64)]
        return Usual(layers, training, method)

    def inputs(self, space: Space) -> dict[str, Sequence[str]]:
        return {"noise": [f"z{n}" for n in range(1, self.noise + 1)]}

    def outputs(self, space: Space) -> tuple[str, Sequence[str]]:
        return "real or not", ["real"]

    def network_inputs(
        self, x: Array, codes: Callable[[int], Array], architecture: Architecture
    ) -> list[Array]:
        return [codes(self.noise), x]

    def noise_width(self, architecture: Architecture, space: Space) -> int:
        return self.noise

    def plan_learning(
        self, network: Network, batch: Batch, gradients: Array, tally: Numbers
    ) -> list[Phase]:
        first, second = (each.fused() for each in halves(network))
        feed, cut, depth = batch.feed, first.architecture.size, len(first.architecture.layers)
        generator = first.plan(None, feed, gradients[:cut], is_learning=batch.is_learning)
        z, made = generator.tensors[0], generator.tensors[-1]
        make = [batch.noise.normal(z.values[: self.noise]), *fill(z, batch.classes)]
        make += generator.forward

        own, of_real = gradients[cut:], allocate(second.architecture.size)
        real = self._plan_judging(second, batch, batch.x, 1, of_real, tally)
        fake = self._plan_judging(second, batch, made.values, 0, own, tally)
        judging = Phase(
            [*make, *real.forward, *fake.forward],
            [*real.backward, *fake.backward],
            range(depth, len(network.architecture.layers)),
            self.discriminator_rate,
            sum_each(own, [own, of_real]),
        )
        fooled = self._plan_judging(_frozen(second), batch, made.values, 1, None, tally[1:])
        back = sum_each(made.gradient, [fooled.tensors[0].gradient[: made.size]])
        backward = [*fooled.backward, *back, *generator.backward]
        return [judging, Phase([*make, *fooled.forward], backward, range(depth))]

    def _plan_judging(
        self,
        discriminator: Network,
        batch: Batch,
        x: Array,
        truth: int,
        gradients: Array | None,
        tally: Numbers,
    ) -> Passes:
        """From rows to their loss. With no `gradients`, the way back leads to the rows instead."""
        passes = discriminator.plan(
            None,
            batch.feed,
            allocate(discriminator.architecture.size) if gradients is None else gradients,
            is_learning=batch.is_learning,
            to_input=gradients is None,
        )
        inputs, targets = passes.tensors[0], allocate(1, batch.feed.lanes)
        targets[...], seen, factors = truth, inputs.values[: len(x)], scalars(1, 0)
        steps = sum_each(seen, [x])
        if self.blur:
            fade = batch.fade(factors[1:], self.blur, 0, self.blur_epochs)
            steps = [fade, batch.noise.normal(seen), add_scaled(seen, x, seen, factors)]
        loss = batch.loss("cross_entropy", passes.tensors[-1], targets, tally)
        return replace(
            passes, forward=[*steps, *fill(inputs, batch.classes), *passes.forward, loss]
        )

    def plan_sampling(self, network: Network, source: Source) -> tuple[list[Step], Array]:
        feed, noise, classes, _ = source
        passes = halves(network)[0].fused().plan(None, feed)
        return [*fill(passes.tensors[0], noise, classes), *passes.forward], passes.tensors[
            -1
        ].values

    def sampling_in_onnx(
        self, graph: OnnxGraph, network: Network, noise: str, classes: list[str]
    ) -> str:
        return halves(network)[0].to_onnx(graph, graph.add("Concat", noise, *classes, axis=1))


def _frozen(network: Network) -> Network:
    """The network without the work of its dense layers' own gradients."""
    layers = network.architecture.layers
    frozen = [each.changed(frozen=True) if isinstance(each, Dense) else each for each in layers]
    return Network(replace(network.architecture, layers=frozen), network.memory)
