"""A leaderboard against NumPy, as whole processes. Four times the arms are sixteen times the pairs."""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.data import Shape, stored
from benchmarks.timing import EVALSQL, in_turn, rival

ARMS = (25, 100, 400)


def ranks(command):
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return {row["arm"]: (row["best_rank"], row["worst_rank"]) for row in csv.DictReader(printed.splitlines())}


def main(cases=10_000):
    print(f"| Arms of {cases:,} graded cases | evalsql, stored | evalsql, `--from` Parquet | Polars and NumPy |")
    print("|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for arms in ARMS:
            shape = Shape(cases, arms=arms, graded=True)
            board = [*EVALSQL, "run", "leaderboard", "--format", "csv"]
            file, database = shape.write(Path(folder)), stored(Path(folder), shape)
            commands = [*board, "--db", database], [*board, "--from", file], rival("leaderboard_numpy", file)
            if ranks(commands[0]) != ranks(commands[2]):
                sys.exit("evalsql and NumPy give different ranks.")
            print(f"| {arms} | {' | '.join(map(str, in_turn(*commands, most_runs=3)))} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
