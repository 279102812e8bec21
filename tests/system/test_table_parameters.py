from pathlib import Path
from pprint import pformat

import pandas
import polars
import pytest

from evalsql import connect

HEADER = '/*\nneeds_database = false\n[params]\ngiven = { type = "table" }\n*/\n'
COLUMNS = {
    "case_id": ["7", "007"],
    "code": ["007", "12"],
    "weight": [9, 49],
    "share": [9.5, 10.25],
    "kept": [True, False],
}


def run(sql, given):
    Path("mine.sql").write_text(HEADER + sql)
    return connect().run("mine.sql", given=given).to_pydict()


def written(name, text):
    Path(name).write_text(text)
    return name


@pytest.mark.parametrize("form", ["pandas", "polars", "parquet", "json", "csv", "xlsx"])
def test_a_table_keeps_its_types(form):
    frame = pandas.DataFrame(COLUMNS)
    frame.to_parquet("t.parquet")
    frame.to_json("t.json", orient="records")
    frame.to_csv("t.csv", index=False)
    frame.to_excel("t.xlsx", index=False)
    given = {"pandas": frame, "polars": polars.DataFrame(COLUMNS)}.get(form, f"t.{form}")
    assert pformat(run("from {{ given }}", given)) == pformat(COLUMNS)
    assert run("select max(weight) w, max(share) s from {{ given }}", given) == {"w": [49], "s": [10.25]}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["9", "NA", "", "49"], [9, None, None, 49]),
        ([".5", "-.25", "1e-120"], [0.5, -0.25, 1e-120]),
        (['"$1,200.50"', "$3"], [1200.5, 3.0]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["123456789012345678901", "1"], ["123456789012345678901", "1"]),
        (["123456789012345678", "123456789012345679"], [123456789012345678, 123456789012345679]),
        (["NA", "EU"], ["NA", "EU"]),
    ],
)
def test_text_cells_are_typed_only_when_nothing_is_lost(cells, expected):
    table = written("t.csv", "case_id,x\n" + "".join(f"q,{cell}\n" for cell in cells))
    assert repr(run("select x from {{ given }}", table)["x"]) == repr(expected)


def test_digits_that_a_typed_format_calls_text_stay_text():
    for given in (written("t.jsonl", '{"x": "9"}\n{"x": "49"}\n'), pandas.DataFrame({"x": ["9", "49"]})):
        assert run("from {{ given }}", given) == {"x": ["9", "49"]}


@pytest.mark.parametrize("key", ["case_id", "slice", "dataset"])
def test_a_number_pairs_with_the_results_by_its_text(key):
    connect().ingest(written("a.csv", "case_id,slice,dataset,score\n7,7,7,1\n007,007,007,0\nx,x,x,0\n"))
    for given in (written("t.csv", f"{key},weight\n7,2\n"), pandas.DataFrame({key: [7], "weight": [2]})):
        assert run(f"select results.case_id from results join {{{{ given }}}} using ({key})", given) == {
            "case_id": ["7"]
        }
