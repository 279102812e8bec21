"""Small sets of results, written the way a test thinks about them."""

import csv
import json

import duckdb
import pyarrow
from pyarrow import parquet

import evalsql


def rows_of(arms, **columns):
    """`arms` maps a name to its scores: a list, or a dict by case id. A score that is a list is that case's repeats.

    Each of `columns` is one value for all rows, or a list with one for each case.
    """
    rows = []
    for arm, scores in arms.items():
        by_case = (
            scores if isinstance(scores, dict) else {f"c{number:06}": score for number, score in enumerate(scores)}
        )
        for position, (case_id, score) in enumerate(by_case.items()):
            extra = {name: value[position] if isinstance(value, list) else value for name, value in columns.items()}
            for repeat, each in enumerate(score if isinstance(score, list) else [score]):
                each = None if each is None else float(each)
                rows.append({"arm": arm, "case_id": case_id, "repeat": repeat, "score": each, **extra})
    return rows


def stored(arms, *, contract=None, **columns):
    """Add the arms to the test's own results.duckdb."""
    database = evalsql.connect()
    database.ingest(pyarrow.Table.from_pylist(rows_of(arms, **columns)), contract=contract or {})
    return database


def binary(both_right, worsened, improved, both_wrong):
    """Arms a and b with these four counts."""
    pairs = [(1, 1)] * both_right + [(1, 0)] * worsened + [(0, 1)] * improved + [(0, 0)] * both_wrong
    return {"a": [before for before, _ in pairs], "b": [after for _, after in pairs]}


def rows(database, query, **parameters):
    """A two-arm query's rows, of b against a unless told otherwise."""
    return database.run(query, **{"baseline": "a", "candidate": "b"} | parameters).to_pylist()


def row(database, query, **parameters):
    (only,) = rows(database, query, **parameters)
    return only


def pick(record, names):
    return tuple(record[name] for name in names.split())


def save(path, records):
    """Write the records in the format of the path's extension."""
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".parquet":
        parquet.write_table(pyarrow.Table.from_pylist(records), path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    else:
        with path.open("w", newline="", encoding="utf-8") as out:
            writer = csv.DictWriter(out, list(records[0]))
            writer.writeheader()
            writer.writerows(records)
    return path


def structured(chance, pattern, pairs):
    """Texts from a pattern such as conv_{:03}_turn_{:02}, in pairs that DuckDB's hash() cannot tell apart."""
    texts = [pattern.format(first, second) for first in range(100) for second in range(20)]
    query = "select list(text order by text)[:2] from unnest(?) as t (text) group by hash(text) having count(*) > 1"
    with duckdb.connect() as connection:
        alike = connection.execute(f"{query} order by all", [texts]).fetchall()
    return [text for (pair,) in chance.sample(alike, pairs) for text in pair]
