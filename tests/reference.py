"""The mathematics again, in plain float64 NumPy, sharing no code with the engine.

Gradients of activations and losses are found by finite differences, so no derivative is copied.
"""

import math

import numpy as np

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
