"""The mathematics again, in plain float64 NumPy, sharing no code with the engine.

Gradients of activations and losses are found by finite differences, so no derivative is copied.
"""

import math

import numpy as np
from scipy import special, stats

_erf = np.vectorize(math.erf)

ACTIVATIONS = {
    "linear": lambda z: z,
    "sigmoid": lambda z: 0.5 + 0.5 * np.tanh(z / 2),
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "leaky_relu": lambda z: np.maximum(z, 0.01 * z),
    "elu": lambda z: np.where(z > 0, z, np.expm1(np.minimum(z, 0))),
    "gelu": lambda z: z * (1 + _erf(z / math.sqrt(2))) / 2,
    "silu": lambda z: z * (0.5 + 0.5 * np.tanh(z / 2)),
    "softplus": lambda z: np.logaddexp(0, z),
    "sine": np.sin,
    "gaussian": lambda z: np.exp(-(z**2)),
}


def slope(name, z, step=1e-7):
    """From the left, which is the side that PyTorch takes at ReLU's corner."""
    f = ACTIVATIONS[name]
    return (3 * f(z) - 4 * f(z - step) + f(z - 2 * step)) / (2 * step)


def row_losses(name, y, t):
    if name == "mixture":
        count = y.shape[1] // (1 + 2 * t.shape[1])
        means, logs = y[:, count:].reshape(len(y), 2, count, -1).swapaxes(0, 1)
        heights = stats.norm.logpdf(t[:, None], means, np.exp(logs) + 0.001).sum(axis=2)
        return np.logaddexp.reduce(y[:, :count], 1) - np.logaddexp.reduce(y[:, :count] + heights, 1)
    error = np.abs(y - t)
    if name == "cross_entropy":
        if y.shape[1] == 1:
            return (np.logaddexp(0, y) - t * y)[:, 0]
        return np.logaddexp.reduce(y, axis=1) - (t * y).sum(axis=1)
    if name == "perceptron":
        return np.maximum(0, -t * y)[:, 0]
    if name == "hinge":
        if y.shape[1] == 1:
            return np.maximum(0, 1 - t * y)[:, 0]
        return (np.maximum(0, 1 - (t * y).sum(axis=1, keepdims=True) + y) * (1 - t)).mean(axis=1)
    return {
        "mse": lambda: (error**2).mean(axis=1),
        "half_squared": lambda: (error**2).sum(axis=1) / 2,
        "mae": lambda: error.mean(axis=1),
        "huber": lambda: np.where(error < 1, error**2 / 2, error - 0.5).mean(axis=1),
    }[name]()


def loss_gradient(name, y, t, step=1e-7):
    nudges = step * np.eye(y.shape[1])
    slopes = [row_losses(name, y + nudge, t) - row_losses(name, y - nudge, t) for nudge in nudges]
    return np.column_stack(slopes) / (2 * step) / len(y)


def optimizer_step(name, g, memory, t, momentum):
    a, b = memory
    if name in ("momentum", "nesterov"):
        a = momentum * a + g
        return (a if name == "momentum" else g + momentum * a), (a, b)
    if name == "adagrad":
        return g / (np.sqrt(a + g**2) + 1e-10), (a + g**2, b)
    if name == "adadelta":
        a = 0.9 * a + 0.1 * g**2
        step = np.sqrt((b + 1e-6) / (a + 1e-6)) * g
        return step, (a, 0.9 * b + 0.1 * step**2)
    if name == "rmsprop":
        a = 0.99 * a + 0.01 * g**2
        return g / (np.sqrt(a) + 1e-8), (a, b)
    if name == "adam":
        a, b = 0.9 * a + 0.1 * g, 0.999 * b + 0.001 * g**2
        return a / (1 - 0.9**t) / (np.sqrt(b / (1 - 0.999**t)) + 1e-8), (a, b)
    assert name == "sgd"
    return g, memory


