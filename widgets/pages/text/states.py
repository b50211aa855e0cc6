"""A hidden Markov model's states as a diagram, and its likeliest path coloured over some text."""

from itertools import groupby

from PySide6.QtWidgets import QLineEdit

from engine.analysis.hidden_states import MOST_TOKENS, HiddenStates
from engine.common.errors import InputError
from engine.common.shapes import Indices
from engine.data.text.form import TextForm
from engine.experiments.editing import use_method
from engine.experiments.methods import Backpropagation
from engine.views.snapshot import Snapshot
from engine.views.text_queries import StatesQuery
from widgets.charts.passages import Passage, Passages, Span
from widgets.charts.spans import letters_of
from widgets.charts.state_diagram import StateDiagram
from widgets.pages.page import Page, captioned
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import ElidedLabel

_PATH_HELP = "Each token has the colour of its state on the likeliest path, by Viterbi's algorithm."


class StatesPage(Page):
    """See what each hidden state gives out and moves to, and which one lies behind each token."""

    def __init__(self) -> None:
        super().__init__()
        self.diagram, self.path = StateDiagram(), Passages("Likeliest path", _PATH_HELP)
        self.box = QLineEdit(placeholderText="Type a sequence of your own", maxLength=MOST_TOKENS)
        self.box.setAccessibleName("Your sequence")
        self.box.textEdited.connect(self.query_changed)
        self.summary = ElidedLabel("muted")
        self.back_button = button(
            "Use a network",
            "Train a transformer on this text instead.",
            lambda: self.edited.emit(lambda e: use_method(e, Backpropagation())),
            "small",
        )
        states = captioned(self.diagram, "States, and what they give out", "", is_live=True)
        path = captioned(self.path, "The likeliest state of each token", _PATH_HELP, is_live=True)
        panes = row(grow(states), grow(path), spacing=12)
        self.setLayout(column(grow(panes), self.summary, row(grow(self.box), self.back_button)))

    @property
    def query(self) -> StatesQuery:
        return StatesQuery(self.box.text())

    def show_snapshot(self, snapshot: Snapshot) -> None:
        found, form = snapshot.finding, snapshot.run.dataset.problem.text
        if isinstance(found, InputError):
            self.summary.setText(str(found))
            self.path.show_passages([])
        elif isinstance(found, HiddenStates) and form:
            self.diagram.show_chain(found.chain, form.labels(range(len(form.symbols))))
            passages = [_coloured(form, *each) for each in found.paths]
            self.path.show_passages(passages, None if form.is_running else letters_of(passages))
            tokens, likelihood = sum(len(each) for each, _ in found.paths), found.log_likelihood
            self.summary.setText(
                f"Log-likelihood of {tokens:,} tokens: {likelihood:,.3f}".replace(" -", " −")
            )


def _coloured(form: TextForm, symbols: Indices, states: Indices) -> Passage:
    runs = groupby(zip(states.tolist(), form.pieces(symbols), strict=True), lambda pair: pair[0])
    return tuple(
        Span("".join(text for _, text in run), tint=state, strength=0.45, note=f"State {state + 1}")
        for state, run in runs
    )
