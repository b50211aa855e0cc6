"""Sentences in a list, each after its class's colour and a share."""

import html
from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from widgets.toolkit.text import tip
from widgets.toolkit.theme import theme


class KeyedLines(QLabel):
    def __init__(self, name: str, help: str) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setAccessibleName(name)
        self.setToolTip(tip(name, help))

    def show_lines(self, lines: Iterable[tuple[float, str]]) -> None:
        rows = (
            f'<tr><td style="color: {theme().class_colour(number).name()}">■</td>'
            f'<td align="right">&nbsp;{share:.0%}&nbsp;&nbsp;</td><td>{html.escape(text)}</td></tr>'
            for number, (share, text) in enumerate(lines)
        )
        self.setText(f"<table>{''.join(rows)}</table>")
