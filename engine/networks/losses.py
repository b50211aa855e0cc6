"""Losses, each with its gradient. y is the network's output and t the target."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, inline, kernel_variant
from engine.kernels.rows import TOTAL, real_lanes
from engine.kernels.softmax import exponentials
from engine.kernels.vector import (
    LANES,
    Doubles,
    Floats,
    Ints,
    Vector,
    absolute,
    lane_sum,
    load,
    offset,
    splat,
    store,
    where,
)
from engine.networks import mixture

# (y, t, ∂L/∂y, outputs, stride, constants): writes 16 rows' gradient, and returns their losses.
RowLoss = Callable[[Floats, Floats, Floats, int, int, Floats], Vector]


@dataclass(frozen=True)
class LossForm:
    """A compiled loss. Kernels take y, t, row weights, ∂L/∂y, its shape, constants and cursor."""

    gradient: Kernel
    total: Kernel
    pytorch: str  # each row's loss, for exports
    latex: tuple[str, str]  # L and ∂L/∂y, for the walk-through


@dataclass(frozen=True)
class Loss:
    name: str
    title: str
    formula: str
    help: str
    outputs: Literal["logits", "margins", "signs", "values", "mixture"]
    one_output: LossForm
    many_outputs: LossForm
    is_log_likelihood: bool = False  # It is exactly −log p(t), in nats.
    is_squared: bool = False  # It is −log p(t) for Gaussian noise, but for a scale and a shift.
    applies_activation: bool = False  # of its own, so the output layer must be linear
    trains_one_neuron: bool = False  # It is for two classes and no hidden layer.
    is_mean_square: bool = False

    def form(self, outputs: int) -> LossForm:
        return self.one_output if outputs == 1 else self.many_outputs


def _compile(name: str, python_loss: RowLoss, pytorch: str, latex: tuple[str, str]) -> LossForm:
    row_loss = inline(python_loss)

    @kernel_variant(name)
    def gradient(
        y: Floats,
        t: Floats,
        weights: Floats,
        dy: Floats,
        outputs: int,
        lanes: int,
        constants: Floats,
        cursor: Ints,
    ) -> None:
        """The gradient of the batch's mean loss."""
        share = 1.0 / splat(cursor[TOTAL])
        for lane in range(0, lanes, LANES):
            row_loss(offset(y, lane), offset(t, lane), offset(dy, lane), outputs, lanes, constants)
            for k in range(outputs):
                scaled = f.flush(load(dy, k * lanes + lane) * share * load(weights, lane), 1e-15)
                store(dy, k * lanes + lane, real_lanes(scaled, lane, cursor))

    @kernel_variant(name)
    def total(
        tally: Doubles,
        y: Floats,
        t: Floats,
        weights: Floats,
        dy: Floats,
        outputs: int,
        lanes: int,
        constants: Floats,
        cursor: Ints,
    ) -> None:
        losses = splat(0.0)
        for lane in range(0, lanes, LANES):
            loss = row_loss(
                offset(y, lane), offset(t, lane), offset(dy, lane), outputs, lanes, constants
            )
            store(dy, lane, loss)  # for callers that want each row's loss
            losses += real_lanes(loss * load(weights, lane), lane, cursor)
        tally[0] += lane_sum(losses)

    return LossForm(gradient, total, pytorch, latex)


def _each_output(
    python_term: Callable[[Vector, Vector], tuple[Vector, Vector]],
    pytorch: str,
    latex: tuple[str, str],
    *,
    mean: bool = True,
) -> LossForm:
    """The mean or the sum over the outputs of a term that returns its value and its gradient."""
    term = inline(python_term)

    def row_loss(y: Floats, t: Floats, dy: Floats, outputs: int, stride: int, _: Floats) -> Vector:
        share = 1.0 / splat(outputs if mean else 1)
        loss = splat(0.0)
        for k in range(outputs):
            value, gradient = term(load(y, k * stride), load(t, k * stride))
            loss += value * share
            store(dy, k * stride, gradient * share)
        return loss

    return _compile(python_term.__name__, row_loss, pytorch, latex)


def _logistic(y: Vector, t: Vector) -> tuple[Vector, Vector]:
    return f.softplus(where(t > 0.5, -y, y)), f.sigmoid(y) - t


_inlined_logistic = inline(_logistic)


