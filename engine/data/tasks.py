"""The tasks: the kinds of question that can be asked of a table."""

import math

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.words import counted
from engine.data import roles
from engine.data.builtin import BUILTIN, GENERATED, LANGUAGE, SHAPES, UNLABELLED
from engine.data.encoding import InputEncoding
from engine.data.problem import Problem
from engine.data.sample_form import SampleForm
from engine.data.series import time_column
from engine.data.series.examples import cut_between_moments, with_profiles
from engine.data.series.framing import Framing
from engine.data.settings import Data, Scaling
from engine.data.split import TEST, TRAIN, Parts, split_in_order
from engine.data.splitting.dealing import Split
from engine.data.table import Column, Table, TaskName
from engine.data.target_encoding import TargetEncoding
from engine.data.task import Names, Settled, Task, check_numbers
from engine.data.text_tasks import Text, Translation
from engine.data.wild import far_out
from engine.data.yes_no import are_yes_or_no, find_pair
from engine.kernels.rows import Rows

_USUAL_WINDOW, _USUAL_VALUES = 24, 10_000_000
_MOST_SIGNALS = 16


class Classification(Task):
    name, title, default_loss, predicts = "classification", "Classes", "cross_entropy", "classes"
    metric, has_intervals = "accuracy", False
    find_leak = staticmethod(roles.against_classes)

    def pose(self, source: Table, targets: Names, data: Data) -> Problem:
        is_yes_or_no = len(targets) > 1 or (source[targets[0]].is_tick and not data.labels)
        pairs = tuple(find_pair(source, name, data.labels) for name in targets if is_yes_or_no)
        return Problem(task=self.name, targets=targets, pairs=pairs)

    def class_column(self, table: Table, targets: Names) -> str:
        return targets[0]

    def signals(self, train: Table, targets: Names) -> Numbers:
        classes, counts = np.unique(values := train[targets[0]].values, return_counts=True)
        commonest = classes[
            np.argsort(-counts, kind="stable")[: 1 if len(classes) == 2 else _MOST_SIGNALS]
        ]
        return np.asarray(values[:, None] == commonest, float)

    def fit_targets(
        self, problem: Problem, table: Table, train: Table, inputs: InputEncoding, data: Data
    ) -> TargetEncoding:
        return TargetEncoding.of_classes(table[problem.targets[0]], data.labels)


class MultiLabel(Classification):
    """Classification of several targets at once, each with two classes."""

    head_family = "labels"

    def class_column(self, table: Table, targets: Names) -> str:
        """The target with the rarest class, which a part would most easily miss."""
        shares = (float(table[name].values.mean()) for name in targets)
        return targets[int(np.argmin([min(share, 1 - share) or 1 for share in shares]))]

    def signals(self, train: Table, targets: Names) -> Numbers:
        return np.column_stack([train[name].values for name in targets[:_MOST_SIGNALS]])

    def fit_targets(
        self, problem: Problem, table: Table, train: Table, inputs: InputEncoding, data: Data
    ) -> TargetEncoding:
        pairs = [table[name].labels for name in problem.targets]
        return TargetEncoding.parse({"names": problem.targets, "pairs": pairs})


class Forecast(Task):
    """Each row is a window of the past of the targets, and of any other inputs."""

    name, title, shares_columns = "forecast", "Forecast", True

    def pose(self, source: Table, targets: Names, data: Data) -> Problem:
        is_plain = data.coding_in_use == "plain"
        inputs = (n for n in data.inputs or () if is_plain or n not in (data.group, data.time))
        series = tuple(dict.fromkeys((*targets, *inputs)))
        check_numbers(source, targets)
        if worded := [name for name in series if source[name].labels]:
            raise InputError(
                f"“{worded[0]}” holds text, and a forecast sees only numbers. Write it as numbers, "
                "leave it out of the inputs, or make it the group if it names the series."
            )
        source.check_usable(series)
        problem = Problem(task=self.name, targets=targets, series=series, horizon=data.horizon)
        if is_plain:
            if data.group:
                raise InputError(
                    "The plain coding takes the rows as one series. For data.group, set "
                    "data.coding to careful or rich."
                )
            time = source[data.time].name if data.time else time_column(source)
            window = data.window or _usual_window(len(source))
            return problem.changed(window=window, time="" if time in targets else time)
        framing = Framing.find(source, series, data)
        problem = problem.changed(
            framing=framing, time=framing.time.main, horizon=data.horizon or 1
        )
        panel = problem.panel(source)
        lengths = np.bincount(panel.series[panel.is_known], minlength=1)
        length = int(np.median(lengths))
        week = framing.calendar.week
        is_affordable = 8 * week < length and week * len(source) <= _USUAL_VALUES
        window = week if is_affordable and _USUAL_WINDOW < week <= 168 else _usual_window(length)
        return problem.changed(window=data.window or window)


