"""The large card in the middle of the window: the tabs, with the network on the first."""

import functools

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from engine.common.words import counted
from engine.experiments.tabs import TAB_CONTROLS, Tab
from engine.teaching.views import View, has_tab
from engine.training.run import Run
from engine.views.queries import Query
from engine.views.snapshot import Snapshot
from widgets.charts.legend import Legend, Swatch
from widgets.network.canvas import NetworkCanvas
from widgets.network.overview import Overview
from widgets.network.weight_editor import WeightEditor
from widgets.pages.chooser import Chooser
from widgets.pages.generating.generate import GeneratePage
from widgets.pages.grouping.groups import GroupsPage
from widgets.pages.model import ModelPage
from widgets.pages.page import Page
from widgets.pages.predict import PredictPage
from widgets.pages.text.predict import TextPredictPage
from widgets.pages.text.states import StatesPage
from widgets.toolkit.banner import Banner
from widgets.toolkit.controls import button, tab_bar
from widgets.toolkit.layout import Card, column, grow, holder, row
from widgets.toolkit.text import label, tip
from widgets.toolkit.theme import theme

_TABS = list(Tab)


class Stage(Card):
    edited = Signal(object)
    query_changed = Signal()
    step_requested = Signal()
    viewpoint_changed = Signal(object)
    table_saved = Signal(str, object)
    page_built = Signal(object)

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run, self.canvas, self.predict = run, NetworkCanvas(run), PredictPage()
        self.banner, self._stack = Banner(), QStackedWidget()
        self.weight_editor, self.overview = WeightEditor(run), Overview(self.canvas)
        self._key = Legend(Qt.AlignmentFlag.AlignRight)
        self.canvas.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.canvas.commands.weight_picked.connect(self.weight_editor.open)
        self.weight_editor.edited.connect(self.edited)
        self.tabs = tab_bar({tab.title: tab.help for tab in Tab})
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)  # Or they could stretch the window.
        self._stack.setMinimumSize(476, 240)  # Otherwise the pages out of sight would set the size.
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
        self._zoom_button = button(
            "Actual size", "Undo zooming (Ctrl+0).", self.canvas.reset_zoom, "link"
        )
        self._zoom_button.setFixedHeight(18)
        footer = row(self._parameters, self._zoom_button, self._key, spacing=12)
        network = holder(column(self.canvas, self.overview, footer, self.weight_editor, spacing=0))
        self._network = network
        self._pages: dict[Tab, QWidget] = {Tab.NETWORK: network, Tab.PREDICT: self.predict}
        for widget in self._pages.values():
            self._stack.addWidget(widget)
        self.fill(row(self.tabs, None), self.banner, grow(self._stack))
        self.tabs.currentChanged.connect(self._show_tab)
        self.tabs.currentChanged.connect(self.query_changed)
        self.canvas.view_changed.connect(self._show_zoom)

    @property
    def page(self) -> object:
        return self._stack.currentWidget()

    @property
    def view(self) -> View:
        """The one that is open."""
        if isinstance(page := self.page, Chooser):
            return page.view
        return next(view for view in View if view.tab is _TABS[self.tabs.currentIndex()])

    @property
    def query(self) -> Query | None:
        return self.page.query if isinstance(self.page, Page) else None

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.run.experiment.method.is_network:
            self.canvas.show_snapshot(snapshot)
        self.weight_editor.show_run(snapshot.run)
        if (
            isinstance(self.page, Page)
            and snapshot.is_thorough
            and snapshot.viewpoint.query == self.query
        ):
            self.page.show_snapshot(snapshot)

    def turn_to(self, view: View) -> None:
        """Open the view's tab and then the view, as far as each is on offer."""
        if self._offers(index := _TABS.index(view.tab)):
            self.tabs.setCurrentIndex(index)
            if isinstance(self.page, Chooser):
                self.page.turn_to(view)

    def turn_by(self, steps: int) -> None:
        now, offered = self.tabs.currentIndex(), list(filter(self._offers, range(len(_TABS))))
        if now in offered:
            self.tabs.setCurrentIndex(offered[(offered.index(now) + steps) % len(offered)])
            self.tabs.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _offers(self, index: int) -> bool:
        return self.tabs.isTabVisible(index) and self.tabs.isTabEnabled(index)

    def tab_area(self, tab: Tab) -> QRect:
        return self.tabs.tabRect(_TABS.index(tab)).adjusted(0, 0, -14, 0)

    def show_network(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.canvas.setFocus()

    def show_run(self, run: Run) -> None:
        self.canvas.show_run(run)
        self._run = run
        self._show_last_tab()
        self._show_first_tab()
        self.weight_editor.show_run(run)
        for page in self._pages.values():
            if isinstance(page, Page):
                page.show_run(run)
        for name, tab in TAB_CONTROLS.items():
            index, controls = _TABS.index(tab), run.experiment.controls
            applies = has_tab(run.setup, tab) and not controls.hides(name)
            if self.tabs.currentIndex() == index and (controls.locks(name) or not applies):
                self.tabs.setCurrentIndex(0)
            self.tabs.setTabEnabled(index, not controls.locks(name))
            if self.tabs.isTabVisible(index) != applies:  # Or Qt forgets to lay the tabs out again.
                self.tabs.setTabVisible(index, applies)
        self.tabs.updateGeometry()
        self._parameters.setText(counted(run.setup.architecture.parameters, "parameter"))
        self._show_footer()

    @functools.cached_property
    def model_page(self) -> ModelPage:
        self._add(page := ModelPage())
        return page

    @functools.cached_property
    def states_page(self) -> StatesPage:
        self._add(page := StatesPage())
        return page

    @functools.cached_property
    def groups_page(self) -> GroupsPage:
        self._add(page := GroupsPage())
        return page

    @functools.cached_property
    def predict_text(self) -> TextPredictPage:
        self._stack.addWidget(page := TextPredictPage())
        self.page_built.emit(page)
        return page

    @functools.cached_property
    def generate(self) -> GeneratePage:
        self._stack.addWidget(page := GeneratePage())
        self.page_built.emit(page)
        return page

    def _show_last_tab(self) -> None:
        """Predicting or, for a model that makes rows, generating."""
        dataset, index, title, help = self._run.dataset, len(_TABS) - 1, "Predict", Tab.PREDICT.help
        self._pages[Tab.PREDICT] = self.predict_text if dataset.problem.text else self.predict
        if dataset.targets.samples:
            self._pages[Tab.PREDICT], title, help = (
                self.generate,
                "Generate",
                GeneratePage.__doc__ or "",
            )
        self.tabs.setTabText(index, title)
        self.tabs.setTabToolTip(index, help)

    def _show_first_tab(self) -> None:
        """The network, or else the model that is in use."""
        title, page = Tab.NETWORK.title, self._network
        if not self._run.setup.is_live:
            title, page = "Model", self.model_page
        elif self._run.dataset.task.predicts == "groups":
            title, page = "Groups", self.groups_page
        elif not self._run.experiment.method.is_network:
            title, page = "States", self.states_page
        if self._pages[Tab.NETWORK] is not page and title == "Groups":
            self.tabs.setCurrentIndex(0)
        self._pages[Tab.NETWORK] = page
        self.tabs.setTabText(0, title)
        self.tabs.setTabToolTip(
            0, Tab.NETWORK.help if page is self._network else page.__doc__ or ""
        )
        self._show_tab(self.tabs.currentIndex())

    def _show_tab(self, index: int) -> None:
        if (tab := _TABS[index]) not in self._pages:
            self._build(tab)
        self._stack.setCurrentWidget(self._pages[tab])

    def _build(self, tab: Tab) -> None:
        """Build a tab's page. This waits until it is opened, so that the window starts sooner."""
        from widgets.pages.builders import build_chooser

        chooser = self._pages[tab] = build_chooser(tab, self._run)
        chooser.page_built.connect(self.page_built)
        self.page_built.emit(chooser)
        chooser.show_run(self._run)
        chooser.pass_signals_to(self)
        self._stack.addWidget(chooser)

    def _add(self, page: Page) -> None:
        page.show_run(self._run)
        page.pass_signals_to(self)
        self._stack.addWidget(page)
        self.page_built.emit(page)

    def _show_footer(self) -> None:
        style = theme()
        key = [
            (Swatch.SQUARE, style.negative, "negative weight or value"),
            (Swatch.SQUARE, style.positive, "positive"),
        ]
        if self._run.setup.is_variational:
            key.append((Swatch.SQUARE, style.muted, "unsure"))
        self._key.show_entries(key)

    def _show_zoom(self) -> None:
        self._zoom_button.setVisible(self.canvas.is_zoomed)
