"""Export and merge, beside a plain ingest of the same rows.

`python -m benchmarks.sharing 0.1` runs a tenth of the cases.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.data import PAIR, Shape
from benchmarks.timing import EVALSQL, once


def main(share=1):
    shape = Shape(round(250_000 * share), arms=12, text=30)
    with tempfile.TemporaryDirectory() as scratch:
        ours, file, folder, theirs = (Path(scratch, name) for name in ("a.duckdb", "out.duckdb", "out", "b.duckdb"))
        commands = {
            "`ingest` of Parquet, for comparison": ("ingest", shape.write(Path(scratch)), "--db", ours),
            "`export FILE.duckdb`": ("export", file, "--db", ours),
            "`export FOLDER`": ("export", folder, "--db", ours),
            "`export FILE.duckdb` of 2 arms": ("export", Path(scratch, "two.duckdb"), *PAIR, "--db", ours),
            "`ingest FILE.duckdb`": ("ingest", file, "--db", theirs),
            "`ingest FOLDER`": ("ingest", folder, "--db", Path(scratch, "c.duckdb")),
            "`ingest FILE.duckdb` again, with nothing new": ("ingest", file, "--db", theirs),
        }
        print(f"| {shape.cases * shape.arms:,} rows in {shape.arms} arms | Time, peak memory |\n|---|---:|")
        for name, command in commands.items():
            print(f"| {name} | {once([*EVALSQL, *command])} |", flush=True)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
