"""Text in any encoding, as UTF-8."""

import codecs

import chardet

from engine.common.errors import InputError

_NOT_TEXT = "it is not text, nor any other kind of data file that can be read."
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def as_utf8(content: bytes, chosen: str | None, remembered: str | None) -> tuple[bytes, str]:
    """The text, and the encoding that it came in.

    `remembered` is the training file's code page. A few new rows say too little to guess one from.
    """
    content = content.removesuffix(b"\x1a")  # DOS's end-of-file mark
    encoding = chosen or chardet.detect(
        content,
        max_bytes=len(content) + 1,
        prefer_superset=False,
        include_encodings=(remembered, *_UNICODE) if remembered else None,
        no_match_encoding=remembered or "cp1252",
    ).get("encoding")
    if encoding is None:
        raise InputError(_NOT_TEXT)
    encoding = codecs.lookup(encoding).name
    try:
        text = content if encoding == "ascii" and not chosen else content.decode(encoding).encode()
    except UnicodeError:
        raise InputError(
            f"it is not written in {encoding}. Choose another encoding (data.encoding)."
        ) from None
    if b"\0" in text:
        raise InputError(_NOT_TEXT)
    return text.removeprefix(codecs.BOM_UTF8), encoding


def is_code_page(encoding: str) -> bool:
    """Whether the encoding is one that can only be guessed, and not told from the bytes."""
    return not encoding.startswith(("utf", "ascii"))
