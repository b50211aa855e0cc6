"""A forecast's answers for the window: for a file, for a typed window, and beyond its data."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from engine.common.progress import Progress
from engine.models.predictor import Predictor
from engine.predicting.outlook import Outlook
from engine.predicting.rows import Prediction
from engine.predicting.series import with_band
from engine.training.run import Run

if TYPE_CHECKING:  # It loads Polars, so it is imported when it is first used.
    from engine.predicting.files import PredictedFile


def forecast_table(
    source: Run | Predictor, path: Path | None, share: float, progress: Progress
) -> "PredictedFile":
    """For a file's rows, or with no file, for the steps as far as the horizon."""
    from engine.predicting.files import forecast_file
    from engine.predicting.future_file import future_file

    outlook = Outlook.shared(source)
    if path:
        return forecast_file(outlook, path, None, share, progress)
    steps = source.experiment.data.horizon or 1
    return future_file(outlook.model.signature, outlook.future(steps, share, progress))


def forecast_row(source: Run | Predictor, typed: Mapping[str, str], share: float) -> Prediction:
    from engine.predicting.files import predict_row

    outlook = Outlook.shared(source)
    prediction = predict_row(outlook.model, typed)
    return with_band(outlook, prediction, share) if share else prediction