class Network:
    """Dense layers only. `masks`, if given, multiply each layer's input."""

    def __init__(self, weights, activations):
        self.layers = [{k: v.astype(float) for k, v in layer.items()} for layer in weights if layer]
        self.activations = activations

    def forward(self, x, masks=None):
        inputs, sums = [], []
        for place, (layer, name) in enumerate(zip(self.layers, self.activations, strict=True)):
            inputs.append(x if masks is None else x * masks[place])
            sums.append(inputs[-1] @ layer["weight"].T + layer["bias"])
            x = ACTIVATIONS[name](sums[-1])
        return x, inputs, sums

    def gradients(self, loss, x, t, masks=None):
        y, inputs, sums = self.forward(x, masks)
        flowing, found = loss_gradient(loss, y, t), []
        for place in reversed(range(len(self.layers))):
            delta = flowing * slope(self.activations[place], sums[place])
            found.insert(0, {"weight": delta.T @ inputs[place], "bias": delta.sum(axis=0)})
            flowing = delta @ self.layers[place]["weight"] * (1 if masks is None else masks[place])
        return found

    def train(self, loss, x, t, training, batch_size, epochs):
        memories, updates = {}, 0
        for first in [*range(0, len(x), batch_size)] * epochs:
            rows, updates = slice(first, first + batch_size), updates + 1
            for place, found in enumerate(self.gradients(loss, x[rows], t[rows])):
                for key, g in found.items():
                    w = self.layers[place][key]
                    if key == "weight":
                        g = g + training.l1 * np.sign(w) + training.l2 * w
                        w *= 1 - training.rate * training.weight_decay
                    elif not training.train_biases:
                        continue
                    memory = memories.get((place, key), (0, 0))
                    step, memories[place, key] = optimizer_step(
                        training.optimizer, g, memory, updates, training.momentum
                    )
                    w -= training.rate * step


def _sigmoid(z):
    return ACTIVATIONS["sigmoid"](z)


def _windows(x, size, stride):
    """[row, channel, position..., place in the window...]."""
    axes = tuple(range(2, x.ndim))
    views = np.lib.stride_tricks.sliding_window_view(x, [size] * len(axes), axes)
    return views[:, :, *[slice(None, None, stride)] * len(axes)]


def _recur(kind, x, w):
    h = c = np.zeros((len(x), w["weight_hh"].shape[1]))
    states = []
    for step in range(x.shape[2]):
        a, b = x[..., step] @ w["weight_ih"].T + w["bias_ih"], h @ w["weight_hh"].T + w["bias_hh"]
        if kind == "lstm":
            i, f, g, o = np.split(a + b, 4, axis=1)
            c = _sigmoid(f) * c + _sigmoid(i) * np.tanh(g)
            h = _sigmoid(o) * np.tanh(c)
        elif kind == "gru":
            r, u, _ = np.split(_sigmoid(a + b), 3, axis=1)
            h = (1 - u) * np.tanh(np.split(a, 3, axis=1)[2] + r * np.split(b, 3, axis=1)[2]) + u * h
        else:
            h = np.tanh(a + b)
        states.append(h)
    return np.stack(states, axis=2)


class Text:
    """Rows of symbol numbers, worked out a row at a time."""

    def __init__(self, tokens, has_source):
        steps = tokens.shape[1]
        sources = [list(row).index(0) if has_source else 0 for row in tokens]
        first = steps if has_source else 0
        self.positions = np.array([[*range(n), *range(first, first + steps - n)] for n in sources])
        self.is_source = np.arange(steps) < np.array(sources)[:, None]
        self.is_seen = np.tri(steps, dtype=bool) | self.is_source[:, None]  # [row, query, key]


def _each_step(x, weight, bias):
    return np.moveaxis(np.moveaxis(x, 1, -1) @ weight.T + bias, -1, 1)


def _embed(layer, x, w, text):
    if x.ndim == 4:
        patches = _windows(x, layer["patch"], layer["patch"]).transpose(0, 1, 4, 5, 2, 3)
        x = patches.reshape(len(x), w["weight"].shape[1], -1)
    x, positions = _each_step(x, w["weight"], w["bias"]), np.arange(x.shape[2])[None]
    positions = text.positions if text else positions
    if layer["positions"] == "learned":
        return x + w["position_weight"][:, positions].swapaxes(0, 1)
    for unit in range(layer["units"] if layer["positions"] == "sine" else 0):
        angles = positions / 10_000 ** ((unit - unit % 2) / layer["units"])
        x[:, unit] += np.cos(angles) if unit % 2 else np.sin(angles)
    return x


