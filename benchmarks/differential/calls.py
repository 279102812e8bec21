"""Draws the calls. Each depends on the seed, its round and its query alone, so any subset gives the same ones."""

import sys
from random import Random

from benchmarks.differential.corners import corners
from benchmarks.differential.ledgers import ledger_world
from benchmarks.differential.results import results_world

PAIR_WORLDS = 3
# The queries with the most branches are called more than once a round.
CALLS_A_ROUND = {
    "delta": 3,
    "discordance": 3,
    "reading": 2,
    "cost_weighted": 2,
    "sweep": 2,
    "report compare": 2,
    "gate": 2,
}
# The values of the options that do not depend on the data. Choices and switches come from each query's help.
VALUES = {
    "confidence": [0.5, 0.8, 0.9, 0.99, 0.999999],
    "power": [0.5, 0.9, 0.99],
    "bins": [2, 7, 50],
    "review_rows": [4, 50],
    "default_cost": [0, 1, 7.5],
    "min_cases": [0, 30, 200],
    "max_regressions": [0, 5, 100],
    "cutoff": [0, 0.3, 0.65, 1],
    "control": [["decision.cutoff"], ["decision"], ["params.yaml:train.rate", "decision.rule"], ["decision.cutof"]],
    "judge": ["a judge, at 0"],
    "not_tested": [["rerankers", " long inputs"]],
    "reindex": ["none", "5.0 h"],
    "dev_se": [0, 0.004, 0.03],
    "holdout_se": [0, 0.01],
    "pass_score": [0.5, 0.8, 1],
    "variants": [1, 2, 25, 10**6],
    "cases": [40, 500],
    "borderline": [0, 5, 12, 12, 30, 45],
    "budget": [0, 5, 20],
}
NAMES = ("baseline", "candidate", "arm", "null_arm", "metric", "dataset", "slice", "by", "cluster", "confirm", "sweep")
LISTS_OF_NAMES = ("arms", "reruns", "campaign")
GATE_RULES = ("min_cases", "max_width", "min_lower", "min_score", "max_regressions", "no_slice_regression")
# How often a call is left to meet a refusal that it could have got past.
CARELESS = 0.08


def worlds(seed, rounds, queries):
    """Each world with its calls. `queries` gives each query's options, as the worker found them."""
    for world, aimed in corners(Random(seed)):
        yield (
            world,
            [{"id": f"{query} {at}", "query": query, "parameters": given} for at, (query, given) in enumerate(aimed)],
        )
    for number in range(rounds):
        yield from _round(seed, number, queries)


def _round(seed, number, queries):
    def chance(*purpose):
        return Random(repr((seed, number, *purpose)))

    turn = number + 17 * seed
    pairs = [results_world(f"{number}-pair{at}", chance(at), turn * PAIR_WORLDS + at) for at in range(PAIR_WORLDS)]
    sweep = results_world(f"{number}-sweep", chance("sweep"), turn, sweep=True)
    ledger = ledger_world(f"{number}-ledger", chance("ledger"))
    calls = {world.name: [] for world in (*pairs, sweep, ledger)}
    for query, options in queries.items():
        count = CALLS_A_ROUND.get(query, 1)
        for at in range(count):
            random = chance(query, at)
            fitting = [world for world in pairs if _suits(query, world)] if random.random() > CARELESS else []
            world = (
                ledger if "campaign" in options else sweep if "sweep" in options else random.choice(fitting or pairs)
            )
            call = _call(random, world, query, options, turn * count + at)
            calls[world.name].append(call | {"id": f"{query} {at}", "query": query})
    return [(world, calls[world.name]) for world in (*pairs, sweep, ledger)]


def _suits(query, world):
    return {
        "transitions": world.is_binary and "reduce" not in world.remedies.get(None, {}),
        "classification": world.scale == 1,
    }.get(query, True)


def _call(random, world, query, options, turn):
    def values(name):
        known = options[name]["choices"] or world.values.get(name, VALUES.get(name))
        if known is None:
            sys.exit(f"No values are known for `{name}` of {query}. Add them to VALUES in {__file__}.")
        return known

    optional = [name for name in options if not options[name]["required"] and values(name)]
    rate = random.choice((0.05, 0.2, 0.35)) if len(optional) > 8 else 0.4
    chosen = [name for name in options if options[name]["required"]]
    chosen += [name for name in optional if random.random() < rate]
    # Options also take turns, so that a default run leaves none out.
    chosen += [name for at, name in enumerate(options) if name in optional and (at - turn) % 10 == 0]
    is_careful = random.random() > CARELESS
    if is_careful:
        chosen += _companions(random, query, chosen, optional)
    given = {name: random.choice(values(name)) for name in chosen}
    if is_careful:
        _remedy(random, world, query, options, given)
    if random.random() < 0.04:
        _mistype(random, options, given)

    call = {"parameters": given}
    if query == "audit" and random.random() < 0.5:
        given |= zip(
            ("baseline", "candidate"), random.sample(("before.json", "after.json", "other.json"), 2), strict=True
        )
        given.pop("dataset", None)
    elif world.sources and random.random() < 0.2:
        call["reading"] = {"source": world.sources, "contract": world.contract}
    return call


def _companions(random, query, chosen, optional):
    """The options without which those chosen would be refused, or would say little."""
    wanted = [random.choice(GATE_RULES)]
    wanted += ["cases", "borderline"] * ("cases" in chosen or "borderline" in chosen)
    wanted += ["params_diff"] * ("control" in chosen)
    wanted += ["null_arm"] * (query in ("reading", "report compare") and random.random() < 0.5)
    wanted += [name for name in ("baseline", "confirm", "effect") if random.random() < 0.5]
    return [name for name in wanted if name in optional]


def _remedy(random, world, query, options, given):
    arms = [given.get(name) for name in ("baseline", "candidate", "null_arm", "arm")]
    needs = {}
    for subject in [query, *(world.remedies if "sweep" in options else arms)]:
        needs |= world.remedies.get(subject, {})
    needs |= world.remedies.get(None, {})
    if query in ("overview", "pairing", "summary") or (query == "report compare" and random.random() < 0.5):
        needs = {name: value for name, value in needs.items() if name not in ("metric", "dataset")}
    if query == "transitions" and "reduce" not in needs:
        given["reduce"] = random.choice(("max", "min", "median"))
        given.pop("metric", None)
    for name, value in needs.items():
        if name in options and not (name in ("metric", "dataset") and name in given):
            given[name] = value
    if "missing" in needs and "missing" in options and random.random() < 0.35:
        given["missing"] = "zero"
    if given.get("reduce") == "mean" and random.random() < 0.5:
        given["reduce"] = "median" if query != "transitions" else "mean"
    if given.get("missing") == "zero" and world.contract.get("direction") == "lower":
        given["missing"] = "drop"
    if "cluster" in given and given.get("method") in ("newcombe", "bootstrap"):
        del given["cluster"]
    if given.get("method") == "newcombe" and not world.is_binary:
        given["method"] = "bootstrap"
    if "confirm" in given and given["confirm"] == given.get("dataset"):
        del given["dataset"]
    if world.contract.get("direction") == "lower" and given.pop("min_score", None):
        given["min_cases"] = 30
    if query == "report sweep" and "confidence" in given:
        given["confidence"] = 0.95


def _mistype(random, options, given):
    if names := [name for name in (*NAMES, *LISTS_OF_NAMES) if name in options]:
        name = random.choice([name for name in names if name in given] * 2 + names)
        if name in LISTS_OF_NAMES:
            given[name] = [*given.get(name, []), "defalt"]
        else:
            given[name] = given.get(name, "nonesuch") + "x"
