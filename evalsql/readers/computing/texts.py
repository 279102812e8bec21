"""Counts that take Python: those of WER, BLEU and chrF."""

import json
from contextlib import suppress

from evalsql.errors import EvalsqlError
from evalsql.readers.columns.normalising import Computed, ResultTable
from evalsql.readers.counts import CorpusMetric
from evalsql.readers.staging.loading import BATCH_ROWS, Staging, temporary_name, write_rows


def counted(staging: Staging, table: ResultTable, name: str, metric: CorpusMetric) -> Computed:
    _refuse_nested_outputs(table)
    keys, held = list(metric.count("", "")[1]), temporary_name("counts")
    columns = ", ".join(f"{key} integer" for key in keys)
    staging.fetch(f"create temp table {held} (_origin integer, _row bigint, _score double, {columns})")
    cases = f"select _origin, _row, {table.value('expected')}, {table.answer} from {table.cases}"
    done = 0
    for batch in staging.connection.sql(f"{cases} where {table.is_answered}").to_arrow_table().to_batches(BATCH_ROWS):
        rows = []
        for origin, row, expected, output in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            score, counts = metric.count(_references(expected), output)
            rows.append({"_origin": origin, "_row": row, "_score": score, **counts})
        write_rows(staging.connection, f"insert into {held} {{}}", rows, like=held)
        done += len(rows)
        staging.progress(f"Counting {name}: {done:,} rows")
    members = {key: f"{held}.{key}" for key in keys}
    return Computed(name, f"{held}._score", members, {None: metric.contract}, f"left join {held} using (_origin, _row)")


def _references(expected: str) -> list[str]:
    """A JSON list of texts is several references."""
    if expected.startswith("["):
        with suppress(ValueError, RecursionError):
            several = [each for each in json.loads(expected) if each is not None]
            if several and all(isinstance(each, str) for each in several):
                return several
    return [expected]


def _refuse_nested_outputs(table: ResultTable) -> None:
    column = table.fields["output"]
    if column.is_nested or (column.is_json and table.has_row(f"json_type({column.sql}) in ('ARRAY', 'OBJECT')")):
        raise EvalsqlError(
            f"{table.name}: '{column.name}' holds lists or objects, not text. Reach the text inside with a dotted "
            f"path, as in --map output={column.name}.0."
        )
