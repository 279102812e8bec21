"""Worlds of results: a baseline, its reruns and up to seven other arms, some of them at fault."""

import json
from statistics import NormalDist

from benchmarks.differential.world import World, case_id

# How a quality from 0 to 1 is scored, and the size of those scores.
SCORINGS = {
    "binary": (lambda quality: float(quality > 0.4), 1),
    "graded": (lambda quality: round(quality, 4), 1),
    "rare": (lambda quality: float(quality > 0.93), 1),
    "stars": (lambda quality: 1 + round(4 * quality), 5),
    "constant": (lambda quality: 1, 1),
    "huge": (lambda quality: quality * 1e12, 1e12),
    "sparse": (lambda quality: round(max(0, quality - 0.9) * 10, 2), 1),
    "tenths": (lambda quality: round(quality * 10) * 0.1, 1),
    "tiny": (lambda quality: quality * 1e-11, 1e-11),
    "signed": (lambda quality: round(6 * quality - 4, 3), 5),
    "offset": (lambda quality: 1e6 + round(quality, 2), 1e6),
    "percent": (lambda quality: round(100 * quality, 1), 100),
    "half": (lambda quality: 0.5, 1),
    "vast": (lambda quality: quality * 1e170, 1e170),
    "minute": (lambda quality: quality * 1e-170, 1e-170),
}
# Worlds take these in turn. The lengths share no factor, so that every pairing comes up.
SCORING_TURNS = [name for other in list(SCORINGS)[1:] for name in ("binary", other)][1:] + ["graded"] * 4
SIZE_TURNS = (120, 30, 300, 2, 60, 29, 240, 1, 90, 300, 12)
SLICINGS = {
    "none": lambda number: None,
    "one": lambda number: "billing",
    "some null": lambda number: ("billing", None, "refunds")[number % 3],
    "two": lambda number: ("billing", "refunds")[number % 2],
    "uneven": lambda number: ("billing", "refunds", "billing", "it's odd", "billing", "refunds", "Émile")[number % 7],
    "many": lambda number: "billing" if number % 3 == 0 else "refunds" if number % 7 == 1 else f"topic {number % 23}",
}
# What an arm adds to the quality of a case in this slice, and how much luck it has of its own.
EFFECTS = {
    "same": (lambda slice: 0, 0),
    "noise": (lambda slice: 0, 0.3),
    "few": (lambda slice: 0, 0.03),
    "churn": (lambda slice: 0, 1.5),
    "gain": (lambda slice: 0.6, 0.3),
    "small gain": (lambda slice: 0.1, 0.3),
    "loss": (lambda slice: -0.6, 0.3),
    "trade": (lambda slice: 0.9 if slice == "billing" else -0.9, 0.2),
    "local": (lambda slice: -0.8 if slice == "refunds" else 0.2, 0.5),
}
# What a fault does to the row of an affected case, and the options that get past it.
CASE_FAULTS = {
    "missing": (lambda row: None, {"missing": "drop"}),
    "extra": (lambda row: row | {"case_id": "x" + row["case_id"]}, {"missing": "drop"}),
    "unscored": (lambda row: row | {"score": None}, {"missing": "drop"}),
    "one repeat unscored": (lambda row: row if row["repeat"] else row | {"score": None}, {"missing": "drop"}),
    "input": (lambda row: row | {"input": "Reworded"}, {"match": "id"}),
    "input of one repeat": (lambda row: row if row["repeat"] else row | {"input": "Reworded"}, {"match": "id"}),
    "expected": (lambda row: row | {"expected": "maybe"}, {"match": "id"}),
    "slice": (lambda row: row | {"slice": "moved"}, {}),
    "no slice": (lambda row: row | {"slice": None}, {}),
    "meta": (lambda row: row | {"level": "other", "thread": f"other {row['repeat']}"}, {}),
    "no meta": (lambda row: row | {"level": None, "thread": None}, {}),
}
# These touch every row.
ARM_FAULTS = {
    "percentages": (lambda row: row | {"score": row["score"] * 100}, {"same_unit": True}),
    "one slice in percentages": (
        lambda row: row | {"score": row["score"] * (100 if row["slice"] == "billing" else 1)},
        {"same_unit": True},
    ),
    "no inputs": (lambda row: row | {"input": None, "expected": None}, {}),
    "no outputs": (lambda row: row | {"output": None}, {}),
    "no usage": (lambda row: row | dict.fromkeys(("cost", "latency_ms")), {}),
    "nothing scored": (lambda row: row | {"score": None}, {"missing": "zero"}),
    "one metric": (lambda row: row if row["metric"] == "accuracy" else None, {}),
    "one dataset": (lambda row: row if row["dataset"] == "dev" else None, {}),
    "other metric": (lambda row: row | {"metric": "own " + row["metric"]}, {}),
    "other contract": (lambda row: row, {}),
}
FAULTS = CASE_FAULTS | ARM_FAULTS
# No option gets past these.
HOPELESS = {"slice", "nothing scored", "other metric", "other contract"}
FULL_CONTRACT = {"schema_version": "1", "definition": "match", "unit": "fraction", "aggregation": "mean"}
CONTRACTS = (
    *[{}] * 5,
    *[{"direction": "lower"}] * 2,
    {"unit": "percent"},
    FULL_CONTRACT,
    FULL_CONTRACT | {"control.cutoff": "0.5"},
    FULL_CONTRACT | {"direction": "lower", "unit": "seconds"},
)
OTHER_CONTRACTS = ({"unit": "points"}, {"direction": "lower"}, {"control.cutoff": "0.50"}, {"definition": "judge"})
USAGE = ("latency_ms", "cost", "tokens_in", "tokens_out")


