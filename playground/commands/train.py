import json
import signal
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from engine.analysis.diagnosis import diagnose
from engine.analysis.judging import baseline
from engine.data.split import PART_NAMES
from engine.errors import InputError, naming
from engine.files.saved_run import RUN_SUFFIX, Work, save_run
from engine.training.divergence import explain_divergence
from engine.training.run import Run
from engine.training.stopping import REASONS, explain_stop
from engine.training.trainer import Trainer
from engine.words import counted, listed
from engine.workers import usable_cores
from playground.commands.console import INTERRUPTED, figure, notify, progress_bar
from playground.commands.overrides import json_option, takes_run

_EXIT_STATUS = {"diverged": 3, "interrupted": INTERRUPTED}


def _check_output(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Before training, so that a slip of the finger does not cost the result."""
    if path is not None:
        with naming(path):
            if path.suffix.lower() != RUN_SUFFIX or path.is_dir():
                raise InputError(f"a saved run must be a file whose name ends in {RUN_SUFFIX}.")
            if not path.parent.is_dir():
                raise InputError(f"there is no folder {path.parent}.")
    return path


@click.command()
@takes_run
@click.option(
    "-o", "--output", metavar="RUN.nnp", type=Path, callback=_check_output, help="Save the run."
)
@json_option
def train(work: Work, output: Path | None, as_json: bool) -> None:
    """Train with no window, and print the scores. A saved run trains so many more epochs."""
    run, stopped, seconds = _train(work.run)
    if stopped == "diverged":
        notify(explain_divergence(run).message)
    elif stopped in REASONS:
        notify(explain_stop(run, stopped))
    if diagnosis := stopped != "diverged" and diagnose(run):
        notify(diagnosis.text)
    if output:
        save_run(run, output, work.pins, work.bookmark)
    report = _report(run, stopped, seconds)
    click.echo(json.dumps(report, allow_nan=False) if as_json else _as_text(report, run))
    sys.exit(_EXIT_STATUS.get(stopped, 0))


def _train(run: Run) -> tuple[Run, str, float]:
    """The trained run, why training stopped, and the seconds that it took."""
    training, trainer = run.experiment.training, Trainer(run, usable_cores())
    missing = [kernel for kernel in trainer.kernels() if not kernel.is_compiled]
    with progress_bar("Compiling, this once") as progress:
        for done, kernel in enumerate(missing):
            progress(done / len(missing))
            kernel.link()
    trainer.advance(0)

    interrupted = threading.Event()
    usual_handler = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    first_step = trainer.step
    last_epoch = trainer.epoch + training.epochs
    began = time.perf_counter()
    with progress_bar("Training") as progress:
        while trainer.epoch < last_epoch and not trainer.stopped and not interrupted.is_set():
            trainer.advance_for(0.05, last_epoch=last_epoch)
            progress((trainer.step - first_step) / (training.epochs * trainer.batches_per_epoch))
    seconds = time.perf_counter() - began
    signal.signal(signal.SIGINT, usual_handler)

    # The run's preset should give this run again, so it counts the earlier epochs too.
    experiment = run.experiment.changed(training=training.changed(epochs=last_epoch))
    run = replace(trainer.run(), setup=replace(run.setup, experiment=experiment))
    stopped = "epochs" if trainer.epoch == last_epoch else "interrupted"
    return run, trainer.stopped or stopped, seconds


def _report(run: Run, stopped: str, seconds: float) -> dict[str, Any]:
    dataset, targets = run.dataset, run.dataset.targets.names
    return {
        "task": dataset.task,
        "target": targets[0] if len(targets) == 1 else list(targets),
        "inputs": list(dataset.input_names),
        "rows": {name: len(dataset.rows(part)) for part, name in enumerate(PART_NAMES)},
        "parameters": run.setup.architecture.parameters,
        "epochs": run.state.counters.epoch,
        "stopped": stopped,
        "seconds": round(seconds, 4),
        **run.final_scores(),
    }


def _as_text(report: dict[str, Any], run: Run) -> str:
    lines = [
        f"Predicting {listed(run.dataset.targets.names)} ({report['task']}) "
        f"from {listed(report['inputs'])}.",
        f"{counted(report['parameters'], 'parameter')}, {counted(report['epochs'], 'epoch')} "
        f"in {report['seconds']:.2f} s. Scores use {run.describe_weights()}.",
        "",
        f"{'':10}{'rows':>9}" + "".join(f"{name:>12}" for name in report["train"]),
    ]
    for part in PART_NAMES:
        if report[part]:
            cells = "".join(map(figure, report[part].values()))
            lines.append(f"{part:10}{report['rows'][part]:9,}{cells}")
    judged = run.dataset.judged_part
    trivial = baseline(run.dataset, run.dataset.rows(judged))
    if trivial.score is not None:
        score = f"{PART_NAMES[judged]} {run.dataset.metric} {trivial.score:.4f}"
        lines += ["", f"{trivial.baseline_title} would give {score}."]
    return "\n".join(lines)
