"""Worlds and calls aimed at the refusals and branches that random draws seldom reach. Every run makes them."""

from benchmarks.differential.results import CASE_FAULTS, EFFECTS, FAULTS, SLICINGS, add_documents, clean_rows
from benchmarks.differential.world import World, case_id

SIZE = 200


def corners(random):
    """Each world with its calls, as (query, parameters)."""
    return [_faults(random), _verdicts(random), _splits(random), _thin_ledger(), _no_ledger()]


def _faults(random):
    """An arm for each fault, met as it is and with its remedy."""
    world = World("faults")
    effects = {"base": "same", "clean": "gain"} | dict.fromkeys(FAULTS, "noise")
    rows = clean_rows(random, effects, ["dev"], {"accuracy": "graded"}, 30, SLICINGS["two"], repeats="equal")
    for fault, (change, _) in FAULTS.items():
        changed = (row if fault in CASE_FAULTS and row["case_id"] > case_id(6) else change(row) for row in rows[fault])
        rows[fault] = [row for row in changed if row]
    rows["fewer repeats"] = [
        row | {"arm": "fewer repeats"} for row in rows["clean"] if row["repeat"] or row["case_id"] > case_id(3)
    ]
    rows["two metrics"] = [
        row | {"arm": "two metrics", "metric": metric} for row in rows["clean"] for metric in ("accuracy", "f1")
    ]
    world.ingest("other.jsonl", rows.pop("other contract"), contract={"definition": "judge"})
    world.ingest("results.jsonl", [row for own in rows.values() for row in own], contract={"definition": "match"})
    add_documents(random, world)

    def pair(candidate, **options):
        return {"baseline": "base", "candidate": candidate, **options}

    calls = []
    for fault, (_, remedy) in FAULTS.items():
        grouping = {"by": "level", "cluster": "thread"} if "meta" in fault else {}
        calls.append(("discordance", pair(fault, **grouping)))
        if remedy:
            calls.append((random.choice(("delta", "discordance", "pairs")), pair(fault, **remedy)))
    ragged = ["missing", "extra", "unscored", "one repeat unscored", "input", "expected", "clean"]
    return world, [
        *calls,
        *(("pairing", pair(fault)) for fault in ("expected", "slice", "extra")),
        *(("audit", pair(fault)) for fault in ("expected", "no inputs", "unscored", "two metrics", "other metric")),
        ("audit", pair("clean", params_diff="changed-diff.json", control=["decision.cutof"])),
        ("audit", pair("clean", params_diff="all-diff.json", control=["absent"])),
        ("audit", pair("clean", params_diff="before.json")),
        ("delta", pair("base", baseline="unscored")),
        ("delta", pair("one repeat unscored", baseline="unscored")),
        ("delta", pair("two metrics")),
        ("pairing", pair("base", baseline="unscored")),
        ("cost_weighted", pair("clean")),
        ("gate", pair("clean")),
        ("classification", {"arm": "base", "cutoff": 1, "slice": "billing"}),
        ("sweep", {"baseline": "base", "arms": ["clean", "other metric"], "metric": "accuracy"}),
        ("sweep", {"baseline": "base", "arms": ["clean", "other metric"], "metric": "accuracy", "missing": "drop"}),
        ("delta", pair("fewer repeats", reduce="max")),
        ("delta", pair("fewer repeats", baseline="fewer repeats", reduce="min")),
        ("delta", pair("clean", null_arm="other metric")),
        ("delta", pair("clean", null_arm="missing")),
        ("delta", pair("clean", slice="moved")),
        ("delta", pair("clean", cluster="thread", method="bootstrap")),
        ("delta", pair("clean", method="newcombe")),
        ("delta", pair("clean", metric="tokens_out")),
        ("delta", pair("clean", metric="cost", missing="zero")),
        ("overview", pair("clean", null_arm="missing")),
        ("overview", pair("input")),
        ("summary", {"arm": "fewer repeats", "reduce": "max"}),
        ("summary", {"arm": "base", "slice": "moved"}),
        ("summary", {"arm": "base", "metric": "f1"}),
        ("classification", {"arm": "base", "slice": "moved"}),
        ("classification", {"arm": "percentages"}),
        ("classification", {"arm": "no inputs"}),
        ("classification", {"arm": "expected"}),
        ("classification", {"arm": "unscored"}),
        ("classification", {"arm": "unscored", "missing": "drop"}),
        ("sweep", {"baseline": "base", "arms": ["clean", "other contract"]}),
        ("sweep", {"baseline": "base", "arms": [fault for fault in FAULTS if not fault.startswith("other")]}),
        ("sweep", {"baseline": "base", "arms": ragged, "missing": "drop", "match": "id"}),
        ("surface", {"arms": ragged, "missing": "zero", "match": "id"}),
        ("sweep", {"baseline": "base", "sweep": "grid"}),
        ("knobs", {"baseline": "base", "arms": ["clean"]}),
    ]