def _logistics(
    y: Floats, t: Floats, dy: Floats, outputs: int, stride: int, class_weights: Floats
) -> Vector:
    """Each output is a two-class problem, with a weight for its no and then one for its yes."""
    loss = splat(0.0)
    for k in range(outputs):
        target = load(t, k * stride)
        share = where(target > 0.5, class_weights[2 * k + 1], class_weights[2 * k]) / splat(outputs)
        value, gradient = _inlined_logistic(load(y, k * stride), target)
        loss += value * share
        store(dy, k * stride, gradient * share)
    return loss


MULTI_LABEL_CROSS_ENTROPY = _compile(
    "logistics",
    _logistics,
    'F.binary_cross_entropy_with_logits(y, t, class_weights(t), reduction="none").mean(1)',
    (r"\mathrm{mean} (\log(1 + e^{y}) - t y)", r"(\mathrm{sigmoid}(y) - t) / n"),
)


def _softmax(y: Floats, t: Floats, dy: Floats, outputs: int, stride: int, _: Floats) -> Vector:
    largest, normaliser = exponentials(dy, y, outputs, stride, 1.0)
    scale, true_logit = 1.0 / normaliser, splat(0.0)
    for k in range(outputs):
        true_logit += (load(y, k * stride) - largest) * load(t, k * stride)
        store(dy, k * stride, load(dy, k * stride) * scale - load(t, k * stride))
    return f.log(normaliser) - true_logit


def _next_tokens(
    y: Floats, t: Floats, dy: Floats, outputs: int, stride: int, constants: Floats
) -> Vector:
    """A softmax at each step, where y is [symbol, step] and t a symbol's number, or -1 for none.

    The constants are the number of symbols, and the share of the loss that one token has.
    """
    symbols, loss = int(constants[0]), splat(0.0)
    pitch = outputs // symbols * stride
    for step in range(0, pitch, stride):
        logits, slopes, target = offset(y, step), offset(dy, step), load(t, step)
        largest, normaliser = exponentials(slopes, logits, symbols, pitch, 1.0)
        share, true_logit = where(target < 0.0, 0.0, constants[1]), splat(0.0)
        scale = share / normaliser
        for k in range(symbols):
            is_true = absolute(target - k) < 0.5
            true_logit = where(is_true, load(logits, k * pitch), true_logit)
            store(slopes, k * pitch, load(slopes, k * pitch) * scale - where(is_true, share, 0.0))
        loss += share * (f.log(normaliser) - (true_logit - largest))
    return loss


TOKEN_CROSS_ENTROPY = _compile(
    "next_tokens",
    _next_tokens,
    'F.cross_entropy(y, t.long(), ignore_index=-1, reduction="none").sum(1)',
    (r"-\sum \log \mathrm{softmax}(y)_t / n", r"(\mathrm{softmax}(y) - t) / n"),
)


def _margin(y: Vector, t: Vector) -> tuple[Vector, Vector]:
    shortfall = 1.0 - t * y
    return f.at_least(shortfall, 0.0), where(shortfall > 0.0, -t, 0.0)


def _many_margins(y: Floats, t: Floats, dy: Floats, outputs: int, stride: int, _: Floats) -> Vector:
    """Each wrong class should score at least 1 below the true one (PyTorch's MultiMarginLoss)."""
    share = 1.0 / splat(outputs)
    true_score = loss = pull = splat(0.0)
    for k in range(outputs):
        true_score += load(y, k * stride) * load(t, k * stride)
    for k in range(outputs):
        is_true = load(t, k * stride) > 0.5
        shortfall = where(is_true, 0.0, 1.0 - true_score + load(y, k * stride))
        loss += f.at_least(shortfall, 0.0) * share
        store(dy, k * stride, where(shortfall > 0.0, share, 0.0))
        pull += load(dy, k * stride)
    for k in range(outputs):
        store(dy, k * stride, load(dy, k * stride) - pull * load(t, k * stride))
    return loss


def _mistake(y: Vector, t: Vector) -> tuple[Vector, Vector]:
    """The perceptron loss. A point on the line is a mistake, or zero weights would never learn."""
    return f.at_least(-t * y, 0.0), where(t * y > 0.0, 0.0, -t)


_PERCEPTRON = _each_output(
    _mistake, "torch.where(t * y > 0, 0, -t * y)[:, 0]", (r"\max(0, -t y)", r"-t \cdot [t y \le 0]")
)


def _square(y: Vector, t: Vector) -> tuple[Vector, Vector]:
    return (y - t) * (y - t), 2.0 * (y - t)


def _half_square(y: Vector, t: Vector) -> tuple[Vector, Vector]:
    return 0.5 * (y - t) * (y - t), y - t


