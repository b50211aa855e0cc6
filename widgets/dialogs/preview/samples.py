"""A few pictures of each class, to show how images have been read."""

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from widgets.charts.photos import tile_picture

_SIDE, _MOST = 72, 60


class Samples(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Sample images")
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setIconSize(QSize(_SIDE, _SIDE))
        self.setGridSize(QSize(_SIDE + 20, _SIDE + 46))

    def show_dataset(self, dataset: Dataset) -> None:
        self.clear()
        rows, classes = dataset.rows(TRAIN), dataset.targets.classes
        labels = dataset.y[:, 0].astype(int) if classes else np.zeros(len(dataset.y), int)
        for label, count in enumerate(np.bincount(labels)[:_MOST]):
            caption = f"{classes[label]}\n1 of {count:,}" if classes else ""
            for row in rows[labels[rows] == label][: max(30 // max(len(classes), 1), 1)]:
                picture = tile_picture(dataset, row)
                modes = Qt.TransformationMode
                mode = (
                    modes.SmoothTransformation
                    if picture.width() > _SIDE
                    else modes.FastTransformation
                )
                picture = picture.scaled(_SIDE, _SIDE, Qt.AspectRatioMode.KeepAspectRatio, mode)
                self.addItem(QListWidgetItem(QIcon(QPixmap.fromImage(picture)), caption))
