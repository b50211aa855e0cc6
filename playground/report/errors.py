"""The report's section on the errors: how they fall, and the worst rows."""

from collections.abc import Iterator

import numpy as np

from engine.analysis.judging import Judgement
from engine.common.numerics import Numbers
from engine.common.words import counted
from playground.report.blocks import (
    Block,
    Confusion,
    Figure,
    Figures,
    Grid,
    Heading,
    Paragraph,
    Picture,
)
from playground.report.evidence import PART_WORDS, Evidence
from playground.report.photos import photo_figures
from playground.report.plots import Axis, Plot, Series
from widgets.toolkit.wording import number, score_text

_MOST_CLASSES, _WORST_ROWS, _WORST_IMAGES, _COLUMNS_SHOWN = 12, 10, 12, 4
_MOST_SERIES, _MOST_STEPS = 3, 300


def errors(evidence: Evidence) -> Iterator[Block]:
    dataset, judgement = evidence.dataset, evidence.judgement
    yield Paragraph(
        f"These are of the {counted(len(judgement.rows), f'{PART_WORDS[evidence.part]} row')}. "
        "A row's number counts the data's rows from 1, without the header."
    )
    for target in evidence.targets:
        if len(evidence.targets) > 1:
            yield Heading(dataset.targets.names[target])
        if dataset.has_classes:
            yield from _confusions(judgement.of_target(target))
        else:
            yield from _over_time(evidence, target) if dataset.problem.horizon else ()
            name = dataset.targets.names[target]
            yield _scatters(name, judgement.actual[:, target], judgement.answers[:, target])
        yield from _worst(evidence, target)
    if not evidence.targets:
        if dataset.targets.are_alike:
            yield _scatters("value", judgement.actual.ravel(), judgement.answers.ravel())
        yield from _worst(evidence, None)


def _confusions(judgement: Judgement) -> Iterator[Block]:
    classes, counts = judgement.classes, judgement.confusion
    if len(classes) > _MOST_CLASSES:
        wrong = counts - np.diag(counts.diagonal())
        cells = zip(
            *np.unravel_index(np.argsort(-wrong, None)[:_WORST_ROWS], wrong.shape), strict=True
        )
        yield Paragraph(f"The commonest confusions among the {len(classes):,} classes:")
        rows = [(classes[a], classes[b], f"{wrong[a, b]:,}") for a, b in cells if wrong[a, b]]
        yield Grid(("Actual", "Predicted", "Rows"), rows, words=2)
        return
    shares = [
        (name, *(score_text("accuracy", of(n)) for of in (judgement.recall, judgement.precision)))
        for n, name in enumerate(classes)
    ]
    matrix = Figure(
        "Confusion matrix",
        [Confusion(classes, counts.tolist())],
        "The rows on the diagonal are right.",
    )
    by_class = Figure(
        "Each class",
        [Grid(("Class", "Recall", "Precision"), shares)],
        "Recall is the share of a class's rows that are found. Precision is the share of its "
        "predictions that are right.",
    )
    yield Figures([matrix, by_class], across=2 if len(classes) <= 4 else 1)


def _scatters(name: str, actual: Numbers, predicted: Numbers) -> Block:
    # A random sample, as an even one could fall on the same pixel of every picture.
    some = np.random.default_rng(0).choice(len(actual), min(len(actual), 1000), replace=False)
    note = f" A sample of {len(some):,} is drawn." if len(some) < len(actual) else ""
    actual, predicted = actual[some], predicted[some]
    both, residuals = np.concatenate([actual, predicted]), actual - predicted
    ends, span = (np.array([each.min(), each.max()]) for each in (both, predicted))
    fit = Plot(
        Axis.around(f"actual {name}", both),
        Axis.around("predicted", both),
        [Series(actual, predicted, style="dots"), Series(ends, ends, style="guide")],
    )
    left_over = Plot(
        Axis.around("predicted", predicted),
        Axis.around("actual − predicted", np.append(residuals, 0)),
        [Series(predicted, residuals, style="dots"), Series(span, 0 * span, style="guide")],
    )
    return Figures(
        [
            Figure("Predicted against actual", [fit], f"Perfect is on the dashes.{note}"),
            Figure("Residuals", [left_over], "Above the dashes, the prediction was too low."),
        ]
    )


