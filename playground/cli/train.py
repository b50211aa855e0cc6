import functools
import json
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from engine.analysis.diagnosis import diagnose
from engine.analysis.judging import baseline
from engine.common.shapes import describe
from engine.common.words import counted, listed
from engine.common.workers import usable_cores
from engine.data.dataset import Dataset
from engine.data.split import PART_NAMES, TRAIN
from engine.heads.generating import GeneratorEnds
from engine.training.divergence import explain_divergence
from engine.training.fitting import FITTED, fitted
from engine.training.generating import BASELINE_TITLE, gaussian_scores
from engine.training.run import Run
from engine.training.stopping import REASONS, explain_stop
from engine.training.trainer import Trainer
from playground.cli.agent_report import agent_report, agent_text
from playground.cli.console import figure, notify, progress_bar
from playground.cli.destination import Destination
from playground.cli.group_report import group_report, group_text
from playground.cli.horizon import horizon_lines, horizon_report
from playground.cli.options import force_option, json_option
from playground.cli.overrides import Request, takes_run
from playground.common.signals import stop_signals

_DIVERGED = 3  # the exit status
_OWN_REPORTS = {"actions": (agent_report, agent_text), "groups": (group_report, group_text)}

_Work = Callable[[list[int]], tuple[Run, str, float]]  # as `_train`, given the signals


@click.command()
@takes_run
@click.option("-o", "--output", metavar="RUN.nnp", type=Path, help="Save the run.")
@force_option
@json_option
def train(request: Request, output: Path | None, force: bool, as_json: bool) -> None:
    """Train with no window, and print the scores. A saved run trains on from where it is."""
    destination = output and Destination(output, request, force=force)
    work = _prepare(request) if request.work.run.setup.is_live else _fit(request.work.run)
    with _caught_signals() as signals:
        run, stopped, seconds = work(signals)
        # Saving comes first, as the terminal may be gone. If it fails, the scores still follow.
        failure = destination.save(replace(request.work, run=run)) if destination else None
    if stopped == "diverged":
        notify(explain_divergence(run).message)
    elif stopped in REASONS:
        notify(explain_stop(run.setup, run.state.counters.epoch, stopped))
    if diagnosis := stopped != "diverged" and diagnose(run):
        notify(diagnosis.text)
    for caveat in run.model().caveats:
        notify(caveat)
    as_figures, as_text = _OWN_REPORTS.get(run.dataset.task.predicts, (_report, _as_text))
    report = as_figures(run, stopped, seconds)
    with suppress(OSError) if signals else nullcontext():
        click.echo(json.dumps(report, allow_nan=False) if as_json else as_text(report, run))
    if failure:
        raise failure
    sys.exit(_DIVERGED if stopped == "diverged" else 128 + signals[0] if signals else 0)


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


def _fit(run: Run) -> _Work:
    """A fit cannot be saved half done, so it is made at once, while Ctrl-C still ends it."""
    began = time.perf_counter()
    with progress_bar("Fitting") as progress:
        ended = fitted(run, progress), FITTED, time.perf_counter() - began
    return lambda _: ended


def _prepare(request: Request) -> _Work:
    """Make a trainer ready, and settle how many more epochs it is to do."""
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
    return functools.partial(_train, trainer, epochs)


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
    dataset, targets = run.dataset, _targets(run.dataset)
    form = dataset.problem.text
    return {
        "task": dataset.task.name,
        "target": targets[0] if len(targets) == 1 else list(targets),
        "inputs": [form.source or form.column] if form else list(dataset.input_names),
        "rows": {name: len(dataset.rows(part)) for part, name in enumerate(PART_NAMES)},
        "split_by": dataset.split.rule.by,
        "parameters": run.model().parameters,
        "epochs": 0 if run.fit else run.state.counters.epoch,
        "stopped": stopped,
        "seconds": round(seconds, 4),
        **run.final_scores(),
        "baseline": {name: _baseline(dataset, part) for part, name in enumerate(PART_NAMES)},
        **horizon_report(dataset),
        "method": run.experiment.method.kind,
    }


def _baseline(dataset: Dataset, part: int) -> dict[str, float | None] | None:
    if not len(rows := dataset.rows(part)):
        return None
    return (
        dict(gaussian_scores(dataset, part))
        if dataset.targets.samples
        else baseline(dataset, rows).scores
    )


def _targets(dataset: Dataset) -> tuple[str, ...]:
    names_rows = dataset.problem.text or dataset.targets.samples
    return dataset.problem.targets if names_rows else dataset.targets.names


def _inputs(dataset: Dataset) -> str:
    if form := dataset.problem.text:
        known = form.source or f"up to {form.steps:,} earlier {form.tokens}"
        return f"{known}, with {len(form.symbols):,} symbols"
    if (problem := dataset.problem).series:
        return f"the last {counted(problem.window, 'step')} of {listed(problem.channels)}"
    if backbone := dataset.inputs.backbone:
        return f"{backbone.title}'s {backbone.features} features of each photo"
    return listed(dataset.input_names)


def _aim(run: Run) -> str:
    dataset, ends = run.dataset, run.setup.ends
    if not isinstance(ends, GeneratorEnds):
        return (
            f"Predicting {listed(_targets(dataset))} ({dataset.task.name}) from {_inputs(dataset)}."
        )
    made = f"pictures of {describe(dataset.shape)}" if ends.space.is_picture else _inputs(dataset)
    given = f", for each {dataset.class_column}" if ends.space.classes else ""
    return f"Generating {made}{given}, by {ends.method.in_a_sentence}."


def _progress_line(report: dict[str, Any], run: Run) -> str:
    took = f"in {report['seconds']:.2f} s"
    if run.fit:
        final = " Predictions use a final fit on all the rows." if run.final_fit else ""
        return f"Fitted {run.experiment.method.described} {took}.{final}"
    sizes = f"{counted(report['parameters'], 'parameter')}, {counted(report['epochs'], 'epoch')}"
    return f"{sizes} {took}. Scores use {run.describe_weights()}."


def _as_text(report: dict[str, Any], run: Run) -> str:
    headings = [
        run.setup.ends.loss_name if n == "loss" and not run.fit else n for n in report["train"]
    ]
    lines = [
        _aim(run),
        _progress_line(report, run),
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
    score = (report["baseline"][PART_NAMES[judged]] or {}).get(run.dataset.metric)
    if "horizon" in report:
        lines += horizon_lines(run.dataset, report)
    elif score is not None:
        title = BASELINE_TITLE
        if run.setup.predicts:
            title = baseline(run.dataset, run.dataset.rows(judged)).baseline_title
        lines += ["", f"{title} would give {PART_NAMES[judged]} {run.dataset.metric} {score:.4f}."]
    lines += [
        f"For scores on {rule.held_out(other)}, add --set data.split_by={other}."
        for other in rule.others
    ]
    return "\n".join(lines)
