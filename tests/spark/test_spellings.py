"""Each pattern that the translator accepts, run on both engines over awkward values."""

import json
import random
import re
from contextlib import suppress

import duckdb
import pyarrow
import pytest

from benchmarks.agreement import differences
from evalsql.spark.cluster import reach
from evalsql.spark.spellings import table

pytestmark = pytest.mark.spark

TEXTS = [
    "",
    " ",
    "a",
    "A",
    "a ",
    "\xa0a\t",
    "a\\",
    "a%",
    "%",
    "_",
    "!",
    "a/b//c",
    "it's",
    "é",
    "😀",
    "\uffff",
    "a1\n",
    "${a}",
]
NUMBERS = [0, 0.5, 1.5, 2.5, -2.5, 2.7, -0.3, 1.005, 1e-4, 1.25e-4, 1e-5, -1.5e-10, 1e7, 12345678.9, 1e15, 1e16, 1.5e17]
FIELDS = ["a", "A", "a.b", "a b", "a'b", 'a"b', "a[0]", "*", "é", "0"]
VALUES = [1, 1.0, 0.25, 1e-5, 1e-7, 1e20, 1.5e22, "1.0E-5", "x\n", "", True, None, [1, "b"], {"b": 2}]
COLUMNS = {
    "text": TEXTS,
    "word": ["kitten", "Kitten", "sitting", "É", "é", "7", " 1e3 ", "0.5", "k%", "", "1f", "0x1p3", "1.0"],
    "number": [float(number) for number in NUMBERS],
    "fraction": [0.0, 0.1, 0.25, 0.5, 1.0],
    "positive": [0.5, 1.0, 3.0, 7.25],
    "whole": [-7, -1, 0, 1, 2, 9],
    "count": [0, 1, 2, 3],
    "flag": [True, False],
    "hex": ["0", "ff", "fffffffffffffff"],
    "items": [[], [1, 2], [0]],
    "field": [*FIELDS, "absent", "$.a.b", "$.a[1]", "/a.b"],
    "json": [json.dumps(dict.fromkeys(FIELDS, value), separators=(",", ":")) for value in VALUES],
}
CONSTANTS = {
    "share": "0.9",
    "steps": "2",
    "group": "1",
    "separator": "'/'",
    "regex": r"'([a-z]\d?$|^%.?)'",
    "escape": "'!'",
    "constant": "7",
}
SHAPES = {
    "scalar": "select {} from probes order by key",
    "aggregate": "select {} from probes group by key % 50 order by key % 50",
    # Spark fails on string_agg beside several distinct aggregates.
    "ordered": "select {} from probes group by key % 50 order by key % 50",
    "window": "select {} from probes window rows_so_far as (partition by key % 7 order by key) order by key",
}
# Beside the patterns: what the translator handles in code, and patterns in company.
OTHERS = [
    "concat($text, $number, $whole, $flag)",
    "concat_ws('-', $text, $number)",
    "$text || $number",
    "greatest($number, $fraction, 1)",
    "least($text, $text2)",
    "coalesce($text, $word)",
    "$whole in (1, 2, null)",
    "$flag is not true or not $flag2 and $text is null",
    "-$number - -($fraction - 1) * 2",
    "$whole / 3 / $count",
    "1.0 / 3 + $whole",
    "avg(case when $flag then 1.0 else 0.0 end)",
    "cast($whole * 0.5 as integer)",
    "cast($flag as varchar)",
    "cast($positive / 0 as varchar)",
    "floor($number * 1e30)",
    "isnan($number / 0)",
    "try_cast($word as bigint)",
    "corr($fraction, 1)",
    "favg($fraction) filter (where $flag)",
    "fsum($fraction) over rows_so_far",
    "avg($whole) over rows_so_far",
    "sum($number > 1)",
    "$items[1]",
    "$json ->> 'a.b'",
    "$json ->> '$.a.b'",
    "$json ->> '$.a[1]'",
    r"regexp_replace($text, '(a)(.)', '\2$\1', 'g')",
    "'${env:HOME} \\n' || $text",
]


@pytest.fixture(scope="module")
def engines(spark):
    draw = random.Random(1)
    columns = {
        name + suffix: [draw.choice([*values, None]) for _ in range(600)]
        for name, values in COLUMNS.items()
        for suffix in ("", "2", "3")
    }
    probes = pyarrow.table({"key": range(600), **columns})
    with reach(spark) as cluster, duckdb.connect() as connection:
        cluster.upload("probes", probes)
        connection.register("probes", probes)
        yield cluster, connection


def filled(pattern):
    pattern = pattern.replace("// $count", "// nullif($count, 0)")
    return re.sub(r"\$([a-z]\w+)", lambda name: CONSTANTS.get(name[1], f'"{name[1]}"'), pattern)


def shaped(pattern, connection):
    """The shape of statement in which DuckDB takes the pattern, and the pattern as an expression in it."""
    expression = filled(pattern)
    for shape in ("scalar", "aggregate", "window"):
        with suppress(duckdb.BinderException, duckdb.ParserException, duckdb.CatalogException):
            connection.sql(SHAPES[shape].format(expression))
            return ("ordered" if "string_agg" in pattern else shape), expression
    return "window", f"{expression} over rows_so_far"


@pytest.mark.parametrize("shape", SHAPES)
def test_every_pattern_gives_duckdbs_answer(engines, shape):
    cluster, connection = engines
    listed = table()
    patterns = [*listed["same"], *listed["duckdb"], *listed["spark"], *OTHERS]
    patterns.remove("unnest($items)")  # It makes rows. The queries' tests cover it.
    chosen = [text for kind, text in (shaped(pattern, connection) for pattern in patterns) if kind == shape]
    assert chosen
    sql = SHAPES[shape].format(", ".join(f"{text} as answer{number}" for number, text in enumerate(chosen)))
    expected = connection.sql(sql).to_arrow_table()
    found = cluster.fetch(cluster.frame(sql))
    wrong = {
        text: differences(ours.cast(theirs.type).to_pylist(), theirs.to_pylist())[:3]
        for text, ours, theirs in zip(chosen, found.columns, expected.columns, strict=True)
    }
    assert not any(wrong.values()), "\n".join(f"{text}: {where}" for text, where in wrong.items() if where)
