"""How long the history report takes, whole process, on a year of nightly runs. The argument is the number of cases."""

import sys
import tempfile
from pathlib import Path

import duckdb

from benchmarks.timing import EVALSQL, in_turn, once

RUNS, BREAKS_ON = 365, 200
YEAR = """
copy (
    select
        'rag@' || (date '2026-01-01' + run::integer) as arm, 'case-' || n as case_id,
        if(hash(n, 'table') % 12 = 0, 'yes', 'no') as has_table, 'lang-' || hash(n, 'language') % 8 as language,
        (20 + hash(n, 'words') % 400)::integer as words,
        case
            when draw % 200 < 3 then null
            when run >= $breaks_on and has_table = 'yes' then 0
            when hash(n, 'flaky') % 100 < 8 then draw // 200 % 2
            else (hash(n, 'passes') % 10 < 8)::integer
        end as score
    from (
        select run, n, md5_number(run || ':' || n) % 400 as draw
        from range($runs) as runs (run), range($cases) as cases (n)
        -- A tenth of the cases join along the way.
        where n % 10 > 0 or run >= n // 10 % 52 * 7
    )
    order by run
) to '{}'
"""
CALLS = {
    "`report history`": ["report", "history", "rag"],
    "`compare rag@last7 rag@latest`": ["compare", "rag@last7", "rag@latest"],
}


def store_year(folder, cases, runs=RUNS):
    results, database = Path(folder, "year.parquet"), ["--db", Path(folder, "results.duckdb")]
    duckdb.execute(YEAR.format(results), {"runs": runs, "cases": cases, "breaks_on": runs * BREAKS_ON // RUNS})
    once([*EVALSQL, "ingest", results, *database])
    return database


def main(cases=10_000):
    with tempfile.TemporaryDirectory() as folder:
        database = store_year(folder, cases)
        timings = in_turn(*([*EVALSQL, *call, *database] for call in CALLS.values()))
    print(f"| {RUNS} runs of {cases:,} cases | time, memory |\n|---|---:|")
    for name, timing in zip(CALLS, timings, strict=True):
        print(f"| {name} | {timing} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
