"""The network, the result and the curves on one page, with no controls: what an export shows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.charts.legend import Legend
from widgets.charts.result_view import ResultView, result_key
from widgets.network.view import NetworkView
from widgets.panels.curves import CurvesPanel
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import ElidedLabel, label
from widgets.toolkit.wording import main_score


class Figure(QWidget):
    def __init__(self, run: Run, pins: tuple[Run, ...]) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setAccessibleName(run.experiment.title)
        self._network, self._result, self._key = NetworkView(run), ResultView(), Legend()
        self._curves = CurvesPanel()
        self._caption = label(style="muted")
        title = ElidedLabel("title")
        title.setText(run.experiment.title)
        self._curves.hide_controls()
        self._curves.show_pins(pins)
        self._curves.setFixedHeight(180)
        self._curves.span_at_least(run.epochs_done)
        self._result.setFixedWidth(420)
        self._key.setFixedWidth(420)
        heading = row(grow(title), self._caption)
        layout = column(
            heading,
            row(self._network, column(self._result, self._key), spacing=14),
            self._curves,
            spacing=10,
        )
        layout.setContentsMargins(14, 12, 14, 12)
        self.setLayout(layout)
        self._network.setVisible(is_network := run.experiment.method.is_network)
        self._curves.setVisible(run.setup.is_live)
        self.setFixedSize(1100 if is_network else 448, 670 if run.setup.is_live else 520)
        self.show()

    def show_snapshot(self, snapshot: Snapshot, moment: str) -> None:
        if not self._network.isHidden():
            self._network.show_snapshot(snapshot)
        self._result.show_snapshot(snapshot)
        if snapshot.policy:
            self._result.world.play_to_end()
        self._key.show_entries(result_key(snapshot))
        best = snapshot.run.best_in_use
        self._curves.show_run(snapshot.run, best.epoch if best else snapshot.run.epochs_done)
        self._curves.show_scores(snapshot)
        self._caption.setText(f"{' '.join(main_score(snapshot))} {moment}")
