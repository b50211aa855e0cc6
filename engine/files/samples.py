"""Generated samples as files: a table with the data's columns, or a sheet of pictures."""

import io
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.shapes import IMAGE, channels_last
from engine.data.signature import Signature
from engine.files.outputs import MARK, Kind
from engine.models.generator import Generator, Samples

MAX_SHEET_PICTURES = 2500

_LEAST_TILE, _GAP, _GAP_GREY = 48, 2, 96  # pixels, and a level


def has_pictures(signature: Signature) -> bool:
    return len(signature.inputs.network_shape) == IMAGE


def kind_for(signature: Signature, path: Path | None, count: int) -> Kind:
    """A sheet for pictures, unless they go to a .csv file or to standard output."""
    suffix = path.suffix.lower() if path else ".csv"
    if suffix == ".csv" or not (has_pictures(signature) or suffix == ".png"):
        return Kind.SAMPLES
    if not has_pictures(signature):
        raise InputError("These samples are rows of a table, so the name should end in .csv.")
    if suffix != ".png":
        raise InputError("The name must end in .png for a sheet of pictures, or .csv for pixels.")
    if count > MAX_SHEET_PICTURES:
        raise InputError(f"A sheet holds {MAX_SHEET_PICTURES:,} pictures. A .csv file holds more.")
    return Kind.PICTURE


def content(
    kind: Kind, generator: Generator, signature: Signature, pieces: Iterable[Samples]
) -> Iterator[bytes]:
    if kind == Kind.PICTURE:
        values, classes = (np.concatenate(each) for each in zip(*pieces, strict=True))
        yield _sheet(signature, values[np.argsort(classes, kind="stable")])
        return
    import polars as pl

    from engine.files.spreadsheet import csv_rows, csv_text

    for number, samples in enumerate(pieces):
        named = columns(generator, signature, samples)
        yield b"" if number else csv_text([list(named)]).encode()
        yield csv_rows(pl.DataFrame({str(n): each for n, each in enumerate(named.values())}))


def columns(generator: Generator, signature: Signature, samples: Samples) -> dict[str, np.ndarray]:
    """In the data's order, each with as many decimals as suit its spread."""
    found, form, schema = {}, generator.form, signature.table.by_name
    for name, values, is_whole in zip(
        signature.targets.names, samples.values.T, form.are_whole, strict=True
    ):
        decimals = 5 - math.floor(math.log10(schema[name].spread or 1))
        is_exact = is_whole and np.abs(values).max() < 2**53
        found[name] = (
            values.astype(np.int64) if is_exact else values.round(min(decimals, 300)) + 0.0
        )
    if classes := generator.space.classes:
        found[form.label] = np.array(classes)[samples.classes]
    return {name: found[name] for name in schema if name in found}


def shades(signature: Signature, values: Numbers) -> Numbers:
    """Pictures or sequences in their own units, as [sample, channel, ...] from 0 to 1."""
    assert signature.tones
    low, high = signature.tones.span
    shares = ((values - low) / max(high - low, 1e-30)).clip(0, 1)
    return np.asarray(shares.reshape(len(values), *signature.inputs.network_shape))


def _sheet(signature: Signature, values: Numbers) -> bytes:
    from PIL import Image, PngImagePlugin

    height, width, channels = channels_last(signature.inputs.network_shape)
    tiles = np.moveaxis(shades(signature, values), 1, -1)
    tiles = tiles if channels == 3 else tiles.mean(axis=-1, keepdims=True)
    zoom, across = max(_LEAST_TILE // max(height, width), 1), math.ceil(math.sqrt(len(tiles)))
    levels = (255 * tiles).round().astype(np.uint8).repeat(zoom, axis=1).repeat(zoom, axis=2)
    margins = (0, -len(tiles) % across), (0, _GAP), (0, _GAP), (0, 0)
    levels = np.pad(levels, margins, constant_values=_GAP_GREY)
    sheet = np.vstack([np.hstack(list(line)) for line in np.split(levels, len(levels) // across)])
    file, notes = io.BytesIO(), PngImagePlugin.PngInfo()
    notes.add_text("Software", MARK)
    sheet = sheet[:-_GAP, :-_GAP]
    Image.fromarray(sheet if channels == 3 else sheet[..., 0]).save(file, "PNG", pnginfo=notes)
    return file.getvalue()
