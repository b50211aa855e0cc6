"""The merged cells of an OpenDocument spreadsheet, which the workbook library does not report."""

import io
from xml.etree import ElementTree

from engine.common.errors import InputError
from engine.data.reading.content import DAMAGED, open_archive, read_member

Range = tuple[tuple[int, int], tuple[int, int]]  # its first and last cell, as row and column

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def is_open_document(content: bytes) -> bool:
    if not content.startswith(b"PK"):
        return False
    with open_archive(content) as archive:
        return "content.xml" in archive.namelist()


def merged_ranges(content: bytes, sheet: str) -> list[Range]:
    with open_archive(content) as archive:
        document = read_member(archive, "content.xml")
    if b"-spanned=" not in document:
        return []
    ranges: list[Range] = []
    row = 0
    try:
        for _, element in ElementTree.iterparse(io.BytesIO(document)):
            if element.tag == f"{_TABLE}table-row":
                ranges += _ranges_from(element, row)
                row += _count(element, "rows-repeated")
                element.clear()
            elif element.tag == f"{_TABLE}table":
                if element.get(f"{_TABLE}name") == sheet:
                    return ranges
                ranges, row = [], 0
    except (ElementTree.ParseError, ValueError):
        raise InputError(DAMAGED) from None
    return []


def _ranges_from(cells: ElementTree.Element, row: int) -> list[Range]:
    ranges, column = [], 0
    for cell in cells:
        rows, columns = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if rows * columns > 1:
            ranges.append(((row, column), (row + rows - 1, column + columns - 1)))
        column += _count(cell, "columns-repeated")
    return ranges


def _count(element: ElementTree.Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", 1))
