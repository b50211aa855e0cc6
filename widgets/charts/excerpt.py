"""What the data panel and the preview say of a text: its counts, and some of it as tokens."""

from engine.analysis.samples import excerpt
from engine.common.words import counted
from engine.data.dataset import Dataset
from widgets.charts.passages import ARROW, Passages
from widgets.charts.spans import letters_of, striped

TOKEN_TITLES = {"characters": "Characters", "words": "Words"}

_ROWS = 60


def describe_text(dataset: Dataset) -> str:
    form, rows = dataset.problem.text, len(dataset.parts)
    assert form
    symbols = counted(len(form.symbols), "symbol")
    if form.is_running:
        tokens = counted(int((dataset.y >= 0).sum()) + 1, form.tokens.removesuffix("s"))
        return f"{tokens}, {symbols}."
    return f"{counted(rows, 'pair' if form.has_source else 'line')}, {symbols}."


class Excerpt(Passages):
    def __init__(self) -> None:
        super().__init__("Some of the text", "From the training rows. Each stripe is one token.")
        self._dataset: Dataset | None = None

    def show_dataset(self, dataset: Dataset) -> None:
        if dataset is self._dataset or (form := dataset.problem.text) is None:
            return
        self._dataset = dataset
        passages = [
            (*striped(form, source), *([ARROW] if source else []), *striped(form, text))
            for source, text in excerpt(dataset, _ROWS // 2 if form.is_running else _ROWS)
        ]
        self.show_passages(passages, None if form.is_running else letters_of(passages))
