"""Damaged files are read or refused cleanly, and the fast route for large files agrees with the strict one."""

import gzip
import io
import json
import random

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from builders import structured

from evalsql import EvalsqlError, store
from evalsql.ingest.summaries import summarise
from evalsql.readers.formats import delimited, json_rows
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.result_tables import read_results
from evalsql.readers.staging.loading import Staging

ROUNDS = 60
IDS = structured(random.Random(0), "conv_{:03}_turn_{:02}", 2)
RECORDS = [{"id": name, "score": n / 4, "output": f'é "{n}",\nx', "cost": n} for n, name in enumerate(IDS)]
CSV = 'id,score,output,cost\n{},0,"é ""0"",\nx",0\n{},0.25,plain,1\n{},PASS,"a,b",2\n{},1,,3\n'.format(*IDS).encode()
PIECES = [b'"', b",", b"\n", b"\r", b"\0", b"\xff", b"{", b"[", b"]", b"\\", b" ", b"NaN", b"1e999", b"\\ud800"]


def sample(name):
    buffer = io.BytesIO()
    if name.endswith("parquet"):
        pq.write_table(pa.Table.from_pylist(RECORDS), buffer, compression="none", store_schema=False)
    elif name.endswith("xlsx"):
        book = openpyxl.Workbook()
        for row in [RECORDS[0], *(record.values() for record in RECORDS)]:
            book.active.append(list(row))
        book.save(buffer)
    texts = {"a.csv": CSV, "a.csv.gz": gzip.compress(CSV, mtime=0), "a.json": json.dumps(RECORDS).encode()}
    return buffer.getvalue() or texts.get(name) or "\n".join(map(json.dumps, RECORDS)).encode()


def damage(data, chance):
    for _ in range(chance.randint(1, 2)):
        at = chance.randrange(len(data) + 1)
        flipped = data[:at] + bytes([chance.randrange(256)]) + data[at + 1 :]
        inserted = data[:at] + chance.choice(PIECES) + data[at:]
        data = chance.choice([flipped, flipped, inserted, inserted, data[:at], data[:at] + data[at + 2 :]])
    return data


def rows_or_none(connection, path):
    try:
        with Staging(connection) as staging:
            [table] = read_results(staging, [path], ReadOptions())
            summarise([table])
            return staging.fetch(f"select case_id, score, output, cost from ({table.select}) order by _row")
    except EvalsqlError:
        return None


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.jsonl", "a.json", "a.parquet", "a.xlsx"])
def test_damage_gives_rows_or_a_clean_error(name, write, monkeypatch):
    chance, whole, refused = random.Random(name), sample(name), 0
    with store.in_memory() as connection:
        assert len(rows_or_none(connection, write(name, whole))) == 4
        for number in range(ROUNDS):
            path = write(f"{number}{name}", damage(whole, chance))
            strict = rows_or_none(connection, path)
            refused += strict is None
            with monkeypatch.context() as patch:
                patch.setattr(delimited, "SMALL_FILE_BYTES", 0)
                patch.setattr(json_rows, "SMALL_FILE_BYTES", 0)
                fast = rows_or_none(connection, path)
            assert fast == strict, path.read_bytes()
    assert refused


@pytest.mark.parametrize("seed", range(4))
def test_arms_that_differ_in_look_alike_ids_are_stored_whole(seed, put, stored, read):
    chance = random.Random(seed)
    ids = structured(chance, "conv_{:03}_turn_{:02}", 20)
    pairs = list(zip(ids[::2], ids[1::2], strict=True))
    rows = sorted((arm, chance.choice(pair)) for arm in "abc" for pair in pairs)
    table = pa.Table.from_pylist([{"arm": arm, "id": case_id, "score": 1} for arm, case_id in rows])
    put(table)
    assert stored("select arm, case_id from results order by all") == read(table, columns="arm, case_id") == rows
