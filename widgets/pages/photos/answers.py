"""What a gallery shows of judged rows, and of a predicted folder."""

import functools
from typing import TYPE_CHECKING

from engine.analysis.judging import Judgement
from engine.common.shapes import Indices
from engine.data.dataset import Dataset
from engine.data.reading.suffixes import FILE_NAMES
from engine.models.model import Model
from widgets.charts.photos import file_picture, row_picture
from widgets.charts.picture_list import Caption
from widgets.pages.photos.gallery import Answered
from widgets.toolkit.wording import class_name, number

if TYPE_CHECKING:
    from engine.predicting.files import PredictedFile


def has_gallery(dataset: Dataset) -> bool:
    """Whether its judged rows are shown as pictures."""
    return dataset.inputs.takes_pictures and dataset.has_classes


def judged_pictures(model: Model, judgement: Judgement, indices: Indices) -> Answered:
    """The judged rows at these indices. They must have classes."""
    dataset, rows = judgement.dataset, judgement.rows[indices].tolist()
    table, classes = dataset.table, judgement.classes
    said, true = judgement.predicted_classes[indices], judgement.actual_classes[indices]
    chances = judgement.chances[indices, said]

    def caption(n: int) -> Caption:
        name = f"row {dataset.row_number(rows[n])}"
        if table.photos:
            name = table.photos[rows[n]].name
        elif FILE_NAMES in table:
            name = table[FILE_NAMES].text(table[FILE_NAMES].values[rows[n]])
        return _caption(classes[said[n]], f"{chances[n]:.0%}", classes[true[n]], name)

    photos = [table.photos[row] for row in rows] if table.photos else []
    return Answered(
        model,
        dataset.inputs,
        len(rows),
        lambda n: row_picture(dataset, rows[n]),
        caption,
        photos,
        said.tolist(),
    )


def predicted_pictures(
    model: Model, predicted: "PredictedFile", threshold: float
) -> Answered | None:
    """None unless image files were read, and each has one answer."""
    table, prediction, truth = predicted.pictures, predicted.prediction, predicted.truth
    signature = prediction.signature
    if table is None or len(signature.targets.names) > 1:
        return None
    classes = signature.targets.classes
    said = prediction.classes().tolist() if classes else []

    def caption(n: int) -> Caption:
        name = predicted.cells[n, 0]
        if not classes:
            return Caption(number(prediction.answers[n, 0], 4), name)
        chance = format(
            prediction.answers[n, said[n]], ".0%" if prediction.are_probabilities else ".2f"
        )
        if prediction.answers[n].max() < threshold:
            return Caption(prediction.labels(threshold, slice(n, n + 1))[0], name)
        true = int(truth[n, 0]) if truth is not None and truth[n, 0] >= 0 else said[n]
        return _caption(classes[said[n]], chance, classes[true], name)

    picture = functools.partial(file_picture, signature, table)
    return Answered(model, signature.inputs, len(table), picture, caption, table.photos, said)


def _caption(said: str, chance: str, true: str, name: str) -> Caption:
    return Caption(f"{class_name(said)} {chance}", name, "" if said == true else class_name(true))
