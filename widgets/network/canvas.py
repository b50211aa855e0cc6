"""The network view, made editable by mouse, keyboard and drag and drop."""

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QMouseEvent,
)

from engine.experiments import layer_edits
from engine.teaching.locks import is_allowed
from engine.training.run import Run
from widgets.network.commands import LayerCommands
from widgets.network.dragging import DragItem, drag_item_of, is_drag, start_drag
from widgets.network.dropping import Target
from widgets.network.placing import HEADER
from widgets.network.removal import RemovalZone
from widgets.network.scrolling import ScrollingView
from widgets.toolkit.forms import declared_tip
from widgets.toolkit.text import tip

_CONTROL_TIPS = {
    "more": "One more neuron, filter or repeat, or a larger setting (Up)",
    "fewer": "One fewer neuron, filter or repeat, or a smaller setting (Down)",
    "delete": "Delete this layer (Del)",
    "skip": "Drag from here onto a later layer to make a skip connection",
    "activation": "Choose the function that bends each neuron's sum",
    "fold": "Fold this block into one card (F)",
    "unfold": "Show the layers of this block (F)",
    "page": "This layer is too wide to show whole. Click for its next neurons.",
}
_EXTENDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_EDGE = 48  # A drag within this distance of a side scrolls, and faster the nearer it is.
_EDGE_DELAY, _EDGE_INTERVAL = 250, 16  # milliseconds; the delay lets a drag from the palette pass