def results_world(name, random, turn, *, sweep=False):
    scoring, size = SCORING_TURNS[turn % len(SCORING_TURNS)], SIZE_TURNS[turn % len(SIZE_TURNS)]
    world = World(
        name, SCORINGS[scoring][1], scoring in ("binary", "rare", "constant"), contract=random.choice(CONTRACTS)
    )
    others = [f"arm-{number}" for number in range(1, random.choice((1, 2, 4, 6, 7, 7) if sweep else (3, 4)) + 1)]
    effects = {"base": "same", "rerun": random.choice(("noise", "noise", "few", "same", "gain")), "rerun-2": "noise"}
    alike = sweep and random.choice((None, None, None, "noise", "noise", "same"))
    effects |= {arm: alike or random.choice(list(EFFECTS)) for arm in others}
    datasets = ["dev", "holdout"][: 1 + (random.random() < (0.6 if sweep else 0.25))]
    metrics = {"accuracy": scoring} | ({"f1": "graded"} if random.random() < 0.25 else {})
    slicing = random.choice([*SLICINGS, "two", "uneven"])
    has_usage = random.random() < 0.4
    repeats = random.choice(("one",) * 5 + ("equal", "equal", "by case", "by arm", "uneven"))
    if repeats not in ("one", "equal"):
        world.needs(None, reduce="mean")
    rows = clean_rows(
        random,
        effects,
        datasets,
        metrics,
        size,
        SLICINGS[slicing],
        repeats=repeats,
        has_usage=has_usage,
        has_inputs=random.random() < 0.75,
        has_outputs=random.random() < 0.7,
        labels=random.choice((("yes", "no"), ("yes", "no"), ("1", "0.0"), ("yes", "never"))),
    )

    is_ragged = random.random() < (0.3 if sweep else 0.1)
    fault_rate = 0.08 if sweep else 0.35
    apart, hopeless = {}, set()
    for arm in effects:
        faults = [random.choice(("missing", "missing", "unscored"))] * is_ragged
        while random.random() < (fault_rate if arm in others else fault_rate / 3) and len(faults) < 2:
            faults.append(random.choice([*FAULTS, "missing", "unscored", "percentages", "other contract"]))
        # Those that compute with scores come before those that blank them.
        for fault in sorted(faults, key=lambda fault: "percentages" not in fault):
            rows[arm] = _with_fault(random, rows[arm], fault, size)
            world.needs(arm, **FAULTS[fault][1])
        if HOPELESS & {*faults}:
            hopeless.add(arm)
        if "other contract" in faults:
            apart[arm] = rows.pop(arm)
    world.ingest("results.jsonl", [row for own in rows.values() for row in own], contract=world.contract)
    for arm, own in apart.items():
        world.ingest(f"{arm}.jsonl", own, contract=world.contract | random.choice(OTHER_CONTRACTS))

    slices = list(dict.fromkeys(map(SLICINGS[slicing], range(size))))
    if random.random() < 0.15:
        labels = [{"case_id": case_id(number), "slice": "labelled"} for number in range(0, size, 2)]
        world.ingest("labels.jsonl", labels, into="slices", dataset=random.choice((None, "dev")))
        slices.append("labelled")
    _add_costs(random, world, slices)
    add_documents(random, world)
    is_described = sweep and _describe_arms(random, world, ["base", *others, "rerun", "rerun-2"])
    if len(metrics) > 1:
        world.needs(None, metric="accuracy")
    if len(datasets) > 1:
        world.needs(None, dataset="dev")
    scale = 1 if scoring == "offset" else world.scale
    world.values |= {
        "baseline": ["base"] * 12 + others[:1],
        "candidate": [arm for arm in others if arm not in hopeless] * 5 + [*others, "rerun", "base"],
        "arm": ["base", *others],
        "arms": [random.sample(others, random.randint(1, len(others))) for _ in range(3)],
        "null_arm": ["rerun"] * 12 + ["rerun-2", "base", others[-1]],
        "reruns": [["rerun"], ["rerun", "rerun-2"], ["rerun-2", "base"]],
        "sweep": ["grid"] * is_described,
        "metric": [*metrics] * 3 + [*USAGE] * has_usage,
        "dataset": datasets[:1] * 3 + datasets,
        "confirm": datasets[1:],
        "slice": [slice for slice in slices[:4] if slice],
        "by": ["level", "level", "thread", "slice", "patchy"],
        "cluster": ["thread"] * 4 + ["level", "slice", "slice", "whole", "patchy"],
        "positive": ["yes", "No ", "1"],
        **{
            option: [factor * scale for factor in factors]
            for option, factors in {
                "threshold": (0, 0.05, 0.1, 0.3),
                "min_lower": (-0.2, -0.02, 0, 0.1),
                "min_score": (0.2, 0.5, 1),
                "max_width": (0.02, 0.2, 1),
            }.items()
        },
        "step": [max(factor * scale, 1e-9) for factor in (0.01, 0.1, 0.25)],
        "effect": [max(factor * scale, 1e-12) for factor in (0.005, 0.03, 0.08, 0.3)],
    }
    return world


