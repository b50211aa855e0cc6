"""The symbols' vectors on a plane, moving as they learn."""

import unicodedata

import numpy as np

from engine.analysis.embeddings import Circles, EmbeddingMap, numerals
from engine.common.numerics import Numbers
from engine.data.text.form import TextForm
from engine.data.text.tokens import MARK, UNKNOWN
from engine.training.run import Run
from engine.views.queries import Query
from engine.views.snapshot import Snapshot
from engine.views.text_queries import EmbeddingQuery
from widgets.charts.legend import Legend, Swatch
from widgets.charts.symbol_plane import Scatter, SymbolPlane
from widgets.charts.token_bars import TokenBar, TokenBars
from widgets.pages.page import Page
from widgets.toolkit.controls import Choice
from widgets.toolkit.layout import column, grow, holder, row
from widgets.toolkit.text import ElidedLabel
from widgets.toolkit.theme import enlarged, theme
from widgets.toolkit.wording import number

_VOWELS = set("aeiouæøœıаеиоуыэюяіαεηιουω")
_LEAD = 1.15  # How much stronger another circle must be to take the place of the one on show.
_LINKED = 4  # neighbours that a line leads to


class EmbeddingsView(Page):
    """Watch the symbols' vectors arrange themselves. Those that are used alike draw together."""

    def __init__(self) -> None:
        super().__init__()
        self.found: EmbeddingMap | None = None
        self.turns = 1  # of the circle on show
        self._form: TextForm | None = None
        self._points: Numbers | None = None  # as they were last drawn
        self._symbol: int | None = None
        self._follows_strongest = True
        self.projection = Choice(
            "Projection",
            "The principal components are the two directions in which the vectors vary most.",
            "A circle is the plane in which the numbers come nearest to going round a clock in "
            "equal steps. Each number is placed by the others alone, so chance makes no circle.",
            options={False: "Principal components", True: "Circle of numbers"},
        )
        self.projection.chosen.connect(self._draw)
        self.plane = SymbolPlane(
            "Embeddings", "Click a symbol, or use Left and Right, to see its nearest neighbours."
        )
        self.neighbours = TokenBars(
            "Nearest neighbours", "By the cosine between their vectors, in all dimensions."
        )
        self.circles = TokenBars(
            "Circles", "The share of the numbers' variance in each circle. Click one to see it."
        )
        for each in (self.plane, self.neighbours):
            each.picked.connect(self._select)
        self.circles.picked.connect(self._choose_circle)
        self.caption, self._key = ElidedLabel("muted"), Legend()
        self._title, self._circles_title = ElidedLabel("muted"), ElidedLabel("muted")
        self._circles_title.setText("Strongest circles")
        lists = self._circles_title, grow(self.circles), self._title, grow(self.neighbours)
        side = holder(column(self.projection, *lists, spacing=3))
        side.setFixedWidth(enlarged(164))
        main = column(grow(self.plane), self._key, self.caption, spacing=1)
        self.setLayout(row(grow(main), side, spacing=12))

    @property
    def query(self) -> Query:
        return EmbeddingQuery()

    def show_run(self, run: Run) -> None:
        if (form := run.dataset.problem.text) and form != self._form:
            self._form, self.found, self._points, self._symbol = form, None, None, None
            self.turns, self._follows_strongest, numbers = 1, True, numerals(form)
            self.projection.setVisible(bool(numbers))
            self.projection.show_value(
                form.tokens == "words" and 2 * len(numbers) > len(form.symbols)
            )

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if isinstance(snapshot.finding, EmbeddingMap):
            self.found = snapshot.finding
            self._draw()

    def _draw(self) -> None:
        if (found := self.found) is None or (form := self._form) is None:
            return
        circles = found.circles if self.projection.value else None
        for each in (self.circles, self._circles_title):
            each.setVisible(circles is not None)
        self._key.setVisible(circles is None)
        if circles:
            self._draw_circle(form, circles)
        else:
            self._draw_components(form, found)
        assert self.plane.scatter
        shown = self.plane.scatter.symbols
        symbol = shown[min(1, len(shown) - 1)] if self._symbol is None else self._symbol
        near = found.neighbours(symbol)
        self._title.setText(f"Nearest to “{form.labels([symbol])[0]}”")
        self.plane.select(symbol, [] if self._symbol is None else list(near)[:_LINKED])
        self.neighbours.show_bars(
            [
                TokenBar(other, name, cosine, number(round(cosine, 2)), "The cosine between them.")
                for (other, cosine), name in zip(near.items(), form.labels([*near]), strict=True)
            ]
        )

    def _draw_components(self, form: TextForm, found: EmbeddingMap) -> None:
        points, symbols, style = found.points, found.symbols.tolist(), theme()
        if self._points is not None and self._points.shape == points.shape:
            # Components have no sign, and may swap. So turn them to lie as they last did.
            left, _, right = np.linalg.svd(points.T @ self._points)
            points = points @ left @ right
        self._points = points
        inks = {
            "vowel": style.validation,
            "other letter": style.text,
            "word": style.text,
            "capital": style.rival_colour(0),
            "number": style.rival_colour(1),
            "sign": style.muted,
        }
        kinds = [_kind(form, symbol) for symbol in symbols]
        colours = [inks[kind] for kind in kinds]
        self.plane.show_scatter(Scatter(symbols, form.labels(symbols), colours, points))
        self._key.show_entries([(Swatch.DOT, inks[k], k) for k in inks if k in kinds])
        some = f"The {len(symbols)} commonest. " if len(symbols) < len(form.symbols) else ""
        self.caption.setText(f"{some}This plane holds {found.share:.0%} of the vectors' variance.")

    def _draw_circle(self, form: TextForm, circles: Circles) -> None:
        shares, count = circles.shares, len(circles.symbols)
        if self._follows_strongest and shares.max() > _LEAD * shares[self.turns - 1]:
            self.turns = int(shares.argmax()) + 1
        hours = self.turns * np.arange(count) % count
        tour = np.argsort(hours, kind="stable").tolist()
        names, points = form.labels(circles.symbols), circles.points[self.turns - 1]
        self.plane.show_scatter(
            Scatter(circles.symbols, names, [theme().text] * count, points, tour)
        )
        self.circles.show_bars(
            [
                TokenBar(
                    n + 1,
                    f"{'▸' if n + 1 == self.turns else ''}×{n + 1}",
                    shares[n] / (shares.max() or 1),
                    f"{shares[n]:.0%}",
                    f"Number n stands at {n + 1} × n o'clock.",
                )
                for n in np.argsort(-shares, kind="stable").tolist()
            ]
        )
        self.caption.setText(
            f"The line joins each n in the order of {self.turns} × n on a clock of {count}."
        )

    def _select(self, symbol: int) -> None:
        self._symbol = symbol
        self._draw()

    def _choose_circle(self, turns: int) -> None:
        self.turns, self._follows_strongest = turns, False
        self._draw()


def _kind(form: TextForm, symbol: int) -> str:
    token = form.symbols[symbol]
    category = "" if token in (MARK, UNKNOWN) else unicodedata.category(token[0])
    if not category.startswith(("L", "M")):
        return "number" if category.startswith("N") else "sign"
    if category == "Lu":
        return "capital"
    if form.tokens == "words":
        return "word"
    is_vowel = token != "й" and unicodedata.normalize("NFD", token)[0] in _VOWELS
    return "vowel" if is_vowel else "other letter"
