"""Writing a lesson from the settings that are on screen."""

from dataclasses import replace

from engine.common.errors import InputError
from engine.experiments.experiment import Experiment
from engine.experiments.keys import Changes, changes_between
from engine.experiments.lesson_steps import MAX_STEPS, LessonStep
from engine.teaching.bookmark import Bookmark
from engine.teaching.lesson import check_steps, last_set_up, set_up
from engine.training.setup import Setup


def changes_on_screen(bookmark: Bookmark | None, shown: Setup) -> Changes:
    """Since the open step was set up."""
    if bookmark is None:
        return {}
    given = set_up(bookmark.lesson, bookmark.step)
    if shown.experiment.data.file not in (None, given.data.file):
        raise InputError("A lesson can read only the data file that it starts with.")
    if given.data == shown.experiment.data:  # What its method filled in is no change.
        given = Setup(given, shown.dataset).experiment
    return changes_between(given, shown.experiment)


def with_step_added(bookmark: Bookmark | None, shown: Setup, step: LessonStep) -> Bookmark:
    """After the open step. The first starts a lesson from the settings on screen."""
    if bookmark is None:
        training = shown.experiment.training.changed(keep="last")
        start = replace(shown, experiment=shown.experiment.changed(training=training))
        return _with_steps(Bookmark(start), [step], 0)
    steps, after = list(bookmark.lesson.steps), bookmark.step + 1
    if len(steps) == MAX_STEPS:
        raise InputError(f"A lesson has {MAX_STEPS} steps at most.")
    return _with_steps(bookmark, [*steps[:after], step, *steps[after:]], after)


def with_step_replaced(bookmark: Bookmark, step: LessonStep) -> Bookmark:
    steps = list(bookmark.lesson.steps)
    steps[bookmark.step] = step
    return _with_steps(bookmark, steps, bookmark.step)


def with_step_removed(bookmark: Bookmark) -> Bookmark:
    """The next step takes over its changes, as it was written on top of them."""
    steps, index = list(bookmark.lesson.steps), bookmark.step
    if len(steps) == 1:
        raise InputError("This is the only step. To be rid of it, leave the lesson.")
    gone = steps.pop(index)
    if gone.set and index < len(steps):
        steps[index] = steps[index].changed(set=gone.set | (steps[index].set or {}))
    return replace(_with_steps(bookmark, steps, max(index - 1, 0)), set_up_for=None)


def _with_steps(bookmark: Bookmark, steps: list[LessonStep], index: int) -> Bookmark:
    lesson: Experiment = bookmark.lesson.changed(steps=tuple(steps))
    check_steps(lesson)
    start = replace(bookmark.start, experiment=lesson)
    needs_title = bookmark.needs_title or not bookmark.lesson.steps
    return Bookmark(start, index, last_set_up(lesson, index), True, needs_title)