def clean_rows(
    random,
    effects,
    datasets,
    metrics,
    size,
    slice_of,
    *,
    repeats="one",
    has_usage=True,
    has_inputs=True,
    has_outputs=True,
    labels=("yes", "no"),
):
    """Each arm's rows, before any fault."""
    rows = {arm: [] for arm in effects}
    for dataset in datasets:
        for number in range(size):
            ease, slice = random.gauss(0, 1), slice_of(number)
            case = {"dataset": dataset, "case_id": case_id(number), "slice": slice, "whole": "all"}
            case |= {"level": f"level {number % 3}", "thread": f"t{number // 4}", "patchy": "p" if number % 2 else None}
            if has_inputs:
                case["input"] = f"Question {number} of {dataset}"
                case["expected"] = labels[ease + random.gauss(0, 1) < 0]
            tries = [random.gauss(0, 0.4) for _ in range(3)]
            for position, (arm, effect) in enumerate(effects.items()):
                lift, luck = EFFECTS[effect]
                counts = {"one": 1, "equal": 3, "by case": 1 + number % 3, "by arm": 1 + position % 2}
                for repeat in range(counts.get(repeats) or random.randint(1, 3)):
                    quality = NormalDist().cdf(ease + tries[repeat] + lift(slice) + random.gauss(0, luck))
                    row = case | {"arm": arm, "repeat": repeat}
                    if has_outputs:
                        row["output"] = f"Answer {int(quality * 3)}" + "!" * (random.random() < 0.05)
                    if has_usage:
                        row |= {"latency_ms": round(900 - 700 * quality, 1), "tokens_in": 100 + number}
                        row |= {"cost": round(0.002 * (1 + position % 4) * quality, 6), "tokens_out": int(50 * quality)}
                    for metric, scoring in metrics.items():
                        rows[arm].append(row | {"metric": metric, "score": SCORINGS[scoring][0](quality)})
    for own in rows.values():
        random.shuffle(own)
    return rows


