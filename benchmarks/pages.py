"""The compare page of 100,000 cases: its time, which should be under 5 s, and its size, which should be under 10 MB."""

import tempfile
from pathlib import Path

from benchmarks.data import Shape
from benchmarks.races import PAIR, stored
from benchmarks.timing import EVALSQL, in_turn

SHAPES = {
    "binary, short outputs, 20 slices": Shape(100_000, text=100),
    "binary, 2 kB inputs and outputs, 2,000 slices": Shape(100_000, slices=2000, text=2000),
    "graded, 2 kB inputs and outputs, 2,000 slices": Shape(100_000, slices=2000, text=2000, graded=True),
}

if __name__ == "__main__":
    print("| 100,000 cases | Time, peak memory | Page |\n|---|---:|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "page.html")
        for name, shape in SHAPES.items():
            (timing,) = in_turn([*EVALSQL, "compare", *PAIR, *stored(page.parent, shape), "-o", page], most_runs=3)
            print(f"| {name} | {timing} | {page.stat().st_size / 1e6:.1f} MB |", flush=True)
