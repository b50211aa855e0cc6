"""What the network has learnt: its picture, its score, and the choice of what to look at."""

import functools
from typing import Any

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtWidgets import QSizePolicy

from engine.analysis.judging import Judgement
from engine.analysis.plane import COMPONENTS, offers_components, telling_axes
from engine.common.words import metric_name
from engine.data.builtin import GENERATED, SHAPES
from engine.data.dataset import Dataset
from engine.data.split import TEST, VALIDATION
from engine.experiments.decision import USUAL_CUT_OFF
from engine.views.snapshot import Snapshot
from widgets.charts.legend import Legend, LegendLines, Swatch
from widgets.charts.result_view import ResultView, describe_rows, result_key
from widgets.panels.paint_tools import PaintTools
from widgets.panels.result_choice import SLICE_HELP, ResultChoice
from widgets.panels.split_note import SplitNote
from widgets.panels.world_tools import WorldTools
from widgets.toolkit.controls import Choice, button
from widgets.toolkit.layout import Card, column, grow, holder, row
from widgets.toolkit.text import ElidedLabel, label, tip
from widgets.toolkit.theme import enlarged, theme
from widgets.toolkit.wording import judged_title, main_score, number, score_text

_BASELINE_HELP = (
    "The score of an answer that ignores the inputs or, for text, that only counts which token "
    "follows which, or for a generator, of one Gaussian, or for an agent, of random moves. "
    "A network should beat it."
)
_COMPONENTS_HELP = "The principal components are the two directions in which the rows vary most."


