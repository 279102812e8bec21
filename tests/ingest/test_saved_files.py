"""Files as people save them give the clean file's rows, or a message that names the cause."""

import csv
import datetime
import gzip
import json
import random
from pathlib import Path

import openpyxl
import pytest

from evalsql import EvalsqlError
from evalsql.readers.files import limits, unpacking

zstd = pytest.importorskip(unpacking.COMPRESSIONS[b"\x28\xb5\x2f\xfd"])

CLEAN = 'id,score,output\n007,0.5,"café, “ok”"\n7,1,"two\nlines"\n'
ROWS = [("007", 0.5, "café, “ok”"), ("7", 1.0, "two\nlines")]
RECORDS = [dict(zip(("id", "score", "output"), row, strict=True)) for row in ROWS]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
SAVED = {
    "tabs.tsv": 'id\tscore\toutput\n007\t0.5\tcafé, “ok”\n7\t1\t"two\nlines"\n',
    "semicolons.csv": 'sep=;\nid;score;output\n007;0,5;café, “ok”\n7;1;"two\nlines"\n',
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "wide.csv": CLEAN.encode("utf-16"),
    "wide_unmarked.csv": CLEAN.encode("utf-16-le"),
    "windows.csv": CLEAN.replace("\n7", "\r\n7").replace("output\n", "output\r\n").encode("cp1252"),
    "mixed_ends.csv": CLEAN.replace("\n7", "\r\n7"),
    "titled.csv": 'My "report,,\nModel,v1,\n\n' + CLEAN,
    "blank_rows.csv": CLEAN.replace("\n7", "\n\n,,\n , ,\n7") + "\n",
    "padded.csv": 'id, score, output\n007, 0.5, "café, “ok”"\n 7, 1 , "two\nlines"\n',
    "headers.csv": CLEAN.replace("id,score,output", "Case-ID,SCORE,Model Output"),
    "joined.csv": CLEAN.replace("\n7", "\nid,score,output\n7"),
    "r[1]*.csv": CLEAN,
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "packed.jsonl.zst": zstd.compress(LINES.encode("utf-16")),
    "lines.jsonl": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "array.jsonl": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"score": 0.75, "results": RECORDS}, indent=2),
    "no_extension": LINES,
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_file_gives_the_clean_rows(name, write, read, any_size):
    write("r1x.csv", "id,score\nother,0\n")
    assert read(write(name, SAVED[name]), columns="case_id, score, output") == ROWS


