"""What a model makes of a typed text: how surprising it was, and what may come next."""

from dataclasses import dataclass

from engine.analysis.writing import GREEDY, Tokens, Writer
from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.data.text.form import TextForm

_MOST_TOKENS = 2000


@dataclass(frozen=True)
class Continuation:
    form: TextForm
    tokens: Tokens  # of the text
    surprise: Numbers  # of each, in nats
    chances: Numbers  # of each symbol coming next
    rest: Tokens  # of a translation: how the model would finish it
    room: int  # the most tokens that the text may have

    @property
    def is_full(self) -> bool:
        """Whether there is room only for the mark that ends it."""
        return len(self.tokens) >= self.room


def continuation(writer: Writer, text: str, source: str = "") -> Continuation:
    form = writer.form
    if len(tokens := form.encode(text)) > _MOST_TOKENS:
        raise InputError(f"This has {len(tokens):,} tokens, and the limit is {_MOST_TOKENS:,}.")
    surprise = writer.surprise(text, source)[1][: len(tokens)]
    start = writer.context(source)
    context = [*start, *tokens]
    rest = writer.write([context], GREEDY, form.steps)[0] if form.has_source else []
    room = _MOST_TOKENS if form.is_running else form.steps - len(start)
    return Continuation(form, tokens, surprise, writer.next_chances([context])[0], rest, room)
