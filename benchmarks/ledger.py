"""How long each `log` call takes, whole process, with 10,000 entries stored."""

import json
import tempfile
from pathlib import Path

from benchmarks.timing import EVALSQL, in_turn, once

ENTRIES = 10_000
CHECKPOINT_EVERY = 50
CALLS = {
    "`log variant`": ["log", "variant", "--dev-score=0.8"],
    "`log checkpoint`": ["log", "checkpoint", "--dev-score=0.8", "--holdout-score=0.7", "--dev-se=0.02", "--anyway"],
    "`log read`": ["log", "read", "--dataset=holdout", "--purpose=release"],
    '`sql "select 1"`, for scale': ["sql", "select 1"],
}


def records(entries):
    parent = None
    for number in range(1, entries + 1):
        record = {"logged": "2026-01-01", "dev_score": 0.5 + number / entries / 4}
        if number % CHECKPOINT_EVERY:
            edit = {"change": f"Edit {number}", "motivated_by": [f"case-{number}"], "kept": True}
            yield {"kind": "Variant", "variant_id": f"v{number}", "parent": parent, **edit, **record}
            parent = f"v{number}"
        else:
            yield {"kind": "Checkpoint", "holdout_score": 0.6, "dev_se": 0.02, **record}


def store_ledger(folder, entries):
    ledger, database = Path(folder, "ledger.jsonl"), ["--db", Path(folder, "results.duckdb")]
    ledger.write_text("".join(json.dumps(record) + "\n" for record in records(entries)))
    once([*EVALSQL, "ingest", ledger, "--into", "log", *database])
    return database


def main():
    with tempfile.TemporaryDirectory() as folder:
        database = store_ledger(folder, ENTRIES)
        timings = in_turn(*([*EVALSQL, *call, *database] for call in CALLS.values()))
    print("| call | time, memory |\n|---|---:|")
    for name, timing in zip(CALLS, timings, strict=True):
        print(f"| {name} | {timing} |")


if __name__ == "__main__":
    main()
