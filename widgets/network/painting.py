"""Drawing a diagram's cards and neurons, and the notes that appear on hover."""

from collections.abc import Container, Mapping, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF

from engine.networks.activations import ACTIVATIONS
from widgets.network.columns import LINE_LETTERS, Column
from widgets.network.diagram import Bracket, Diagram
from widgets.network.edges import Spotlight
from widgets.network.pictures import Pictures
from widgets.toolkit.controls import draw_chevron
from widgets.toolkit.text import draw_name, draw_text, set_type
from widgets.toolkit.theme import enlarged, faded, theme

_CENTRED = Qt.AlignmentFlag.AlignCenter
_SIGNS = {"fewer": "−", "more": "+", "delete": "×", "fold": "‹"}
_ENLARGED = 168


def draw_card(
    painter: QPainter, column: Column, *, selected: bool, hovered_control: str | None
) -> None:
    """Draw a column's card. `hovered_control` is "" if the mouse is on it but on no control."""
    style, card = theme(), column.card
    painter.setPen(QPen(QColor(style.accent if selected else style.line), 2 if selected else 1))
    painter.setBrush(QColor(style.well))
    for shift in (8, 4, 0) if column.is_block else (0,):  # A block is a stack of cards.
        painter.drawRoundedRect(card.adjusted(0.5, 0.5 + shift, shift - 0.5, -0.5 - shift), 8, 8)
    _draw_hover(painter, column.controls.get(hovered_control or ""))
    for name, area in column.controls.items():
        if name == "skip" and (selected or hovered_control is not None):
            painter.setPen(QPen(QColor(style.accent), 1.6))
            painter.setBrush(QColor(style.card))
            painter.drawEllipse(area.center(), 5, 5)
        if name in _SIGNS and (name != "delete" or selected or hovered_control is not None):
            _text(
                painter,
                area,
                _SIGNS[name],
                style.muted if name == "delete" else style.accent,
                size=16,
            )

    def line(top: float) -> QRectF:
        return QRectF(card.left() + 2, card.top() + top, card.width() - 4, 19)

    _text(painter, line(4), column.title, style.text, bold=True)
    _text(
        painter,
        line(23),
        column.lines.get("amount", ""),
        style.text if column.is_hidden_layer else style.muted,
    )
    if name := column.lines.get("activation", ""):
        title = ACTIVATIONS[name].title
        _text(
            painter,
            line(41).translated(-5 * ("activation" in column.controls), 0),
            title,
            style.muted,
        )
        half = painter.fontMetrics().horizontalAdvance(title) / 2
        if "activation" in column.controls:
            draw_chevron(painter, line(41).center() + QPointF(half + 3, 0.5))
    _text(painter, line(41), column.lines.get("note", ""), style.muted)
    if contents := column.lines.get("contents"):
        is_control = "unfold" in column.controls
        _text(
            painter,
            line(41),
            contents + (" ›" if is_control else ""),
            style.accent if is_control else style.muted,
        )
    for rise, key in ((49, "shape"), (36, "parameters")):
        area = line(card.height() - rise).adjusted(-2, 0, 2, 0)
        _text(painter, area, column.lines.get(key, ""), style.muted, size=11)
    if pager := column.controls.get("page"):
        shown = f"{column.units.start + 1}–{column.units.stop} of {column.size}"
        shown += " ›" if len(shown) <= 13 else ""  # Longer numbers need all the room.
        _text(painter, pager.adjusted(-3, 0, 3, 0), shown, style.accent, size=11)
    has_foot = not column.neurons or column.neurons[-1].bottom() < card.bottom() - 16
    if (
        column.part and has_foot and hovered_control is None and not selected
    ):  # as its controls go there
        _text(painter, line(card.height() - 21), column.part.title.lower(), style.muted, size=11)
    _draw_names(painter, column)
    if column.layer and column.layer.ends_sequence:
        _draw_loop(painter, card)


