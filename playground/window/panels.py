"""The window's panels, for the controllers that lay them out, lock them and point at them."""

from dataclasses import dataclass

from widgets.pages.stage import Stage
from widgets.panels.curves import CurvesPanel
from widgets.panels.data import DataPanel
from widgets.panels.lesson import LessonPanel
from widgets.panels.palette import Palette
from widgets.panels.result import ResultPanel
from widgets.panels.status_line import StatusLine
from widgets.panels.training import TrainingPanel


@dataclass(frozen=True)
class Panels:
    lesson: LessonPanel
    data: DataPanel
    palette: Palette
    stage: Stage
    curves: CurvesPanel
    result: ResultPanel
    training: TrainingPanel
    status: StatusLine
