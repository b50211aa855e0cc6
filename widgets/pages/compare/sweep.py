"""Sweeps over one setting or two."""

import math

from engine.analysis.plane import Plane
from engine.common.errors import InputError
from engine.common.jobs import Job, gather
from engine.common.words import counted, spelled
from engine.comparing.sweeps import Outcomes, Sweep
from engine.experiments.keys import key_title
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.charts.legend import Legend
from widgets.charts.summary_grid import HeatMap
from widgets.pages.compare.sweep_charts import SweepCurve, part_key, show_heat
from widgets.pages.compare.vary import Vary
from widgets.pages.job_view import SelfStartingView
from widgets.toolkit.controls import Choice
from widgets.toolkit.layout import column, grow, holder, row
from widgets.toolkit.wording import METRIC_TITLES, judged_title

_MOST_CELLS = 400


class SweepingView(SelfStartingView):
    """A page that runs a sweep and shows its trials as a heat map. A click adopts a trial."""

    def __init__(self, invitation: str) -> None:
        super().__init__(invitation)
        self.sweep: Sweep | None = None
        self.outcomes: Outcomes = {}
        self._plane: Plane | None = None
        self.heat, self.curve, self.legend = HeatMap("Trials"), SweepCurve("Scores"), Legend()
        self.heat.picked.connect(self._adopt)

    def begin(self, sweep: Sweep, snapshot: Snapshot) -> Job:
        self.sweep, self._plane = sweep, snapshot.plane
        self.heat.select(None)
        self.show_result({})
        return gather(sweep.trials)

    def show_trials(self, outcomes: Outcomes, best: int | None) -> None:
        assert self.sweep is not None
        assert self._plane is not None
        self.outcomes = outcomes
        show_heat(self.heat, self.sweep, outcomes, self._plane, best)

    def describe(self, cell: int) -> str:
        assert self.sweep is not None
        settings = self.sweep.settings[cell * self.sweep.seeds]
        experiment = self.sweep.setup.experiment
        return ", ".join(
            f"{key_title(experiment, key)} {spelled(settings[key])}" for key in self.sweep.values
        )

    def _adopt(self, index: int) -> None:
        if self.sweep and (cell := self.sweep.cells(self.outcomes)[index]).outcomes:
            trial = self.sweep.trials[cell.typical]
            self.heat.select(index)
            # Training is repeatable, so the workers need not send every trial's weights back.
            self.adopted.emit(lambda progress: trial.train(progress)[0], self.describe(index))


class SweepView(SweepingView):
    """Try many values of one setting or two, on all the cores."""

    def __init__(self) -> None:
        super().__init__(
            "Each combination is trained from the start. Test rows are never looked at."
        )
        self.across = Vary("Across", "training.learning_rate")
        self.down = Vary("Down", "", is_optional=True)
        self.seeds = Choice(
            "Seeds",
            "Train each so many times, from other starting weights.",
            options={n: counted(n, "seed") for n in (1, 2, 3, 5, 10)},
        )
        self.seeds.setFixedWidth(84)
        self.seeds.show_value(3)
        self.start_button.setFixedWidth(84)
        for vary in (self.across, self.down):
            vary.entered.connect(self.start)
        self._chart = holder(column(self.legend, self.curve, spacing=0))
        controls = row(self.across, self.seeds), row(self.down, self.start_button)
        self.setLayout(
            column(
                *controls,
                self.progress,
                grow(self.heat, 2),
                grow(self._chart, 3),
                self.message,
                spacing=3,
            )
        )

    def show_run(self, run: Run) -> None:
        super().show_run(run)
        for vary in (self.across, self.down):
            vary.show_setup(run.setup)

    def plan(self, snapshot: Snapshot) -> Job:
        if self.across.choice.value == self.down.choice.value:
            raise InputError("Choose two different settings, or Nothing for Down.")
        values = self.down.values | self.across.values
        if math.prod(map(len, values.values())) > _MOST_CELLS:
            raise InputError(f"The map has room for {_MOST_CELLS} combinations. List fewer values.")
        seeds = 1 if "seed" in values else self.seeds.value
        return self.begin(
            Sweep.plan(snapshot.run.setup, values, seeds, snapshot.plane.axes), snapshot
        )

    def clear(self) -> None:
        self.heat.show_items(())
        self._chart.hide()

    def show_result(self, result: Outcomes) -> None:
        assert self.sweep is not None
        sweep, dataset, best = self.sweep, self.sweep.setup.dataset, self.sweep.best(result)
        self.show_trials(result, best)
        self._chart.setVisible(len(sweep.values) == 1)
        if len(sweep.values) == 1:
            ((key, values),) = sweep.values.items()
            if not result:
                title = key_title(sweep.setup.experiment, key)
                self.curve.name_axis("bottom", title, list(map(spelled, values)))
                self.curve.name_axis("left", METRIC_TITLES[sweep.metric])
            self.legend.show_entries(part_key(dataset))
            floor = -1 if sweep.metric == "r2" else -math.inf
            self.curve.show_cells(sweep.cells(result), sweep.metric, lambda v: v.clip(min=floor))
            self.curve.mark(best)
        done = f"{len(result):,} of {len(sweep.trials):,} trials."
        advice = "" if best is None else f" Best: {self.describe(best)}. Click one to take it."
        self.message.setText(f"{judged_title(dataset, sweep.metric)} in {done}{advice}")