def _verdicts(random):
    """An arm for each effect, on enough cases to show it."""
    world = World("verdicts")
    effects = {"base": "same", "rerun": "noise"} | {effect: effect for effect in EFFECTS}
    rows = clean_rows(random, effects, ["dev"], {"pass": "binary", "f1": "graded"}, SIZE, SLICINGS["many"])
    # One small slice is lost, and the other cases make up for it.
    rows["localized"] = [
        row | {"arm": "localized", "score": 0 if row["slice"] == "refunds" else row["score"] or number % 5 == 0}
        for number, row in enumerate(row for row in rows["base"] if row["metric"] == "pass")
    ]
    world.ingest("results.jsonl", [row | {"score": float(row["score"])} for own in rows.values() for row in own])
    world.ingest("costs.jsonl", [{"slice": "billing", "cost": 3}], into="slice_costs")
    binary, graded = ({"baseline": "base", "metric": metric} for metric in ("pass", "f1"))
    return world, [
        *(("reading", binary | {"candidate": arm, "null_arm": "rerun"}) for arm in (*EFFECTS, "localized")),
        *(("reading", graded | {"candidate": arm, "null_arm": "rerun"}) for arm in ("noise", "churn", "trade")),
        *(("delta", binary | {"candidate": "few", "method": method}) for method in ("t", "bootstrap")),
        *(
            ("gate", binary | {"candidate": arm, "no_slice_regression": True, "min_lower": 0})
            for arm in ("trade", "loss")
        ),
        *(("transitions", binary | {"candidate": arm}) for arm in ("same", "churn")),
        ("cost_weighted", binary | {"candidate": "few", "default_cost": 1}),
        ("report compare", binary | {"candidate": "localized"}),
        ("report compare", {"baseline": "base", "candidate": "trade"}),
    ]


def _splits(random):
    """Winners that the confirmation split bears out, contradicts or leaves open."""
    world = World("splits")
    effects = {"base": "same", "rerun": "noise", "drifted": "gain", "worse": "loss"}
    effects |= dict.fromkeys(("holds", "reverses", "fades"), "gain") | {f"tie-{at}": "noise" for at in range(13)}
    rows = clean_rows(random, effects, ["dev"], {"accuracy": "graded"}, 40, SLICINGS["two"])
    later = effects | {"reverses": "loss", "fades": "same"}
    holdout = clean_rows(random, later, ["holdout"], {"accuracy": "graded"}, 40, SLICINGS["two"])
    copied = [row | {"dataset": "copy"} for arm in ("base", "holds") for row in rows[arm]]
    world.ingest("results.jsonl", [row for own in (*rows.values(), *holdout.values(), copied) for row in own])
    world.ingest("arms.jsonl", [{"arm": arm, "rate": at / 10} for at, arm in enumerate(effects)], into="arms")
    reads = [("dev", "selection"), ("holdout", "confirmation")]
    world.setup += [("log.read", [], {"dataset": name, "purpose": why, "logged": "2026-01-05"}) for name, why in reads]
    sweep = {"baseline": "base", "dataset": "dev", "confirm": "holdout"}
    ties = [arm for arm in effects if arm.startswith("tie")]
    return world, [
        *(("report sweep", sweep | {"arms": [arm]}) for arm in ("holds", "reverses", "fades", "worse")),
        ("report sweep", sweep | {"arms": ties, "effect": 0.001, "reruns": ["rerun"], "judge": "a judge"}),
        ("report sweep", sweep | {"arms": ties[:3], "effect": 0.5, "null_arm": "drifted"}),
        ("report sweep", sweep | {"arms": ["holds"], "confirm": "copy"}),
        ("report sweep", sweep | {"confidence": 0.9}),
        ("report sweep", {"baseline": "base", "dataset": "dev", "arms": ["holds", "worse"]}),
        ("sweep", sweep | {"confirm": "dev"}),
        *(("cheapest", sweep | {"rule": rule, "null_arm": "rerun"}) for rule in ("paired", "overlap")),
    ]


def _thin_ledger():
    world = World("thin-ledger")
    scores = [{"logged": f"2026-01-0{day}", "dev_score": day / 10, "holdout_score": day / 20} for day in (5, 6, 7)]
    world.ingest("ledger.jsonl", [{"kind": "Checkpoint", **score} for score in scores], into="log")
    return world, [(query, {}) for query in ("transfer", "selection_gain", "leakage", "lineage", "report burn")]


def _no_ledger():
    world = World("no-ledger")
    world.ingest("results.jsonl", [{"arm": "base", "case_id": case_id(0), "score": 1, "expected": "positive"}])
    return world, [
        *((query, {}) for query in ("transfer", "selection_gain", "read_budget", "report burn", "surface")),
        ("selection_gain", {"variants": 25, "cases": 40, "borderline": 12}),
        ("classification", {"arm": "base"}),
    ]