class FramedForecast(Forecast):
    """A forecast on a calendar, of one series or several, each on its own scale."""

    head_family = "departures"

    def settle(
        self, problem: Problem, source: Table, rows: Rows, parts: Parts, data: Data
    ) -> Settled:
        panel = problem.panel(source)
        entries = panel.entries_at(rows)
        parts = cut_between_moments(parts, panel.moments[entries], rows < source.open_rows)
        framing = with_profiles(panel, entries[parts == TRAIN], problem.window, data)
        problem = problem.changed(framing=framing)
        lacking = int(np.sum(~source.has_values(problem.targets)[panel.rows]))
        notices = [*panel.notices(source, problem.series)]
        if len(rows) < (windows := len(panel.learnable(problem.window))):
            notices.append(
                f"Took {len(rows):,} of the {windows:,} windows, as they overlap so much."
            )
        return Settled(problem, problem.usable(source)[0], parts, lacking, tuple(notices))


class Unsupervised(Task):
    """What the tasks share that learn the rows themselves."""

    is_supervised = has_intervals = False
    shares_columns = needs_plain_inputs = True

    def choose_targets(self, source: Table, data: Data) -> Names:
        """The column, if any, that names what each row is, and so is not learnt with the rest."""
        if data.targets:
            return data.targets[:1]
        numbers = sum(column.labels is None for column in source.columns)
        guess = roles.default_targets(source)
        is_pixel = data.shape and numbers == math.prod(data.shape) and not source[guess[0]].labels
        if is_pixel or set(guess) & set(data.inputs or ()):
            return ()
        return guess if source.targets or roles.are_classes([source[guess[0]]]) else ()

    def pose(self, source: Table, targets: Names, data: Data) -> Problem:
        return Problem(task=self.name, targets=targets)

    def class_column(self, table: Table, targets: Names) -> str:
        return targets[0] if targets and roles.are_classes([table[n] for n in targets]) else ""

    def fit_targets(
        self, problem: Problem, table: Table, train: Table, inputs: InputEncoding, data: Data
    ) -> TargetEncoding:
        return TargetEncoding.of_inputs(inputs)


class Reconstruction(Unsupervised):
    name, title, predicts, code_width = "reconstruction", "Reconstruct", "inputs", 2
    activity = "reconstructs its inputs"


class Generation(Unsupervised):
    """Making more rows like these. A column of classes, if there is one, can be asked for."""

    name, title, predicts, metric = "generation", "Generate", "samples", "quality"
    activity, maps_rows = "generates rows", True

    def choose_targets(self, source: Table, data: Data) -> Names:
        """A target that is not classes is generated like any other column of a table."""
        targets = super().choose_targets(source, data)
        source.check_usable(targets)
        is_apart = self.class_column(source, targets) or data.shape or source.shape
        return targets if is_apart else ()

    def scaling(self, data: Data) -> Scaling:
        """Pictures run from −1 to 1, as is usual for them, and as a tanh can give."""
        return "range" if data.scaling == "standard" else data.scaling

    def fit_targets(
        self, problem: Problem, table: Table, train: Table, inputs: InputEncoding, data: Data
    ) -> TargetEncoding:
        encoding = TargetEncoding.of_inputs(inputs)
        is_drawn = data.x or data.builtin in GENERATED | SHAPES
        form = SampleForm.of(train, encoding.names, is_picture=encoding.are_alike)
        form = form.without_limits() if is_drawn else form
        if label := self.class_column(table, problem.targets):
            classes = data.labels or train[label].distinct_labels()
            found = train[label].indices_in(classes)
            counts = [int(np.sum(found == number)) for number in range(len(classes))]
            form = form.changed(label=label, classes=classes, counts=counts)
        return encoding.changed(samples=form)