def _distance(y: Vector, t: Vector) -> tuple[Vector, Vector]:
    return absolute(y - t), f.sign(y - t)


def _huber(y: Vector, t: Vector) -> tuple[Vector, Vector]:
    gradient = f.clamp(y - t, 1.0)
    return gradient * (y - t - 0.5 * gradient), gradient


_MIXTURE = _compile(
    "mixture",
    mixture.negative_log_likelihood,
    "mixture_loss(y, t)",
    (
        r"-\log \sum \pi \, N(t \mid \mu, \sigma^2)",
        r"\text{one of } \pi - r, \; -r z / \sigma, \; r (1 - z^2)",
    ),
)


def _of_values(name: str, title: str, formula: str, help: str, form: LossForm, **more: Any) -> Loss:
    return Loss(name, title, formula, help, "values", form, form, **more)


LOSSES = {
    loss.name: loss
    for loss in (
        Loss(
            "cross_entropy",
            "Cross-entropy",
            "−log p(true class)",
            "The usual loss for classes. It punishes confident mistakes hardest.",
            "logits",
            _each_output(
                _logistic,
                'F.binary_cross_entropy_with_logits(y, t, reduction="none")[:, 0]',
                (r"\log(1 + e^{y}) - t y", r"\mathrm{sigmoid}(y) - t"),
            ),
            _compile(
                "softmax",
                _softmax,
                'F.cross_entropy(y, t, reduction="none")',
                (r"-\sum t \log \mathrm{softmax}(y)", r"\mathrm{softmax}(y) - t"),
            ),
            is_log_likelihood=True,
            applies_activation=True,
        ),
        Loss(
            "hinge",
            "Hinge",
            "max(0, 1 − t y)",
            "Asks for a margin around the boundary, as a support vector machine does.",
            "margins",
            _each_output(
                _margin, "F.relu(1 - t * y)[:, 0]", (r"\max(0, 1 - t y)", r"-t \cdot [t y < 1]")
            ),
            _compile(
                "many_margins",
                _many_margins,
                'F.multi_margin_loss(y, t.argmax(1), reduction="none")',
                (r"\mathrm{mean} \max(0, 1 - y_t + y)", r"\pm \text{share of margins missed}"),
            ),
        ),
        Loss(
            "perceptron",
            "Perceptron",
            "max(0, −t y)",
            "Rosenblatt's rule for two classes: with SGD and one row at a time, each mistake adds "
            "η t x to the weights. The output is a step.",
            "signs",
            _PERCEPTRON,
            _PERCEPTRON,
            applies_activation=True,
            trains_one_neuron=True,
        ),
        _of_values(
            "mse",
            "Mean squared",
            "mean (y − t)²",
            "The usual loss for numbers. Large errors count most.",
            _each_output(
                _square, "(y - t).square().mean(1)", (r"\mathrm{mean} (y - t)^2", r"2 (y - t) / n")
            ),
            is_squared=True,
            is_mean_square=True,
        ),
        _of_values(
            "half_squared",
            "Half squared",
            "½ Σ (y − t)²",
            "The squared error as textbooks write it, so that its gradient is simply y − t.",
            _each_output(
                _half_square,
                "(y - t).square().sum(1) / 2",
                (r"\frac{1}{2} \sum (y - t)^2", r"y - t"),
                mean=False,
            ),
            is_squared=True,
        ),
        _of_values(
            "mae",
            "Mean absolute",
            "mean |y − t|",
            "Every error counts by its size, so outliers pull less.",
            _each_output(
                _distance,
                "(y - t).abs().mean(1)",
                (r"\mathrm{mean} |y - t|", r"\mathrm{sign}(y - t) / n"),
            ),
        ),
        _of_values(
            "huber",
            "Huber",
            "½ e² if |e| < 1, else |e| − ½, for e = y − t",
            "Squared for small errors and absolute for large ones.",
            _each_output(
                _huber,
                'F.huber_loss(y, t, reduction="none").mean(1)',
                (r"\mathrm{mean} \; \mathrm{huber}(y - t)", r"\mathrm{clip}(y - t, -1, 1) / n"),
            ),
        ),
        Loss(
            "mixture",
            "Mixture density",
            "−log Σ π N(t | μ, σ²)",
            "Predicts a whole distribution, as a mixture of Gaussians, so one input can have "
            "several likely answers. The prediction is the most probable one.",
            "mixture",
            _MIXTURE,
            _MIXTURE,
            is_log_likelihood=True,
            applies_activation=True,
        ),
    )
}
