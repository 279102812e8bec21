"""The options that say how to read result files, which `ingest` and every command with --from share."""

from typing import Any

import click

from evalsql.errors import EvalsqlError
from evalsql.readers.read_options import COMPUTED, DUPLICATES, ReadOptions

reading_options = [
    click.Option(
        ["--map"],
        multiple=True,
        metavar="FIELD=COLUMN",
        help="Take a field from this column or dotted path. Repeatable.",
    ),
    click.Option(
        ["--score"], multiple=True, metavar="COLUMN", help="A column that is a metric of its own. Repeatable."
    ),
    click.Option(["--encoding"], metavar="NAME", help="A table's encoding, such as cp1250, if it is misjudged."),
    click.Option(["--rows"], metavar="PATH", help="Where the rows are in a JSON document, such as report.cases."),
    click.Option(
        ["--arm-columns"], multiple=True, metavar="A,B,...", help="Columns that are one arm each. Globs work."
    ),
    click.Option(["--knobs"], multiple=True, metavar="A,B,...", help="Columns that are the arm's configuration."),
    click.Option(
        ["--duplicates"],
        type=click.Choice(DUPLICATES),
        help="For rows with one key: refuse them, take them as repeats, or keep the last.",
    ),
    click.Option(
        ["--reader"],
        metavar="NAME|FILE.sql|FILE.toml",
        help="The files' format, if it is not recognised, a SELECT over their `records`, or a recipe.",
    ),
    click.Option(["--exact-match"], is_flag=True, help="Score 1 where output equals expected, literally, else 0."),
    click.Option(
        ["--compute"],
        multiple=True,
        metavar="NAME",
        help=f"Make a metric from expected and output: {', '.join(COMPUTED)}. Repeatable.",
    ),
    click.Option(["--positive"], metavar="LABEL", help="The class that f1, precision, recall and mcc are for."),
    click.Option(
        ["--contract"],
        multiple=True,
        metavar="[METRIC.]KEY=VALUE",
        help="Declare a contract field, such as unit. Repeatable.",
    ),
]


# A query may have parameters of these names. Then one flag serves both.
SHARED = ("compute", "positive")


def take_read_options(values: dict[str, Any]) -> ReadOptions:
    """Remove the reading options from a command's values."""
    return ReadOptions(
        compute=tuple(values.pop("compute") or ()),
        positive=values.pop("positive"),
        shared=values.pop("_shared", {}),
        map=_pairs("--map", values.pop("map")),
        score=tuple(values.pop("score")),
        reader=values.pop("reader"),
        encoding=values.pop("encoding"),
        rows=values.pop("rows"),
        arm_columns=tuple(values.pop("arm_columns")),
        knobs=tuple(values.pop("knobs")),
        duplicates=values.pop("duplicates"),
        exact_match=values.pop("exact_match"),
        contract=_pairs("--contract", values.pop("contract")),
    )


def _pairs(option: str, given: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for item in given:
        key, equals, value = (part.strip() for part in item.partition("="))
        if not (key and equals):
            raise EvalsqlError(f"{option} takes NAME=VALUE, but got '{item}'.")
        if pairs.setdefault(key, value) != value:
            raise EvalsqlError(f"{option} gives '{key}' twice, as '{pairs[key]}' and '{value}'. Keep one.")
    return pairs
