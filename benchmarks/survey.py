"""Every query, reader and output format, through the CLI and the API, at a usual size and ten times that.

`python -m benchmarks.survey WORD` times only the work whose name holds that word.
"""

import logging
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import duckdb

import evalsql
from benchmarks.data import Shape, stored
from benchmarks.timing import EVALSQL, once

PAIR = {"baseline": "arm0", "candidate": "arm1"}
USUAL = Shape(100_000, arms=3, text=60)
GRID = Shape(1000, arms=100, graded=True)
QUERIES = [
    *((name, USUAL, PAIR) for name in ("delta", "discordance", "histogram", "reading", "transitions", "overview")),
    *((name, USUAL, PAIR) for name in ("pairs", "pairing", "review_queue", "contract")),
    ("summary", USUAL, {}),
    ("cost_weighted", USUAL, PAIR | {"default_cost": 1}),
    ("power", USUAL, PAIR | {"effect": 0.01}),
    ("gate", USUAL, PAIR | {"min_lower": -0.1}),
    ("churn_floor", replace(USUAL, graded=True), {"baseline": "arm0", "null_arm": "arm2"}),
    ("reading", replace(USUAL, graded=True), PAIR | {"null_arm": "arm2"}),
    ("delta", Shape(10_000, repeats=10), PAIR),
    ("flaky", Shape(10_000, repeats=10), {"arm": "arm0"}),
    ("discordance", Shape(100_000, slices=5000, graded=True), PAIR),
    ("transitions", Shape(2000, text=10_000), PAIR),
    *((name, GRID, {"baseline": "arm0"}) for name in ("sweep", "surface", "cheapest", "knobs")),
]
OUTPUTS = (".txt", ".md", ".csv", ".json", ".jsonl", ".parquet")
READERS = (".parquet", ".csv", ".csv.gz", ".jsonl", ".json", ".xlsx", "/")


def tenfold(shape):
    return replace(shape, cases=shape.cases * 10, slices=shape.slices * (10 if shape.slices > 1000 else 1))


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def query(folder, shape, name, parameters):
    database = evalsql.connect(stored(folder, shape))
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in parameters.items()]
    command = [*EVALSQL, "run", name, *flags, "--db", database.path, "--format", "jsonl"]
    return once(command), seconds(lambda: database.run(name, **parameters))


def output(folder, shape, suffix):
    arguments = ["compare"] if suffix == ".html" else ["run", "pairs"]
    return once(
        [*EVALSQL, *arguments, *PAIR.values(), "--db", stored(folder, shape), "-o", folder / f"out{suffix}"]
    ), None


def saved_as(folder, shape, suffix):
    rows = duckdb.read_parquet(str(shape.write(folder)))
    path = folder / f"saved-{shape.cases}{suffix}"
    if suffix == "/":
        for number, part in enumerate(rows.to_arrow_table().to_batches(100)):
            path.mkdir(exist_ok=True)
            part.to_pandas().to_csv(path / f"{number}.csv", index=False)
    elif suffix == ".xlsx":
        rows.df().to_excel(path, index=False)
    else:
        duckdb.execute(f"copy rows to $1 {'(array true)' if suffix == '.json' else ''}", [str(path)])
    return path


def reader(folder, shape, suffix):
    source = saved_as(folder, shape, suffix)
    first, second = (Path(tempfile.mkdtemp(dir=folder), "results.duckdb") for _ in range(2))
    return once([*EVALSQL, "ingest", source, "--db", first]), seconds(lambda: evalsql.connect(second).ingest(source))


def work():
    for name, shape, parameters in QUERIES:
        options = "".join(f" --{key.replace('_', '-')}" for key in parameters if key == "null_arm")
        yield f"`{name}{options}`", shape, query, name, parameters
    for suffix in (*OUTPUTS, ".html"):
        yield f"`{'compare' if suffix == '.html' else 'pairs'} -o {suffix}`", USUAL, output, suffix
    for suffix in READERS:
        name = "`ingest` CSV files of 100 rows" if suffix == "/" else f"`ingest {suffix}`"
        yield name, Shape(5000 if suffix == ".xlsx" else 50_000, text=60), reader, suffix


def described(shape):
    extras = {
        "arms": shape.arms > 3,
        "slices": shape.slices > 20,
        "repeats": shape.repeats > 1,
        "text": shape.text > 60,
    }
    counts = [f"{getattr(shape, name):,} {name.replace('text', 'characters')}" for name in extras if extras[name]]
    return ", ".join([f"{shape.cases:,} {'graded ' * shape.graded}cases", *counts])


def main(word=""):
    logging.getLogger("evalsql").setLevel(logging.ERROR)
    print("| Work | Usual size | CLI | API | CLI, ten times | API, ten times |\n|---|---|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, shape, measure, *arguments in work():
            if word in name:
                sizes = [measure(Path(folder), size, *arguments) for size in (shape, tenfold(shape))]
                cells = [f"{process} | {f'{call:.2f} s' if call else ''}" for process, call in sizes]
                print(f"| {name} | {described(shape)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