class ResultPanel(Card):
    viewpoint_changed = Signal(object)  # the fields of the Viewpoint that are to change
    weights_chosen = Signal(object)
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self._snapshot: Snapshot | None = None
        self._had_groups = False
        self._pointed = ""  # the answer under the mouse
        self.choice, self._readout = ResultChoice(), ElidedLabel("muted")
        self.choice.chosen.connect(self._show_again)
        self._caption = ElidedLabel("muted")  # in the place of the colours' key
        self._readout.setToolTip(tip("What the colours show", SLICE_HELP))
        self.which = Choice(
            "Weights in use",
            "These are shown, judged, compared, predicted with and exported.",
            "The last are where training stands. The best did best on the validation rows. "
            "Training always goes on from the last.",
            options={"last": "Last weights", "best": "Best weights"},
        )
        self.which.chosen.connect(self.weights_chosen)
        self.across = Choice("Across: an input to slice along", SLICE_HELP, _COMPONENTS_HELP)
        self.up = Choice("Up: an input to slice along", SLICE_HELP, _COMPONENTS_HELP)
        for choice in (self.across, self.up):
            choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            choice.chosen.connect(self._choose_axes)
        self.target = Choice("Target", "Which of the predicted columns to show.")
        self.target.chosen.connect(self._show_again)
        axes = row(
            label("Across", "muted"), grow(self.across), label(" Up", "muted"), grow(self.up)
        )
        self._axes_row = holder(axes)

        self.mistakes_button = button(
            "Mistakes", "Show the rows that it gets most wrong.", self._show_again, "small"
        )
        self.mistakes_button.setCheckable(True)
        self.picture = ResultView()
        self.picture.picked.connect(lambda row: self._change_viewpoint(example=row))
        self.view = self.picture.plane
        self.view.hovered.connect(self._hover)
        self.paint_tools, self.baseline = PaintTools(self.view), ElidedLabel("muted")
        self.baseline.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._colour_key, self._shape_key = (
            LegendLines(),
            Legend(abbreviation=("validation", "val.")),
        )
        self._score_title, self.score = label(style="muted"), label("–", "figure")
        self.score.setFixedSize(86, 24)
        self.score.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.split_note = SplitNote()
        self.test_button = button("Show test score", "", style="link")
        self.test_button.setCheckable(True)
        self.test_button.clicked.connect(
            lambda: self._change_viewpoint(show_test=self.test_button.isChecked())
        )

        heading = row(self.choice, grow(self._readout), self.mistakes_button, self.which, spacing=8)
        footer = row(self.test_button, grow(self.baseline))
        self._world_row = column(spacing=0)
        self.fill(
            heading,
            self._axes_row,
            self.target,
            self.paint_tools,
            self._world_row,
            grow(self.picture),
            self._colour_key,
            self._caption,
            row(self._shape_key, self._score_title, self.score),
            self.split_note,
            footer,
            spacing=3,
        )
        self.split_note.hide()
        self._caption.hide()
        for widget in (self._axes_row, self.target, self.paint_tools, self.mistakes_button):
            widget.hide()

    @functools.cached_property
    def world_tools(self) -> WorldTools:
        self._world_row.addWidget(tools := WorldTools(self.picture.world))
        tools.edited.connect(self.edited)
        return tools

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot, dataset, viewpoint = snapshot, snapshot.run.dataset, snapshot.viewpoint
        if dataset is not self._dataset:
            self._dataset = dataset
            self.choice.show_run(snapshot.run)
            self._show_dataset(dataset)
        for choice, axis in zip((self.across, self.up), snapshot.plane.axes, strict=False):
            if not choice.view().isVisible():
                choice.show_value(axis)
        if not self.which.view().isVisible():
            self.which.show_value(snapshot.run.which)
        if not self.mistakes_button.isHidden():
            self.picture.examples.worst_first = self.mistakes_button.isChecked()
        shows_errors = self.choice.shows_errors
        self._axes_row.setVisible(_is_sliced(dataset) and not shows_errors)
        if shows_errors:
            self._show_errors(snapshot)
        else:
            self.picture.show_snapshot(snapshot, self.target.value)
            self._show_keys(snapshot)
        self._show_caption()
        if world := dataset.problem.world:
            self.world_tools.show_world(world)
        if self._world_row.count():
            self.world_tools.setVisible(world is not None)

        data = snapshot.run.experiment.data  # Points that were drawn at random need no note.
        is_drawn = data.builtin in GENERATED | SHAPES or data.x or world
        self.split_note.setVisible(not (is_drawn or snapshot.groups))
        for each in (self.test_button, self.which) if snapshot.groups or self._had_groups else ():
            each.setVisible(not snapshot.groups)
        self._had_groups = snapshot.groups is not None
        title, figure = main_score(snapshot)
        needs_room = viewpoint.show_test or self.view.is_painting or self.width() < enlarged(345)
        if dataset.targets.pairs:  # The picture is of one target, and the score of them all.
            title, needs_room = title.replace("accuracy", "mean accuracy"), True
        if shows_errors:
            title, figure = _at_cut_off(snapshot) or (title, figure)
        self._score_title.setText(title.replace("Validation", "Val.") if needs_room else title)
        self.score.setText(figure)
        metric, test = dataset.metric, snapshot.scores.get("test")
        name, trivial = next(iter(snapshot.baselines.values()))
        is_comparable = trivial is not None and snapshot.run.setup.metric == metric
        guess = f"{name}: {score_text(metric, trivial)}"
        if len(both := snapshot.forecast_baselines) > 1:
            guess = "Last value {}, season {}".format(
                *(score_text(metric, s) for s in both.values())
            )
        self.baseline.setToolTip(tip(guess if is_comparable else "Baseline", _BASELINE_HELP))
        if len(both) < 2 and self.fontMetrics().horizontalAdvance(guess) > self._baseline_room():
            guess = f"Baseline: {score_text(metric, trivial)}"  # The figure must not be cut off.
        self.baseline.setText(guess if is_comparable and not test else _agreement(snapshot))
        self.test_button.setChecked(viewpoint.show_test)
        self.test_button.setText("Show test score")
        if test and not is_comparable:
            self.test_button.setText(
                f"Test {snapshot.run.setup.ends.loss_name} {score_text('loss', test['loss'])}"
            )
        elif test:
            if shows_errors and (at_cut_off := _decided(snapshot, TEST)):
                test = {metric: at_cut_off.score}
            about = "≈ " if snapshot.is_estimate else ""
            ours, theirs = (
                score_text(metric, s) for s in (test[metric], snapshot.baselines["test"][1])
            )
            self.test_button.setText(
                f"Test {metric_name(metric)} {about}{ours} (baseline {theirs})"
            )

    def set_painting(self, is_painting: bool) -> None:
        self.paint_tools.setVisible(is_painting)
        self.view.is_painting = is_painting
        self.view.viewport().setCursor(
            Qt.CursorShape.CrossCursor if is_painting else Qt.CursorShape.ArrowCursor
        )
        self._show_again()

    def _show_dataset(self, dataset: Dataset) -> None:
        is_gallery = dataset.is_shaped and not (
            dataset.problem.made_inputs or dataset.task.maps_rows
        )
        self.mistakes_button.setVisible(is_gallery)
        for choice, component in zip((self.across, self.up), COMPONENTS, strict=True):
            components = (
                {component: f"Component {-component}"} if offers_components(dataset) else {}
            )
            choice.set_options(
                components | dict(enumerate(() if dataset.is_shaped else dataset.input_names))
            )
        self._hover(None)
        self.split_note.show_rule(dataset.split.rule, dataset.judged_part)
        self.which.setEnabled(len(dataset.rows(VALIDATION)) > 0)
        self.target.set_options(dict(enumerate(dataset.targets.names)))
        shows_one = dataset.has_classes or not (
            is_gallery or dataset.problem.text or dataset.task.maps_rows or dataset.problem.world
        )
        self.target.setVisible(len(dataset.targets.names) > 1 and shows_one)
        self.test_button.setEnabled(len(dataset.rows(TEST)) > 0)
        advice = "Look once, at the end. Tuning while you watch it makes it too optimistic."
        tested = "on fresh episodes" if dataset.problem.world else dataset.split.rule.measures(TEST)
        self.test_button.setToolTip(
            tip(
                f"The test score, {tested}",
                advice if self.test_button.isEnabled() else "This split has none.",
            )
        )

    def _baseline_room(self) -> int:
        link = self.fontMetrics().horizontalAdvance("Show test score")
        return self.picture.width() - link - 8

    def _show_errors(self, snapshot: Snapshot) -> None:
        part = max(snapshot.judgements)  # the test rows, once they have been asked for
        judgement = snapshot.judgements[part].decided(snapshot.run.setup.decision)
        self.picture.show_judgement(judgement, self.target.value)
        hint = "Click a cell to list them" if judgement.classes else "Dashed: no error"
        self._caption.setText(f"{describe_rows(judgement, part)}. {hint}.")
        self._shape_key.show_entries([])

    def _show_caption(self) -> None:
        """Tabs leave no room in the heading, so the answer under the mouse goes below the plane."""
        if not self.choice.shows_errors:
            self._caption.setText(self._pointed if self.choice.has_tabs else "")
        has_caption = bool(self._caption.text())
        # It takes all of the key's height, or the plane would move under the mouse.
        key_height = self._colour_key.sizeHint().height()
        self._caption.setFixedHeight(enlarged(18) if self.choice.shows_errors else key_height)
        shown, hidden = (self._caption, self._colour_key)[:: 1 if has_caption else -1]
        hidden.hide()
        shown.show()

    def _show_keys(self, snapshot: Snapshot) -> None:
        dataset, viewpoint = snapshot.run.dataset, snapshot.viewpoint
        self._colour_key.show_entries(result_key(snapshot, self.target.value))
        shapes, shows_test = {Swatch.DOT: "train"}, viewpoint.show_test or self.view.is_painting
        if len(dataset.rows(VALIDATION)):
            shapes[Swatch.RING] = "validation"
        if shows_test:
            shapes[Swatch.CROSS] = "test"
        self._shape_key.show_entries(
            [
                (shape, theme().muted, name)
                for shape, name in shapes.items()
                if not (dataset.is_shaped or snapshot.policy or snapshot.groups)
            ]
        )

    def _show_again(self) -> None:
        if self._snapshot:
            self.show_snapshot(self._snapshot)

    def _hover(self, point: QPointF | None) -> None:
        self._pointed, dataset = "" if point is None else self.view.describe(point), self._dataset
        usual = ""
        if dataset and _is_sliced(dataset) and not dataset.task.maps_rows:
            usual = f"slice of {len(dataset.input_names)} inputs"
        self._readout.setText("" if self.choice.has_tabs else self._pointed or usual)
        self._show_caption()

    def _choose_axes(self) -> None:
        if self.view.snapshot is None:
            return
        old, axes = self.view.snapshot.plane.axes, (self.across.value, self.up.value)
        if old == COMPONENTS and axes != old:  # One input was chosen, and it needs a partner.
            chosen, partners = max(axes), telling_axes(self.view.snapshot.run.dataset)
            partner = next(axis for axis in partners if axis != chosen)
            self._change_viewpoint(axes=tuple(axis if axis >= 0 else partner for axis in axes))
        else:
            self._change_viewpoint(
                axes=COMPONENTS if min(axes) < 0 else old[::-1] if axes[0] == axes[1] else axes
            )

    def _change_viewpoint(self, **changes: Any) -> None:
        self.viewpoint_changed.emit(changes)


