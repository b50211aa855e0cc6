"""The head of a forecast that learns how each next value departs from a first guess at it."""

from engine.heads.numbers import NumberHead


class DepartureHead(NumberHead):
    aims_at_close_fit = False  # The better the first guess, the more of what is left is noise.

    @property
    def caption(self) -> str:
        return "next step"
