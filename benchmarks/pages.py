"""The compare page and the review queue. At 100,000 cases the page should take under 5 s and weigh under 10 MB.

`python -m benchmarks.pages 0.1` runs a tenth of the cases.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.data import PAIR, Shape, stored
from benchmarks.timing import EVALSQL, in_turn

SHAPES = {
    "binary, short outputs, 20 slices": Shape(100_000, text=100),
    "binary, 2 kB inputs and outputs, 2,000 slices": Shape(100_000, slices=2000, text=2000),
    "graded, 2 kB inputs and outputs, 2,000 slices": Shape(100_000, slices=2000, text=2000, graded=True),
}
# Nearly every case of these is in the review queue.
MUCH_TEXT = {
    "100 repeats of 480-byte outputs": Shape(10_000, repeats=100, graded=True, transcript=480),
    "100 kB transcripts": Shape(3000, transcript=100_000),
}


def main(share=1):
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "page.html")

        def resized(shapes):
            return {name: replace(shape, cases=round(shape.cases * share)) for name, shape in shapes.items()}.items()

        def timed(shape, *command):
            return in_turn([*EVALSQL, *command, *PAIR, "--db", stored(page.parent, shape)], most_runs=3)[0]

        def page_cells(shape):
            return f"{timed(shape, 'compare', '-o', page)} | {page.stat().st_size / 1e6:.1f} MB"

        print(f"| {100_000 * share:,.0f} cases | Time, peak memory | Page |\n|---|---:|---:|")
        for name, shape in resized(SHAPES):
            print(f"| {name} | {page_cells(shape)} |", flush=True)
        print("\n| Results | `compare -o page.html` | Page | `run review_queue` |\n|---|---:|---:|---:|")
        for name, shape in resized(MUCH_TEXT):
            queue = timed(shape, "run", "review_queue")
            print(f"| {shape.cases:,} cases, {name} | {page_cells(shape)} | {queue} |", flush=True)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
