"""Writing with the model, a token at a time."""

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent

from engine.analysis.continuing import Continuation
from engine.common.errors import InputError
from engine.data.text.examples import unpacked
from engine.data.text.form import TextForm
from engine.data.text.tokens import MARK
from engine.training.run import Run
from engine.views.queries import Query
from engine.views.snapshot import Snapshot
from engine.views.text_queries import WriteQuery
from widgets.charts.legend import Legend
from widgets.charts.passages import ARROW, Passage, Passages, Span
from widgets.charts.spans import plain, surprise_key, surprised
from widgets.charts.token_bars import TokenBars
from widgets.pages.page import Page
from widgets.pages.text.sampling import SamplingControls, TextBox, next_bars
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import ElidedLabel, set_style

_PAUSE_MILLISECONDS = {True: 25, False: 140}  # between tokens, by whether the text is running
_MOST_IN_A_ROW = 200  # tokens


class WriteView(Page):
    """Type the start of a text, see what the model expects next, and let it write on."""

    def __init__(self) -> None:
        super().__init__()
        self.found: Continuation | None = None
        self._form: TextForm | None = None
        self._answered: Query | None = None
        self._has_ended, self._to_write, self._random = False, 0, np.random.default_rng(0)
        self.source = TextBox("Source", "What the model is to translate.")
        self.prompt = TextBox("Text so far", "Type anything, or click the tokens below.")
        self.source.textEdited.connect(self._clear)
        self.prompt.textEdited.connect(self._retype)
        self.write_button = button(
            "Write on", "Draw one token after another, by their chances.", self._toggle, "go"
        )
        self.write_button.setFixedWidth(72)
        self.back_button = button("‹ Back", "Take back the last token.", self._back, "small")
        self.clear_button = button("Clear", "Start a new text.", self._clear, "small")
        self.text = Passages(
            "The text, by surprise", "The darker a token, the less the model expected it."
        )
        self.text.shows_end = True
        self.bars = TokenBars("Next token", "Click one, or use Up, Down and Enter, to take it.")
        self.bars.picked.connect(self._take)
        self.sampling, self._key = SamplingControls(), Legend()
        self.sampling.changed.connect(self._draw)
        self.summary, self.caption = ElidedLabel("muted"), ElidedLabel("muted")
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._write_one)
        buttons = self.write_button, self.back_button, self.clear_button
        self._layout = column(
            row(grow(self.source), grow(self.prompt), *buttons),
            grow(self.text),
            row(grow(self.summary), grow(self._key)),
            self.caption,
            grow(self.bars, 3),
            self.sampling,
            spacing=5,
        )
        self.setLayout(self._layout)

    @property
    def query(self) -> Query:
        return WriteQuery(self.prompt.value, self.source.value)

    def show_run(self, run: Run) -> None:
        dataset, form = run.dataset, run.dataset.problem.text
        if form is None or form == self._form:
            return
        self._form, self.found, first = form, None, dataset.rows(dataset.judged_part)[0]
        self.source.setVisible(form.has_source)
        self.source.show_value(plain(form, unpacked(form, dataset.x[first], dataset.y[first])[0]))
        self.source.setPlaceholderText("Type a source")
        self.prompt.setPlaceholderText(
            "Its translation so far" if form.has_source else "Type the start of a text"
        )
        self.text.type_size = 13 if form.is_running else 18
        self._layout.setStretchFactor(self.text, 3 if form.is_running else 1)
        self._clear()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._answered = snapshot.viewpoint.query
        if isinstance(found := snapshot.finding, InputError):
            self.found = None
            self._stop()
            self.bars.show_bars(())
            self.text.show_passages([(Span(self.source.value or self.prompt.value, "muted"),)])
            self.summary.clear()
            self._say(str(found), "warning")
        elif isinstance(found, Continuation):
            self.found = found
            self._draw()
            if self._to_write and not self._timer.isActive():
                self._timer.start(_PAUSE_MILLISECONDS[found.form.is_running])

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()

    def _draw(self) -> None:
        if (found := self.found) is None:
            return
        form = found.form
        start = (Span(self.source.value), ARROW) if form.has_source else ()
        end: Passage = (Span("■", "muted"),) if self._has_ended else (Span("▏", "accent"),)
        if found.rest and not self._has_ended:
            rest = form.pieces([*found.tokens, *found.rest])[len(found.tokens) :]
            end += (Span("".join(rest), "muted", note="Its likeliest way to go on"),)
        if not (found.tokens or form.has_source or self._has_ended):
            end += (Span("Nothing written yet", "muted"),)
        self.text.show_passages([(*start, *surprised(form, found.tokens, found.surprise), *end)])
        self._key.show_entries(surprise_key(form) if found.tokens else [])
        mean = f"Mean surprise {found.surprise.mean():.2f} nats" if found.tokens else ""
        self.summary.setText(mean or ("In grey: its likeliest answer" if found.rest else ""))
        self.bars.show_bars(next_bars(found, self.sampling.value))
        self.back_button.setEnabled(bool(found.tokens))
        if self._has_ended:
            self._say("It has ended. Write on starts another.")
        elif self.bars.bars[0].mark is None:
            self._say("What comes next? Click a token to take it.")
        else:
            self._say("The chance of drawing each token. Outlines are the model's own.")

    def _say(self, text: str, style: str = "muted") -> None:
        self.caption.setText(text)
        set_style(self.caption, style)

    def _take(self, symbol: int) -> None:
        if (found := self.found) is None or self._answered != self.query:
            return
        if found.form.symbols[symbol] == MARK or found.is_full:
            self._has_ended = True
            self._stop()
            self._draw()
        else:
            self._show_text(plain(found.form, [*found.tokens, symbol]))

    def _write_one(self) -> None:
        if self._to_write and self.found and self._answered == self.query:
            chances = self.sampling.value.shaped(self.found.chances[None])[0]
            self._to_write -= 1
            self._take(int(self._random.choice(len(chances), p=chances / chances.sum())))
            if not self._to_write:
                self._stop()

    def _toggle(self) -> None:
        if self._to_write:
            self._stop()
            return
        if self._has_ended:
            self._clear()
        self._to_write = _MOST_IN_A_ROW
        self.write_button.setText("Stop")
        self.query_changed.emit()

    def _stop(self) -> None:
        self._to_write = 0
        self.write_button.setText("Write on")

    def _back(self) -> None:
        self._stop()
        if found := self.found:
            self._show_text(plain(found.form, found.tokens[: None if self._has_ended else -1]))

    def _clear(self) -> None:
        self._stop()
        self._show_text("")

    def _retype(self) -> None:
        self._stop()
        self._has_ended = False
        self.query_changed.emit()

    def _show_text(self, text: str) -> None:
        self._has_ended = False
        self.prompt.show_value(text)
        self.query_changed.emit()
