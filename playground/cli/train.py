import json
import secrets
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from engine.analysis.diagnosis import diagnose
from engine.analysis.judging import baseline
from engine.common.atomic import stamp_of
from engine.common.errors import InputError
from engine.common.words import counted, listed
from engine.common.workers import usable_cores
from engine.data.dataset import Dataset
from engine.data.split import PART_NAMES, TRAIN
from engine.files.outputs import Kind
from engine.files.saved_run import Work, save_run
from engine.files.suffixes import RUN_SUFFIX
from engine.training.divergence import explain_divergence
from engine.training.run import Run
from engine.training.stopping import REASONS, explain_stop
from engine.training.trainer import Trainer
from playground.cli.console import figure, notify, progress_bar
from playground.cli.horizon import horizon_lines, horizon_report
from playground.cli.options import check_outputs, force_option, json_option, refusal_to_replace
from playground.cli.overrides import Request, takes_run
from playground.common.signals import stop_signals
from playground.files.exporting import data_files

_DIVERGED = 3  # the exit status


@click.command()
@takes_run
@click.option("-o", "--output", metavar="RUN.nnp", type=Path, help="Save the run.")
@force_option
@json_option
def train(request: Request, output: Path | None, force: bool, as_json: bool) -> None:
    """Train with no window, and print the scores. A saved run trains on from where it is."""
    destination = output and _Destination(output, request, force=force)
    trainer, epochs = _prepare(request)
    with _caught_signals() as signals:
        run, stopped, seconds = _train(trainer, epochs, signals)
        # Saving comes first, as the terminal may be gone. If it fails, the scores still follow.
        failure = destination.save(replace(request.work, run=run)) if destination else None
    if stopped == "diverged":
        notify(explain_divergence(run).message)
    elif stopped in REASONS:
        notify(explain_stop(run, stopped))
    if diagnosis := stopped != "diverged" and diagnose(run):
        notify(diagnosis.text)
    report = _report(run, stopped, seconds)
    with suppress(OSError) if signals else nullcontext():
        click.echo(json.dumps(report, allow_nan=False) if as_json else _as_text(report, run))
    if failure:
        raise failure
    sys.exit(_DIVERGED if stopped == "diverged" else 128 + signals[0] if signals else 0)


class _Destination:
    """Checked before training, so that a slip of the finger does not cost the result."""

    def __init__(self, path: Path, request: Request, *, force: bool) -> None:
        if path.suffix.lower() != RUN_SUFFIX or path.is_dir():
            raise InputError(
                f"{path.name}: a saved run must be a file whose name ends in {RUN_SUFFIX}."
            )
        check_outputs({path: Kind.RUN}, data_files(request.work.run), force=force)
        is_source = bool(request.saved_run and path.exists() and path.samefile(request.saved_run))
        if is_source and request.starts_again and not force:
            raise refusal_to_replace(path, "its trained weights would be lost.")
        self._path, self._force = path, force
        self._stamp = request.work.stamp if is_source else stamp_of(path)

    def save(self, work: Work) -> InputError | None:
        """If it cannot go where it should, it goes somewhere else, and the error says where."""
        try:
            if not self._force and stamp_of(self._path) not in (None, self._stamp):
                raise InputError(f"{self._path.name}: another program has written it meanwhile.")
            save_run(work.run, self._path, work.pins, work.bookmark)
        except InputError as error:
            name = f"{self._path.stem[:100]}-{secrets.token_hex(3)}{RUN_SUFFIX}"
            for spare in (self._path.with_name(name), Path(tempfile.gettempdir(), name)):
                with suppress(InputError):
                    save_run(work.run, spare, work.pins, work.bookmark)
                    return InputError(f"{error} The run is in {spare} instead.")
            return error
        return None


@contextmanager
def _caught_signals() -> Iterator[list[int]]:
    """Meanwhile, a request to stop is only noted."""
    caught: list[int] = []
    usual = {n: signal.signal(n, lambda number, _: caught.append(number)) for n in stop_signals()}
    try:
        yield caught
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


