"""The counted bigram's table, which is all that there is to that model."""

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.analysis.embeddings import commonest_symbols
from engine.data.dataset import Dataset
from widgets.charts.attention_map import AttentionMap, Matrix
from widgets.charts.spans import chance_text
from widgets.toolkit.layout import column, grow
from widgets.toolkit.text import ElidedLabel

_MOST_SYMBOLS = 32


class PairTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.map = AttentionMap("Counted pairs", "Point at a cell, or use Up and Down.")
        self.caption = ElidedLabel("muted")
        self.map.pointed.connect(self._describe)
        self.setLayout(column(grow(self.map), self.caption, spacing=2))

    def show_dataset(self, dataset: Dataset) -> None:
        if form := dataset.problem.text:
            symbols = np.sort(commonest_symbols(dataset)[:_MOST_SYMBOLS])
            names = form.labels(symbols.tolist())
            chances = dataset.bigram.chances(symbols[:, None], symbols)
            self.map.show_matrix(Matrix(chances, names, names))
            self._describe()

    def _describe(self) -> None:
        if (matrix := self.map.matrix) and (cell := self.map.cell):
            before, after = matrix.rows[cell[0]], matrix.columns[cell[1]]
            share = chance_text(matrix.shares[cell])
            self.caption.setText(f"After “{before}”, the chance of “{after}” is {share}.")
        else:
            self.caption.setText("A row is what follows one of the commonest tokens. Point at one.")
