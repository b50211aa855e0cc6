"""The main window, which passes the panels' edits to training and its snapshots back."""

import functools

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QMainWindow,
    QWidget,
)

from engine.analysis.plane import make_plane
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.teaching.views import View
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from playground.common.preferences import Preferences
from playground.document.autosave import Autosave
from playground.document.document import Document
from playground.document.live import LiveTraining
from playground.files.downloading import run_with_downloads, serve_downloads
from playground.files.dropping import accept_as_copy, can_drop, taker_of
from playground.files.generating import Generating
from playground.files.opening import Opener
from playground.files.predicting import Predicting
from playground.files.predicting_texts import TextPredicting
from playground.files.saving import Saver
from playground.window.comparing import Comparing
from playground.window.error_reporter import ErrorReporter
from playground.window.layout import Layout
from playground.window.lessons import Lessons
from playground.window.library import HAND_IN, Library
from playground.window.menus import Menus
from playground.window.narration import Narration
from playground.window.own_blocks import OwnBlocks
from playground.window.panels import Panels
from playground.window.presenting import enlarge_fixed_sizes, present
from playground.window.restrictions import Restrictions
from playground.window.returning import Returning
from playground.window.row_viewing import view_rows
from playground.window.teaching import Teaching
from playground.window.toolbar import Toolbar
from presets import TOUR
from widgets.charts.plots import Plot
from widgets.dialogs.controls import ControlsDialog
from widgets.dialogs.title import TitleDialog
from widgets.pages.chooser import Chooser
from widgets.pages.inside.backprop import BackpropView
from widgets.pages.stage import Stage
from widgets.panels.curves import CurvesPanel
from widgets.panels.data import DataPanel
from widgets.panels.lesson import LessonPanel
from widgets.panels.palette import Palette
from widgets.panels.result import ResultPanel
from widgets.panels.status_line import StatusLine
from widgets.panels.training import TrainingPanel
from widgets.panels.transport import USUAL_SPEED
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.tab_order import follow_layout
from widgets.toolkit.theme import DARK, LIGHT, apply_theme, theme


