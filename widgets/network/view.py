"""A picture of the whole network, with notes on whatever is under the mouse."""

import textwrap
from collections.abc import Container, Mapping
from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
    QResizeEvent,
    QTransform,
)

from engine.common.shapes import FLAT
from engine.data.formulas import subscripted
from engine.networks.architecture import Weights
from engine.networks.blocks import Path
from engine.training.run import Run
from engine.training.setup import Setup
from engine.views.showcase import Showcase, TextShowcase
from engine.views.snapshot import Snapshot
from widgets.network import painting
from widgets.network.columns import NO_STEPS, Column, StepSymbols, show_steps
from widgets.network.diagram import Bracket, Diagram
from widgets.network.edges import Edges, Spotlight, shown_spreads, shown_weights
from widgets.network.fields import HoveredPixel
from widgets.network.pictures import Pictures, filter_pictures, neuron_pictures
from widgets.network.steps import ShownSteps
from widgets.network.wires import draw_wires
from widgets.toolkit.pictured import Painted
from widgets.toolkit.theme import enlarged, theme
from widgets.toolkit.wording import number

_REACH = 80


class NetworkView(Painted):
    viewpoint_changed = Signal(object)  # the fields of the Viewpoint that are to change

    def __init__(self, run: Run, *, compact: bool = False) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(280, 200)
        self._is_sharp, self._is_compact = False, compact
        self._spotlight: Spotlight | None = None
        self._figures: Mapping[tuple[int, int], str] = {}
        self._dropped: Container[tuple[int, int]] = ()
        self._snapshot: Snapshot | None = None
        self._run = run
        self._weights: Weights = run.weights()
        self._pictures: Pictures = {}
        self._filters: Pictures = {}
        self._showcase: Showcase | None = None
        self._first_units: tuple[int, ...] = ()
        self._steps: ShownSteps | None = None
        self._symbols = NO_STEPS
        self._cards: tuple[object, QPixmap] | None = None
        self.highlighted = range(0)  # the indices of the selected layers
        self.highlighted_path: Path | None = None
        self.mouse: QPointF | None = None
        self.drop_area: QRectF | None = None
        self.drop_refusal = ""
        self.removal_area: QRectF | None = None  # the card that a drop would remove
        self._lay_out()

    @property
    def _setup(self) -> Setup:
        return self._run.setup

    def show_run(self, run: Run) -> None:
        """Show the shape and weights at once. The neurons' pictures follow with a snapshot."""
        if run.setup.architecture.shapes != self._setup.architecture.shapes and any(
            self._first_units
        ):
            self._first_units = ()
            self.viewpoint_changed.emit({"first_units": ()})
        if run.setup.architecture != self._setup.architecture:
            self._showcase = self._snapshot = None
        if run.dataset.problem.text != self._setup.dataset.problem.text:
            self._steps, self._symbols, self._figures, self._pictures = None, NO_STEPS, {}, {}
        self._run, self._weights = run, run.weights()
        self._lay_out()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._weights = snapshot.weights
        self._snapshot = snapshot
        self._showcase = snapshot.showcase
        if isinstance(snapshot.showcase, TextShowcase):
            self._steps = ShownSteps(snapshot.showcase, len(snapshot.weights))
            self._figures = self._steps.figures()
            self.show_symbols(self._steps.symbols)
        self.update()

    def show_symbols(self, symbols: StepSymbols) -> None:
        """Let a text's input and output stand for these symbols."""
        old, self._symbols = self._symbols, symbols
        if list(map(len, old)) == list(map(len, symbols)):
            show_steps(self.diagram.columns, symbols)
        else:
            self._lay_out()

    def annotate(
        self,
        spotlight: Spotlight,
        figures: Mapping[tuple[int, int], str],
        dropped: Container[tuple[int, int]],
    ) -> None:
        self._spotlight, self._figures, self._dropped = spotlight, figures, dropped
        self.update()

    def turn_page(self, column: Column) -> None:
        """Show the next neurons of a layer that is too wide to be shown whole."""
        firsts = self._firsts()
        firsts[column.depth] = column.units.stop % column.size
        self._first_units = tuple(firsts)
        self._lay_out()
        self._first_units = tuple(self._firsts())  # A layer without units follows the one before.
        self.viewpoint_changed.emit({"first_units": self._first_units})

    def portrait(self) -> "NetworkView":
        """A copy for export, which is wide enough to show all of the network at full size."""
        copy = NetworkView(self._run)
        copy.setAccessibleName(self.accessibleName())
        copy.resize(self._room().toSize())
        copy._weights, copy._snapshot = self._weights, self._snapshot
        copy._pictures, copy._filters = self._pictures, self._filters
        copy._first_units, copy._steps = self._first_units, self._steps
        copy._symbols, copy._figures = self._symbols, self._figures
        copy._lay_out()
        return copy

    def to_screen(self) -> QTransform:
        scale = self.diagram.fit
        top = (self.height() - self.diagram.size.height() * scale) / 2
        return QTransform(scale, 0, 0, scale, 0, top)

    def to_diagram(self, point: QPointF) -> QPointF:
        return self.to_screen().inverted()[0].map(point)

    def in_sight(self) -> QRectF:
        """The part of the diagram that is in the view."""
        return self.to_screen().inverted()[0].mapRect(QRectF(self.rect()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def leaveEvent(self, event: QEvent) -> None:
        self.mouse = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._is_sharp:
                self._draw_cards(painter)
            else:
                painter.drawPixmap(0, 0, self._cards_pixmap())
            self._draw_live_parts(painter)

    def set_sharp(self, is_sharp: bool) -> None:
        """Switch drawing for export on or off: it uses no cached pixels, and shows no controls."""
        self._is_sharp = is_sharp

    def _firsts(self) -> list[int]:
        """By depth, the first unit that is shown."""
        firsts = {column.depth: column.units.start for column in self.diagram.columns}
        return [firsts.get(column.depth, 0) for column in self.diagram.by_depth]

    def _room(self) -> QSizeF:
        """The size that the diagram is laid out to fit."""
        return QSizeF(self.size())

    def _columns_in_sight(self) -> list[Column]:
        """Those in the view, and any just outside it whose lines may reach in."""
        seen = self.in_sight().adjusted(-_REACH, 0, _REACH, 0)
        return [column for column in self.diagram.columns if column.card.intersects(seen)]

    def _lay_out(self) -> None:
        self.diagram = Diagram(
            self._setup,
            self._room(),
            self._first_units,
            self._symbols,
            compact=self._is_compact,
            largest=enlarged(100) / 100,
        )
        self._edges = Edges(self.diagram)
        self.update()

    def _hovered(self) -> tuple[Column | Bracket | None, str]:
        if self.mouse is None:
            return None, ""
        point = self.to_diagram(self.mouse)
        return self.diagram.column_at(point) or self.diagram.bracket_at(
            point
        ), self.diagram.control_at(point) or ""

    def _cards_pixmap(self) -> QPixmap:
        """The cards and their text, cached because they do not change as the network learns."""
        (column, control), scale = self._hovered(), self.devicePixelRatioF()
        key = (
            self.diagram,
            self.to_screen(),
            self.highlighted,
            self.highlighted_path,
            id(column),
            control,
            theme(),
            scale,
        )
        if self._cards is None or self._cards[0] != key:
            pixmap = QPixmap(self.size() * scale)
            pixmap.setDevicePixelRatio(scale)
            pixmap.fill(QColor(theme().card))
            with QPainter(pixmap) as painter:
                self._draw_cards(painter)
            self._cards = key, pixmap
        return self._cards[1]

    def _enter_diagram(self, painter: QPainter) -> None:
        painter.save()
        painter.setFont(self.font())
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.setTransform(self.to_screen(), combine=True)

    def _draw_cards(self, painter: QPainter) -> None:
        hovered, control = self._hovered()
        self._enter_diagram(painter)
        for column in self._columns_in_sight():
            is_selected = column.index in self.highlighted and not self._is_sharp
            if self._is_sharp:
                column = replace(
                    column, controls={k: v for k, v in column.controls.items() if k == "page"}
                )
            painting.draw_card(
                painter,
                column,
                selected=is_selected,
                hovered_control=control if column is hovered else None,
            )
        for name, area in self.diagram.networks.items():
            painting.draw_network_name(painter, name, area, self.in_sight())
        for bracket in self.diagram.brackets:
            painting.draw_bracket(
                painter,
                replace(bracket, controls={}) if self._is_sharp else bracket,
                selected=bracket.part.path == self.highlighted_path and not self._is_sharp,
                hovered_control=control if bracket is hovered else None,
            )
        painter.restore()

    def _draw_live_parts(self, painter: QPainter) -> None:
        if self._snapshot:  # Only now, as a view that is out of sight should cost nothing.
            self._filters = filter_pictures(self._snapshot)
            self._pictures, self._snapshot = neuron_pictures(self._snapshot), None
            self._pictures |= self._steps.pictures() if self._steps else {}
        point = None if self.mouse is None else self.to_diagram(self.mouse)
        neuron = None if point is None else self.diagram.neuron_at(point)
        edge = (
            None
            if point is None or neuron
            else self.diagram.edge_at(point, 4 / self.to_screen().m11())
        )
        self._enter_diagram(painter)
        self._edges.draw(
            painter,
            self._weights,
            Spotlight(neuron[0].depth, neuron[1]) if neuron else self._spotlight,
            0.8 * self._is_sharp,
            self.in_sight(),
        )
        if self._is_compact:
            self._edges.write_weights(painter, self._weights)
        if edge:
            painter.setPen(QPen(QColor(theme().text), 2))
            painter.drawPolyline(QPolygonF([QPointF(*xy) for xy in edge[0].points[edge[1:]]]))
        columns = self._columns_in_sight()
        draw_wires(painter, self.diagram, self._pictures, self.in_sight())
        painting.draw_neurons(painter, self.diagram, columns, self._pictures, self._filters)
        is_map = point is not None and neuron and self._showcase and len(neuron[0].shape) > FLAT
        is_map = is_map and neuron and not neuron[0].has_steps
        pixel = HoveredPixel(self.diagram, *neuron, point) if is_map and neuron and point else None
        if pixel:
            painting.draw_fields(painter, pixel.fields)
        painting.draw_annotations(painter, columns, self._spotlight, self._figures, self._dropped)
        if self.removal_area:
            painting.draw_removal(painter, self.removal_area)
        if self.drop_area:
            painting.draw_drop_target(painter, self.drop_area, is_refused=bool(self.drop_refusal))
        painter.restore()

        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._showcase is None)
        if neuron:
            column, unit = neuron
            area = self.to_screen().mapRect(column.neurons[unit - column.units.start])
            picture = self._pictures.get((column.depth, unit))
            if pixel and self._showcase:
                lines, picture = pixel.describe(self._showcase, self._weights), None
            else:
                lines = self._describe(column, unit)
            picture = picture if picture and picture.width() > 1 else None
            painting.draw_note(
                painter, area, QRectF(self.rect()), lines, picture, to_the_right=bool(pixel)
            )
        elif self.drop_area and self.drop_refusal:
            reason = textwrap.wrap(self.drop_refusal.partition(": ")[2] or self.drop_refusal, 48)
            painting.draw_note(
                painter,
                self.to_screen().mapRect(self.drop_area),
                QRectF(self.rect()),
                ["It cannot go here", *reason],
            )
        elif edge and self.mouse is not None:
            bundle, to, source = edge
            weight = shown_weights(bundle, self._weights)[to, source]
            spread = shown_spreads(bundle, self._weights)[to, source]
            ends = (
                bundle.source.unit_name(bundle.source.units[source]),
                bundle.target.unit_name(bundle.target.units[to]),
            )
            lines = [
                f"{bundle.name.capitalize()} {number(weight, 4)}"
                + (f" ± {number(spread, 2)}" if spread else "")
                if len(bundle.source.shape) == FLAT and not bundle.source.members
                else f"Weights of norm {number(abs(weight))}",
                " → ".join(ends),
            ]
            painting.draw_note(
                painter, QRectF(self.mouse, QSizeF(4, -50)), QRectF(self.rect()), lines
            )

    def _describe(self, column: Column, unit: int) -> list[str]:
        if column.has_steps:
            return self._steps.describe(column.depth, unit) if self._steps else [column.title]
        if column.members and (backbone := self._setup.dataset.inputs.backbone):
            about = f"Turns a photo into {backbone.features} features. See it under Explore."
            return [backbone.title, *textwrap.wrap(about, 44)]
        if column.members and not column.depth:
            inputs = {subscripted(each.name): each for each in self._setup.dataset.inputs.inputs}
            each = inputs.get(name := column.unit_name(unit))
            return [name, *textwrap.wrap(f"As {each.describe()}" if each else "Its value", 44)]
        if column.layer is None and self._setup.ends.input_groups:
            return [column.unit_name(unit)]
        if column.layer is None:
            return [
                column.unit_name(unit),
                "Flat if it is not on an axis" if len(column.names) > 2 else "Its value",
            ]
        lines = [column.unit_name(unit)]
        if self._showcase and len(column.shape) == FLAT:
            lines.append(f"Value {number(float(self._showcase.values[column.depth][unit]), 4)}")
        if not self._weights[column.index]:
            return lines
        name, values = [e for e in self._weights[column.index].items() if e[1].ndim == 1][-1]
        return [
            *lines,
            f"{name.replace('_', ' ').capitalize()} {number(float(values[unit]), 4)}",
        ]