def _attend(layer, x, w, text):
    projected = _each_step(x, w["in_proj_weight"], w["in_proj_bias"])
    q, k, v = projected.reshape(len(x), 3, layer["heads"], -1, x.shape[2]).swapaxes(0, 1)
    scores = np.einsum("nhdi,nhdj->nhij", q, k) / math.sqrt(q.shape[2])
    scores = np.where(text.is_seen[:, None], scores, -np.inf) if text else scores
    mixed = np.einsum("nhij,nhdj->nhdi", special.softmax(scores, axis=3), v)
    mixed[:, [head for head in layer.get("silenced", ()) if head < layer["heads"]]] = 0
    return _each_step(mixed.reshape(x.shape), w["out_proj.weight"], w["out_proj.bias"])


def _transform(layer, x, weights, text):
    changes = 1
    if layer.get("side", "both") != "both":
        changes = (text.is_source == (layer["side"] == "source"))[:, None]
    norm, dense = {"kind": "layer_norm"}, {"kind": "dense", "each_step": True}
    attention = {"kind": "attention", "heads": layer["heads"]}
    for _ in range(layer["repeat"]):
        for branch in (
            [norm, attention],
            [norm, dense | {"activation": layer["activation"]}, dense],
        ):
            x = x + changes * shaped_forward(branch, weights, x, text)
            next(weights)  # the add's
    return x


def token_loss(layers, weights, tokens, targets, symbols, has_source):
    """The loss summed over the tokens that are scored, and the symbol chosen at each step."""
    x, layers = np.eye(symbols)[tokens].swapaxes(1, 2), [*layers, {"kind": "dense"}]
    logs = special.log_softmax(shaped_forward(layers, weights, x, Text(tokens, has_source)), axis=1)
    rows, steps = np.nonzero(targets >= 0)
    return -logs[rows, targets[rows, steps], steps].sum(), logs.argmax(axis=1)


def shaped_forward(layers, weights, x, text=None):
    """Rows, or images or sequences with channels first, through layers given as dictionaries."""
    has_steps_to_spare, weights = False, iter(weights)
    for layer in layers:
        kind, axes = layer["kind"], x.ndim - 2
        if kind == "transformer":
            x, has_steps_to_spare = _transform(layer, x, weights, text), False
            continue
        w = next(weights)
        if kind == "embedding":
            x = _embed(layer, x, w, text)
        elif kind == "attention":
            x = _attend(layer, x, w, text)
        elif kind == "dense" and (text or layer.get("each_step")):
            x = _each_step(x, w["weight"], w["bias"])
        elif kind == "conv":
            size = layer["size"]
            margin = ((size - 1) // 2, size // 2) if layer["padding"] == "same" else (0, 0)
            margin = (size - 1, 0) if text else margin
            windows = _windows(np.pad(x, [(0, 0)] * 2 + [margin] * axes), size, layer["stride"])
            sums = "ncpk,fck->npf" if axes == 1 else "ncpqkl,fckl->npqf"
            x = np.moveaxis(np.einsum(sums, windows, w["weight"]) + w["bias"], -1, 1)
        elif kind == "pool":
            reduce = np.max if layer["mode"] == "max" else np.mean
            x = reduce(_windows(x, layer["size"], layer["size"]), axis=tuple(range(-axes, 0)))
        elif kind == "global_pool":
            reduce = np.max if layer["mode"] == "max" else np.mean
            x = reduce(x.reshape(*x.shape[:2], -1), axis=2)
        elif kind == "upsample":
            x = np.kron(x, np.ones([1, 1] + [layer["size"]] * axes))
        elif kind == "layer_norm":
            x = np.moveaxis(x, 1, -1)
            x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
            x = np.moveaxis(w["weight"] * x + w["bias"], -1, 1)
        elif kind == "dense":
            x = (x[..., -1] if has_steps_to_spare else x.reshape(len(x), -1)) @ w["weight"].T + w[
                "bias"
            ]
        elif kind != "activation":
            x = _recur(kind, x, w)
        x = ACTIVATIONS[layer.get("activation", "linear")](x)
        if kind not in ("activation", "layer_norm"):
            has_steps_to_spare = "weight_hh" in w
    return x
