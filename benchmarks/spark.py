"""`compare` on a local Spark cluster of two executors, against DuckDB: the same rows, and the time each takes.

`python -m benchmarks.spark [ROWS]`. It needs the `spark` extra and Java.
"""

import json
import os
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from benchmarks.agreement import differences
from benchmarks.data import Shape
from benchmarks.timing import EVALSQL, once

# Two workers, each with one core and 4 GB, and each running its executor in a process of its own.
CLUSTER = "local-cluster[2,1,4096]"
SETTINGS = "spark.executor.memory 4g\nspark.sql.shuffle.partitions 8\n"


def compared(path, *engine):
    report = path.with_suffix(".json")
    timing = once([*EVALSQL, "compare", "arm0", "arm1", "--from", path, "-o", report, *engine])
    return json.loads(report.read_text()), timing.seconds


def configure(folder):
    """The workers write under SPARK_HOME, so they get a temporary one."""
    installed = Path(find_spec("pyspark").origin).parent
    for name in ("bin", "jars", "python"):
        Path(folder, name).symlink_to(installed / name)
    Path(folder, "spark-defaults.conf").write_text(SETTINGS)
    os.environ |= {"SPARK_HOME": folder, "SPARK_CONF_DIR": folder, "SPARK_SCALA_VERSION": "2.13"}


def main(rows=10_000_000):
    print("| `compare --from` Parquet | DuckDB | Spark, two executors | Answers |\n|---|---:|---:|---|")
    with tempfile.TemporaryDirectory() as folder:
        configure(folder)
        # The small run shows what it costs to start.
        for shape in (Shape(500, graded=True), Shape(int(rows) // 2, graded=True)):
            path = shape.write(Path(folder))
            (expected, duckdb_seconds), (found, spark_seconds) = compared(path), compared(path, "--spark", CLUSTER)
            if wrong := differences(found, expected):
                sys.exit("\n".join(["The engines disagree:", *wrong]))
            print(f"| {2 * shape.cases:,} rows | {duckdb_seconds:.1f} s | {spark_seconds:.1f} s | match |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
