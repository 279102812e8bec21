"""lm-eval's own figure is evalsql's. Expected values come from scikit-learn, sacrebleu and lm-eval's formulas."""

import math
import random
import sys
from functools import partial

import pytest
import sacrebleu
from harnesses.support import TIME, lm_run, lm_sample, query, read, save, scores
from sklearn.metrics import f1_score, matthews_corrcoef

WORDS = ["the", "a", "red", "fox", "ran", "home", "over", "wet", "hills"]
MISMATCH = "harness reported"


def labels(classes, rng):
    return [gold := rng.randrange(classes), gold if rng.random() < 0.6 else rng.randrange(classes)]


def texts(rng):
    words = rng.choices(WORDS, k=9)
    return [" ".join(words), " ".join(word for word in words if rng.random() < 0.8)]


def likelihood(rng):
    return [-rng.uniform(5, 60), rng.randint(3, 20)]


def by_column(function, swapped=False, **options):
    return lambda items: function(*list(zip(*items, strict=True))[:: -1 if swapped else 1], **options)


def by_sacrebleu(function, **options):
    return by_column(lambda references, outputs: function(outputs, [references], **options).score)


def loss(items):
    return -sum(item[0] for item in items) / sum(item[1] for item in items)


def f1_case(average, swapped=False):
    source = f"def own(items):\n    return f1_score(*zip(*items), average='{average}')\n"
    return "f1", source, partial(labels, 4), by_column(f1_score, swapped, average=average), "higher"


CORPUS_METRICS = [
    ("f1", None, partial(labels, 2), by_column(f1_score), "higher"),
    ("mcc", None, partial(labels, 2), by_column(matthews_corrcoef), "higher"),
    ("mcc", "matthews_corrcoef", partial(labels, 4), by_column(matthews_corrcoef), "higher"),
    *map(f1_case, ("macro", "micro", "weighted")),
    f1_case("weighted", swapped=True),
    ("bleu", None, texts, by_sacrebleu(sacrebleu.corpus_bleu), "higher"),
    ("chrf", None, texts, by_sacrebleu(sacrebleu.corpus_chrf), "higher"),
    ("chrf++", None, texts, by_sacrebleu(sacrebleu.corpus_chrf, word_order=2), "higher"),
    ("ter", None, texts, by_sacrebleu(sacrebleu.corpus_ter), "lower"),
    ("word_perplexity", None, likelihood, lambda items: math.exp(loss(items)), "lower"),
    ("bits_per_byte", None, likelihood, lambda items: loss(items) / math.log(2), "lower"),
    ("perplexity", None, lambda rng: -rng.random(), lambda items: math.exp(-sum(items) / len(items)), "lower"),
    (
        "followed",
        "def own(items): ...",
        lambda rng: [rng.random() < 0.7 for _ in range(rng.randint(1, 3))],
        lambda items: sum(map(sum, items)) / sum(map(len, items)),
        "higher",
    ),
]


def delta(cli, *arguments):
    (row,) = query(cli, "delta", *arguments)
    return row


def figures(row):
    return pytest.approx([row["baseline_score"], row["candidate_score"]])


@pytest.mark.parametrize(("metric", "aggregation", "draw", "figure", "direction"), CORPUS_METRICS)
def test_a_corpus_metric_is_compared_on_the_harnesss_figure(cli, caplog, metric, aggregation, draw, figure, direction):
    totals = []
    for arm in ("old", "new"):
        rng = random.Random(arm)
        items = [draw(rng) for _ in range(40)]
        totals.append(float(figure(items)))
        entry = {"metric": metric, "aggregation": aggregation, "higher_is_better": direction == "higher"}
        samples = [lm_sample(case, **{metric: item}) for case, item in enumerate(items)]
        lm_run(arm, samples, totals={f"{metric},none": totals[-1]}, settings={"metric_list": [entry]})
    row = delta(cli, "old", "new", "--metric", metric)
    assert figures(row) == totals
    assert (row["direction"], row["dataset"]) == (direction, "quiz")
    assert row["ci_low"] < row["delta"] < row["ci_high"]
    assert MISMATCH not in caplog.text


def test_a_brier_score_is_read_from_numpys_notation():
    run = read(lm_run("a", [lm_sample(0, brier_score=[1, "[2.5e-01 7.5e-01\n 0.0e+00]"])]))
    assert scores(run) == {"brier_score": [0.125]}
    assert run.contracts["brier_score"]["direction"] == "lower"


def test_a_median_is_the_upper_middle_score(cli):
    entry = {"metric": "acc", "aggregation": "median"}
    for arm in ("old", "new"):
        samples = [lm_sample(case, acc=value) for case, value in enumerate([1, 2, 3, 40])]
        lm_run(arm, samples, totals={"acc,none": 3}, settings={"metric_list": [entry]})
    assert figures(delta(cli, "old", "new")) == [3, 3]


