"""Worlds with a ledger: campaigns of variants, checkpoints and reads, with or without their arms stored."""

from datetime import date, timedelta
from statistics import NormalDist, fmean

from benchmarks.differential.world import World, case_id


def ledger_world(name, random):
    world = World(name)
    campaigns = ["default", "router", "third"][: random.choice((1, 1, 2, 3))]
    rows, entries, logged_by_api = [], [], []
    for campaign in campaigns:
        _add_campaign(random, world, campaign, rows, entries, logged_by_api)
    world.ingest("results.jsonl", rows or [{"arm": "unrelated", "case_id": case_id(0), "score": 1}])
    world.ingest("ledger.jsonl", entries, into="log")
    world.setup += logged_by_api
    world.values["campaign"] = [[campaign] for campaign in campaigns] + [campaigns]
    return world


def _add_campaign(random, world, campaign, rows, entries, logged_by_api):
    is_stored, is_graded, is_lower = random.random() < 0.6, random.random() < 0.35, random.random() < 0.25
    has_errors, has_gaps = random.random() < 0.85, is_stored and random.random() < 0.25
    unit = 1 if is_stored else random.choice((1, 1, 100))
    sizes = {"dev": random.choice((30, 120, 300)), "holdout": random.choice((29, 200))}
    eases = {dataset: [random.gauss(-0.9, 1) for _ in range(size)] for dataset, size in sizes.items()}
    stride, transfer, wear = (
        random.choice((0.05, 0.5, 0.7)),
        random.choice((0, 0.5, 1, 1)),
        random.choice((0.4, 1, 1.5)),
    )
    lifts = {"dev": 0, "holdout": 0}
    common = {"campaign": campaign, "metric": "accuracy"} | ({"direction": "lower"} if is_lower else {})
    if not has_errors:
        world.needs(None, dev_se=0.02 * unit)
    if has_gaps:
        world.needs(None, missing="drop")

    def scored(arm):
        means = {}
        for dataset, its_eases in eases.items():
            qualities = [NormalDist().cdf(ease + lifts[dataset] + random.gauss(0, 0.3)) for ease in its_eases]
            scores = [round(quality, 3) if is_graded else float(quality > 0.5) for quality in qualities]
            scores = [1 - score if is_lower else score for score in scores][: -1 if has_gaps and number % 2 else None]
            means[f"{dataset}_score"] = fmean(scores) * unit
            case = {"arm": arm, "dataset": dataset, "metric": "accuracy"}
            if is_stored:
                rows.extend(case | {"case_id": case_id(at), "score": score} for at, score in enumerate(scores))
        return means

    day, kept_ids, count = date(2026, 1, 5), [None], random.choice((1, 2, 4, 6, 8))
    for number in range(count):
        day += timedelta(random.choice((0, 3, 20)))
        arm, kept = f"{campaign}-{number}", number == 0 or random.random() < 0.75
        if kept:
            lifts["dev"] += stride
            lifts["holdout"] += stride * min(1.2, transfer * wear**number)
        means = scored(arm)
        entry = common | {"logged": str(day)} | ({"arm": arm} if is_stored else {})
        read = [case_id(at) for at in random.sample(range(sizes["dev"] + 3), random.choice((0, 0, 3, 12)))]
        variant = {"variant_id": f"v{number}", "parent": random.choice(kept_ids[-2:]), "change": f"Edit {number}"}
        variant |= entry | {"motivated_by": read, "kept": kept}
        kept_ids += [f"v{number}"] * kept
        errors = {"dev_se": random.choice((0.005, 0.02)) * unit, "holdout_se": random.choice((None, 0.01 * unit))}
        checkpoint = entry | {"budget": random.choice((None, None, 3, 12))}
        if is_stored and number == count - 1 and not has_gaps:
            # The last entries take their scores from the arm, and their receipts are compared.
            logged_by_api += [("log.variant", [], variant), ("log.checkpoint", [], checkpoint)]
            continue
        facts = {"dev_cases": sizes["dev"], "scoring": "graded" if is_graded else "binary"} if number % 3 == 1 else {}
        entries.append({"kind": "Variant", "dev_score": means["dev_score"], **variant, **facts})
        if kept and random.random() < 0.9:
            # As if the arm had been replaced since.
            means["dev_score"] += 0.01 * (random.random() < 0.08)
            checkpoint |= {"variants_since_last": random.choice((None, None, 9))} | (errors if has_errors else {})
            entries.append({"kind": "Checkpoint", **checkpoint, **means})
        if random.random() < 0.4:
            read = {"dataset": random.choice(("dev", "holdout", "live")), "campaign": campaign, "logged": str(day)}
            read["purpose"] = random.choice(("selection", "confirmation", "release"))
            if number == count - 1:
                logged_by_api.append(("log.read", [], read))
            else:
                entries.append({"kind": "Read", **read})
    if count > 2 and random.random() < 0.3:
        entries.append({"kind": "Variant", "campaign": campaign, "corrects": "v1", "change": "Corrected"})
