"""Training a lesson's steps, to see that its claims come true and its goals can be reached."""

from collections.abc import Iterator

from engine.common.errors import InputError
from engine.common.progress import Progress, no_progress
from engine.common.words import spelled
from engine.experiments.experiment import Experiment
from engine.experiments.keys import Changes, with_changes
from engine.experiments.tabs import TAB_CONTROLS
from engine.teaching.formulas import formula_fault, split_formulas
from engine.teaching.lesson import Challenge, Finding, carried_on, findings, set_up
from engine.teaching.locks import check_locks
from engine.teaching.views import VIEWS, View, has_tab
from engine.training.fitting import fitted
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.trainer import Trainer

SEEDS, NEEDED = 5, 4

_MOMENTS = 10


def check_lesson(
    base: Experiment, progress: Progress = no_progress, seeds: int = SEEDS
) -> Iterator[str]:
    """The lesson's faults. Claims and goals must hold for its own seed and for most others."""
    moments = _Moments()
    for index, step in enumerate(base.steps):
        moments = _Moments() if step.set is not None else moments
        yield from (f"Step {index + 1}: {each}." for each in _obstacles(base, index))
        faults: dict[str, list[int]] = {}
        examples: dict[str, str] = {}
        for seed in range(seeds if step.goal or step.claim else 0):
            progress((index + seed / seeds) / len(base.steps))
            for fault, found in _faults(set_up(base, index), index, seed, moments):
                faults.setdefault(fault, []).append(seed)
                figures = ", ".join(f"{each.name} is {spelled(each.found)}" for each in found)
                examples.setdefault(fault, figures)
        for fault, failed in faults.items():
            if 0 in failed or len(failed) > SEEDS - NEEDED:
                count = f"{len(failed)} of {seeds} seeds"
                yield f"Step {index + 1}: {fault} with {count} ({examples[fault]})."


class _Moments:
    """Steps that carry on with one run share its training."""

    def __init__(self) -> None:
        self._known: list[tuple[Experiment, list[Run]]] = []

    def __call__(self, given: Experiment, changes: Changes) -> list[Run]:
        experiment = with_changes(given, changes)
        if not (runs := next((runs for e, runs in self._known if e == experiment), None)):
            self._known.append((experiment, runs := _moments(experiment)))
        return runs


def _obstacles(base: Experiment, index: int) -> Iterator[str]:
    """What a student could not see or do, however the training goes."""
    step, given = base.steps[index], set_up(base, index)
    yield from filter(None, map(formula_fault, split_formulas(step.text, "")[1]))
    if step.point and given.controls.hides(step.point):
        yield f"it points at {step.point}, which is hidden"
    view, pointed_tab = VIEWS[step.view or View.NETWORK.id], TAB_CONTROLS.get(step.point or "")
    if step.view or pointed_tab:
        setup = Setup.load(carried_on(base, index)[0])
        if not view.applies_to(setup):
            yield f"this experiment has no view {view.id}"
        if pointed_tab and not has_tab(setup, pointed_tab):
            yield f"this experiment has no view {pointed_tab.title}"
    if any(given.controls.locks(name) for name, tab in TAB_CONTROLS.items() if tab is view.tab):
        yield f"its view is on the {view.tab.title} tab, which is hidden or locked"
    if (
        step.walk
        and next((e.view for e in base.steps[index::-1] if e.view), "") != View.BACKPROP.id
    ):
        yield f"it walks through backpropagation, but its view is not {View.BACKPROP.id}"
    if step.goal:
        try:
            check_locks(given, with_changes(given, step.goal.solution))
        except InputError as error:
            yield f"the solution needs a hidden or locked control. {error}".removesuffix(".")


def _faults(
    given: Experiment, index: int, seed: int, moments: _Moments
) -> Iterator[tuple[str, list[Finding]]]:
    step, given = given.steps[index], given.changed(seed=given.seed + seed)
    untouched = moments(given, {}) if step.claim or (step.goal and step.goal.solution) else []
    if step.claim and not _holds(found := findings(step.claim, untouched[-1])):
        yield "the claim fails", found
    if step.goal:
        challenge, solved = Challenge(step.goal, given), moments(given, step.goal.solution)
        for run in untouched if step.goal.solution else solved[:1]:
            if _holds(found := challenge.findings(run)):
                yield "the goal is met with nothing done", found
                break
        if not _holds(found := challenge.findings(solved[-1])):
            missing = "the goal has no solution, and training alone misses it"
            yield "the solution misses the goal" if step.goal.solution else missing, found


def _holds(found: list[Finding]) -> bool:
    return all(each.holds for each in found)


def _moments(experiment: Experiment) -> list[Run]:
    """Runs at even intervals through training, with the weights that the window would show."""
    start = fitted(Run.start(Setup.load(experiment)))
    if start.fit:
        return [start]
    trainer, runs = Trainer(start), []
    for moment in range(_MOMENTS + 1):
        if not trainer.stopped:
            trainer.advance(last_epoch=start.experiment.training.epochs * moment // _MOMENTS)
            runs.append(trainer.run())
    return [*(run.showing("last") for run in runs[:-1]), runs[-1]]
