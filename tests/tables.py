"""Small seeded tables, each with one of the shapes that a split has to cope with."""

import itertools

import numpy as np
from helpers import write


def write_table(folder, columns, name="data.csv"):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return write(folder, "".join(",".join(map(str, row)) + "\n" for row in rows), name)


def reordered(columns, order):
    return {name: np.asarray(values)[order] for name, values in columns.items()}


def shuffled(random, columns):
    return reordered(columns, random.permutation(len(next(iter(columns.values())))))


def sorted_by(columns, *names):
    return reordered(columns, np.lexsort([columns[name] for name in names[::-1]]))


def days(numbers):
    return (np.datetime64("2020-01-01") + np.asarray(numbers)).astype(str)


def noise(random, count=300):
    return random.normal(size=count).round(3)


def walk(random, count=300):
    return random.normal(size=count).cumsum().round(3)


def walks(random, count=300):
    return {name: walk(random, count) for name in ("a", "b", "y")}


def related(random, count=300, spread=0.2):
    """Independent rows, whose columns all follow one another closely."""
    size = noise(random, count)
    near = (size + spread * noise(random, count) for _ in range(2))
    return {"size": size, "weight": next(near).round(3), "y": (next(near) * 3).round(3)}


def patients(random, name="patient_id", spell="P{:03}".format, count=60, likeness=1):
    """Six visits each, and a coin toss for each patient."""
    who = np.repeat(np.arange(count), 6)
    measured = {
        f"m{n}": (likeness * noise(random, count)[who] + 0.1 * noise(random, len(who))).round(3)
        for n in range(4)
    }
    outcome = random.choice(["ill", "well"], count)[who]
    return {name: list(map(spell, who)), **measured, "outcome": outcome}


def stores(random, name="Store", spell=int):
    store = np.repeat(np.arange(30), 20)
    temp = noise(random, 600)
    sales = (50 * noise(random, 30)[store] + 3 * temp + noise(random, 600)).round(1)
    return {name: [spell(n + 1) for n in store], "temp": temp, "sales": sales}


def panel(random, name="date", spell=days):
    when, shop = np.tile(np.arange(40), 8), np.repeat(np.arange(8), 40)
    return {name: spell(when), "shop": shop, "a": noise(random, 320), "y": walk(random, 320)}


def grid(random):
    a, b, c = np.array(list(itertools.product(range(4), range(12), range(6)))).T
    y = 10 * a + 5 * np.sin(b / 3) + 0.1 * c
    first, second = ((y + 0.1 * noise(random, len(y))).round(2) for _ in range(2))
    return {"p": a, "q": b, "r": c, "cooling": first, "heating": second}


def repeated(random, count=100):
    """Rows with random labels, each three times."""
    once = {"a": noise(random, count), "b": noise(random, count)}
    once["label"] = random.choice(["u", "v"], count)
    return reordered(once, random.permutation(3 * count) % count)


def rentals_csv(rows=200):
    """A number with gaps, whole numbers, a category, a date and a list. Area matters most."""
    random, lines = np.random.default_rng(0), ["floor,area,town,listed,extras,rent"]
    for row in range(rows):
        area, floor, town = random.uniform(20, 120), random.integers(6), random.integers(3)
        extras = [name for name in ("lift", "garden", "garage", "pool") if random.random() < 0.5]
        rent = 200 + 10 * area + 20 * floor + 150 * town + 30 * len(extras)
        listed = np.datetime64("2023-01-01") + random.integers(365)
        size, name = "" if row % 40 == 7 else f"{area:.1f}", ("Bath", "<b>Hull", "York")[town]
        lines.append(f"{floor},{size},{name},{listed},{';'.join(extras)},{rent:.2f}")
    return "\n".join(lines) + "\n"
