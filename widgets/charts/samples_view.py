"""The result for text: what the model writes, or how it translates held-out sources."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import Signal

from engine.analysis.samples import Sample
from engine.data.text.examples import row_of
from engine.data.text.form import TextForm
from engine.data.text.tokens import UNKNOWN, visible
from engine.views.showcase import Example, TextShowcase
from widgets.charts.legend import Entry, Swatch
from widgets.charts.passages import ARROW, Passage, Passages, Span
from widgets.charts.spans import aligned, plain
from widgets.toolkit.theme import theme

_COPIED = "Copied\nThe training rows have exactly this."


def samples_key(form: TextForm) -> list[Entry]:
    if form.has_source:
        return [(Swatch.SQUARE, theme().warning, "a mistake, with the truth in brackets")]
    return [
        (Swatch.SQUARE, theme().text, "made up"),
        (Swatch.SQUARE, theme().accent, "copied from the training rows"),
        *(
            [(Swatch.NONE, "", f"{visible(UNKNOWN)} a rare word")]
            if UNKNOWN in form.numbers
            else []
        ),
    ]


class SamplesView(Passages):
    example_picked = Signal(object)  # a row, or the encoded inputs of a sample

    def __init__(self) -> None:
        super().__init__(
            "Samples",
            "The same random draws are used at every moment, so only learning changes them. Click "
            "one, or use Up and Down, to follow it through the network.",
            can_pick=True,
        )
        self._showcase: TextShowcase | None = None
        self.picked.connect(self._pick)

    def show_showcase(self, showcase: TextShowcase, example: Example) -> None:
        form, samples = showcase.form, showcase.samples
        is_new = self._showcase is None or self._showcase.samples is not samples
        self._showcase, passages, letters = showcase, self.passages, self._letters
        if is_new and form.has_source:
            passages, letters = _translations(form, samples)
        elif is_new:
            passages = [_written(form, each) for each in samples]
            letters = None if form.is_running or form.tokens == "words" else form.steps
        examples = [self._example(each) for each in samples] if example is not None else []
        self.show_passages(
            passages, letters, examples.index(example) if example in examples else None
        )

    def _example(self, sample: Sample) -> Example:
        assert self._showcase
        is_written = sample.row is None
        return row_of(self._showcase.form, sample.tokens).tobytes() if is_written else sample.row

    def _pick(self, index: int) -> None:
        if self._showcase:
            self.example_picked.emit(self._example(self._showcase.samples[index]))


def _written(form: TextForm, sample: Sample) -> Passage:
    marked = groupby(zip(sample.is_copied, form.pieces(sample.tokens), strict=True), lambda e: e[0])
    runs = [(is_copied, "".join(piece for _, piece in run)) for is_copied, run in marked]
    return tuple(
        Span(text, "accent", strength=0.12, note=_COPIED) if is_copied else Span(text)
        for is_copied, text in runs
    ) or (Span("(empty)", "muted"),)


def _translations(form: TextForm, samples: Sequence[Sample]) -> tuple[list[Passage], int]:
    """And the letters that a column needs, which stay the same as the answers come right."""
    sources, passages = aligned(form, [each.source for each in samples]), list[Passage]()
    truths = [plain(form, each.truth) for each in samples]
    for sample, source, truth in zip(samples, sources, truths, strict=True):
        answer = plain(form, sample.tokens)
        verdict = (
            (Span(answer, "warning"), Span(f" ({truth})", "muted"))
            if sample.is_wrong
            else (Span(answer), Span(" ✓", "muted"))
        )
        passages.append((Span(source), ARROW, *verdict))
    return passages, max(map(len, sources)) + 2 * max(map(len, truths)) + 6
