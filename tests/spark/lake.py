"""Results that are awkward in every way on which two engines might disagree."""

import random

import pyarrow
from pyarrow import parquet

import evalsql

BASE, NEW = "base", "it's \\ ${new} :x"
# Ids that differ only in case, padding or leading zeros, and ones that UTF-16 and UTF-8 put in different orders.
IDS = [
    "7",
    "007",
    "a",
    "A",
    "a ",
    " a",
    "é",
    "e\u0301",
    "😀",
    "\uffff",
    "x'y",
    "x\\y",
    "${id}",
    *(f"q{n}" for n in range(47)),
]
SLICES = ["refunds", "Refunds", "naïve 'q' 100%", "😀", None]
KEY = 'doc."id" [it\'s]'
# Arm to how much better it is than the baseline.
ARMS = {BASE: 0, NEW: 0.15, "rerun": 0, "other": -0.1, "holey": 0.05}
# Each lacks a different case. So many unlike arms are paired in another way than a few.
GAPPY = [f"gappy{number}" for number in range(5)]


def results():
    """Three metrics: binary with outputs, graded with repeats, and a probability. `holey` lacks cases and scores."""
    draw = random.Random(9)
    for number, case_id in enumerate(IDS):
        ease = draw.random()
        case = {"case_id": case_id, "slice": SLICES[number % 5], "input": f"Q\n{case_id}", "expected": str(number % 2)}
        case |= {KEY: f"doc {number // 4}", "rate": [1e-5, 0.5, 1e7, None][number % 4]}
        for arm, edge in ARMS.items():
            holey = arm == "holey"
            if holey and number % 20 == 3:
                continue
            row = case | {"arm": arm, "dataset": "dev", "repeat": 0, "tokens_out": draw.randrange(900)}
            row |= {"cost": draw.random() / 100, "latency_ms": draw.expovariate(0.01)}
            row |= {"input": "changed"} if holey and number == 9 else {}
            row["output"] = draw.choice(["yes", "yes", "Yes", "yes ", '=1+1\t"x"', None])
            luck = None if holey and number % 25 == 1 else ease + edge + draw.gauss(0, 0.2)
            yield row | {"metric": "exact", "score": luck and float(luck > 0.5)}
            if arm == "other":
                present = (gappy for gappy in GAPPY if gappy != f"gappy{number}")
                yield from (row | {"arm": gappy, "metric": "exact", "score": draw.randrange(2)} for gappy in present)
            yield row | {"metric": "chance", "score": luck and min(1.0, abs(luck))}
            for repeat in range(3):
                score = luck and round(10 * ease + 3 * edge + draw.gauss(0, 0.4), 1)
                yield row | {"metric": "graded", "repeat": repeat, "score": score}


def write(folder):
    """The results as Parquet, and a database of everything else. Gives the arguments of `connect`."""
    parquet.write_table(pyarrow.Table.from_pylist(list(results())), folder / "results.parquet")
    database = evalsql.connect(folder / "results.duckdb")
    costs = {"slice": [*SLICES, "relabelled"], "cost": [1, 2, 30, 0.5, 4, 5]}
    database.ingest(pyarrow.table(costs), into="slice_costs")
    database.ingest(pyarrow.table({"case_id": ["a ", "q1"], "slice": ["relabelled"] * 2}), into="slices")
    knobs = {"arm": [BASE, NEW, "other"], "sweep": ["k"] * 3, "cost_per_1k": [1, None, 0.5], "top_k": [5, 20, 1]}
    database.ingest(pyarrow.table(knobs), into="arms")
    tuned = evalsql.connect(database.path, source=folder / "results.parquet")
    scored = {"dev_dataset": "dev", "metric": "exact"}
    tuned.log.variant(change="start", arm=BASE, kept=True, **scored)
    tuned.log.variant(change="fix", arm=NEW, kept=True, motivated_by=["7", "a ", "q3", "q4"], **scored)
    tuned.log.variant(change="try", arm="other", kept=False, **scored)
    return {"path": database.path, "source": folder / "results.parquet", "contract": {"graded.direction": "higher"}}


def required_values(catalog, step):
    """Something for each parameter that a query cannot do without."""
    return {
        name: 0.5 if each.type == "float" else "x" for name, each in catalog.parameters(step).items() if each.required
    }


# These are refused by name.
HISTORY_QUERIES = {"broken", "history", "history_coverage", "history_events", "shifts"}