def _agreement(snapshot: Snapshot) -> str:
    """How well any groups match the column that labels the rows."""
    if (score := (snapshot.scores.get("train") or {}).get("agreement")) is None:
        return ""
    return (
        f"Adjusted Rand index with {snapshot.run.dataset.class_column}: {number(round(score, 2))}"
    )


def _is_sliced(dataset: Dataset) -> bool:
    return len(dataset.input_names) > 2 and not (dataset.is_shaped or dataset.problem.world)


def _decided(snapshot: Snapshot, part: int) -> Judgement | None:
    """A part's judgement at the user's cut-off, or None if that is the usual one."""
    judgement = snapshot.judgements[part].decided(snapshot.run.setup.decision)
    return None if judgement.cut_off == USUAL_CUT_OFF else judgement


def _at_cut_off(snapshot: Snapshot) -> tuple[str, str] | None:
    """The title and figure of the accuracy that goes with the matrix, if a cut-off has been set."""
    if (judgement := _decided(snapshot, snapshot.run.dataset.judged_part)) is None:
        return None
    title = f"{judged_title(judgement.dataset)} at cut-off {number(judgement.cut_off, 2)}"
    is_sample = len(judgement.rows) < len(judgement.dataset.rows(judgement.dataset.judged_part))
    return title, ("≈ " if is_sample else "") + score_text("accuracy", judgement.score)
