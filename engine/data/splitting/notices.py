"""What the user is told about a split."""

from collections.abc import Iterator

import numpy as np

from engine.common.words import counted, listed
from engine.data.settings import Data
from engine.data.split import TEST, TRAIN, Parts
from engine.data.splitting.copies import fingerprints
from engine.data.splitting.dealing import Split
from engine.data.table import Table
from engine.data.times import order_notices


def split_notices(
    table: Table, split: Split, parts: Parts, data: Data, label: str
) -> Iterator[str]:
    """`label` is the column of classes, if there is one."""
    rule = split.rule
    if rule.by != "rows" and (data.split_by is None or not (rule.time or rule.by == "group")):
        yield f"Split by {rule.by}, to score {rule.measures()}. {rule.explain(rule.by)}"
    yield from split.notices
    if data.copies == "identical" and (given := table.test_rows):
        prints = fingerprints([c for c in table.columns if not (table.shape and c.kind == "id")])
        if seen := int(np.isin(prints[-given:], prints[:-given]).sum()):
            yield f"Found {counted(seen, 'test row')} also in the training file."
    if rule.by == "rows" or split.units is None:
        return
    if TEST in rule.given and rule.by == "group":
        known = f"The test rows are mostly of {rule.groups} that training has too."
        yield table[rule.group].refusal or known
    if rule.by == "time" and rule.time:
        column = table[rule.time[0]]
        if TEST in rule.given:
            mixed = f"By “{column.name}”, the test rows are not all later than the training rows."
            yield column.refusal or mixed
        if undated := int(np.sum((split.units < 0) & (parts == TRAIN))):
            yield f"Gave training the {counted(undated, 'row')} with no “{column.name}”."
        yield from order_notices(column)
    if label:
        classes = table[label]
        unseen = np.setdiff1d(classes.values, classes.values[parts == TRAIN])
        if names := [f"“{classes.text(value)}”" for value in unseen]:
            yield f"This split leaves training no row of {listed(names, 5)}."
