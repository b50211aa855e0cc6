"""The large card in the middle: the network, and the pages that look at it more closely."""

import functools
from typing import TypeVar

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from engine.common.words import counted
from engine.teaching.applicable import has_view
from engine.training.run import Run
from engine.views.queries import Query
from engine.views.snapshot import Snapshot
from widgets.charts.legend import Legend, Swatch
from widgets.network.canvas import NetworkCanvas
from widgets.network.weight_editor import WeightEditor
from widgets.pages.chooser import Chooser
from widgets.pages.compare.page import ComparePage
from widgets.pages.explore.page import ExplorePage
from widgets.pages.inside.page import InsidePage
from widgets.pages.judging.page import JudgePage
from widgets.pages.page import Page
from widgets.pages.predict import PredictPage
from widgets.pages.uncertainty.page import UncertaintyPage
from widgets.toolkit.banner import Banner
from widgets.toolkit.controls import button, tab_bar
from widgets.toolkit.layout import Card, column, grow, holder, row
from widgets.toolkit.text import label, tip
from widgets.toolkit.theme import theme

SomePage = TypeVar("SomePage", bound=Page)

# By title: the attribute that holds the page, and a line of help.
_TABS = {
    "Network": ("_building", "Build the network, and watch its neurons learn."),
    "Explore": ("explore", "Draw, drive, fool it, or follow it through a sequence."),
    "Inside": ("inside", "Follow backpropagation, and see what the layers and weights are doing."),
    "Judge": ("judge", "See where it goes wrong, and which inputs it relies on."),
    "Compare": ("compare", "Pinned runs, races, other models, cross-validation and sweeps."),
    "Uncertainty": ("uncertainty", "What the network does not know: mixtures and error bars."),
    "Predict": ("predict", "Use it on new rows."),
}


class Stage(Card):
    edited = Signal(object)
    query_changed = Signal()
    viewpoint_changed = Signal(object)
    page_built = Signal(object)

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run, self.canvas, self.predict = run, NetworkCanvas(run), PredictPage()
        self.banner, self._pages = Banner(), QStackedWidget()
        self.weight_editor = WeightEditor(run)
        self._built: list[Page] = []
        self._key = Legend(Qt.AlignmentFlag.AlignRight)
        self.canvas.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.canvas.commands.weight_picked.connect(self.weight_editor.open)
        self.weight_editor.edited.connect(self.edited)
        self.tabs = tab_bar({title: help for title, (_, help) in _TABS.items()})
        self._pages.setMinimumSize(476, 240)  # Otherwise the pages out of sight would set the size.
        self._parameters = label(style="muted")
        self._key.setToolTip(
            tip(
                "Colours",
                "A line is a weight: the stronger the line, the larger it is. A square shows what "
                "one neuron puts out at each point of the input plane.",
            )
        )
        self._parameters.setToolTip(
            tip("Parameters", "The weights and biases that training adjusts.")
        )
        self._fit_button = button(
            "Fit", "Undo zooming and panning (Ctrl+0).", self.canvas.fit, "link"
        )
        self._fit_button.setFixedHeight(18)
        footer = row(self._parameters, self._fit_button, self._key, spacing=12)
        self._building = holder(column(self.canvas, footer, self.weight_editor, spacing=0))
        for widget in (self._building, self.predict):
            self._pages.addWidget(widget)
        self.fill(row(self.tabs, None), self.banner, grow(self._pages))
        self.tabs.currentChanged.connect(self._turn_to)
        self.tabs.currentChanged.connect(self.query_changed)
        self.canvas.zoomed.connect(self._show_footer)

    @functools.cached_property
    def inside(self) -> InsidePage:
        return self._adopt(InsidePage(self._run))

    @functools.cached_property
    def explore(self) -> ExplorePage:
        return self._adopt(ExplorePage())

    @functools.cached_property
    def judge(self) -> JudgePage:
        return self._adopt(JudgePage())

    @functools.cached_property
    def compare(self) -> ComparePage:
        return self._adopt(ComparePage())

    @functools.cached_property
    def uncertainty(self) -> UncertaintyPage:
        return self._adopt(UncertaintyPage())

    @property
    def page(self) -> object:
        return self._pages.currentWidget()

    @property
    def query(self) -> Query | None:
        return self.page.query if isinstance(self.page, Page) else None

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.canvas.show_snapshot(snapshot)
        self.weight_editor.show_run(snapshot.run)
        if (
            isinstance(self.page, Page)
            and snapshot.is_thorough
            and snapshot.viewpoint.query == self.query
        ):
            self.page.show_snapshot(snapshot)

    def turn_to(self, title: str, view: str = "") -> None:
        """If it is on offer."""
        if self._offers(index := list(_TABS).index(title)):
            self.tabs.setCurrentIndex(index)
            if view and isinstance(self.page, Chooser) and not self.page.buttons[view].isHidden():
                self.page.buttons[view].click()

    def turn_by(self, steps: int) -> None:
        now, offered = self.tabs.currentIndex(), list(filter(self._offers, range(len(_TABS))))
        if now in offered:
            self.tabs.setCurrentIndex(offered[(offered.index(now) + steps) % len(offered)])
            self.tabs.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _offers(self, index: int) -> bool:
        return self.tabs.isTabVisible(index) and self.tabs.isTabEnabled(index)

    def tab_area(self, title: str) -> QRect:
        return self.tabs.tabRect(list(_TABS).index(title)).adjusted(0, 0, -14, 0)

    def show_network(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.canvas.setFocus()

    def show_run(self, run: Run) -> None:
        self.canvas.show_run(run)
        self._run = run
        self.weight_editor.show_run(run)
        for page in self._built:
            page.show_run(run)
        for index, title in list(enumerate(_TABS))[1:]:
            name, controls = f"tabs.{title.lower()}", run.experiment.controls
            applies = has_view(run.setup, title) and not controls.hides(name)
            if self.tabs.currentIndex() == index and (controls.locks(name) or not applies):
                self.tabs.setCurrentIndex(0)
            self.tabs.setTabEnabled(index, not controls.locks(name))
            if self.tabs.isTabVisible(index) != applies:  # Or Qt forgets to lay the tabs out again.
                self.tabs.setTabVisible(index, applies)
        self.tabs.updateGeometry()
        self._parameters.setText(counted(run.setup.architecture.parameters, "parameter"))
        self._show_footer()

    def _turn_to(self, tab: int) -> None:
        self._pages.setCurrentWidget(getattr(self, _TABS[self.tabs.tabText(tab)][0]))

    def _adopt(self, page: SomePage) -> SomePage:
        """Pages full of plots are built when first opened, so that the window starts sooner."""
        page.show_run(self._run)
        page.edited.connect(self.edited)
        page.query_changed.connect(self.query_changed)
        page.viewpoint_changed.connect(self.viewpoint_changed)
        self._built.append(page)
        self._pages.addWidget(page)
        self.page_built.emit(page)
        return page

    def _show_footer(self) -> None:
        look = theme()
        key = [
            (Swatch.SQUARE, look.negative, "negative weight or value"),
            (Swatch.SQUARE, look.positive, "positive"),
        ]
        key += [(Swatch.SQUARE, look.muted, "unsure")] * self._run.experiment.training.variational
        self._key.show_entries(key)
        self._fit_button.setVisible(not self.canvas.is_fitted)