BROKEN = {
    "long_row.csv": ("id,score\na,1\nb,0,5\n", "line 3: this row has 3 cells, but the header on line 1 has 2"),
    "short_row.csv": ("id,score\na,1\n# note\nb,0\n", "line 3: this row has 1 cell"),
    "open_quote.csv": ('id,score,output\na,1,x\nb,1,"y\nc,1,z\n', "line 3: a quote opens"),
    "after_quote.csv": ('id,score,output\na,1,"y"z\n', "line 2: a quoted cell"),
    "loose_quote.csv": ('id,score,output\na,1,"y" "z"\n', "line 2: a quoted cell"),
    "bad_score.csv": ('id,output,score\na,"1\n2",1\n\nb,x,good\n', "line 5: score is 'good'"),
    "nan.csv": ("id,score\na,1\nb,NaN\nc,inf\n", "line 4: score is 'inf'"),
    "no_id.csv": ("id,score\na,1\n,0\n", "line 3: case_id .* is empty"),
    "merged_arm.csv": ("arm,id,score\nv1,a,1\n,b,0\n", "line 3: arm is empty"),
    "half_repeat.csv": ("id,trial,score\na,1.5,1\n", "repeat \\(column 'trial'\\) is '1.5'"),
    "total.csv": ("id,score\na,1\nb,0\nc,0\nAverage,0.33\n", "line 5: 'Average' is the total or mean"),
    "headless.csv": ("a,1\nb,0\n", "no case_id column"),
    "header_only.csv": ("id,score\n", "no rows"),
    "empty.csv": ("", "is empty"),
    "binary.csv": (b"\x89PNG\x00\x00\x81\x8d", "not a table"),
    "cut.jsonl": (LINES[:-9], "line 2: this is not valid JSON"),
    "cut.json": (json.dumps(RECORDS)[:-1], "not valid JSON"),
    "cut_at_comma.json": (json.dumps(RECORDS)[:-1] + ", ", "not valid JSON"),
    "null.jsonl": (LINES + "null\n", "line 3: this is not a JSON object"),
    "twice.jsonl": ('{"id":"a","score":1,"score":0}\n', "duplicate key"),
    "nan.jsonl": ('{"id":"a","score":1}\n\n{"id":"b","score":Infinity}\n', "line 3: score is 'Infinity'"),
    "key_case.jsonl": ('{"id":"a","score":1}\n{"id":"b","Score":0}\n', "2 columns that could be score"),
    "columns.json": ('{"columns":["id","score"],"data":[["a",1],["b"]]}', "record 2: this row does not fit"),
    "deep.jsonl": ('{"id":"a","score":1,"x":' + "[" * 99_999 + "]" * 99_999 + "}\n", "limit of 200 levels"),
    "wide.csv": ("id,score" + ",x" * 2_000 + "\n", "over 2,000 columns"),
    "cut.csv.gz": (gzip.compress(CLEAN.encode())[:-6], "damaged or cut short"),
    "cut.jsonl.zst": (zstd.compress(LINES.encode() * 9)[:-3], "damaged or cut short"),
    "cut.parquet": (b"PAR1" + b"\x15" * 99, "damaged or cut short"),
    "cut.xlsx": (b"PK\x03\x04" + b"\x15" * 99, "damaged"),
    "old.xls": (b"\xd0\xcf\x11\xe0" + b"\x15" * 99, "Save it as plain .xlsx"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_refused_with_its_cause_and_place(name, write, put, any_size):
    content, message = BROKEN[name]
    with pytest.raises(EvalsqlError, match=message) as refusal:
        put(write(name, content))
    assert name in str(refusal.value)
    assert not Path("results.duckdb").exists()


def test_nothing_is_guessed_from_the_first_rows(write, read):
    early = "".join(f"{n},1,x\n" for n in range(60_000))
    path = write("late.csv", f"id,score,output\n{early}007,0.4,'tis\n#1,0.5,\"a, b\"\n1e3,0,dogs'\n")
    rows = read(path, columns="case_id, score, output")
    assert len(rows) == 60_003
    assert {("007", 0.4, "'tis"), ("#1", 0.5, "a, b"), ("1e3", 0, "dogs'")} < set(rows)


def test_a_large_file_of_multi_line_cells_is_exact(read):
    chance = random.Random(1)
    texts = ["".join(chance.choices(['a, "b"', "\n", "1,2\n", "é"], k=400)) for _ in range(50)]
    rows = [(f"{n:05}", 1.0, texts[n % 50]) for n in range(8_000)]
    with Path("long.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "score", "output"), *rows])
    assert read("long.csv", columns="case_id, score, output") == rows


@pytest.mark.parametrize("text", ["Ã©Ã¨ â€œ", "😀🎉" * 40, "\x1b[0m§±¶×÷" * 40, "日本語 русский ا" * 9])  # noqa: RUF001
def test_utf8_is_utf8_however_odd_it_looks(text, write, read):
    assert read(write("odd.csv", f"id,score,output\na,1,{text}\n"), columns="output") == [(text,)]


def test_a_case_may_be_called_mean(write, read):
    assert read(write("functions.csv", "id,score\nmax,1\nabs,0\nmean,1\n")) == [("abs", 0), ("max", 1), ("mean", 1)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cell.csv", "id,score,output\na,1," + "x" * 3_000_000 + "\n", "line 2: a cell is over the limit of 1 MB"),
        ("row.jsonl", '{"id":1,"score":1,"x":"' + "x" * 2_000_000 + '"}', "line 1: this row is over the limit"),
        ("bomb.csv.gz", gzip.compress(b"id,score\n" + b"\n" * 9_000_000), "unpacks to over 5 MB"),
    ],
    ids=["cell", "row", "unpacked"],
)
def test_size_limits(name, content, message, write, read, monkeypatch):
    monkeypatch.setattr(limits, "FIELD_BYTES", 1 << 20)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 5 << 20)
    with pytest.raises(EvalsqlError, match=message):
        read(write(name, content))


def test_a_three_megabyte_cell_is_read(write, read):
    assert read(write("cell.csv", "id,score,output\na,1," + "x" * 3_000_000), columns="length(output)") == [
        (3_000_000,)
    ]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def test_a_workbook_is_read_from_the_sheet_that_has_results(read):
    book = workbook(notes=[["Read me"]], data=[["Run 4"], [], ["ID", "Passed"], [7, True], [8, 0.85], ["1.10", None]])
    book["data"]["A5"].number_format = "000"
    book.save("book.xlsx")
    assert read("book.xlsx") == [("008", 0.85), ("1.10", None), ("7", 1)]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"a": [["id", "score"], [], [1, "#DIV/0!"]]}, "sheet 'a', row 3: score is '#DIV/0!'"),
        ({"a": [["id", "score"], [1, "=1/2"]]}, "formula with no saved value"),
        ({"a": [["id", "score"], [1, 1]], "b": [["id", "score"], [1, 0]]}, "several sheets: 'a', 'b'"),
    ],
)
def test_a_workbook_is_refused_where_it_would_be_misread(sheets, message, read):
    workbook(**sheets).save("book.xlsx")
    with pytest.raises(EvalsqlError, match=message):
        read("book.xlsx")


@pytest.mark.parametrize(("cell", "message"), [("XFD9", "over 2,000 columns"), ("ZZ1048576", "over 50,000,000 cells")])
def test_a_stray_cell_far_from_the_table_is_refused_before_room_is_made_for_it(cell, message, read):
    book = workbook(a=[["id", "score"], [1, 1]])
    book["a"][cell] = "x"
    book.save("book.xlsx")
    with pytest.raises(EvalsqlError, match=message):
        read("book.xlsx")


def test_a_table_away_from_the_corner_keeps_its_dates_and_row_numbers(read):
    book = workbook(a=[[], [None, "id", "score"], [None, datetime.date(2026, 3, 1), 1], [None, "b", 0.5]])
    book["a"]["XFD5"].number_format = "000"
    book.save("book.xlsx")
    assert read("book.xlsx") == [("2026-03-01", 1), ("b", 0.5)]
