"""Carrying a setup over to a data file that has the same columns, such as next month's."""

from pathlib import Path

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.settings import Data
from engine.data.table import Table
from engine.experiments.experiment import Experiment
from engine.files.preset import outside_files
from engine.training.run import Run
from engine.training.setup import Setup


def kept_settings(run: Run, path: Path) -> Data | None:
    """The run's data settings, for this file. None unless it is the user's own work on a table."""
    if not run.experiment.data.file or run.experiment.steps or run.dataset.problem.text:
        return None
    experiment = run.setup.spelled_out()
    test = experiment.data.test_file
    # Choosing a file allows reading beside it, but not wherever a stranger's run may point.
    is_beside = test not in outside_files(experiment, path.parent)
    keeps_test = test and is_beside and Path(test) != path and Path(test).exists()
    return experiment.data.changed(file=str(path), test_file=test if keeps_test else None)


def has_same_columns(run: Run, table: Table) -> bool:
    """Whether the names agree, in any order, and those in use still hold numbers or text."""
    old = run.dataset.source
    if names := old.provenance.columns:
        agrees = set(names) == set(table.names)
    else:  # A run of format 1 knows only the columns that it uses, and how many there were.
        agrees = old.format.width == table.format.width
    return agrees and all(
        each.name in table and (each.labels is None) == (table[each.name].labels is None)
        for each in run.dataset.used_source.columns
    )


def with_kept_setup(run: Run, suggested: Experiment, dataset: Dataset) -> Run | None:
    """A new run with this one's network and training. None if they do not suit the new data."""
    old, known = run.experiment, run.dataset
    if (dataset.targets.names, dataset.task) != (known.targets.names, known.task):
        return None
    title = old.title if old.data.file == suggested.data.file else suggested.title
    try:
        experiment = suggested.changed(
            title=title,
            seed=old.seed,
            layers=old.layers,
            output=old.output,
            training=old.training,
            method=old.method,
            decision=old.decision,
        )
        return Run.start(Setup(experiment, dataset))
    except InputError:
        return None