class NetworkCanvas(ScrollingView):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.setAccessibleName("Network")
        self.setAcceptDrops(True)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._pressed_at = QPoint()
        self._pressed_control: str | None = None
        self._held: DragItem | None = None  # a layer that a drag would move
        self._panning_from: QPointF | None = None
        self._dragged: tuple[DragItem, QPointF] | None = None  # what is over the canvas, and where
        self._edge_timer = QTimer(self)
        self._edge_timer.timeout.connect(self._scroll_at_edge)
        self.commands = LayerCommands(self, run.setup)
        self.commands.selection.changed.connect(self._highlight)

    def show_run(self, run: Run) -> None:
        super().show_run(run)
        with self.held_still():
            self.commands.show_setup(run.setup)

    def resizers(self) -> list[QRect]:
        """Where the − and + of the layers are on the screen."""
        columns = self.diagram.columns
        areas = (
            c.controls[name] for c in columns for name in ("fewer", "more") if name in c.controls
        )
        seen = filter(self.in_sight().contains, areas)
        return [self.to_screen().mapRect(area).toRect() for area in seen]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.to_diagram(event.position())
        column, control = self.diagram.column_at(point), self.diagram.control_at(point)
        wire, selection = self.diagram.wire_at(point), self.commands.selection
        # A skip belongs to the layer that it leads to, so deleting that removes it.
        owner = column or (wire.target if wire else self.diagram.bracket_at(point))
        part = owner.part if owner else None
        self._pressed_at, self._held, self._panning_from = event.position().toPoint(), None, None
        self._pressed_control = control
        if event.button() == Qt.MouseButton.MiddleButton:
            self._panning_from = event.position()
            return
        with self.held_still():  # What was pressed must stay under the pointer.
            if part and event.modifiers() & _EXTENDING:
                self._pressed_control = "extend"
                selection.extend_to(part)
                return
            if column and column.is_output:
                selection.select_output()
            elif not (event.button() == Qt.MouseButton.RightButton and part in selection.parts):
                selection.select(part.path if part else None, part.repeats if part else ())
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if column and control == "page":
            self.turn_page(column)
        elif column and control == "skip":
            self._held = DragItem("skip", "Skip", depth=column.depth)
        elif column and control == "activation":
            corner = self.to_screen().map(column.controls[control].bottomLeft())
            self.commands.activation_menu.popup(self.mapToGlobal(corner.toPoint()))
        elif control in ("fold", "unfold"):
            self.commands.blocks.actions["fold"].trigger()
        elif control:
            with self.held_still():
                self.commands.actions[control].trigger()
        elif part:
            self._held = DragItem("move", part.layer.heading, part.path)
        else:
            self._panning_from = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() != Qt.MouseButton.LeftButton
            or is_drag(self._pressed_at, event)
            or self._pressed_control
        ):
            return
        point = self.to_diagram(event.position())
        if (neuron := self.diagram.neuron_at(point)) and neuron[0].layer and not neuron[0].is_block:
            self.commands.pick_weight(neuron[0].index, neuron[0].member(neuron[1]))
        elif not neuron and (edge := self.diagram.edge_at(point, 4 / self.to_screen().m11())):
            bundle, to, source = edge
            ends = (bundle.target, to), (bundle.source, source)
            self.commands.pick_weight(bundle.target.index, *(c.member(c.units[n]) for c, n in ends))
        self._highlight()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.to_diagram(event.position())
        owner = self.diagram.column_at(point) or self.diagram.bracket_at(point)
        if self._pressed_control in ("fold", "unfold"):  # Another card is under the pointer now.
            return
        if owner:
            self.mousePressEvent(event)
            if self.commands.selection.block and not self._pressed_control:
                self._pressed_control, self._held = "fold", None
                self.commands.blocks.actions["fold"].trigger()
        else:
            self.reset_zoom()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mouse = None if event.buttons() else event.position()
        if event.buttons() and self._panning_from is not None:
            self.pan(event.position() - self._panning_from)
            self._panning_from = event.position()
        elif event.buttons() and self._held and is_drag(self._pressed_at, event):
            held, self._held = self._held, None
            if held.what == "skip":
                start_drag(self, held, held.name)
            else:
                self._drag_layer(held)
        has_control = self.diagram.control_at(self.to_diagram(event.position()))
        self.setCursor(
            Qt.CursorShape.PointingHandCursor if has_control else Qt.CursorShape.ArrowCursor
        )
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.commands.menu.popup(self.mapToGlobal(self._selected_corner()))
        elif event.key() == Qt.Key.Key_Escape:
            self.commands.selection.select(None)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        self.commands.menu.popup(
            event.globalPos() if by_mouse else self.mapToGlobal(self._selected_corner())
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(drag_item_of(event) is not None)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        drag_item = drag_item_of(event)
        self._follow_drag((drag_item, event.position()) if drag_item else None)
        event.setAccepted(self.drop_area is not None)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._follow_drag(None)

    def dropEvent(self, event: QDropEvent) -> None:
        self._follow_drag(None)
        drag_item = drag_item_of(event)
        if drag_item and (target := self._drop_target(drag_item, event.position())):
            event.accept()
            self.setFocus()
            self.commands.drop(drag_item, target[0])

    def tooltip_at(self, point: QPointF) -> str:
        point = self.to_diagram(point)
        column, control = self.diagram.column_at(point), self.diagram.control_at(point)
        if control:
            return _CONTROL_TIPS[control]
        if bracket := self.diagram.bracket_at(point):
            return declared_tip(
                bracket.part.layer, "Double-click to fold it. Right-click for more."
            )
        if column is None or point.y() > column.card.top() + HEADER:
            return ""
        if column.layer is None:
            return tip("Input", "The values that the network is given for each row.")
        if column.is_output:
            return tip("Output", "The network's answer. Its width follows from the data.")
        return declared_tip(
            column.layer,
            "Drag to reorder or remove. Shift-click selects several. Right-click for more.",
        )

    def _drag_layer(self, held: DragItem) -> None:
        """Drag the selected layer, to a gap or off the canvas."""
        cards = self.diagram.area_of(self.highlighted)
        may_remove = is_allowed(
            self._setup.experiment, lambda each: layer_edits.delete_layer(each, held.path)
        ) and not self._setup.experiment.controls.locks("layers.structure")
        zone = RemovalZone(self, is_locked=not may_remove)
        zone.aimed.connect(lambda is_aimed: self._indicate_removal(cards if is_aimed else None))
        zone.dropped.connect(self.commands.actions["delete"].trigger)
        start_drag(self, held, held.name)
        zone.hide()
        zone.deleteLater()

    def _indicate_removal(self, area: QRectF | None) -> None:
        self.removal_area = area
        self.update()

    def _drop_target(self, drag_item: DragItem, position: QPointF) -> tuple[Target, QRectF] | None:
        point, diagram = self.to_diagram(position), self.diagram
        if drag_item.what in ("layer", "block", "move"):
            path, area = diagram.gap_at(point)
            gap = sum(column.card.right() < area.center().x() for column in diagram.columns[1:])
            return Target(path, diagram.columns[gap].depth), area
        column = min(diagram.columns, key=lambda c: abs(c.card.center().x() - point.x()))
        if drag_item.what == "skip":  # It joins the layer's output; on the output, its input.
            column = diagram.column_of(column.depth - column.is_output)
            is_later = column.depth > drag_item.depth
            return (Target((), column.depth), column.card) if is_later else None
        path = column.part.path if column.part else (len(self._setup.experiment.layers),)
        takes_it = column.layer is not None and self.commands.takes_activation(path)
        return (Target(path, column.depth), column.card) if takes_it else None

    def _follow_drag(self, dragged: tuple[DragItem, QPointF] | None) -> None:
        self._dragged = dragged
        if dragged and (target := self._drop_target(*dragged)):
            self._indicate(target[1], self.commands.dropping.refusal(dragged[0], target[0]))
        else:
            self._indicate(None)
        if not self._edge_pull():
            self._edge_timer.stop()
        elif not self._edge_timer.isActive():
            self._edge_timer.start(_EDGE_DELAY)

    def _edge_pull(self) -> float:
        """How far each step of scrolling moves the network, for where the drag is."""
        if self._dragged is None or not self.overflows:
            return 0
        x = self._dragged[1].x()
        return (max(_EDGE - x, 0) + min(self.width() - _EDGE - x, 0)) / 2

    def _scroll_at_edge(self) -> None:
        self._edge_timer.setInterval(_EDGE_INTERVAL)
        self.pan(QPointF(self._edge_pull(), 0))
        self._follow_drag(self._dragged)

    def _indicate(self, area: QRectF | None, refusal: str = "") -> None:
        self.drop_area, self.drop_refusal, self.mouse = area, refusal, None
        self.update()

    def _highlight(self) -> None:
        selection = self.commands.selection
        self.highlighted, self.highlighted_path = selection.indices, selection.path
        if self.highlighted:
            self.bring_into_sight(self._selected_card())
        self.view_changed.emit()
        self.update()

    def _selected_card(self) -> QRectF:
        """The card at the end of the selection that was last moved."""
        return self.diagram.column_of(self.commands.selection.active_index + 1).card

    def _selected_corner(self) -> QPoint:
        card = self._selected_card()
        self.bring_into_sight(card)
        return self.to_screen().map(card.topRight()).toPoint()
