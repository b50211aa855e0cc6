"""Letting a model of text write: one token at a time, each drawn from its own probabilities."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers, softmax
from engine.data.text.examples import packed
from engine.data.text.form import UNSCORED, TextForm
from engine.kernels.memory import Array
from engine.models.predictor import Predictor
from engine.models.tokens import Foresight, pieces

USUAL_LENGTH, MAX_LENGTH, MAX_SAMPLES = 200, 10_000, 100_000

Tokens = list[int]


@dataclass(frozen=True)
class Sampling:
    temperature: float = 1.0  # 0 always takes the likeliest
    top_k: int = 0  # Only so many of the likeliest may be drawn. 0 is off.

    def shaped(self, chances: Numbers) -> Numbers:
        """The probabilities that a token is drawn with, from the model's: both [row, symbol]."""
        logs, most = np.log(chances.clip(min=1e-300)), self.top_k if self.temperature else 1
        if most:
            np.put_along_axis(logs, np.argsort(-logs, axis=1, kind="stable")[:, most:], -np.inf, 1)
        return softmax(logs / max(self.temperature, 1e-6))


GREEDY = Sampling(temperature=0)


class Writer:
    """A *context* is the tokens so far as the network reads them, with any source and mark."""

    def __init__(self, model: Predictor, answers: Callable[[Array], Numbers] | None = None) -> None:
        """`answers` stands in for the model's own, if the caller has it planned already."""
        if not (form := model.signature.problem.text):
            raise InputError(
                f"This run's task is {model.signature.problem.task}, so it has nothing to "
                "generate. Train one on a text."
            )
        self.form: TextForm = form
        self._model, self._answers = model, answers or model.answerer()

    def context(self, prompt: str) -> Tokens:
        """The start of a text, or else the source to translate."""
        form, tokens = self.form, self.form.encode(prompt)
        if form.is_running:
            return tokens or [form.numbers.get("\n", 0)]
        if len(tokens) >= form.steps:
            raise InputError(
                f"This has {len(tokens):,} tokens, and the model has room for {form.steps - 1}."
            )
        return [*tokens, 0] if form.has_source else [0, *tokens]

    def next_chances(self, contexts: Sequence[Tokens]) -> Numbers:
        """[context, symbol]. Of running text, it sees only the last window."""
        x, ends = np.zeros((len(contexts), self.form.steps), np.float32), []
        for row, context in zip(x, contexts, strict=True):
            seen = context[-self.form.steps :]
            row[: len(seen)] = seen
            ends.append(len(seen) - 1)
        found = [
            self._answers(x[rows])[np.arange(len(ends[rows])), ends[rows]]
            for rows in pieces(len(x), self.form)
        ]
        return np.vstack(found)

    def writing(
        self, contexts: Sequence[Tokens], sampling: Sampling, length: int, seed: int
    ) -> Iterator[list[Tokens]]:
        """The tokens that each context has gained, after every step. A line ends at the mark."""
        form = self.form
        written, going = [list[int]() for _ in contexts], list(range(len(contexts)))
        for step in range(length):
            # A sample stays the same, however many others there are and whenever they end.
            random = np.random.default_rng([seed, step])
            waits = random.standard_exponential((len(contexts), len(form.symbols)), np.float32)
            chances = sampling.shaped(self.next_chances([contexts[n] + written[n] for n in going]))
            # A race, whose winner seldom changes when the probabilities change a little.
            tokens = (chances / waits[going].clip(min=1e-30)).argmax(axis=1).tolist()
            drawn = {n: t for n, t in zip(going, tokens, strict=True) if t or form.is_running}
            for n, token in drawn.items():
                written[n].append(token)
            going = [
                n for n in drawn if form.is_running or len(contexts[n] + written[n]) <= form.steps
            ]
            yield written
            if not going:
                return

    def write(
        self,
        contexts: Sequence[Tokens],
        sampling: Sampling,
        length: int = MAX_LENGTH,
        seed: int = 0,
    ) -> list[Tokens]:
        *_, written = self.writing(contexts, sampling, length, seed)
        return written

    def spell(self, prompt: str, written: Tokens) -> str:
        """A sample as text: the translation, or else the prompt and what follows it."""
        return self.form.decode(
            [*([] if self.form.has_source else self.form.encode(prompt)), *written]
        )

    def surprise(self, text: str, source: str = "") -> tuple[Tokens, Numbers]:
        """The text's tokens, with the mark that ends a line, and the surprise of each in nats."""
        return self.surprises([text], [source])[0]

    def surprises(
        self, texts: Sequence[str], sources: Sequence[str]
    ) -> list[tuple[Tokens, Numbers]]:
        steps, examples = self.form.steps, list(map(self._example, texts, sources))
        windows = [
            (x[n:][:steps], y[n:][:steps]) for x, y in examples for n in range(0, len(x), steps)
        ]
        inputs = np.zeros((len(windows) + 1, steps), np.float32)
        targets = np.full_like(inputs, UNSCORED)
        for row, (x, y) in enumerate(windows):
            inputs[row, : len(x)], targets[row, : len(y)] = x, y
        foresight = Foresight.of(self._model, self.form, inputs, targets)
        tokens = [[token for token in y if token != UNSCORED] for _, y in examples]
        nats = np.split(foresight.surprise[foresight.is_scored], np.cumsum(list(map(len, tokens))))
        return list(zip(tokens, nats, strict=False))

    def _example(self, text: str, source: str) -> tuple[Tokens, Tokens]:
        form, tokens = self.form, self.form.encode(text)
        if form.is_running:
            return [*self.context(""), *tokens][:-1], tokens
        x, y = packed(form.encode(source), tokens)
        if len(x) > form.steps:
            raise InputError(
                f"This has {len(x) - 1:,} tokens, and the model has room for {form.steps - 1}."
            )
        return x, y
