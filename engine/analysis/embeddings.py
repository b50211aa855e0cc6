"""The symbols' vectors on a plane, their nearest neighbours, and the circles that numbers form.

If the symbols include the numbers 0 to p − 1, their vectors xₙ are a sum of circles, and circle k
takes n round k times: cₖ = Σₙ xₙ e^(2πikn/p). Number n is drawn at xₙ · cₖ, with its own term left
out of cₖ. With that term in, even random vectors would seem to form a circle.
"""

import functools
from dataclasses import dataclass

import numpy as np

from engine.analysis.plane import principal_directions
from engine.common.numerics import Numbers
from engine.common.shapes import Indices
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.data.text.form import TextForm
from engine.networks.architecture import Architecture, Weights

MOST_SYMBOLS = 300  # that are drawn

_FEWEST_NUMBERS, _NEIGHBOURS = 5, 10


@dataclass(frozen=True)
class Circles:
    symbols: list[int]  # of the numbers 0, 1, 2 and so on
    shares: Numbers  # of their variance, for each k from 1
    points: Numbers  # [k − 1, number, x or y]


@dataclass(frozen=True)
class EmbeddingMap:
    symbols: Indices  # the commonest first
    points: Numbers  # on their two principal components
    share: float  # of their variance that those hold
    directions: Numbers  # their vectors about the mean, at length 1
    circles: Circles | None

    def neighbours(self, symbol: int) -> dict[int, float]:
        """The other symbols that point most nearly the same way, each with the cosine."""
        cosines = self.directions @ self.directions[symbol]
        nearest = [n for n in np.argsort(-cosines)[: _NEIGHBOURS + 1].tolist() if n != symbol]
        return {n: float(cosines[n]) for n in nearest[:_NEIGHBOURS]}


def embedding_layer(architecture: Architecture) -> int | None:
    """The index of the layer that looks a text's symbols up, if there is one."""
    layers = enumerate(architecture.layers if architecture.tokens else ())
    return next((n for n, layer in layers if layer.looks_up and architecture.reads_data(n)), None)


def embedding_map(dataset: Dataset, weights: Weights, layer: int) -> EmbeddingMap:
    form, symbols = dataset.problem.text, commonest_symbols(dataset)[:MOST_SYMBOLS]
    assert form
    vectors = np.nan_to_num(weights[layer]["weight"].T).astype(float)
    vectors = np.pad(vectors, ((0, 0), (0, max(2 - vectors.shape[1], 0))))
    mean, axes, shares = principal_directions(vectors[symbols])
    centred = vectors - mean
    directions = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-30)
    numbers = numerals(form)
    circles = _circles(numbers, vectors[numbers]) if numbers else None
    return EmbeddingMap(
        symbols, centred[symbols] @ axes.T, float(shares.sum()), directions, circles
    )


def numerals(form: TextForm) -> list[int]:
    """The symbols of 0, 1, 2 and so on, if there are enough to make a circle."""
    count = next(n for n in range(len(form.symbols) + 1) if str(n) not in form.numbers)
    is_enough = _FEWEST_NUMBERS <= count <= MOST_SYMBOLS
    return [form.numbers[str(n)] for n in range(count)] if is_enough else []


@functools.lru_cache(maxsize=1)
def commonest_symbols(dataset: Dataset) -> Indices:
    """Every symbol, by how often the training rows have it."""
    assert dataset.problem.text
    x = dataset.x[dataset.sample(TRAIN, 20_000)].astype(np.int64)
    counts = np.bincount(x.ravel(), minlength=len(dataset.problem.text.symbols))
    return np.argsort(-counts, kind="stable")


def _circles(symbols: list[int], vectors: Numbers) -> Circles:
    count, vectors = len(vectors), vectors - vectors.mean(axis=0)
    turns = np.exp(2j * np.pi * np.outer(np.arange(1, count // 2 + 1), np.arange(count)) / count)
    power, products = np.square(np.abs(turns @ vectors)).sum(axis=1), vectors @ vectors.T
    power[-1] /= 2 - count % 2  # Half a turn a step has no twin that goes the other way round.
    np.fill_diagonal(products, 0)
    places = turns @ products / np.sqrt(power.clip(min=1e-30))[:, None]
    points = np.stack([places.imag, places.real], axis=-1)  # As on a clock, 0 is at the top.
    return Circles(symbols, power / max(power.sum(), 1e-30), points)