def draw_bracket(
    painter: QPainter, bracket: Bracket, *, selected: bool, hovered_control: str | None
) -> None:
    style, area = theme(), bracket.area
    painter.setPen(QPen(QColor(style.accent if selected else style.line), 2 if selected else 1))
    painter.setBrush(QColor(style.well))
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
    _draw_hover(painter, bracket.controls.get(hovered_control or ""))
    for name, spot in bracket.controls.items():
        _text(painter, spot, _SIGNS[name], style.accent, size=16)
    words = area.adjusted(22 * len(bracket.controls) + 6, 0, -2, 0)
    left = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
    _text(painter, words, bracket.text, style.text, bold=True, align=left)


def draw_network_name(painter: QPainter, name: str, area: QRectF, seen: QRectF) -> None:
    """A bar under the cards of one of several networks, with its name where that is in sight."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme().accent_soft))
    painter.drawRoundedRect(area, 5, 5)
    _text(painter, area & seen, name.capitalize(), theme().accent, bold=True)


def _draw_hover(painter: QPainter, control: QRectF | None) -> None:
    if control:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme().accent_soft))
        painter.drawRoundedRect(control, 5, 5)


def _draw_loop(painter: QPainter, card: QRectF) -> None:
    """Draw an arrow that leaves the side of a recurrent layer's card and comes back to it."""
    colour, tip = QColor(theme().muted), card.topRight() + QPointF(0, 14)
    loop = QPainterPath(tip + QPointF(0, 22))
    loop.cubicTo(tip + QPointF(24, 24), tip + QPointF(24, 0), tip + QPointF(6, 0))
    painter.strokePath(loop, QPen(colour, 1.5))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon(QPolygonF([tip, tip + QPointF(8, -4), tip + QPointF(8, 4)]))


def _draw_names(painter: QPainter, column: Column) -> None:
    card = column.card
    set_type(painter, 11)
    for unit, neuron in zip(column.units if column.names else (), column.neurons, strict=False):
        if column.has_names_beside or column.depth == 0:
            area, align = neuron.adjusted(0, -2, 0, 2), Qt.AlignmentFlag.AlignVCenter
            area.setLeft(neuron.right() + 5 if column.is_output else card.left() + 3)
            area.setRight(card.right() - 3 if column.is_output else neuron.left() - 4)
            align |= Qt.AlignmentFlag.AlignLeft if column.is_output else Qt.AlignmentFlag.AlignRight
            draw_name(painter, area, column.names[unit], theme().text, align)
        else:
            width = card.width() - 6
            wraps = column.wraps_names and len(column.names[unit]) > LINE_LETTERS
            area = QRectF(card.left() + 3, neuron.bottom(), width, 26 if wraps else 13)
            draw_name(painter, area, column.names[unit], theme().text)


def draw_neurons(
    painter: QPainter,
    diagram: Diagram,
    columns: Sequence[Column],
    pictures: Pictures,
    filters: Pictures,
) -> None:
    style = theme()
    outline = QPen(faded(style.muted, 0.7), 0)
    dashed = QPen(QColor(style.muted), 0, Qt.PenStyle.DotLine)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for column in columns:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not column.is_shaped)
        painter.setPen(dashed)
        for before, area in diagram.links(column):
            painter.drawLine(
                QPointF(before.right(), before.center().y()),
                QPointF(area.left(), area.center().y()),
            )
        painter.setPen(outline)
        for areas, images in ((column.neurons, pictures), (column.filters, filters)):
            for unit, area in zip(column.units, areas, strict=False):
                if not column.is_pictured:
                    painter.drawEllipse(area)
                    continue
                if picture := images.get((column.depth, unit)):
                    painter.drawImage(area, picture)
                painter.drawRect(area.adjusted(-0.5, -0.5, 0.5, 0.5))


def draw_fields(painter: QPainter, areas: Sequence[QRectF]) -> None:
    painter.setPen(QPen(QColor(theme().validation), 1.5))
    painter.setBrush(faded(theme().validation, 0.2))
    painter.drawRects(areas)


