"""A model that came without its data. It can only predict, so it opens beside the open work."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from engine.analysis.acting.maps import map_of
from engine.common.words import counted
from engine.heads.acting import AgentEnds
from engine.models.network import NetworkModel
from engine.models.predictor import Predictor
from playground.common.preferences import Preferences
from playground.document.jobs import Jobs
from playground.files.generating import Generating
from playground.files.predicting import Predicting
from playground.files.predicting_texts import TextPredicting
from playground.files.saving import Saver
from widgets.charts.world_view import WorldView
from widgets.pages.generating.generate import GeneratePage
from widgets.pages.predict import PredictPage
from widgets.pages.text.predict import TextPredictPage
from widgets.panels.world_tools import WorldTools
from widgets.toolkit.layout import column, dialog_column, grow, holder
from widgets.toolkit.text import label


class ModelDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        model: Predictor,
        path: Path,
        preferences: Preferences,
        saver: Saver,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{model.experiment.title} ({path.name})")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        is_agent = isinstance(model, NetworkModel) and isinstance(model.ends, AgentEnds)
        self.predicting = None if is_agent else _user_of(model, preferences, saver)
        self.page = self.predicting.page if self.predicting else _world_of(model)
        jobs = Jobs(self)
        jobs.serve(self.page)
        self.finished.connect(jobs.close)
        about = (
            f"A trained model of {counted(model.parameters, 'parameter')}. It was "
            "exported without its data, so it can be used, but not be trained or judged."
        )
        self.setLayout(dialog_column(label(about, "muted", wrap=True), grow(self.page)))
        for button in self.findChildren(QPushButton):
            button.setAutoDefault(False)  # Enter in a box must not open a file dialog.
        self.resize(760, 460)
        self.show()
        if self.predicting:
            self.predicting.refresh()


def _user_of(
    model: Predictor, preferences: Preferences, saver: Saver
) -> Predicting | TextPredicting | Generating:
    if model.signature.targets.samples:
        return Generating(GeneratePage(), lambda: model, saver)
    if model.signature.problem.text:
        return TextPredicting(TextPredictPage(), lambda: model, preferences, saver)
    return Predicting(PredictPage(), lambda: model, preferences, saver)


def _world_of(model: Predictor) -> QWidget:
    assert isinstance(model, NetworkModel)
    ends = model.ends
    assert isinstance(ends, AgentEnds)
    tools = WorldTools(view := WorldView(), may_paint=False)
    found = map_of(ends, model.network, ends.world.axes)
    view.show_agent(ends.world, model.architecture, model.weights, found)
    tools.show_world(ends.world)
    return holder(column(tools, grow(view)))
