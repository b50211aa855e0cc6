"""Short of room, a chart still shows every digit of a figure."""

import pytest
from PySide6.QtGui import QImage, QPainter

from widgets.charts import legend
from widgets.charts.plots import Plot


@pytest.mark.parametrize("width", [150, 190, 230, 270, 400])
def test_a_legend_cuts_names_and_not_figures(qtbot, monkeypatch, width):
    drawn, texts = [], ["epoch 12,345", "train −0.1234", "validation 98.7%"]
    monkeypatch.setattr(legend, "draw_text", lambda _, area, text, *__: drawn.append((area, text)))
    qtbot.addWidget(key := legend.Legend())
    key.show_entries([(legend.Swatch.LINE, "red", text) for text in texts])
    key.resize(width, 18)
    key.grab()
    assert len(drawn) > 1
    for (area, shown), text in zip(drawn, texts, strict=False):
        assert shown[0] == "+" or shown.split()[-1] == text.split()[-1]
        assert key.fontMetrics().horizontalAdvance(shown) < area.width()
        assert area.right() <= width


def test_the_last_ticks_lie_within_the_plot(qtbot):
    qtbot.addWidget(plot := Plot())
    plot.resize(400, 300)
    plot.set_range((0, 1001), (0, 1001), padding=0)
    plot.show()
    plot.grab()
    for axis in plot.axes.values():
        with QPainter(_image := QImage(9, 9, QImage.Format.Format_RGB32)) as painter:
            areas = {text: area for area, _, text in axis.generateDrawSpecs(painter)[2]}
        last = axis.mapRectToScene(areas["1000"])
        assert last.top() >= 0
        assert last.right() <= plot.width()
