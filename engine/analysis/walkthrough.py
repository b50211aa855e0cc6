"""Backpropagation for one row, a step at a time. Every number comes from the engine."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Literal

import numpy as np

from engine.analysis.text_spot import TextSpot
from engine.common import latex
from engine.common.shapes import FLAT, positions
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import KEY, Feed
from engine.networks.architecture import Weights
from engine.networks.layers.base import Trace
from engine.networks.network import Network
from engine.networks.optimizers import OPTIMIZERS
from engine.training import loop
from engine.training.learning import plan_gradient
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.update import plan_update

MOST_UNITS, _MOST_OF_TEXT = 8, 4  # of each layer are walked through

Phase = Literal["Forward", "Loss", "Backward", "Update"]


def walked_units(setup: Setup) -> int:
    """How many units of each layer are visited. A network for text has many layers."""
    return _MOST_OF_TEXT if setup.dataset.problem.text else MOST_UNITS


@dataclass(frozen=True)
class WalkStep:
    """One step of the walk-through. Its column is a depth: 0 for the input."""

    phase: Phase
    column: int
    unit: int | None
    source: int | None  # the one edge into the unit that is meant, if not all are
    words: str
    formulas: Callable[[], list[str]]


class Walkthrough:
    def __init__(self, run: Run, row: int) -> None:
        self.run, self.row = run, row
        setup, architecture = run.setup, run.setup.architecture
        self._architecture, self._shapes = architecture, architecture.shapes
        self._layers, optimizer = architecture.layers, OPTIMIZERS[run.experiment.training.optimizer]
        memory = allocate(3, architecture.size)
        gradients = allocate(architecture.size)
        feed = Feed(1)
        for block, values in zip(memory, (run.weights(), *run.state.slots), strict=False):
            architecture.write(block, values)
        network, rows = Network(architecture, memory[0]), np.array([row])
        steps, passes = plan_gradient(setup, network, feed, gradients)
        feed.cursor[KEY] = hash((run.experiment.seed, run.state.counters.step, row))

        def perform(part: list[Step]) -> None:
            Program([feed.over(rows, part)]).run()

        def lane(values: Array) -> Array:
            return np.nan_to_num(values[..., 0])

        perform(steps[: len(steps) - len(passes.backward)])
        self.traces: list[Trace] = []
        for plan, x, sources, weights in reversed(
            list(
                zip(
                    passes.plans,
                    passes.joined,
                    architecture.graph.sources,
                    run.weights(),
                    strict=True,
                )
            )
        ):
            y, dy = plan.output, lane(plan.output.gradient)
            perform(plan.backward)
            z = y.values if plan.sums is None else plan.sums
            inner = {name: lane(values) for name, values in plan.inner.items()}
            self.traces.insert(
                0,
                Trace(
                    weights | {name: values.copy() for name, values in plan.drawn.items()},
                    x.shape,
                    [lane(passes.tensors[depth].values) for depth in sources],
                    lane(x.values),
                    lane(z),
                    lane(y.values),
                    dy,
                    lane(y.gradient),
                    inner,
                ),
            )
        self.gradients = architecture.read(np.nan_to_num(gradients))
        self.loss = _loss_of(run, self.traces[-1].y, row)

        self.updated: Weights | None = None
        if optimizer.is_stepwise:
            clock = np.zeros(loop.CLOCK_SIZE, np.int64)
            clock[[loop.EPOCH, loop.POSITION, loop.STEP, loop.UPDATES]] = (
                run.state.counters.epoch,
                run.state.counters.position,
                run.state.counters.step + 1,
                run.state.counters.updates + 1,
            )
            Program(plan_update(setup, memory, gradients, clock)).run()
            self.updated = architecture.read(np.nan_to_num(memory[0]))
        self.text: TextSpot | None = None
        if setup.dataset.problem.text:
            self.text = TextSpot.of(setup.dataset, row, self.traces[-1].y, _MOST_OF_TEXT)
        self.steps = list(self._steps())

    @property
    def dropped(self) -> set[tuple[int, int]]:
        """The columns and units that dropout has switched off, and the neurons that feed them."""
        return {
            (column, int(unit))
            for index, (layer, trace) in enumerate(zip(self._layers, self.traces, strict=True))
            if layer.drops and layer.is_random
            for unit in self._units(index)
            if trace.z[self.spot(index + 1, unit)] == 0
            for column in (*self._architecture.graph.sources[index], index + 1)
        }

    def _steps(self) -> Iterator[WalkStep]:
        indices, last = range(len(self._layers)), len(self._layers)
        for index in indices:
            for unit in self._units(index):
                show, spot = self._layers[index].show_forward, self.spot(index + 1, unit)
                name, formulas = self._name(index, unit), partial(show, self.traces[index], spot)
                for stage, lines in self._layers[index].forward_stages.items():
                    some = partial(_some_lines, formulas, lines)
                    yield WalkStep("Forward", index + 1, unit, None, f"{name}: {stage}.", some)
                if not self._layers[index].forward_stages:
                    words = f"{name} finds its output."
                    yield WalkStep("Forward", index + 1, unit, None, words, formulas)
        words = (
            self.text.about_loss if self.text else "The loss compares the output with the target t."
        )
        yield WalkStep("Loss", last, None, None, words, self._show_loss)
        for index in reversed(indices):
            for unit in self._units(index) if self.traces[index].dy.size else ():
                name = self._name(index, unit)
                words = f"By the chain rule: how the loss depends on {name[0].lower()}{name[1:]}."
                formulas = partial(self._show_delta, index, self.spot(index + 1, unit))
                yield WalkStep("Backward", index + 1, unit, None, words, formulas)
        for index in reversed(indices):
            for unit in self._units(index):
                yield from self._update_steps(index, unit)

    def _update_steps(self, index: int, unit: int) -> Iterator[WalkStep]:
        layer, owner = self._layers[index], self._name(index, unit)
        per_source = positions(self._architecture.input_shapes[index]) if layer.flattens else 1
        for name, values in self.gradients[index].items():
            if name in (*layer.buffers, *layer.spreads):
                continue
            own = self._channel(index + 1, unit)
            if self.text and name == layer.edges and self._architecture.reads_data(index):
                token = self.text.token, *[-1] * (values.ndim - 2)  # Other symbols' are like it.
                words = f"{owner}: the gradient of its weight for this token, and its update."
                formulas = partial(self._show_update, index, name, (own, *token))
                yield WalkStep("Update", index + 1, unit, 0, words, formulas)
                continue
            for nth, rest in enumerate(islice(np.ndindex(values.shape[1:]), MOST_UNITS), 1):
                source = rest[0] // per_source if rest and name == layer.edges else None
                what = name.replace("_", " ") + (f" {nth}" if rest else "")
                words = f"{owner}: the gradient of {what}, and its update."
                formulas = partial(self._show_update, index, name, (own, *rest))
                yield WalkStep("Update", index + 1, unit, source, words, formulas)

    def _units(self, index: int) -> range:
        return range(min(self._shapes[index + 1][0], walked_units(self.run.setup)))

    def spot(self, column: int, unit: int) -> int:
        """The value that stands for a unit. Of a whole map or sequence, it is the middle one."""
        shape = self._shapes[column]
        if self.text:
            return self._channel(column, unit) * shape[1] + self.text.step
        return int(np.ravel_multi_index((unit, *(side // 2 for side in shape[1:])), shape))

    def _channel(self, column: int, unit: int) -> int:
        return self.text.outputs[unit] if self.text and column == len(self._layers) else unit

    def _name(self, index: int, unit: int) -> str:
        if self.text and index == len(self._layers) - 1:
            return f"The score for “{self.text.output_names[unit]}”"
        if self.text:
            return f"Unit {unit + 1} of layer {index + 1} at “{self.text.token_name}”"
        return (
            f"Output {unit + 1}"
            if index == len(self._layers) - 1
            else f"Neuron {unit + 1} of layer {index + 1}"
            if len(self._shapes[index + 1]) == FLAT
            else f"The middle of map {unit + 1} of layer {index + 1}"
        )

    def _show_loss(self) -> list[str]:
        objective = self.run.setup.objective
        if self.text:
            return self.text.show_loss(self.loss)

        def listed(values: Array) -> str:
            texts = [latex.value(value) for value in values[:4]] + [r"\ldots"] * (len(values) > 4)
            return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"

        given = rf"y = {listed(self.traces[-1].y)} \qquad t = {listed(objective.targets[self.row])}"
        return [given, f"L = {objective.head.form.latex[0]} = {latex.value(self.loss)}"]

    def _show_delta(self, index: int, unit: int) -> list[str]:
        trace, dy = self.traces[index], latex.partial("y")
        if index == len(self._layers) - 1:
            working = self.run.setup.head.form.latex[1]
        else:
            working = " + ".join(self._show_returns(index + 1, unit))
        lines = [f"{dy} = {working} = {latex.value(trace.dy[unit])}"]
        if trace.weights and not trace.inner:
            gradient = (
                rf" = {latex.product(trace.dy[unit], trace.dz[unit] / trace.dy[unit])}"
                if trace.dy[unit]
                else ""
            )
            lines.append(
                rf"\delta = {dy} \cdot \frac{{dy}}{{dz}}{gradient} = {latex.value(trace.dz[unit])}"
            )
        return lines

    def _show_returns(self, depth: int, unit: int) -> Iterator[str]:
        """What comes back to a value along each wire that leaves it."""
        for index, sources in enumerate(self._architecture.graph.sources):
            for nth in (nth for nth, source in enumerate(sources) if source == depth):
                layer, earlier = self._layers[index], [self._shapes[d] for d in sources[:nth]]
                working = layer.show_return(self.traces[index], earlier, unit)
                is_alone = len(self._architecture.graph.readers[depth]) == 1
                yield working if is_alone else rf"\left[ {working} \right]"

    def _show_update(self, number: int, name: str, index: tuple[int, ...]) -> list[str]:
        layer, training = self._layers[number], self.run.experiment.training
        symbol, working = layer.show_weight_gradient(self.traces[number], name, index)
        gradient, old = self.gradients[number][name][index], self.run.weights()[number][name][index]
        lines = [f"{latex.partial(symbol)} = {working} = {latex.value(gradient)}"]
        if self.updated is None:
            return [*lines, r"\text{Levenberg-Marquardt steps only once it has every row}"]
        new = self.updated[number][name][index]
        if not layer.pace or ("bias" in name and not training.train_biases):
            return [*lines, rf"{symbol} = {latex.value(new)} \quad \text{{(held as it is)}}"]
        if training.optimizer == "sgd" and not (
            training.l1
            or training.l2
            or training.weight_decay
            or training.clip
            or self.run.setup.is_variational
        ):
            batch = self.run.state.counters.step + 1
            rate = layer.pace * training.rate_at(self.run.epochs_done, batch)
            change = latex.product(rate, gradient)
            rule = rf"\eta {latex.partial(symbol)} = {latex.value(old)} - {change}"
        else:
            title = OPTIMIZERS[training.optimizer].title
            rule = rf"\text{{{title} step}} = {latex.value(old)} - {latex.factor(old - new)}"
        return [*lines, rf"{symbol} \leftarrow {symbol} - {rule} = {latex.value(new)}"]


def _some_lines(formulas: Callable[[], list[str]], indices: tuple[int, ...]) -> list[str]:
    lines = formulas()
    return [lines[index] for index in indices]


def _loss_of(run: Run, outputs: Array, row: int) -> float:
    """The loss of these outputs, from the engine's own kernel."""
    objective, feed, tally = run.setup.objective, Feed(1), np.zeros(1)
    fetch, t, weights = objective.plan_targets(feed)
    y, dy = allocate(2, len(outputs), feed.lanes)
    y[...] = outputs[:, None]
    total = objective.head.form.total(
        tally, y, t, weights, dy, *y.shape, objective.head.constants, feed.cursor
    )
    Program([feed.over(np.array([row]), [*fetch, total])]).run()
    return float(np.nan_to_num(tally[0]))