def _prepare(request: Request) -> tuple[Trainer, int]:
    """A trainer that is ready to go, and how many more epochs it is to do."""
    run = request.work.run
    planned, done = run.experiment.training.epochs, run.state.counters.epoch
    if "training.epochs" in request.changes or not run.has_trained:
        epochs, asked = planned, planned or run.state.epochs_asked
    else:  # Finish what was broken off, or else do as much again as last time.
        asked = run.state.epochs_asked or planned
        epochs = planned - done if done < planned else asked
    # The run's preset should give this run again, so it counts the earlier epochs too.
    experiment = run.experiment.changed(
        training=run.experiment.training.changed(epochs=done + epochs)
    )
    run = Run(replace(run.setup, experiment=experiment), replace(run.state, epochs_asked=asked))
    trainer = Trainer(run, usable_cores())
    missing = [kernel for kernel in trainer.kernels() if not kernel.is_compiled]
    with progress_bar("Compiling, this once") as progress:
        for count, kernel in enumerate(missing):
            progress(count / len(missing))
            kernel.link()
    trainer.advance(0)
    return trainer, epochs


def _train(trainer: Trainer, epochs: int, signals: list[int]) -> tuple[Run, str, float]:
    """The trained run, why training stopped, and the seconds that it took."""
    last_epoch, began = trainer.epoch + epochs, time.perf_counter()
    with progress_bar("Training") as progress:
        for share in trainer.slices(last_epoch):
            if signals:
                break
            progress(share)
    seconds = time.perf_counter() - began
    stopped = "epochs" if trainer.epoch == last_epoch else "interrupted"
    return trainer.run(), trainer.stopped or stopped, seconds


def _report(run: Run, stopped: str, seconds: float) -> dict[str, Any]:
    dataset, targets = run.dataset, run.dataset.targets.names
    return {
        "task": dataset.task.name,
        "target": targets[0] if len(targets) == 1 else list(targets),
        "inputs": list(dataset.input_names),
        "rows": {name: len(dataset.rows(part)) for part, name in enumerate(PART_NAMES)},
        "split_by": dataset.split.rule.by,
        "parameters": run.setup.architecture.parameters,
        "epochs": run.state.counters.epoch,
        "stopped": stopped,
        "seconds": round(seconds, 4),
        **run.final_scores(),
        "baseline": {name: _baseline(dataset, part) for part, name in enumerate(PART_NAMES)},
        **horizon_report(dataset),
    }


def _baseline(dataset: Dataset, part: int) -> dict[str, float | None] | None:
    if not len(rows := dataset.rows(part)):
        return None
    trivial = baseline(dataset, rows)
    return {dataset.metric: trivial.score} | (
        {} if dataset.has_classes else {"rmse": trivial.rmse(None)}
    )


def _inputs(dataset: Dataset) -> str:
    if (problem := dataset.problem).series:
        return f"the last {counted(problem.window, 'step')} of {listed(problem.channels)}"
    if backbone := dataset.inputs.backbone:
        return f"{backbone.title}'s {backbone.features} features of each photo"
    return listed(dataset.input_names)


def _as_text(report: dict[str, Any], run: Run) -> str:
    headings = [run.setup.head.loss_name if n == "loss" else n for n in report["train"]]
    lines = [
        f"Predicting {listed(run.dataset.targets.names)} ({report['task']}) "
        f"from {_inputs(run.dataset)}.",
        f"{counted(report['parameters'], 'parameter')}, {counted(report['epochs'], 'epoch')} "
        f"in {report['seconds']:.2f} s. Scores use {run.describe_weights()}.",
        "",
        f"{'':10}{'rows':>9}" + "".join(f"{name:>12}" for name in headings),
    ]
    rule = run.dataset.split.rule
    for part, name in enumerate(PART_NAMES):
        if report[name]:
            cells = "".join(map(figure, report[name].values()))
            meaning = "" if part == TRAIN else f"  {rule.measures(part)}"
            lines.append(f"{name:10}{report['rows'][name]:9,}{cells}{meaning}")
    judged = run.dataset.judged_part
    trivial = baseline(run.dataset, run.dataset.rows(judged))
    if "horizon" in report:
        lines += horizon_lines(run.dataset, report)
    elif trivial.score is not None:
        score = f"{PART_NAMES[judged]} {run.dataset.metric} {trivial.score:.4f}"
        lines += ["", f"{trivial.baseline_title} would give {score}."]
    lines += [
        f"For scores on {rule.held_out(other)}, add --set data.split_by={other}."
        for other in rule.others
    ]
    return "\n".join(lines)
