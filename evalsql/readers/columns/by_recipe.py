"""Gives a table's columns the meanings that a recipe has for them, wherever no option says otherwise."""

import re
from collections.abc import Collection, Mapping, Sequence

from evalsql.readers.columns import kinds
from evalsql.readers.columns import scores as scoring
from evalsql.readers.columns.normalising import ResultTable, Score
from evalsql.readers.recipes.recipe import Columns
from evalsql.readers.staging.staged_table import Column, StagedTable


def more_fields(
    table: StagedTable, recipe: Columns, fields: Mapping[str, Column], mapped: Collection[str]
) -> dict[str, Column]:
    free = {column.name: column for column in table.columns if column not in fields.values()}
    found = {name: next(filter(None, map(free.get, names)), None) for name, names in recipe.fields.items()}
    return {name: column for name, column in found.items() if column and name not in {*fields, *mapped}}


def scores(table: StagedTable, recipe: Columns, free: Sequence[Column]) -> list[Score]:
    """A column of labels, such as a scorer's category, is no metric. One in which every row failed still is."""
    found = [
        Score(column, named[named.lastindex or 0])
        for column in free
        if recipe.metrics
        and (named := re.fullmatch(recipe.metrics, column.name))
        and kinds.of_column(table, column) in (*kinds.SCORES, "empty")
    ]
    rest = [column for column in free if all(column != score.column for score in found)]
    return found + (scoring.by_name(table, rest) if recipe.other_metrics else [])


def add_reason(table: ResultTable, recipe: Columns) -> None:
    column = next((column for name in recipe.reason for column in table.others if column.name == name), None)
    if column and "reason" not in table.mapped:
        for explaining in table.explaining.values():
            explaining["reason"] = column
