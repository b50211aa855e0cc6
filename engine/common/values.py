"""Settings' values as people type them."""

import re
import tomllib
from typing import Any

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|.""", re.DOTALL)


def parse_value(text: str) -> Any:
    """The text read as a TOML value, or else as a bare word."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text.strip()


def parse_values(text: str) -> list[Any]:
    """Values with commas between them. A comma in brackets or quotes belongs to its value."""
    pieces, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in "[{") - (token in "]}")
        if token == "," and not depth:
            pieces.append("")
        else:
            pieces[-1] += token
    return [parse_value(piece) for piece in pieces if piece.strip()]


def value_text(value: Any) -> str:
    """The text that `parse_value` reads as this word, number or boolean."""
    return str(value).lower() if isinstance(value, bool) else str(value)
