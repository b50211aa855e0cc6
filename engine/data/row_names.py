"""Telling the user which row is meant."""

from engine.data.dataset import Dataset

_MOST_VALUES, _LONGEST = 8, 40


def row_title(dataset: Dataset, row: int) -> str:
    """Its number in the file, and what the first column of names or ids calls it."""
    source, number = dataset.source, dataset.row_number(row)
    for column in (c for kind in ("text", "id") for c in source.columns if c.kind == kind):
        if (name := column.text(column.values[number - 1])) not in ("", str(number)):
            return f"{number:,} ({name[:_LONGEST]})"
    return f"{number:,}"


def row_values(dataset: Dataset, row: int) -> list[str]:
    """Its targets and its first inputs."""
    inputs = () if dataset.is_shaped else dataset.input_names
    columns = [dataset.table[name] for name in (*dataset.problem.targets, *inputs)[:_MOST_VALUES]]
    values = ((each, each.values[row]) for each in columns)
    return [
        f"{each.name}: {(each.text(value) if each.labels else f'{value:.6g}')[:_LONGEST]}"
        for each, value in values
        if value == value
    ]
