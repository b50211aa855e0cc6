"""Made-up files of each kind, in a small size or so many times larger."""

import io
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
from PIL import Image

random = np.random.default_rng(23)


def orders(rows: int) -> pl.DataFrame:
    """Numbers, gaps, a few categories, a column of 900 levels and a date."""
    shop, x = random.integers(900, size=rows), random.normal(size=(rows, 6))
    kind = random.choice(["web", "phone", "counter"], rows)
    odds = x[:, 0] * x[:, 1] + np.sin(shop) + (kind == "web") + random.normal(size=rows)
    x[random.random(rows) < 0.03, 2] = np.nan
    return pl.DataFrame(
        {
            **{f"measure {n}": each.round(3) for n, each in enumerate(x.T, 1)},
            "town": [f"town {n}" for n in shop],
            "channel": kind,
            "day": np.datetime64("2021-01-01") + random.integers(900, size=rows),
            "returned": np.where(odds > 0.5, "yes", "no"),
        }
    ).fill_nan(None)


def write_inputs(folder: Path, scale: int) -> None:
    orders(5000 * scale).write_csv(folder / "table.csv")
    orders(10).write_csv(folder / "ten.csv")

    x = random.normal(size=(1000, 50 * scale)).round(3)
    pl.DataFrame(x).with_columns(label=np.where(x[:, 0] > x[:, 1], "a", "b")).write_csv(
        folder / "wide.csv"
    )

    book, table = openpyxl.Workbook(write_only=True), orders(2000 * scale)
    sheet = book.create_sheet()
    for row in (table.columns, *table.iter_rows()):
        sheet.append(row)
    book.save(folder / "book.xlsx")

    hours = np.arange(1000 * scale)
    load = 50 + 9 * np.sin(hours * np.pi / 12) + random.normal(size=len(hours)).cumsum() / 9
    times = (np.datetime64("2010-01-01T00") + hours).astype("datetime64[ms]")
    pl.DataFrame({"time": times, "load": load.round(2)}).write_csv(
        folder / "series.csv", datetime_format="%F %R"
    )

    words = ["".join(random.choice(list("aeioustrnl"), n)) for n in random.integers(2, 9, 800)]
    prose = np.array(words)[random.zipf(1.4, (300 * scale, 12)) % len(words)]
    (folder / "prose.txt").write_text(" ".join(" ".join(each) + "." for each in prose))
    (folder / "baskets.txt").write_text("\n".join(",".join(set(each[:6])) for each in prose))

    with zipfile.ZipFile(folder / "photos.zip", "w") as archive:
        for n in range(50 * scale):
            coarse = random.integers(100 * (n % 2), 156 + 100 * (n % 2), (9, 12, 3), np.uint8)
            Image.fromarray(coarse).resize((320, 240)).save(content := io.BytesIO(), "JPEG")
            archive.writestr(f"{'ab'[n % 2]}/{n}.jpg", content.getvalue())


if __name__ == "__main__":
    write_inputs(Path(), int(sys.argv[1]))
