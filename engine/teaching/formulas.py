"""The LaTeX in a step's text."""

import re

# Between double signs a formula may stand on lines of its own. Single signs must touch it, so
# that prices are left alone.
_FORMULA = re.compile(
    r"(?<!\\)(?:\$\$\s{0,80}([^$\s][^$]{0,300}?)\s{0,80}\$\$"
    r"|\$\$?([^$\s](?:[^$]{0,300}?[^$\s])??)\$\$?(?!\d))"
)
_UNKNOWN_COMMAND = re.compile(r">(\\[A-Za-z]+)<")


def split_formulas(text: str, slot: str) -> tuple[str, list[str]]:
    """The text with `slot` in each formula's place, and the formulas."""
    formulas = [" ".join((double or single).split()) for double, single in _FORMULA.findall(text)]
    return _FORMULA.sub(slot, text), formulas


def formula_fault(latex: str) -> str:
    """Why the formula would not be typeset as it was meant, or an empty string."""
    import ziamath

    try:
        markup = ziamath.Latex(latex).mathmlstr()
    except Exception:  # ziamath has no error of its own for bad LaTeX.
        return f"the formula {latex} is not valid LaTeX"
    unknown = _UNKNOWN_COMMAND.search(markup)
    return f"{unknown[1]} is not a LaTeX command" if unknown else ""
