"""`python -m benchmarks [PART]...`: each part prints a Markdown table that the docs hold."""

import runpy
import sys

PARTS = ("races", "survey", "grid", "pages", "ledger", "coverage", "selection", "spark")
# The survey takes longest, and Spark needs its extra and Java.
DEFAULT = ("races", "grid", "pages", "ledger", "coverage", "selection")

parts = sys.argv[1:] or DEFAULT
if set(parts) - set(PARTS):
    sys.exit(f"Choose from: {', '.join(PARTS)}")
del sys.argv[1:]
for part in parts:
    print(f"\n## {part}\n", flush=True)
    runpy.run_module(f"benchmarks.{part}", run_name="__main__")
