"""Where each head of attention looks, and what the loss is without it."""

import numpy as np

from engine.analysis.attending import attention_layers
from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.shapes import IMAGE
from engine.experiments import layer_edits
from engine.networks.layers import Attention, Embedding
from engine.training.run import Run
from engine.views.queries import Query
from engine.views.showcase import Example
from engine.views.snapshot import Snapshot
from engine.views.text_queries import Attended, AttentionQuery
from widgets.charts import maps
from widgets.charts.attention_map import AttentionMap, Matrix
from widgets.charts.head_grid import HeadGrid, HeadItem
from widgets.charts.spans import chance_text
from widgets.pages.page import Page
from widgets.pages.text.sampling import TextBox
from widgets.toolkit.controls import Tick, button
from widgets.toolkit.layout import column, grow, holder, row, scrolled
from widgets.toolkit.text import ElidedLabel, label, set_style, tip
from widgets.toolkit.theme import enlarged

Shown = tuple[int, int | None]  # a layer's index, and one of its heads or None for their mean

_BLOCK_NAMES = {"both": "Block", "source": "Encoder", "target": "Decoder"}


class AttentionView(Page):
    """See which steps each head looks at, and switch one off to see what it was worth."""

    def __init__(self) -> None:
        super().__init__()
        self.found: Attended | None = None
        self.chosen: Shown | None = None
        self._snapshot: Snapshot | None = None
        self._layers: dict[int, Attention] = {}
        self._sides: dict[int, str] = {}  # of a translation, that each layer changes
        self._subject: object = None
        self._example: Example = None
        self.box = TextBox("Your own text", "Leave it empty to see the example from the result.")
        self.box.textEdited.connect(self.query_changed)
        self.next_button = button(
            "Another example ›", "Take the next of the rows that are scored.", self._next, "link"
        )
        self.alignment = Tick(
            "Alignment",
            tip("Alignment", "Only where it looks in the source, as it writes each token."),
        )
        self.alignment.setChecked(True)
        self.alignment.chosen.connect(self._draw)
        self.heads = HeadGrid()
        self.heads.picked.connect(self._choose)
        self.map = AttentionMap(
            "Attention",
            "A row shows how one step shares out its attention, and so do the arcs that leave that "
            "step. Point at one, or use Up and Down.",
        )
        self.map.pointed.connect(self._describe)
        self.switch = Tick(
            "Switch this head off",
            tip("Switch off", "Its output is held at zero, in training too, until you untick it."),
        )
        self.switch.chosen.connect(self._switch)
        self.loss, self.caption = label(style="muted", wrap=True), ElidedLabel("muted")
        self.loss.setFixedHeight(enlarged(32))
        side = holder(column(grow(scrolled(self.heads)), self.switch, self.loss, spacing=3))
        side.setFixedWidth(enlarged(196))
        top = row(grow(self.box, 100), None, self.alignment, self.next_button, spacing=12)
        main = column(grow(self.map), self.caption, spacing=2)
        self.setLayout(column(top, grow(row(side, grow(main), spacing=12))))

    @property
    def query(self) -> Query:
        head = (self.chosen[0], self.chosen[1] or 0) if self.chosen else None
        return AttentionQuery(self.box.value, head)

    @property
    def _offered(self) -> list[Shown]:
        return [(n, h) for n, each in self._layers.items() for h in (None, *range(each.heads))]

    def show_run(self, run: Run) -> None:
        form, self._layers = run.dataset.problem.text, attention_layers(run.setup.architecture)
        layers = run.setup.architecture.layers
        self.found, self._sides = (
            None,
            {n: getattr(layers[n + 1], "side", "both") for n in self._layers},
        )
        if (subject := (run.experiment.data.subject, form)) != self._subject:
            self._subject, self.chosen = subject, None
            self.box.clear()
        if self.chosen not in self._offered:
            self.chosen = None
        self.box.setVisible(form is not None)
        self.alignment.setVisible(bool(form and form.has_source))
        what = "source" if form and form.has_source else "text"
        self.box.setPlaceholderText(f"Type a {what} of your own, or click one in the result")

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot, found = snapshot, snapshot.finding
        if snapshot.viewpoint.example != self._example:
            self._example = snapshot.viewpoint.example
            if self.box.text():
                self.box.clear()
                self.query_changed.emit()
        if isinstance(found, InputError):
            self.found = None
            self.map.show_matrix(None)
            self._say(str(found), "warning")
        elif isinstance(found, Attended):
            self.found, losses = found, found.losses
            if self.chosen is None:  # Start with the head that matters most.
                self.chosen = max(losses, key=lambda at: losses[at][1] - losses[at][0])
                self.query_changed.emit()
            self._draw()

    def _draw(self) -> None:
        if not (self.found and self.chosen):
            return
        (index, head), offered = self.chosen, self._offered
        self.heads.show_items([self._item(*at) for at in offered], offered.index(self.chosen))
        self.map.show_matrix(self._matrix(self._shares(index, head), self._sides[index]))
        self.switch.setEnabled(head is not None)
        self.switch.show_value(head in self._layers[index].silenced)
        if head is not None and (losses := self.found.losses.get((index, head))):
            rise = f"{losses[1] - losses[0]:+.2f}".replace("-", "−")
            self.loss.setText(f"Under each head is the loss's change without it: here {rise}.")
        else:
            self.loss.setText("Under each head is what the loss gains without it.")
        self._describe()

    @property
    def _source_steps(self) -> int:
        """How many steps a translation's source has, if its alignment is shown."""
        tokens = self.found.tokens if self.found else []
        is_aligned = self.alignment.isChecked() and not self.alignment.isHidden()
        return tokens.index(0) if is_aligned and 0 in tokens else 0

    def _shares(self, index: int, head: int | None) -> Numbers:
        assert self.found
        weights, source = self.found.weights[index].astype(float), self._source_steps
        shares = weights.mean(axis=0) if head is None else weights[head]
        rows = slice(source) if self._sides[index] == "source" else slice(source, None)
        return np.asarray(shares[rows, :source] if source else shares)

    def _item(self, index: int, head: int | None) -> HeadItem:
        assert self.found
        side = self._sides[index]
        alike = [n for n, each in self._sides.items() if each == side]
        block = f"{_BLOCK_NAMES[side]} {alike.index(index) + 1}"
        if head is None:
            return HeadItem(block, None, "mean ›", f"Layer {index + 1}: the mean of its heads.")
        figure = note = ""
        if losses := self.found.losses.get((index, head)):
            figure = f"{losses[1] - losses[0]:+z.2f}".replace("-", "−")
            note = f"Without this head, the loss changes by {figure}."
        is_off, title = head in self._layers[index].silenced, f"{block}, head {head + 1}"
        return HeadItem(title, self._shares(index, head), "off" if is_off else figure, note, is_off)

    def _matrix(self, shares: Numbers, side: str) -> Matrix:
        assert self.found
        assert self._snapshot
        assert self._snapshot.showcase
        run, tokens = self._snapshot.run, self.found.tokens
        if form := run.dataset.problem.text:
            names = form.labels(tokens)
            if (source := self._source_steps) and side == "source":
                names = names[:source]
            elif source:
                return Matrix(shares, [*names[source + 1 :], names[source]], names[:source])
            return Matrix(shares, names, names, is_square=True)
        shape, names = run.dataset.shape, [str(n + 1) for n in range(len(shares))]
        if not run.dataset.inputs.shape:
            return Matrix(shares, names, names, is_square=True)
        picture = maps.example_picture(run.dataset, self._snapshot.showcase.values[0])
        if len(shape) < IMAGE:
            return Matrix(shares, names, names, True, picture if shape[1] == len(names) else None)
        architecture = run.setup.architecture
        for layer, given in zip(architecture.layers, architecture.input_shapes, strict=True):
            if isinstance(layer, Embedding) and len(given) == IMAGE:
                down, across = (side // layer.patch for side in given[1:])
                covered = down * layer.patch / given[1], across * layer.patch / given[2]
                if down * across == len(names):
                    return Matrix(
                        shares, names, names, True, None, picture, (down, across), covered
                    )
        return Matrix(shares, names, names, is_square=True)

    def _describe(self) -> None:
        if (matrix := self.map.matrix) is None or not self.found:
            return
        noun = "" if self.found.tokens else "patch " if matrix.image else "step "
        if cell := self.map.cell:
            ends = matrix.rows[cell[0]], matrix.columns[cell[1]]
            query, key = (f"{noun}{end}" if noun else f"“{end}”" for end in ends)
            verb = "At" if matrix.is_square else "Writing"
            share = chance_text(matrix.shares[cell]) if matrix.shares[cell] else "none"
            self._say(f"{verb} {query}, {share} of its attention goes to {key}.")
        elif matrix.is_square:
            self._say(f"A row is where one {noun or 'token '}looks. Point at one.")
        else:
            self._say("To write the token at the left, it looks at these in the source.")

    def _say(self, text: str, style: str = "muted") -> None:
        self.caption.setText(text)
        set_style(self.caption, style)

    def _choose(self, index: int) -> None:
        if index < len(self._offered):
            self.chosen = self._offered[index]
            self._draw()
            self.query_changed.emit()

    def _switch(self, is_off: bool) -> None:
        if self.chosen and (head := self.chosen[1]) is not None:
            index = self.chosen[0]
            self.edited.emit(lambda e: layer_edits.silence(e, index, head, silent=is_off))

    def _next(self) -> None:
        if self._snapshot and (showcase := self._snapshot.showcase):
            dataset = self._snapshot.run.dataset
            rows = dataset.rows(dataset.judged_part)
            place = rows.searchsorted(showcase.row or 0, side="right") % len(rows)
            self.viewpoint_changed.emit({"example": int(rows[place])})
