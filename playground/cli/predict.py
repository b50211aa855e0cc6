import math
from dataclasses import replace
from pathlib import Path

import click

from engine.common.errors import InputError, naming
from engine.data.reading.settings import Reading
from engine.files.outputs import Kind
from engine.files.saved_model import is_model_file, read_model
from engine.files.saved_run import read_run
from engine.models.predictor import Predictor
from engine.predicting.files import forecast_file, predict_file
from engine.predicting.outlook import Outlook
from engine.predicting.saved_columns import parse_results
from engine.predicting.texts import predict_texts
from engine.uncertainty.intervals import Interval, Uncertainty
from playground.cli.changed_data import notify_of_changed_data
from playground.cli.console import notify, progress_bar
from playground.cli.options import (
    check_outputs,
    force_option,
    parse_reading,
    reading_option,
    write_output,
)
from playground.files.exporting import data_files


@click.command()
@click.argument("run_file", metavar="RUN.nnp", type=Path)
@click.argument("file", type=Path)
@click.option("-o", "--output", metavar="OUT.csv", type=Path, help="By default, standard output.")
@click.option(
    "--keep",
    metavar="COLUMN",
    multiple=True,
    help="Write only this column of the file before the results. Repeat it for more.",
)
@click.option(
    "--result",
    "results",
    metavar="RESULT[=NAME]",
    multiple=True,
    help="Write only this result, perhaps under another name, as in prediction=Price. Repeat it "
    "for more.",
)
@click.option(
    "--cut-off",
    metavar="P",
    type=click.FloatRange(0, 1),
    help="Of two classes, predict the second where its probability is above this. By default, "
    "the run's own cut-off.",
)
@click.option(
    "--threshold",
    metavar="P",
    type=click.FloatRange(0, 1),
    default=0.0,
    help='Answer "not sure" where no class is this likely.',
)
@click.option(
    "--interval",
    "share",
    metavar="P",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Add lower and upper, between which the value lies with this probability.",
)
@reading_option
@force_option
def predict(
    run_file: Path,
    file: Path,
    output: Path | None,
    keep: tuple[str, ...],
    results: tuple[str, ...],
    cut_off: float | None,
    threshold: float,
    share: float | None,
    assignments: tuple[str, ...],
    force: bool,
) -> None:
    """Predict for each row of a file, and write the rows out again with their predictions."""
    model = read_model(run_file)
    notify_of_changed_data(run_file)
    if threshold and not model.signature.targets.class_lists:
        raise InputError("--threshold is for classes, and this run predicts numbers.")
    if cut_off is not None:
        model = _with_cut_off(model, cut_off)
    if share != share:
        raise InputError("--interval must be a number between 0 and 1, such as 0.95.")
    if output:
        check_outputs({output: Kind.PREDICTIONS}, [file, run_file, *data_files(model)], force=force)
    reading = parse_reading(assignments)
    if model.signature.problem.text:
        if share or results:
            raise InputError("--interval and --result are not for text.")
        _predict_texts(model, file, reading, keep, output)
        return
    if model.signature.problem.series:
        outlook = Outlook(model if is_model_file(run_file) else read_run(run_file))
        with progress_bar("Forecasting") as progress:
            predicted = forecast_file(outlook, file, reading, share or 0, progress)
    else:
        interval = Interval(_uncertainty(run_file, model), share) if share else None
        with progress_bar("Predicting") as progress:
            predicted = predict_file(model, file, reading, interval, progress)
    if keep:
        with naming(file):
            predicted = predicted.keeping(keep)
    if results:
        predicted = predicted.with_results(parse_results(predicted.prediction, results))
    prediction = predicted.prediction
    for notice in filter(None, (*prediction.notices, prediction.cut_off_notice, predicted.scores)):
        notify(notice)
    write_output(output, predicted.csv(threshold))


def _predict_texts(
    model: Predictor, file: Path, reading: Reading, keep: tuple[str, ...], output: Path | None
) -> None:
    with progress_bar("Predicting") as progress:
        texts = predict_texts(model, file, reading, progress)
    with naming(file):
        texts = texts.keeping(keep) if keep else texts
    for notice in texts.notices:
        notify(notice)
    write_output(output, texts.csv())


def _with_cut_off(model: Predictor, cut_off: float) -> Predictor:
    if len(model.signature.targets.classes) != 2:
        raise InputError("--cut-off is for a run that chooses between two classes of one target.")
    if math.isnan(cut_off):
        raise InputError("--cut-off must be a number between 0 and 1, such as 0.2.")
    decision = model.decision.changed(cut_off=cut_off)
    return replace(model, experiment=model.experiment.changed(decision=decision))


def _uncertainty(run_file: Path, model: Predictor) -> Uncertainty:
    if is_model_file(run_file):
        return Uncertainty.of_model(model)
    return Uncertainty.of_run(read_run(run_file))
