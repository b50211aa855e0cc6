"""The steps beyond a forecast's data, as a table to show or to save."""

import numpy as np
import polars as pl

from engine.data.signature import Signature
from engine.predicting.files import PredictedFile
from engine.predicting.outlook import Future
from engine.predicting.rows import Prediction


def future_file(signature: Signature, future: Future) -> PredictedFile:
    """Its own columns are the group, if there is one, and the time."""
    framing, columns = future.panel.framing, {}
    if framing.group:
        columns[framing.group] = pl.Series(framing.names).gather(future.series)
    moments, places = np.unique(future.moments, return_inverse=True)
    times = pl.Series([framing.calendar.spell(each) for each in moments.tolist()])
    title = framing.time.title or "step"
    columns["row" if title == framing.group else title] = times.gather(places)
    prediction = Prediction(signature, future.answers, future.notices, future.bounds)
    return PredictedFile(list(columns), pl.DataFrame(columns), prediction)
