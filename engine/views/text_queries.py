"""The queries of the views of text and of attention."""

import functools
from dataclasses import dataclass

import numpy as np

from engine.analysis.attending import AttentionProbe, HeadAblation, HeadAddress
from engine.analysis.continuing import Continuation, continuation
from engine.analysis.embeddings import EmbeddingMap, embedding_layer, embedding_map
from engine.analysis.hidden_states import (
    HiddenStates,
    held_out_passages,
    hidden_states,
    typed_passage,
)
from engine.analysis.surprises import Order, Surprises, surprises
from engine.analysis.writing import GREEDY, Tokens, Writer
from engine.classical.hidden_markov import Chain, HiddenMarkov
from engine.common.errors import InputError
from engine.data.text.examples import padded_row
from engine.kernels.memory import Array
from engine.views.queries import QueryContext
from engine.views.showcase import TextShowcase

_JUDGING_WORK, _FEWEST_JUDGED, _MOST_JUDGED, _MOST_LISTED = 2e9, 32, 5000, 64
_LEGIBLE_STEPS = 20  # of a row of running text

_probe = functools.lru_cache(maxsize=1)(AttentionProbe)
_ablation = functools.lru_cache(maxsize=1)(HeadAblation)


@dataclass(frozen=True)
class WriteQuery:
    text: str
    source: str = ""

    def take(self, context: QueryContext) -> Continuation | InputError:
        try:
            return continuation(Writer(context.run.model()), self.text, self.source)
        except InputError as error:
            return error


@dataclass(frozen=True)
class SurpriseQuery:
    part: int
    order: Order

    def take(self, context: QueryContext) -> Surprises | None:
        model, dataset = context.run.model(), context.run.dataset
        if not (form := dataset.problem.text):
            return None
        work = model.work + 300 * form.steps * len(form.symbols)  # with the softmax
        most = int(np.clip(_JUDGING_WORK / work, _FEWEST_JUDGED, _MOST_JUDGED))
        rows = dataset.sample(self.part, most)
        return surprises(model, dataset, rows, self.order, _MOST_LISTED) if len(rows) else None


@dataclass(frozen=True)
class StatesQuery:
    text: str  # or else held-out text is taken

    def take(self, context: QueryContext) -> HiddenStates | InputError | None:
        run, form = context.run, context.run.dataset.problem.text
        if not (form and isinstance(run.experiment.method, HiddenMarkov)):
            return None
        try:
            passages = (
                typed_passage(form, self.text) if self.text else held_out_passages(run.dataset)
            )
        except InputError as error:
            return error
        return hidden_states(Chain.of(run.weights()[0]), passages)


@dataclass(frozen=True)
class EmbeddingQuery:
    def take(self, context: QueryContext) -> EmbeddingMap | None:
        run = context.run
        layer = embedding_layer(run.setup.architecture)
        return None if layer is None else embedding_map(run.dataset, run.weights(), layer)


@dataclass(frozen=True)
class Attended:
    weights: dict[int, Array]  # by layer: [head, the query's step, the key's step]
    tokens: Tokens  # of a text, one for each step
    losses: dict[HeadAddress, tuple[float, float]]  # with a head on, and off
    rows: int  # that those are of


@dataclass(frozen=True)
class AttentionQuery:
    """Of the example on show, unless there is a `text`: a prompt, or a source to translate."""

    text: str
    head: HeadAddress | None

    def take(self, context: QueryContext) -> Attended | InputError | None:
        run, showcase = context.run, context.showcase
        if showcase is None or run.fit:
            return None
        x, tokens = showcase.x, []
        if isinstance(showcase, TextShowcase):
            try:
                tokens = self._tokens(context, showcase)
            except InputError as error:
                return error
            x = padded_row(showcase.form, tokens)
        steps, ablation = slice(len(tokens) or None), _ablation(run.setup)
        weights = _probe(context.network, len(x)).weights(x)
        return Attended(
            {index: each[:, steps, steps] for index, each in weights.items()},
            tokens,
            ablation.losses(run.weights(), self.head),
            ablation.rows,
        )

    def _tokens(self, context: QueryContext, showcase: TextShowcase) -> Tokens:
        form = showcase.form
        if not self.text.strip():
            return showcase.tokens[: _LEGIBLE_STEPS if form.is_running else None]
        writer = Writer(context.run.model())
        tokens = writer.context(self.text)
        if form.has_source:
            return [*tokens, *writer.write([tokens], GREEDY, form.steps)[0]][: form.steps]
        return tokens[-form.steps :]
