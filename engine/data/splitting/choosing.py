"""The rule that the settings ask for, with the table deciding whatever they leave open."""

import numpy as np

from engine.common.errors import InputError
from engine.data.problem import Problem
from engine.data.settings import Data, SplitBy
from engine.data.splitting.groups import find_group, group_numbers
from engine.data.splitting.rule import SplitRule
from engine.data.splitting.timing import Timing, find_timing, moment_numbers, time_columns
from engine.data.table import Table


def rule_of_forecast(table: Table, problem: Problem) -> SplitRule:
    if framing := problem.framing:
        time = framing.time
        return SplitRule(by="time", group=framing.group, time=time.names, has_dates=time.has_dates)
    has_dates = problem.time in table and table[problem.time].kind == "date"
    return SplitRule(by="time", time=(problem.time,) if problem.time else (), has_dates=has_dates)


def choose_rule(table: Table, problem: Problem, data: Data, label: str) -> SplitRule:
    """Where several splits would suit, groups come before time, and time before rows.

    `label` is the column of classes, if there is one.
    """
    if problem.series:
        if data.split_by == "group":
            raise InputError(
                "A forecast is always split by time, so data.split_by cannot be “group”. "
                "data.group alone names each row's series."
            )
        return rule_of_forecast(table, problem)
    _check_columns(table, problem, data)
    if table.open_rows < len(table):
        table = table.keep(np.arange(table.open_rows))
    targets, group, timing = problem.targets, data.group or "", Timing()
    is_table = not (data.shape or table.has_whole_rows or table.has_alike_targets)
    if not group and (data.file or data.split_by == "group"):
        group = find_group(table, targets, label, by_behaviour=is_table)
    if data.time:
        timing = Timing(time_columns(table, data.time, targets), matters=True)
    elif data.file:
        timing = find_timing(table, targets, label, by_behaviour=is_table)

    wishes: dict[SplitBy, object] = {"group": data.group, "time": data.time}
    found: dict[SplitBy, object] = {"group": group, "time": timing.matters, "rows": True}
    by = data.split_by or next(k for each in (wishes, found) for k, is_so in each.items() if is_so)
    found["time"] = timing.columns or (timing.matters and not group)  # Groups also make runs.
    rule = SplitRule(
        by=by,
        others=tuple(other for other, suits in found.items() if suits and other != by),
        group=group,
        time=timing.columns,
        has_dates=bool(timing.columns) and table[timing.columns[0]].kind == "date",
    )
    _check_enough(table, rule, data)
    return rule


def _check_columns(table: Table, problem: Problem, data: Data) -> None:
    for key, name in (("group", data.group), ("time", data.time)):
        if name in problem.targets:
            raise InputError(f"“{name}” cannot be both data.{key} and the target.")
        try:
            name and table[name]
        except InputError as error:
            raise InputError(f"data.{key}: {error}") from None
    if data.group and data.group == data.time:
        raise InputError(f"“{data.group}” cannot be both data.group and data.time.")


def _check_enough(table: Table, rule: SplitRule, data: Data) -> None:
    if rule.by == "rows":
        return
    if rule.by == "time":
        count, noun = len(np.unique(moment_numbers(table, rule.time))), "time"
    elif rule.group:
        count, noun = group_numbers(table[rule.group]).max() + 1, "group"
    else:
        raise InputError(
            "No column looks like a repeating id to split by. Name the one that says whose row "
            "each is, as the Group or in data.group."
        )
    if count < (parts := np.count_nonzero(data.split[: 2 if data.test_file else 3])):
        name = rule.group if rule.by == "group" else "”, “".join(rule.time) or "the table"
        raise InputError(
            f"“{name}” has too few values to split by {noun}: {count}, for {parts} parts. Choose "
            "another column, or split by rows."
        )