def draw_annotations(
    painter: QPainter,
    columns: Sequence[Column],
    spotlight: Spotlight | None,
    figures: Mapping[tuple[int, int], str],
    dropped: Container[tuple[int, int]],
) -> None:
    """Draw numbers in neurons, a cross over those that are off, and a frame round the spotlit."""
    style = theme()
    for column in columns:
        # Those of attention are heads, and not the units that are pictured.
        silenced = () if column.passes_through else getattr(column.layer, "silenced", ())
        for unit, area in zip(column.units, column.neurons, strict=True):
            if unit in silenced or (column.depth, unit) in dropped:
                painter.fillRect(area, faded(style.well, 0.8))
                painter.setPen(QPen(faded(style.warning, 0.8), 1.4))
                painter.drawLine(area.topLeft(), area.bottomRight())
                painter.drawLine(area.bottomLeft(), area.topRight())
            if spotlight and spotlight.column == column.depth and spotlight.unit in (unit, None):
                painter.setPen(QPen(QColor(style.accent), 2))
                painter.setBrush(faded(style.accent, 0.15))
                painter.drawRect(area)
            if (figure := figures.get((column.depth, unit))) and column.is_pictured:
                _text(painter, area, figure, style.text, size=11)


def draw_drop_target(painter: QPainter, area: QRectF, *, is_refused: bool) -> None:
    colour = theme().warning if is_refused else theme().accent
    painter.setPen(QPen(QColor(colour), 2, Qt.PenStyle.DashLine))
    painter.setBrush(faded(colour, 0.14))
    painter.drawRoundedRect(area, 8, 8)


def draw_removal(painter: QPainter, card: QRectF) -> None:
    """Fade a card that is about to be removed, and cross it out."""
    painter.fillRect(card.adjusted(-1, -1, 1, 1), faded(theme().card, 0.75))
    draw_drop_target(painter, card, is_refused=True)
    _text(painter, card, "×", theme().warning, size=48)


def draw_note(
    painter: QPainter,
    beside: QRectF,
    within: QRectF,
    lines: Sequence[str],
    picture: QImage | None = None,
    *,
    to_the_right: bool = False,
) -> None:
    """Draw a floating box with a bold first line, and perhaps a picture above it."""
    style, padding, widths = theme(), 8, []
    for row, line in enumerate(lines):
        set_type(painter, enlarged(12), bold=not row)
        widths.append(painter.fontMetrics().horizontalAdvance(line))
    side, pitch = _ENLARGED if picture else 0, enlarged(17)
    width = max(side, min(max(widths) + enlarged(12), enlarged(340))) + 2 * padding
    height = side + (4 if picture else 0) + pitch * len(lines) + 2 * padding
    # To the left if it fits, where it does not hide the edges that leave a neuron.
    left = (
        beside.left() - 10 - width
        if beside.left() - 10 - width > 0 and not to_the_right
        else beside.right() + 10
    )
    top = max(min(beside.center().y() - height / 2, within.bottom() - height - 1), 1)
    box = QRectF(
        round(max(min(left, within.right() - width - 1), 1)) + 0.5, round(top) + 0.5, width, height
    )
    painter.setPen(QPen(QColor(style.muted), 1))
    painter.setBrush(QColor(style.card))
    painter.drawRoundedRect(box, 6, 6)
    if picture:
        painter.drawImage(
            QRectF(box.center().x() - side / 2, box.top() + padding, side, side), picture
        )
    for row, line in enumerate(lines):
        area = QRectF(
            box.left() + 4, box.bottom() - padding - pitch * (len(lines) - row), width - 8, pitch
        )
        _text(
            painter, area, line, style.muted if row else style.text, size=enlarged(12), bold=not row
        )


def _text(
    painter: QPainter,
    area: QRectF,
    text: str,
    colour: str,
    *,
    size: int = 12,
    bold: bool = False,
    align: Qt.AlignmentFlag = _CENTRED,
) -> None:
    set_type(painter, size, bold=bold)
    draw_text(painter, area, text, colour, align)