def _over_time(evidence: Evidence, target: int) -> Iterator[Block]:
    judgement, backtest = evidence.judgement, evidence.dataset.backtest
    panel, entries = backtest.panel, backtest.entries[judgement.rows]
    name, framing = evidence.dataset.targets.names[target], panel.framing
    present = np.unique(panel.series[entries])
    for series in present[:_MOST_SERIES]:
        shown = np.flatnonzero(panel.series[entries] == series)
        shown = shown[np.argsort(entries[shown])][-_MOST_STEPS:]
        moments = panel.moments[entries[shown]]
        actual, answers = judgement.actual[shown, target], judgement.answers[shown, target]
        plot = Plot(
            Axis.along(framing.time.title, moments, framing.calendar.spell, 5),
            Axis.around(name, np.concatenate([actual, answers])),
            [Series(moments, actual, "actual"), Series(moments, answers, "forecast")],
            width=700,
        )
        title = f"{framing.group}: {framing.names[series]}" if framing.group else "Over time"
        yield Figures([Figure(title, [plot], f"Forecast {backtest.distance}.")], across=1)
    if len(present) > _MOST_SERIES:
        yield Paragraph(f"Those are the first {_MOST_SERIES} of {len(present):,} series.")


def _worst(evidence: Evidence, target: int | None) -> Iterator[Block]:
    dataset, judgement = evidence.dataset, evidence.judgement.of_target(target or 0)
    order = judgement.worst_first(target)
    if dataset.has_classes:
        order = order[~judgement.hits[order, judgement.target]]
    if not len(order):
        yield Paragraph("Every row is right.")
        return
    headings = ["Actual", "Predicted", "Sure" if dataset.has_classes else "Error"]
    headings = ["RMSE"] if target is None else headings

    def verdict(index: int) -> list[str]:
        actual, answer = judgement.actual[index], judgement.answers[index]
        if target is None:
            return [number(float(np.sqrt(np.square(actual - answer).mean())))]
        if classes := judgement.classes:
            true, said = judgement.actual_classes[index], judgement.predicted_classes[index]
            return [classes[true], classes[said], f"{judgement.chances[index, said]:.0%}"]
        true, said = actual[target], answer[target]
        return [evidence.amount(each, target) for each in (true, said, true - said)]

    yield Heading("The worst rows")
    if evidence.has_images:
        captions = {
            n: ", ".join(map(" ".join, zip(headings, verdict(n), strict=True)))
            for n in order[:_WORST_IMAGES]
        }
        yield (photo_figures if dataset.table.photos else _images)(evidence, captions)
        return
    leading = evidence.importances.get(judgement.target, dataset.input_names)
    ids = [each.name for each in dataset.table.columns if each.kind in ("id", "text")][:1]
    names = dict.fromkeys((*ids, *dataset.problem.places, *(() if dataset.is_shaped else leading)))
    columns = [dataset.source[n] for n in names if n in dataset.source][:_COLUMNS_SHOWN]
    rows = []
    for index in order[:_WORST_ROWS]:
        row = dataset.source_rows[judgement.rows[index]]
        cells = (
            c.text(c.values[row] if c.labels or c.kind == "id" else float(f"{c.values[row]:.7g}"))
            for c in columns
        )
        rows.append((str(row + 1), *(cell[:60] for cell in cells), *verdict(index)))
    yield Grid(("Row", *(c.name for c in columns), *headings), rows, words=1 + len(columns))


def _images(evidence: Evidence, captions: dict[int, str]) -> Block:
    """The judged rows at these indices. An autoencoder's has its reconstruction beside it."""
    dataset, judgement, figures = evidence.dataset, evidence.judgement, []
    assert dataset.signature.tones
    span = dataset.signature.tones.span
    for index, caption in captions.items():
        row = judgement.rows[index]
        pictures = [Picture.of(dataset.inputs.decode(dataset.x[[row]])[0], span, "The image")]
        if not dataset.task.is_supervised:
            rebuilt = judgement.answers[index].reshape(dataset.shape)
            pictures.append(Picture.of(rebuilt, span, "Its reconstruction"))
        figures.append(Figure(f"Row {dataset.row_number(row)}", pictures, caption))
    return Figures(figures, across=6 if dataset.task.is_supervised else 4)
