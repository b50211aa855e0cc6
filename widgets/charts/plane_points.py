"""Where each row is drawn on the plane, and in which colour."""

import numpy as np
from PySide6.QtGui import QColor

from engine.analysis.plane import Plane, padded_range
from engine.data.dataset import Dataset
from engine.data.split import TEST
from engine.kernels.rows import Rows
from widgets.charts import colours
from widgets.charts.sample_points import heaped
from widgets.toolkit.theme import theme


def row_colours(dataset: Dataset, rows: Rows, target: int = 0) -> colours.Pixels:
    classes = len(dataset.targets.classes_of(target))
    if label := not classes and dataset.class_column:
        labels = dataset.table[label].distinct_labels()
        classes, values = len(labels), dataset.table[label].take(rows).indices_in(labels)
    elif dataset.targets.are_alike and dataset.task.is_supervised:  # by where their peak is
        peaks = dataset.y[rows].argmax(axis=1) / (dataset.y.shape[1] - 1)
        return colours.signed_pixels((2 * peaks - 1).round(1))
    else:
        values = dataset.raw_targets(rows)[:, target]
    if classes:
        palette = np.array(
            [theme().class_colour(number).rgba() for number in range(classes)], np.uint32
        )
        return np.asarray(palette[values.astype(int)])
    # Twenty-one shades are enough for the eye, and points are drawn shade by shade.
    return colours.signed_pixels(
        np.interp(values, colours.target_range(dataset, target), (-1, 1)).round(1)
    )


class PlanePoints:
    """The rows' positions and colours. With one input, y is the target's value or class band."""

    def __init__(self, plane: Plane, target: int = 0) -> None:
        dataset, rows, style = plane.dataset, plane.shown_rows, theme()
        self.parts = dataset.parts[rows]
        self.x, self.x_range = plane.points[:, 0], plane.ranges[0]
        if dataset.task.maps_rows:  # What is made of the rows has the colours.
            self.colours = np.full(len(rows), QColor(style.muted).rgba(), np.uint32)
            if dataset.class_column and dataset.targets.samples:
                palette = [
                    style.class_colour(n).rgba()
                    for n in range(len(dataset.targets.samples.classes))
                ]
                self.colours = np.array([*palette, self.colours[0]], np.uint32)[
                    dataset.sample_classes[rows]
                ]
            self.y = heaped(plane, self.x)[:, 1] if len(plane.axes) == 1 else plane.points[:, 1]
            self.y_range = [*plane.ranges, (0.0, 1.2 * float(self.y.max()))][1]
            return
        values = dataset.raw_targets(rows)[:, target]
        self.colours = row_colours(dataset, rows, target)
        classes = len(dataset.targets.classes_of(target))
        if not classes and len(plane.axes) == 1:
            self.colours = np.full(len(rows), style.class_colour(1).rgba(), np.uint32)
        if len(plane.axes) == 2:
            self.y, self.y_range = plane.points[:, 1], plane.ranges[1]
        elif classes:
            self.y = values + np.random.default_rng(0).uniform(-0.3, 0.3, len(rows))
            self.y_range = (-0.5, classes - 0.5)
        else:
            self.y, self.y_range = values, padded_range(values[self.parts != TEST], 0.15)
            if plane.extent:
                self.y_range = plane.extent[2], plane.extent[3]
