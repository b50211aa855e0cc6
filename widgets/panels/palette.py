"""Layers and activations, ready to be dragged into the network."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QIcon, QMouseEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from engine.networks.activations import ACTIVATIONS, Activation
from engine.networks.blocks import Block
from engine.networks.layers import LAYERS
from widgets.network.dragging import DragItem, is_drag, start_drag
from widgets.network.dropping import RESIDUAL_TIP
from widgets.toolkit.controls import button
from widgets.toolkit.forms import declared_tip
from widgets.toolkit.icons import activation_icon
from widgets.toolkit.layout import Card, column, grid, holder, row
from widgets.toolkit.text import label, tip
from widgets.toolkit.tile import Tile

FIRST_ACTIVATIONS = 4
_NAME_WIDTH = 96


class _Draggable(QObject):
    """An event filter that lets a button be dragged as well as clicked."""

    began = Signal()

    def __init__(self, source: QAbstractButton, drag_item: DragItem) -> None:
        super().__init__(source)
        self._drag_item, self._pressed_at = drag_item, QPoint()
        source.setCursor(Qt.CursorShape.OpenHandCursor)
        source.installEventFilter(self)

    def eventFilter(self, source: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or not isinstance(source, QAbstractButton):
            return False
        if event.type() == QEvent.Type.MouseButtonPress:
            self._pressed_at = event.position().toPoint()
        elif (
            event.type() == QEvent.Type.MouseMove
            and source.isDown()
            and is_drag(self._pressed_at, event)
        ):
            source.setDown(False)
            self.began.emit()
            start_drag(source, self._drag_item, source.accessibleName())
            return True
        # The first click of a double click has already added it.
        return event.type() == QEvent.Type.MouseButtonDblClick


class _ActivationTile(Tile):
    def __init__(self, activation: Activation) -> None:
        super().__init__(26)
        self.setFixedHeight(48)
        self._activation = activation
        hint = "Drag it onto a layer, or click to give it to the selected one."
        self.set_caption(activation.title, declared_tip(activation, hint))

    def picture(self) -> QIcon:
        return activation_icon(self._activation)


class Palette(Card):
    """The layers and activations. Folded, it has only the common ones that suit the data."""

    picked = Signal(object)  # the DragItem, by a click or a key rather than a drag
    drag_began = Signal()
    block_removed = Signal(object)
    grown = Signal()  # by the user's doing, so that it should be scrolled into view

    def __init__(self) -> None:
        super().__init__()
        self.layers = {name: button(kind.title, "", style="tight") for name, kind in LAYERS.items()}
        self.activations = {name: _ActivationTile(each) for name, each in ACTIVATIONS.items()}
        for name, layer in self.layers.items():
            layer.setAccessibleName(layer.text())
            self._offer(layer, DragItem("layer", name))
        for name, tile in self.activations.items():
            self._offer(tile, DragItem("activation", name))
        self.more_button = button(
            "", "Every layer and activation, or just the usual ones.", self._fold, "link"
        )
        self.more_button.setCheckable(True)
        self.more_button.clicked.connect(self.grown)
        self._usual: Sequence[str] = [name for name in LAYERS if LAYERS[name].is_common]
        self._layer_grid = grid(self.layers.values(), 2)
        self.residual = button("Residual block", "", style="tight")
        self.residual.setToolTip(RESIDUAL_TIP)
        self.residual.setAccessibleName("Residual")
        self._offer(self.residual, DragItem("block"))
        self._rare_grid = grid([self.residual], 2)
        self.blocks: list[QAbstractButton] = []  # the user's own
        self._block_grid = grid((), 2)
        self._refused: set[str] = set()
        self.layer_box = holder(
            column(
                self._layer_grid,
                self._rare_grid,
                self._block_grid,
                spacing=self._layer_grid.spacing(),
            )
        )
        tiles = grid(self.activations.values(), FIRST_ACTIVATIONS)
        self.activation_box = holder(column(label("Activations", "muted"), tiles, spacing=3))
        self.fill(
            row(
                label("Layers", "heading"),
                None,
                label("drag or click", "muted"),
                self.more_button,
                spacing=10,
            ),
            self.layer_box,
            self.activation_box,
            spacing=5,
        )
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._fold()

    def show_refusals(self, refusals: Mapping[str, str], usual: Sequence[str]) -> None:
        """Dim each layer that fits nowhere, and say why. Folded, show the `usual` ones."""
        for name, reason in refusals.items():
            hint = reason or "Drag it into a gap in the network, or click to add it."
            self.layers[name].setEnabled(not reason)
            self.layers[name].setToolTip(declared_tip(LAYERS[name], hint))
        refused = set(filter(refusals.get, refusals))
        if (refused, usual) != (self._refused, self._usual):
            self._refused, self._usual = refused, usual
            self._fold()

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        for old in self.blocks:
            self._block_grid.removeWidget(old)
            old.hide()
            old.deleteLater()
        self.blocks = [self._block_button(block) for block in blocks]
        for index, each in enumerate(self.blocks):
            self._block_grid.addWidget(each, *divmod(index, 2))
            each.show()
        self._fold()

    def _block_button(self, block: Block) -> QAbstractButton:
        text = self.fontMetrics().elidedText(block.label, Qt.TextElideMode.ElideRight, _NAME_WIDTH)
        source = button(text.replace("&", "&&"), "", style="tight")
        source.setAccessibleName(block.label)
        layers = ", ".join(layer.heading for layer in block.layers)
        source.setToolTip(tip(block.label, layers, "Your own block. Right-click to remove it."))
        source.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        source.addAction("Remove from the Palette").triggered.connect(
            lambda: self.block_removed.emit(block)
        )
        self._offer(source, DragItem("block", block=block))
        return source

    def _fold(self) -> None:
        is_whole = self.more_button.isChecked()
        self.more_button.setText("Fewer" if is_whole else "Show all")
        for index, tile in enumerate(self.activations.values()):
            tile.setVisible(is_whole or index < FIRST_ACTIVATIONS)
        shown = [self.layers[name] for name in self._usual if is_whole or name not in self._refused]
        rare = [each for name, each in self.layers.items() if name not in self._usual]
        for layer in (*self.layers.values(), self.residual):
            self._layer_grid.removeWidget(layer)
            self._rare_grid.removeWidget(layer)
            layer.setVisible(is_whole or layer in shown)
        for index, layer in enumerate([*rare, self.residual]):
            self._rare_grid.addWidget(layer, *divmod(index, 2))
        columns = 2 if len(shown) <= 4 else 3
        self._layer_grid.setColumnStretch(2, columns - 2)
        self._layer_grid.setColumnMinimumWidth(2, 78 * (columns - 2))  # for Batch norm
        for index, layer in enumerate(shown):
            self._layer_grid.addWidget(layer, *divmod(index, columns))
        # Qt passes a new size up one level at a time, too late to scroll the palette into view.
        widget: QWidget | None = self.layer_box
        while widget is not None and self.isVisible():
            QCoreApplication.sendPostedEvents(widget, QEvent.Type.LayoutRequest)
            widget = widget.parentWidget()

    def _offer(self, source: QAbstractButton, drag_item: DragItem) -> None:
        _Draggable(source, drag_item).began.connect(self.drag_began)
        source.clicked.connect(lambda: self.picked.emit(drag_item))