def test_a_guess_that_misses_the_figure_keeps_only_the_figure():
    entry = {"metric": "pearson", "aggregation": "def own(items): ..."}
    samples = [lm_sample(case, acc=1, pearson=[case, 1]) for case in range(3)]
    run = read(lm_run("a", samples, totals={"pearson,none": 0.3}, settings={"metric_list": [entry]}))
    assert list(scores(run)) == ["acc"]
    assert [(total.metric, total.mean) for total in run.totals] == [("pearson", 0.3)]


def test_the_direction_of_a_figure_that_is_no_mean_says_nothing_of_the_mean():
    entry = {"metric": "lean", "aggregation": "def own(items): return abs(mean(items))", "higher_is_better": False}
    run = read(lm_run("a", [lm_sample(0, lean=-0.5)], totals={"lean,none": 0.5}, settings={"metric_list": [entry]}))
    assert "direction" not in run.contracts["lean"]


def test_without_sacrebleu_the_rest_is_read_and_the_figure_is_kept(monkeypatch):
    monkeypatch.setitem(sys.modules, "sacrebleu", None)
    run = read(lm_run("a", [lm_sample(0, acc=1, bleu=["a cat", "a dog"])], totals={"bleu,none": 12.5}))
    assert scores(run) == {"acc": [1]}
    assert [(total.metric, total.mean) for total in run.totals] == [("bleu", 12.5)]
    assert "evalsql[text]" in run.notes[0]


def test_a_length_that_does_not_apply_is_no_score(cli, caplog):
    source = "def own(values):\n    kept = [x for x in values if x != -1]\n    return sum(kept) / len(kept)\n"
    entries = [{"metric": name, "aggregation": source, "higher_is_better": True} for name in ("4096", "8192")]
    for arm, marks in (("old", [-1, 0, 1, -1]), ("new", [-1, 1, 1, -1])):
        samples = [lm_sample(case, **{"4096": mark, "8192": -1}) for case, mark in enumerate(marks)]
        totals = {"4096,none": marks.count(1) / 2, "8192,none": -1}
        lm_run(
            arm, samples, totals=totals, settings={"metric_list": entries}, **{"n-samples": {"quiz": {"effective": 4}}}
        )
    row = delta(cli, "old", "new")
    assert (row["cases"], figures(row)) == (2, [0.5, 1])
    assert "does not apply to 2 cases" in caplog.text
    assert MISMATCH not in caplog.text


def grouped(arm, right, groups, higher=None):
    """`right` gives each task's cases right and in all. `groups` gives each group's members and its figure."""
    results = {task: {"acc,none": hits / cases, "sample_len": cases} for task, (hits, cases) in right.items()}
    results |= {
        group: {"alias": group} if value is None else {"acc,none": value} for group, (_, value) in groups.items()
    }
    members = {group: tasks for group, (tasks, _) in groups.items()}
    described = {"results": results, "group_subtasks": members, "model_name": arm, "higher_is_better": higher}
    save(f"{arm}/results_{TIME}.json", described)
    for task, (hits, cases) in right.items():
        save(f"{arm}/samples_{task}_{TIME}.jsonl", [lm_sample(case, acc=int(case < hits)) for case in range(cases)])


OLD, NEW, TIED = (
    {"big": (8, 20), "small": (4, 4)},
    {"big": (16, 20), "small": (0, 4)},
    {"big": (0, 20), "small": (0, 4)},
)
BOTH = ["big", "small"]


@pytest.mark.parametrize(("totals", "dataset"), [([0.7, 0.4], "suite"), ([12 / 24, 16 / 24], "default")])
def test_a_group_weighs_its_tasks_as_its_figure_shows(cli, caplog, totals, dataset):
    grouped("old", OLD, {"suite": (BOTH, totals[0])})
    grouped("new", NEW, {"suite": (BOTH, totals[1])})
    row = delta(cli, "old", "new")
    assert (figures(row), row["dataset"]) == (totals, dataset)
    assert MISMATCH not in caplog.text


def test_the_outermost_figure_leads_and_other_tasks_stay_out_of_it(cli, caplog):
    for arm, right, inner, outer in (("old", OLD, 12 / 24, 1.9 / 3), ("new", NEW, 16 / 24, 1.3 / 3)):
        groups = {"inner": (BOTH, inner), "outer": (["inner", "third"], outer), "bag": (["outer", "lone"], None)}
        grouped(arm, right | {"third": (3, 6), "lone": (5, 5)}, groups)
    assert figures(delta(cli, "old", "new", "--dataset", "outer")) == [1.9 / 3, 1.3 / 3]
    assert figures(delta(cli, "old", "new", "--dataset", "default")) == [1, 1]
    assert MISMATCH not in caplog.text


