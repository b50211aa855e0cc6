"""How wide a card is, and where its controls and neurons lie within it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from engine.common.shapes import SEQUENCE
from engine.experiments.controls import Controls
from engine.views.snapshot import PICTURED_UNITS
from widgets.network.columns import Column

HEADER = 62
CARD_WIDTH, _NARROW_WIDTH, _NAMES_WIDTH = 92, 78, 74
_PAGER_HEIGHT, _STEP_PITCH = 22, 17
_SHORT_TITLE = 8  # the most letters that fit on a narrow card
_FACTS_HEIGHT = 26  # of the lines at the foot of a card
_LARGEST_NEURON, _SMALLEST_NEURON, _NEURON_GAP = 50, 22, 5


def card_width(column: Column, *, compact: bool) -> float:
    if column.is_block:
        return CARD_WIDTH + 14
    if column.has_steps and not column.is_output:
        return _NARROW_WIDTH
    if column.passes_through:
        holds_numbers = compact and column.is_pictured
        return CARD_WIDTH if holds_numbers or len(column.title) > _SHORT_TITLE else _NARROW_WIDTH
    if column.has_filters:
        return CARD_WIDTH + 14
    extra = _NAMES_WIDTH / (3 if column.is_shaped else 1)
    return CARD_WIDTH + (extra if column.has_names_beside and column.has_long_names else 0)


def place_controls(column: Column, controls: Controls, columns: int) -> None:
    card = column.card
    amount = "layers.dropout" if column.layer and column.layer.drops else "layers.width"
    if column.is_block:
        amount = "layers.structure"
        column.controls["unfold"] = QRectF(card.left() + 3, card.top() + 42, card.width() - 6, 18)
    has_amount = column.layer is not None and column.layer.main_setting
    if column.is_hidden_layer and has_amount and not controls.locks(amount):
        inset = 1 if column.passes_through and not column.is_block else 8
        column.controls["fewer"] = QRectF(card.left() + inset, card.top() + 23, 20, 19)
        column.controls["more"] = QRectF(card.right() - inset - 20, card.top() + 23, 20, 19)
    is_fixed = column.layer is None or column.is_output or column.layer.ends_network
    if not is_fixed and not controls.locks("layers.structure"):
        column.controls["delete"] = QRectF(card.center().x() - 10, card.bottom() - 21, 20, 19)
    if column.depth < columns - 2 and not controls.locks("layers.structure"):
        column.controls["skip"] = QRectF(card.right() - 24, card.bottom() - 21, 20, 19)
    if "activation" in column.lines and not controls.locks("layers.activation"):
        column.controls["activation"] = QRectF(
            card.left() + 3, card.top() + 42, card.width() - 6, 18
        )


def place_neurons(column: Column, first: int) -> None:
    card, beside = column.card, column.has_names_beside and bool(column.names)
    gap = _NEURON_GAP + (16 if column.names and not beside else 0) + 11 * column.wraps_names
    foot = 22 + _FACTS_HEIGHT * column.is_shaped
    height = card.height() - HEADER - foot - (gap - _NEURON_GAP)
    smallest = _SMALLEST_NEURON if not column.is_shaped else 12 if beside else 30
    capacity = min(max(int((height + gap) // (smallest + gap)), 1), PICTURED_UNITS)
    if column.size > capacity:
        height -= _PAGER_HEIGHT
        capacity = min(max(int((height + gap) // (smallest + gap)), 1), PICTURED_UNITS)
        column.controls["page"] = QRectF(
            card.left() + 3, card.bottom() - foot - _PAGER_HEIGHT + 3, card.width() - 6, 18
        )
    column.units = range(column.size)[first if capacity < column.size > first else 0 :][:capacity]
    count, largest = min(capacity, column.size), 44 if beside else _LARGEST_NEURON
    largest = 80 if column.is_shaped and column.depth == 0 else largest
    side = max(min((height + gap) // count - gap, largest), 8)
    pitch = min((height + gap) // count, side + gap + 8)
    top = round(card.top() + HEADER + (height - pitch * (count - 1) - side) / 2)
    size = _picture_size(column, side)
    filter_side = min(side, 32) if column.has_filters else 0
    whole = size.width() + (filter_side + 4 if filter_side else 0)
    left = round(card.center().x() - whole / 2)
    if beside:  # The edges must not run through the names.
        left = round(card.left() + 7 if column.is_output else card.right() - whole - 7)
    for middle in top + side / 2 + pitch * np.arange(len(column.units)):
        corner = QPointF(left + whole - size.width(), round(middle - size.height() / 2))
        column.neurons.append(QRectF(corner, size))
        if filter_side:
            column.filters.append(
                QRectF(left, round(middle - filter_side / 2), filter_side, filter_side)
            )


def place_steps(column: Column, first: int) -> None:
    """Lay out a box for each token, from the top down. Input and output have the same rows."""
    card, foot = column.card, 4 + _FACTS_HEIGHT + _PAGER_HEIGHT
    capacity = max(int((card.height() - HEADER - foot) // _STEP_PITCH), 1)
    if column.size > capacity:
        column.controls["page"] = QRectF(card.left() + 3, card.bottom() - 21, card.width() - 6, 18)
    column.units = range(column.size)[first if capacity < column.size > first else 0 :][:capacity]
    column.neurons = [
        QRectF(card.left() + 8, card.top() + HEADER + n * _STEP_PITCH, card.width() - 16, 15)
        for n in range(len(column.units))
    ]


def _picture_size(column: Column, side: float) -> QSizeF:
    if len(column.shape) == SEQUENCE:
        return QSizeF(80 if column.depth == 0 else 60, min(side, 44))
    height, width = column.shape[1:] or (1, 1)
    return QSizeF(
        max(round(side * min(width / height, 1)), 4), max(round(side * min(height / width, 1)), 4)
    )


def place_rows(column: Column, most: int) -> None:
    """Lay out a compact column's neurons as wide, low boxes that hold a number each."""
    card, column.units = column.card, range(min(column.size, most))
    pitch = min((card.height() - 26) / len(column.units), max(34, 260 / len(column.units)))
    top = card.top() + 23 + (card.height() - 26 - pitch * len(column.units)) / 2
    width = CARD_WIDTH - (38 if column.depth == 0 and not column.has_long_names else 16)
    width = min(width, round(card.width()) - 16)
    column.neurons = [
        QRectF(card.right() - width - 8, round(top + pitch * row), width, min(pitch - 2, 22))
        for row in column.units
    ]
    column.names = column.names if column.depth == 0 else ()


def mirror_neurons(column: Column, before: Column) -> None:
    column.units, column.names = before.units, ()
    if column.is_pictured:
        rows = [area.center().y() for area in before.neurons]
        size = _picture_size(column, min(np.diff(rows).min(initial=99) - _NEURON_GAP, 44))
    for area in before.neurons:
        column.neurons.append(QRectF(QPointF(), size if column.is_pictured else QSizeF(12, 12)))
        column.neurons[-1].moveCenter(QPointF(column.card.center().x(), area.center().y()))
