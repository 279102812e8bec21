"""Each part prints a Markdown table that the docs hold."""

import argparse
import os
import runpy
import sys

from benchmarks.revisions import ROOT, unpacked

# The survey takes longest, and Spark needs its extra and Java.
DEFAULT = ("races", "calls", "aggregates", "grid", "pages", "ledger", "coverage", "aggregate_coverage", "selection")
DEFAULT += ("leaderboard", "board_coverage", "explain")
PARTS = (*DEFAULT, "gate", "history", "history_alarms", "commands", "survey", "spark")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
parser.add_argument("--revision", help="Measure this git revision of evalsql in place of the working tree.")
parser.add_argument("--with", dest="argument", help="The part's own argument, as in `python -m benchmarks.PART X`.")
given = parser.parse_args()
if set(given.parts) - set(PARTS):
    parser.error(f"Choose from: {', '.join(PARTS)}")

tree = unpacked(given.revision) if given.revision else ROOT
sys.path.insert(0, str(tree))
os.environ["PYTHONPATH"] = str(tree)
# evalsql reads ./queries, which must not be another tree's.
os.chdir(tree)
sys.argv[1:] = [given.argument] if given.argument else []
for part in given.parts or DEFAULT:
    print(f"\n## {part}{f' at {given.revision}' if given.revision else ''}\n", flush=True)
    runpy.run_module(f"benchmarks.{part}", run_name="__main__")