def _with_fault(random, rows, fault, size):
    count = size if fault in ARM_FAULTS else min(random.choice((1, 2, 7)), max(1, size // 3))
    affected = {case_id(number) for number in random.sample(range(size), count)}
    changed = (FAULTS[fault][0](row) if row["case_id"] in affected else row for row in rows)
    return [row for row in changed if row] or rows


def _add_costs(random, world, slices):
    whole = [{"slice": slice, "cost": random.choice((0, 0.5, 1, 2.5, 40))} for slice in slices]
    stored = random.choice((whole, whole, whole[1:], []))
    world.ingest("stored-costs.jsonl", stored, into="slice_costs")
    files = {"whole": [row | {"cost": row["cost"] + 1} for row in whole], "partial": whole[:1]}
    files["faulty"] = [*whole, whole[0] | {"cost": -1}]
    paths = [world.write(f"{name}-costs.jsonl", rows) for name, rows in files.items()]
    world.values["costs"] = paths[:1] * 5 + paths
    if stored != whole:
        world.needs("cost_weighted", default_cost=2)


def add_documents(random, world):
    """Metric documents, and the DVC diffs that go with an audit."""
    for side in ("before", "after", "other"):
        contract = {
            "schema_version": 1,
            "population": {"identity": random.choice(["june"] * 6 + ["july", None]), "rows": 120},
            "controls": {"cutoff": random.choice([0.5] * 5 + ["0.50", 0.65])},
            "primary_metric": {"name": "accuracy", "definition": "match", "aggregation": "mean"}
            | {"unit": random.choice(["fraction"] * 7 + ["percent"])},
        }
        values = {name: round(random.random(), 3) for name in ("accuracy", "f1", side)[: random.randint(1, 3)]}
        document = {"comparison_contract": contract, "metrics": {name: {"value": values[name]} for name in values}}
        world.files[f"{side}.json"] = json.dumps(values if random.random() < 0.1 else document)
    changes = {"decision.cutoff": (0.65, 0.5), "train.rate": (None, 0.1), "train.layers": (2, 3)}
    diffs = {"changed": changes, "all": changes | {"decision.rule": ("max", "max")}}
    for name, diff in diffs.items():
        parameters = {key: {"old": old, "new": new} for key, (old, new) in diff.items()}
        world.files[f"{name}-diff.json"] = json.dumps({"params.yaml": parameters})
    world.values["params_diff"] = ["changed-diff.json", "all-diff.json"] * 4 + ["before.json"]


def _describe_arms(random, world, arms):
    if random.random() < 0.05:
        return False
    unpriced = random.choice([[]] * 8 + [arms[-1:], arms])
    described = [
        {
            "arm": arm,
            "sweep": None if arm in ("base", "rerun", "rerun-2") else "grid" if position < 6 else "second",
            "cost_per_1k": None if arm in unpriced else random.choice((1, 2.5, 2.5, 4, 16.8)),
            "latency_ms": random.choice((None, 300, 640)),
            "chunk": random.choice((128, 256, 1024)),
            "rewrite": random.choice((True, False, None)),
            "prompt": random.choice(("short", "long", "it's new")),
        }
        for position, arm in enumerate(arms + ["never-ran"] * (random.random() < 0.08))
    ]
    world.ingest("arms.jsonl", described, into="arms")
    return True
