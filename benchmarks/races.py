"""evalsql against what a capable analyst would run instead: whole processes, in turn, on the same data.

`python -m benchmarks.races WORD` runs only the races whose name holds that word.
"""

import sys
import tempfile
from pathlib import Path

import duckdb
import openpyxl

from benchmarks import lm_eval_samples
from benchmarks.data import PAIR, Shape, described, stored
from benchmarks.timing import EVALSQL, in_turn, once, rival

MILLION = Shape(1_000_000)


def compare_stored(folder, shape, script):
    return in_turn(
        [*EVALSQL, "compare", *PAIR, "--db", stored(folder, shape)], rival(script, shape.write(folder), *PAIR)
    )


def compare_parquet(folder):
    results = MILLION.write(folder)
    return in_turn([*EVALSQL, "compare", *PAIR, "--from", results], rival("compare_polars", results, *PAIR))


def compare_csv(folder, cases):
    results = Shape(cases).write(folder, ".csv")
    errorbars = [Path(sys.executable).with_name("errorbars"), "compare", results]
    return in_turn(
        [*EVALSQL, "compare", *PAIR, "--from", results], [*errorbars, "--model-col", "arm", "--question-col", "case_id"]
    )


def compare_in_a_large_store(folder):
    large = folder / "large.duckdb"
    results = Shape(1_000_000, arms=10).write(folder)
    for batch in range(10):
        part = folder / "batch.parquet"
        renamed = "select * replace ('arm' || (arm[4:]::int + 10 * $batch) as arm) from read_parquet($results)"
        duckdb.execute(f"copy ({renamed}) to $part", {"batch": batch, "results": str(results), "part": str(part)})
        once([*EVALSQL, "ingest", part, "--db", large])
    alone = folder / "alone.duckdb"
    duckdb.execute("copy (from read_parquet($1) where arm in $2) to $3", [str(results), PAIR, str(part)])
    once([*EVALSQL, "ingest", part, "--db", alone])
    limited = ["env", "EVALSQL_MEMORY_LIMIT=2GB", *EVALSQL, "compare"]
    return in_turn([*limited, "arm30", "arm71", "--db", large], [*limited, *PAIR, "--db", alone])


def ingest(folder, source, other):
    def clear():
        for path in folder.glob("fresh-*.duckdb"):
            path.unlink()

    return in_turn([*EVALSQL, "ingest", source, "--db", folder / "fresh-ours.duckdb"], other, before=clear)


def ingest_table(folder):
    results = Shape(1_000_000, arms=10).write(folder)
    return ingest(folder, results, rival("load_duckdb", results, folder / "fresh-bare.duckdb"))


def ingest_samples(folder, thinking):
    samples = lm_eval_samples.write(folder, 1000, thinking)
    return ingest(folder, samples, rival("lm_eval_pandas", samples))


def ingest_workbook(folder):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("results")
    sheet.append(["case_id", "slice", "score", "latency_ms", "output"])
    for case in range(50_000):
        sheet.append([f"q{case}", f"topic {case % 20}", case % 3 % 2, 100 + case % 997 / 8, f"The answer is {case}."])
    book.save(path := folder / "results.xlsx")
    return ingest(folder, path, rival("excel_polars", path))


def bootstrap(folder, query, shape, script, arms):
    ours = [*EVALSQL, "run", query, *arms, "--method", "bootstrap", "--db", stored(folder, shape)]
    # The rival takes a minute, so evalsql gets further runs of its own.
    (timing,) = in_turn(ours)
    return timing, *in_turn(rival(script, shape.write(folder), *arms))


def explain(folder, is_stored):
    results, database = described(folder, 100_000), folder / "described.duckdb"
    if is_stored:
        once([*EVALSQL, "ingest", results, "--db", database])
    source = ["--db", database] if is_stored else ["--from", results]
    return in_turn([*EVALSQL, "run", "explain", *PAIR, *source], rival("explain_sliceline", results, *PAIR))


RACES = [
    ("`compare`, 500 cases, stored", "Polars + SciPy", compare_stored, Shape(500), "compare_polars"),
    ("`compare --from` CSV, 500 cases", "errorbars", compare_csv, 500),
    ("`compare --from` CSV, 100,000 cases", "errorbars", compare_csv, 100_000),
    ("`compare`, 1M cases per arm, stored", "Polars + SciPy", compare_stored, MILLION, "compare_polars"),
    ("`compare`, 1M cases per arm, stored", "pandas + SciPy", compare_stored, MILLION, "compare_pandas"),
    ("`compare --from` Parquet, 1M cases per arm", "Polars + SciPy", compare_parquet),
    ("`compare` in a store of 100M rows, 2 GB limit", "two arms stored alone", compare_in_a_large_store),
    ("`explain`, 100,000 cases of 20 columns, stored", "sliceline", explain, True),
    ("`explain --from` Parquet, the same", "sliceline", explain, False),
    ("`ingest`, 10M rows", "bare `create table as`", ingest_table),
    ("`ingest`, 1 GB of lm-eval samples", "`pandas.read_json`", ingest_samples, 0),
    ("`ingest`, 1 GB of lm-eval samples with 30 kB outputs", "`pandas.read_json`", ingest_samples, 500),
    ("`ingest`, `.xlsx` of 50,000 rows", "`polars.read_excel`", ingest_workbook),
    (
        "bootstrap `delta`, 1M graded cases",
        "`scipy.stats.bootstrap`",
        *(bootstrap, "delta", Shape(1_000_000, graded=True), "bootstrap_scipy", PAIR),
    ),
    (
        "bootstrap `sweep`, 360 arms of 500 cases",
        "`scipy.stats.bootstrap`",
        *(bootstrap, "sweep", Shape(500, arms=360, graded=True), "sweep_scipy", PAIR[:1]),
    ),
]


def main(word=""):
    print("| Work | evalsql | Against | Rival | Rival's time / ours |\n|---|---:|---|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, against, race, *arguments in RACES:
            if word in name:
                ours, theirs = race(Path(folder), *arguments)
                print(f"| {name} | {ours} | {against} | {theirs} | {theirs.seconds / ours.seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