@pytest.mark.parametrize("order", [None, ("old", "new"), ("new", "old")])
def test_a_run_whose_tasks_tie_pairs_with_one_that_shows_the_weights(cli, order):
    grouped("old", OLD, {"suite": (BOTH, 0.7)})
    grouped("new", TIED, {"suite": (BOTH, 0)})
    for arm in order or ():
        cli("ingest", arm)
    assert figures(delta(cli, "old", "new")) == [0.7, 0]


def test_a_group_pairs_with_an_arm_that_holds_it_in_the_default_dataset(cli):
    grouped("old", OLD, {})
    grouped("new", NEW, {"suite": (BOTH, 0.4)})
    cli("ingest", "old")
    cli("ingest", "new")
    row = delta(cli, "old", "new")
    assert (figures(row), row["dataset"]) == ([0.7, 0.4], "default")


def test_a_group_stays_apart_from_other_tasks_under_a_new_dataset_name(cli):
    grouped("old", OLD | {"lone": (5, 5)}, {"suite": (BOTH, 0.7)})
    cli("ingest", "old", "--dataset", "dev")
    found = {row["dataset"]: row["score"] for row in query(cli, "summary")}
    assert found == pytest.approx({"dev": 1, "dev/suite": 0.7})


def test_a_groups_mean_of_corpus_figures_is_recounted(cli):
    pairs = {"big": [[1, 1], [1, 0], [0, 0]], "small": [[1, 1], [0, 0]]}
    results = {task: {"f1,none": by_column(f1_score)(own), "sample_len": len(own)} for task, own in pairs.items()}
    described = {"results": results | {"suite": {"f1,none": 0.8}}, "group_subtasks": {"suite": BOTH}}
    for arm in ("old", "new"):
        save(f"{arm}/results_{TIME}.json", described | {"model_name": arm})
        for task, own in pairs.items():
            save(f"{arm}/samples_{task}_{TIME}.jsonl", [lm_sample(case, f1=pair) for case, pair in enumerate(own)])
    rows = query(cli, "harness_totals", "old", "new")
    assert [(row["task_group"], row["agrees"]) for row in rows] == [("suite", True), (None, True), (None, True)]


def test_tasks_that_disagree_on_a_direction_are_kept_apart(cli):
    for arm, right in (("old", OLD), ("new", NEW)):
        grouped(arm, right, {}, higher={"big": {"acc": True}, "small": {"acc": False}})
    directions = [delta(cli, "old", "new", "--dataset", dataset)["direction"] for dataset in ("default", "small")]
    assert directions == ["higher", "lower"]


CODE = "def mark(doc, results):\n    return {'acc': results[0] == doc['a']}\n"
RETYPED = (
    'def score(doc: dict, results) -> dict:\n  """Exact."""\n  # Strict.\n  return {\n "acc": results[0]==doc["a"]}'
)


def with_entry(**entry):
    return {"metric_list": [{"metric": "acc"} | entry]}


def with_filter(*steps):
    return {"filter_list": [{"name": "none", "filter": list(steps)}]}


@pytest.mark.parametrize(
    ("old", "new", "refused"),
    [
        ({"process_results": CODE}, {"process_results": CODE.replace("==", "in")}, "process_results"),
        ({}, {"process_results": CODE}, "process_results"),
        (with_entry(), with_entry(ignore_case=True), "scoring"),
        (with_entry(metric=CODE), with_entry(metric=CODE.replace("==", "in")), "metric_code"),
        (with_entry(), with_entry(aggregation="def top(items): return max(items)"), "aggregation"),
        ({}, with_filter({"function": "lowercase"}, {"function": "take_first"}), "filter"),
        ({"process_results": CODE}, {"process_results": RETYPED}, None),
        ({"process_results": CODE}, {"process_results": "<function mark at 0x7f01>"}, None),
        (with_entry(batch_size=8), with_entry(batch_size=64, ignore_case=False, aggregation="mean"), None),
        ({}, with_filter({"function": "take_first"}), None),
        (
            with_filter({"filter_fn": "<function f at 0x7f01>"}),
            with_filter({"filter_fn": "<function f at 0x55>"}),
            None,
        ),
    ],
)
def test_the_contract_holds_what_defines_a_score_and_nothing_else(cli, old, new, refused):
    for arm, config in (("old", old), ("new", new)):
        lm_run(arm, [lm_sample(case, acc=case) for case in range(2)], settings={"task": "quiz"} | config)
    result = cli("run", "delta", "old", "new", status=2 if refused else 0)
    assert not refused or f"control.quiz.{refused}" in result.stderr