class Clustering(Unsupervised):
    """Finding groups and unusual rows. With nothing to predict, no rows need be held out."""

    name, predicts, metric = "clustering", "groups", "silhouette"
    title, activity, maps_rows = "Find groups and unusual rows", "finds groups", True

    def choose_targets(self, source: Table, data: Data) -> Names:
        """A guess must look like a label, and must not cost the rows that lack it."""
        targets = super().choose_targets(source, data)
        if data.targets or data.shape or source.shape or not targets:
            return targets
        label = source[targets[0]]
        is_label = source.targets or label.labels is not None or roles.is_named_as_target(label)
        return (
            targets if is_label and self.class_column(source, targets) and not label.missing else ()
        )

    def advise_on_numbers(
        self, columns: list[Column], wanted: int | None
    ) -> dict[str, roles.Advice]:
        """A column of a few codes would split the rows by itself, whatever the measurements say."""
        advice = super().advise_on_numbers(columns, wanted)
        usable = [column for column in columns if advice[column.name].use]
        codes = [column.name for column in usable if not wanted and roles.are_classes([column])]
        reason = roles.Advice(False, "it has only a few values, which would be the groups")
        return advice | dict.fromkeys(codes if len(usable) - len(codes) >= 2 else (), reason)

    def deal(self, problem: Problem, table: Table, data: Data) -> tuple[Split, Parts]:
        """Rows with a value far beyond the rest are ranked, but shape no scale, map or group."""
        names = data.inputs or [name for name in table.names if name not in problem.targets]
        numbers = [table[name] for name in names if table[name].labels is None]
        is_far = np.zeros(len(table), bool)
        for column in () if data.shape or table.shape else numbers:
            is_far |= far_out(column.values)
        is_far &= is_far.mean() < 0.05
        parts = np.where(is_far | (np.arange(len(table)) >= table.open_rows), TEST, TRAIN)
        notice = (
            f"Set {counted(int(is_far.sum()), 'row')} with a value far beyond the rest aside: "
            "such rows are ranked as unusual, but do not shape the groups."
        )
        return Split(notices=(notice,) * bool(is_far.any())), parts.astype(np.uint8)


class Reinforcement(Unsupervised):
    """Acting in a world. Its table is of typical states, and its parts stand for episodes."""

    name, title, predicts, metric = "reinforcement", "Act", "actions", "return"
    activity = "acts in a world"

    def choose_targets(self, source: Table, data: Data) -> Names:
        return ()

    def pose(self, source: Table, targets: Names, data: Data) -> Problem:
        return Problem(task=self.name, targets=(), environment=data.environment, map=data.map)

    def deal(self, problem: Problem, table: Table, data: Data) -> tuple[Split, Parts]:
        return Split(), split_in_order(len(table), Data().split)


TASKS = {
    task.name: task
    for task in (
        Classification(),
        Task(),
        Forecast(),
        Reconstruction(),
        Text(),
        Translation(),
        Generation(),
        Clustering(),
        Reinforcement(),
    )
}
_MULTI_LABEL, _FRAMED_FORECAST = MultiLabel(), FramedForecast()


def task_of(problem: Problem) -> Task:
    if problem.framing:
        return _FRAMED_FORECAST
    return _MULTI_LABEL if len(problem.pairs) > 1 else TASKS[problem.task]


def pose_problem(source: Table, data: Data) -> Problem:
    """The problem that the settings ask for, with a guess at whatever they leave open."""
    if data.environment:
        data = data.changed(task="reinforcement")
    if data.builtin in LANGUAGE | SHAPES | UNLABELLED and not data.task:
        data = data.changed(task=BUILTIN[data.builtin].task)
    targets = (TASKS[data.task] if data.task else Task()).choose_targets(source, data)
    return TASKS[data.task or _guess_task(source, targets, data)].pose(source, targets, data)


def _guess_task(source: Table, targets: Names, data: Data) -> TaskName:
    """The task that the targets suggest. Numbers with only dates beside them are a forecast."""
    if data.builtin and not data.target:
        return BUILTIN[data.builtin].task
    others = (column for column in source.columns if column.name not in targets)
    stands_alone = not data.inputs and not any(roles.advise_alone(c).use for c in others)
    has_only_time = stands_alone and time_column(source) and not source[targets[0]].labels
    if data.window or data.horizon or has_only_time:
        return "forecast"
    if len(targets) > 1 and data.yes_no_targets != "numbers" and are_yes_or_no(source, targets):
        return "classification"
    if data.coding_in_use != "plain" and _holds_only_series(source, targets, data):
        return "forecast"
    return "classification" if roles.are_classes([source[n] for n in targets]) else "regression"


def _holds_only_series(source: Table, targets: Names, data: Data) -> bool:
    """Whether all that is beside the targets is their dates or years, and the series' names."""
    others = {c.name for c in source.columns if c.name not in targets and roles.advise_alone(c).use}
    columns = [source[name] for name in targets]
    if (
        data.inputs
        or len(others) > 4
        or any(c.labels for c in columns)
        or roles.are_classes(columns)
    ):
        return False
    try:
        framing = Framing.find(source, targets, data)
    except InputError:
        return False
    return framing.calendar.has_dates and others <= set(framing.columns)


def _usual_window(length: int) -> int:
    return max(min(_USUAL_WINDOW, length // 6), 1)
