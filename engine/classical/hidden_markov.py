"""A hidden Markov model: its settings, Baum-Welch and Viterbi's path (Rabiner, 1989)."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field

from engine.classical.method import LayerlessMethod, Usual
from engine.common.numerics import Numbers
from engine.common.settings import stops
from engine.common.shapes import Indices
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.networks.layers.base import LayerWeights

_PIECE_VALUES = 250_000  # They stay in the cache.
_PSEUDO_COUNT = 0.1  # for each row of chances, spread over it. Nothing is then ever impossible.
_WORK, _FEW_SYMBOLS = 3e10, 8


class HiddenMarkov(LayerlessMethod):
    kind: Literal["hmm"] = "hmm"
    title, task, trainer = "Hidden Markov model", "text", "baum_welch"
    help = "A hidden state gives out each token, and then moves on. Baum-Welch learns how."

    states: int = Field(
        2,
        ge=1,
        le=128,
        title="States",
        description="How many hidden states there are. By default 2 for a handful of symbols, and "
        "otherwise 12.",
        json_schema_extra=stops(1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64),
    )

    def refusal(self, dataset: Dataset) -> str:
        return "" if dataset.task.name == self.task else "needs a text or a sequence of symbols"

    def usual_for(self, dataset: Dataset, epochs: int | None) -> Usual:
        form = dataset.problem.text
        assert form
        usual = 2 if len(form.symbols) <= _FEW_SYMBOLS else 12
        states = self.states if self.has("states") else usual
        work = len(dataset.rows(TRAIN)) * form.steps * states * (states + 30)
        return Usual(
            [], {"epochs": int(np.clip(round(_WORK / work, -1), 30, 200))}, {"states": usual}
        )


@dataclass(frozen=True, eq=False)
class Chain:
    start: Numbers
    transition: Numbers  # [from, to]
    emission: Numbers  # [state, symbol]

    @classmethod
    def of(cls, weights: LayerWeights) -> Self:
        return cls(**{name: values.astype(float) for name, values in weights.items()})

    def reestimated(self, sequences: Indices) -> "Chain":
        """After one round of Baum-Welch on these rows of symbols, which are padded with -1."""
        pieces = np.array_split(sequences, sequences.size * len(self.start) // _PIECE_VALUES + 1)
        counts = zip(*(self.expected_counts(each) for each in pieces if len(each)), strict=True)
        return Chain(*(_chances(np.sum(each, axis=0)) for each in counts))

    def expected_counts(self, sequences: Indices) -> tuple[Numbers, Numbers, Numbers]:
        """How often each start, move and emission took place, by the forward-backward algorithm."""
        symbols, (states, count) = sequences.T, self.emission.shape
        fits = np.vstack([self.emission.T, np.ones(states)])[symbols]  # Padding fits any state.
        forward, ahead, ones = np.empty_like(fits), self.start, np.ones((states, 1))
        for step, fit in enumerate(fits):
            belief = np.multiply(ahead, fit, out=forward[step])
            scale = 1 / (belief @ ones)
            belief *= scale
            fit *= scale
            ahead = belief @ self.transition
        moves, backward = np.zeros_like(self.transition), np.ones_like(fits[0])
        for step in range(len(fits) - 1, 0, -1):
            later = fits[step] * backward
            moves += (forward[step - 1] * (symbols[step, :, None] >= 0)).T @ later
            forward[step] *= backward
            backward = later @ self.transition.T
        forward[0] *= backward
        places, shares = symbols.ravel() + 1, forward.reshape(-1, states).T
        emitted = np.array([np.bincount(places, each, count + 1)[1:] for each in shares])
        return forward[0].sum(axis=0), moves * self.transition, emitted.astype(float)

    def likeliest_path(self, symbols: Indices) -> Indices:
        moves, fits = np.log(self.transition), np.log(self.emission.T[symbols])
        best, origins = np.log(self.start) + fits[0], []
        for fit in fits[1:]:
            ways = best[:, None] + moves
            origins.append(ways.argmax(axis=0))
            best = ways.max(axis=0) + fit
        path = [best.argmax()]
        for origin in reversed(origins):
            path.append(origin[path[-1]])
        return np.array(path[::-1], np.int64)

    def log_likelihood(self, symbols: Indices) -> float:
        ahead, total = self.start, 0.0
        for fit in self.emission.T[symbols]:
            total += np.log(chance := ahead @ fit)
            ahead = ahead * fit / chance @ self.transition
        return float(total)


def _chances(counts: Numbers) -> Numbers:
    counts = counts + _PSEUDO_COUNT / counts.shape[-1]
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))


def sequences_of(dataset: Dataset, rows: Indices) -> Indices:
    """A window of running text with the token after it, or a line with its end mark."""
    assert dataset.problem.text
    first = dataset.x[rows, : int(dataset.problem.text.is_running)]
    return np.hstack([first, dataset.y[rows]]).astype(np.int64)