class MainWindow(QMainWindow):
    def __init__(self, run: Run, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.document = Document(run, functools.partial(run_with_downloads, self))
        self.live = LiveTraining(run)
        self.autosave = Autosave(self, self.document)
        self.error_reporter = ErrorReporter(self, self.autosave)
        self.saver = Saver(self, self.document, preferences)
        self.opener = Opener(self, self.document, preferences, self.saver)
        self.data, self.layer_palette, self.stage = DataPanel(), Palette(), Stage(run)
        self.curves, self.result, self.training = CurvesPanel(), ResultPanel(), TrainingPanel()
        self.status = StatusLine()
        self._predicting_rows = Predicting(
            self.stage.predict, lambda: self.document.run, preferences, self.saver
        )
        self.comparing = Comparing(self, self.document, self.stage)
        self.library = Library(self, self.opener, preferences, self.comparing.jobs)
        panels = Panels(
            LessonPanel(),
            self.data,
            self.layer_palette,
            self.stage,
            self.curves,
            self.result,
            self.training,
            self.status,
        )
        self.menus = Menus(
            self,
            panels,
            self.document,
            self.live,
            self.opener,
            self.saver,
            self.library,
            self.comparing,
        )
        self.toolbar = Toolbar(self.menus)
        self.restrictions = Restrictions(panels, self.menus, self.toolbar)
        self.panel_layout = Layout(self, panels, self.toolbar, self.document, preferences)
        self.narration = Narration(panels, self.panel_layout, self.document, self.live)
        self.lessons = Lessons(
            self,
            panels,
            self.panel_layout,
            self.restrictions,
            self.document,
            self.live,
            preferences,
        )
        self.teaching = Teaching(
            self,
            self.menus.lesson_menu,
            panels,
            self.document,
            self.lessons,
            self.opener,
            self.saver,
            preferences,
        )
        self.own_blocks = OwnBlocks(self, panels, preferences)
        self.returning = Returning(self.stage.banner, self.document, self.opener, self.live)
        self._columns: object = None
        self._connect()
        self.setAcceptDrops(True)
        self.menus.dark.setChecked(theme() is DARK)
        self._show_document()
        self.result.view.show_plane(make_plane(run.dataset))
        self.curves.show_run(run)
        self.stage.canvas.setFocus()
        self.live.start()
        self.autosave.start()

    @property
    def predicting(self) -> Predicting | TextPredicting | Generating:
        dataset = self.document.run.dataset
        if dataset.targets.samples:
            return self._generating
        return self._predicting_texts if dataset.problem.text else self._predicting_rows

    @functools.cached_property
    def _generating(self) -> Generating:
        return Generating(self.stage.generate, lambda: self.document.run, self.saver)

    @functools.cached_property
    def _predicting_texts(self) -> TextPredicting:
        page = self.stage.predict_text
        return TextPredicting(page, lambda: self.document.run, self.preferences, self.saver)

    def rename(self) -> None:
        dialog = TitleDialog(self, self.document.run.experiment)
        if dialog.exec():
            self.document.edit(dialog.edit)
        dialog.deleteLater()

    def choose_controls(self) -> None:
        dialog = ControlsDialog(self, self.document.run.experiment.controls)
        if dialog.exec():
            self.document.edit(lambda e: Edit(e.changed(controls=dialog.controls), "Controls"))
        dialog.deleteLater()

    def offer_tour(self) -> None:
        text = "New here? A tour of the window takes a minute."
        self.stage.banner.say(
            text, "Take the tour", lambda: self.opener.open(TOUR), is_good_news=True
        )

    def set_presenting(self, is_on: bool) -> None:
        self.menus.presentation.setChecked(is_on)
        present(self, is_on=is_on)
        self.panel_layout.fill_screen(is_on=is_on)
        self._show_modes()

    def export_predictions(self) -> None:
        self.narration.reveal_stage()
        self.stage.turn_to(View.PREDICT)
        if self.stage.page is self.predicting.page:  # A lesson may have locked it.
            self.predicting.export()

    def rewind(self, epoch: float) -> None:
        self.live.set_playing(False)
        self.document.rewind(epoch)
        if (earliest := self.document.earliest_epoch) > epoch + 1:
            self.status.say(f"The weights from before epoch {earliest:,.0f} are no longer kept.")
        elif self.document.run is not self.document.latest:
            self.status.say(
                "An earlier moment. Drag on to come back, or press Play to carry on from here."
            )

    def switch_theme(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        apply_theme(application, LIGHT if theme() is DARK else DARK)
        self.preferences.theme = theme().name
        self._show_setup()
        self.live.set_viewpoint({})

    def closeEvent(self, event: QCloseEvent) -> None:
        document, saver = self.document, self.saver
        if document.is_unsaved or document.set_aside:
            self.live.set_playing(False)
            if (
                document.is_unsaved and not saver.offer_to_save()
            ) or not saver.offer_to_save_set_aside():
                event.ignore()
                return
        self.panel_layout.filling.end()
        if self.isFullScreen():
            self.set_presenting(False)
        self.panel_layout.remember()
        self.stop_work()
        self.autosave.close()

    def stop_work(self) -> None:
        self.live.close()
        self.comparing.jobs.close()
        self.autosave.wait()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Let Enter work the control that has the focus, as Space always plays."""
        focused = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if isinstance(focused, QAbstractButton):
                focused.click()
            elif isinstance(focused, QComboBox):
                focused.showPopup()

    def focusNextPrevChild(self, is_next: bool) -> bool:
        follow_layout(self.centralWidget())
        return super().focusNextPrevChild(is_next)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if can_drop(event):
            accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        accept_as_copy(event)
        predicting = self.predicting if self.stage.page is self.predicting.page else None
        take = taker_of(event.mimeData(), self.opener, predicting)
        QTimer.singleShot(0, self, take)  # Let the file manager go first.

    def _connect(self) -> None:
        document, live, canvas = self.document, self.live, self.stage.canvas
        for source in (
            self.data,
            self.training,
            canvas.commands,
            self.stage,
            self.status,
            self.result,
            self.result.paint_tools,
            self.result.split_note,
        ):
            source.edited.connect(document.edit)
        for view in (self.result, canvas, self.stage):
            view.viewpoint_changed.connect(live.set_viewpoint)
        document.changed.connect(self._show_document)
        document.changed.connect(lambda: self.predicting.follow_change())
        self.result.weights_chosen.connect(document.use_weights)
        self.result.weights_chosen.connect(lambda: self.predicting.predict_again())
        document.refused.connect(self.narration.warn)
        self.autosave.failed.connect(self.narration.warn)
        document.remarked.connect(self.status.say)
        self.layer_palette.picked.connect(canvas.commands.pick)
        canvas.commands.selection.changed.connect(self._show_training_settings)
        self.data.open_requested.connect(lambda: self.opener.choose_and_open(data=True))
        self.data.text_requested.connect(self.opener.choose_text)
        self.data.folder_requested.connect(self.opener.choose_folder)
        self.data.columns_requested.connect(self.opener.choose_columns)
        show_rows = functools.partial(view_rows, self, document, self.comparing.jobs)
        self.data.rows_requested.connect(show_rows)
        self.result.picture.rows_picked.connect(show_rows)
        self.comparing.jobs.serve(self.data)
        self.data.paint_button.toggled.connect(self.result.set_painting)
        self.layer_palette.picked.connect(lambda: self.stage.tabs.setCurrentIndex(0))
        self.layer_palette.drag_began.connect(lambda: self.stage.tabs.setCurrentIndex(0))
        self.stage.query_changed.connect(self._show_page)
        self.stage.step_requested.connect(self.menus.step_batch.trigger)
        self.stage.table_saved.connect(self.saver.save_table)
        self.result.view.pressed.connect(self._pick_row)
        self.curves.rewound.connect(self.rewind)
        self.opener.opening.connect(self._prepare_for)
        self.opener.opened.connect(self.lessons.begin)
        self.stage.page_built.connect(enlarge_fixed_sizes)
        document.history_changed.connect(lambda: self.menus.show_document(document))
        self._offer_pictures(self)
        self.stage.page_built.connect(self._offer_pictures)
        self.stage.page_built.connect(self.comparing.serve)
        self.stage.page_built.connect(serve_downloads)
        self.comparing.jobs.serve(self.stage.predict)
        self.comparing.said.connect(self.status.say)
        document.pins_changed.connect(self.curves.show_pins)
        document.history_changed.connect(self._show_title)
        document.replaced.connect(lambda: live.set_playing(False))
        picture = self.result.picture
        picture.chart_built.connect(self._offer_pictures)
        picture.chart_built.connect(self.comparing.serve)
        picture.series_chosen.connect(lambda series: live.set_viewpoint({"series": series}))
        picture.future_requested.connect(self._predicting_rows.save_future)
        self.toolbar.speed.chosen.connect(live.set_speed)
        for done in (self.opener.done, self.saver.done):
            done.connect(self.status.say)
            done.connect(self._show_title)
            done.connect(self.autosave.keep)
        live.speed_changed.connect(self.toolbar.speed.show_value)
        self.lessons.finished.connect(self._finish_lesson)
        self._connect_menus()
        live.snapshot_ready.connect(self.show_snapshot)
        live.playing_changed.connect(self._show_playing)
        live.stopped.connect(self.narration.show_stop)
        live.compiling.connect(self.status.show_compiling)
        live.failed.connect(self._show_failure)

    def _finish_lesson(self, lesson: Experiment) -> None:
        if self.library.offer_next(lesson, self.lessons.standing()) == HAND_IN:
            self.teaching.hand_in()

    def _connect_menus(self) -> None:
        menus = self.menus
        menus.predictions_requested.connect(self.export_predictions)
        menus.controls_requested.connect(self.choose_controls)
        menus.rename_requested.connect(self.rename)
        menus.theme_requested.connect(self.switch_theme)
        menus.presenting_requested.connect(self.set_presenting)
        menus.wound.connect(self.rewind)
        menus.filling_requested.connect(self.panel_layout.filling.toggle)
        menus.stage_requested.connect(self.narration.reveal_stage)
        self.panel_layout.filling.changed.connect(self._show_modes)

    def _show_modes(self) -> None:
        """Rearrange the window after a panel or the presentation has begun or ceased to fill it."""
        is_filled = self.panel_layout.filling.panel is not None
        is_presenting = self.menus.presentation.isChecked()
        self.menus.show_modes(is_filled=is_filled, is_presenting=is_presenting)
        self._show_setup()
        self.live.set_viewpoint({})
        self.lessons.point_soon()
        self.narration.show_status()
        if is_presenting and not is_filled:
            self.status.say("Press Esc or F5 to leave the presentation mode.")

    def _offer_pictures(self, parent: QWidget) -> None:
        charts: list[Plot | Pictured] = [*parent.findChildren(Plot), *parent.findChildren(Pictured)]
        for chart in [parent] if isinstance(parent, Plot | Pictured) else charts:
            chart.picture_requested.connect(self.saver.save_picture)

    def _show_document(self) -> None:
        run = self.document.run
        self.stage.banner.hide()
        if (columns := (run.dataset.input_names, run.experiment.data.builtin)) != self._columns:
            self._columns = columns
            self.live.set_viewpoint(
                {"axes": None, "show_test": False, "example": None, "series": 0}
            )
        self.live.set_viewpoint({"query": None})  # Its view may not apply to this run.
        self.live.load(run)
        self._show_setup()
        self.narration.show_status()

    def _show_setup(self) -> None:
        run = self.document.run
        self.restrictions.lift()
        self.data.show_setup(run.setup)
        self.stage.show_run(run)
        dropping = self.stage.canvas.commands.dropping
        self.layer_palette.show_refusals(dropping.refusals(), dropping.usual_layers())
        self._show_page()
        self.result.paint_tools.show_setup(run.setup)
        self.menus.show_document(self.document)
        self.restrictions.impose(run.setup)
        self.lessons.show_bookmark()
        self.panel_layout.fit()
        self._show_title()

    def _show_page(self) -> None:
        """Send only the visible page's query to training, so that hidden pages cost nothing."""
        self.live.set_viewpoint({"query": self.stage.query})
        self.predicting.refresh()

    def _prepare_for(self, run: Run) -> None:
        """Pause for a run that is being opened. A preset's own speed does not outlast it."""
        self.live.set_playing(False)
        self.panel_layout.filling.end()
        self.stage.canvas.centre_on(0)
        if not run.has_trained:
            self.stage.turn_to(View.NETWORK)
        if run.experiment.speed or self.document.run.experiment.speed:
            self.live.set_speed(run.experiment.speed or USUAL_SPEED)

    def _pick_row(self, point: QPointF) -> None:
        page = self.stage.page.current if isinstance(self.stage.page, Chooser) else None
        if isinstance(page, BackpropView) and not self.result.view.is_painting:
            page.pick(self.result.view.training_row_near(point))

    def _show_title(self) -> None:
        document = self.document
        self.toolbar.title.setText(title := document.run.experiment.title)
        name = f"{title} ({document.path.name})" if document.path else title
        self.setWindowTitle(f"{name}{' •' if document.is_unsaved else ''} – nn-playground")

    def _show_training_settings(self) -> None:
        self.training.show_setup(self.document.run.setup, self.stage.canvas.commands.selection.path)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.document.follow(snapshot.run)
        self.saver.axes = snapshot.plane.axes
        self.narration.show_diagnosis(snapshot)
        if self.status.end_compiling():
            self.layer_palette.update()  # The activations' graphs can now be drawn.
        self.toolbar.show_epoch(snapshot.run.epochs_done, is_slow=snapshot.is_estimate)
        self.stage.show_snapshot(snapshot)
        self.predicting.refresh_soon()
        self._show_title()
        self.result.show_snapshot(snapshot)
        self.curves.show_run(self.document.latest, snapshot.run.epochs_done)
        self.curves.show_scores(snapshot)
        self.lessons.show_snapshot(snapshot)
        self.restrictions.impose(snapshot.run.setup)

    def _show_playing(self, is_playing: bool) -> None:
        self.toolbar.show_playing(is_playing)
        self.narration.show_status()
        if is_playing:
            self.stage.banner.hide()

    def _show_failure(self, error: Exception) -> None:
        self.live.set_playing(False)
        self.narration.show_failure()
        self.error_reporter.report(error)
