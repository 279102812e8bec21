"""--compute: the stored counts and formula give scikit-learn's and sacrebleu's figures."""

import csv
import json
import random

import pyarrow
import pytest
import sacrebleu
from pyarrow import parquet
from sklearn import metrics

import evalsql
from evalsql import EvalsqlError
from evalsql.metrics.formulas import parse

SPAM = "id,target,prediction\n1,spam,spam\n2,spam,ham\n3,ham,spam\n4,ham,ham\n5,ham,spam\n"


def score(metric, arm="a", dataset="default", database=None):
    """The contract's formula over the scored rows."""
    database = database or evalsql.connect()
    series = f"arm = '{arm}' and metric = '{metric}' and dataset = '{dataset}'"
    formula = parse(database.sql(f"select value from contracts where {series} and field = 'formula'")[0][0].as_py())
    sums = ", ".join(f"sum({term}) as s{number}" for number, term in enumerate(formula.terms, 1))
    rows = f"select {formula.counts} as counts from results where {series} and score is not null"
    return database.sql(f"select {formula.over('s{0}')} from (select {sums} from ({rows}))")[0][0].as_py()


def save(name, expected, outputs):
    rows = [{"id": n, "expected": e, "output": o} for n, (e, o) in enumerate(zip(expected, outputs, strict=True))]
    if name.endswith("parquet"):
        parquet.write_table(pyarrow.Table.from_pylist(rows), name)
        return name
    with open(name, "w", newline="", encoding="utf-8") as out:  # noqa: PTH123
        if name.endswith("csv"):
            csv.writer(out).writerows([rows[0], *(row.values() for row in rows)])
        else:
            out.writelines(json.dumps(row) + "\n" for row in rows)
    return name


def labelled(seed, cases=120):
    gold = random.Random(0).choices(["refund", "it's late", "a | b"], [5, 3, 1], k=cases)
    draw = random.Random(seed)
    return gold, [label if draw.random() < 0.7 else draw.choice([*gold[:9], "unsure", ""]) for label in gold]


def translated(seed, cases=40):
    words, fixed, draw = "the cat, dog sat on a warm mat. Straße 猫".split(), random.Random(0), random.Random(seed)  # noqa: SIM905
    gold = [fixed.choices(words, k=fixed.randint(1, 12)) for _ in range(cases)]
    said = [[w if draw.random() < 0.8 else draw.choice(words) for w in each if draw.random() < 0.9] for each in gold]
    return [" ".join(each) for each in gold], [" ".join(each) for each in said]


def of_labels(gold, said):
    flags = [[label == "refund" for label in labels] for labels in (gold, said)]
    return {
        "f1": metrics.f1_score(*flags),
        "precision": metrics.precision_score(*flags),
        "recall": metrics.recall_score(*flags),
        "mcc": metrics.matthews_corrcoef(*flags),
        "macro_f1": metrics.f1_score(gold, said, labels=sorted(set(gold)), average="macro"),
    }


def of_texts(gold, said):
    return {"bleu": sacrebleu.corpus_bleu(said, [gold]).score, "chrf": sacrebleu.corpus_chrf(said, [gold]).score}


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
@pytest.mark.parametrize(("make", "oracle"), [(labelled, of_labels), (translated, of_texts)])
def test_values_are_the_libraries(name, make, oracle, any_size):
    wanted = oracle(*make(1))
    options = {"compute": list(wanted), "positive": "refund"}
    evalsql.connect().ingest(save(name, *make(1)), **options)
    for database in (evalsql.connect(), evalsql.connect(source=name, **options)):
        assert {metric: score(metric, database=database) for metric in wanted} == pytest.approx(wanted)


def test_a_list_is_several_references():
    gold, said = translated(1)
    others = translated(2)[1]
    frame = pyarrow.table({"id": range(40), "expected": [*map(list, zip(gold, others, strict=True))], "output": said})
    evalsql.connect().ingest(frame, arm="a", compute="bleu")
    assert score("bleu") == pytest.approx(sacrebleu.corpus_bleu(said, [gold, others]).score)


def test_errors_and_absent_answers_are_unscored(write, read):
    rows = [
        {"id": 1, "expected": "a b c d", "output": "a x c"},
        {"id": 2, "expected": "a", "output": ""},
        {"id": 3, "expected": "a", "output": "a", "error": "timeout"},
        {"id": 4, "expected": "a", "output": None},
        {"id": 5, "expected": None, "output": "a"},
    ]
    write("a.json", json.dumps(rows))
    assert read("a.json", compute=["wer"]) == [("1", 0.5), ("2", 1), ("3", None), ("4", None), ("5", None)]
    write("b.csv", "id,expected,output,error\n1,1,1,\n2,1,,\n3,1,1,timeout\n4,,1,\n")
    assert read("b.csv", compute=["f1"]) == [("1", 1), ("2", 0), ("3", None), ("4", None)]


def test_binary_labels_need_no_positive_however_they_are_spelled(cli):
    cli("ingest", save("a.csv", ["True", "True", "True", "False"], ["1.0", " Yes\n", "0", "no"]), "--compute", "recall")
    assert score("recall") == pytest.approx(2 / 3)
    cli("ingest", "a.csv", "--compute", "recall", "--positive", "no", status=2)
    cli("ingest", "a.csv", "--compute", "recall", "--positive", "no", "--replace")
    assert score("recall") == 1


@pytest.mark.parametrize(
    ("options", "names"),
    [({}, ["f1", "score"]), ({"exact_match": True}, ["exact_match", "f1"]), ({"score": ["tp"]}, ["f1", "tp"])],
)
def test_it_combines_with_other_scores(write, read, options, names):
    write("a.csv", "id,gold,output,correct,tp\n1,1,1,1,7\n")
    assert read("a.csv", compute=["f1"], columns="metric", **options) == [(name,) for name in names]


def test_a_table_with_a_row_for_each_metric_counts_a_case_once(write, read):
    rows = "id,metric,score,gold,output\n1,em,1,1,1\n1,judge,0.5,1,1\n"
    assert read(write("a.csv", rows), compute=["f1"], columns="metric") == [("em",), ("f1",), ("judge",)]
    with pytest.raises(EvalsqlError, match="differ in their output"):
        read(write("a.csv", rows + "1,other,1,1,0\n"), compute=["f1"])


def test_a_harness_log_keeps_its_own_metrics(fixtures, read):
    log = sorted((fixtures / "harnesses").glob("inspect*/**/*.json"))[0]
    own = {*read(log, columns="metric")}
    assert {*read(log, compute=["chrf"], columns="metric")} == own | {("chrf",)}


def test_users_columns_are_kept_apart_from_counts(write, read):
    write("a.csv", "id,gold,output,tp,_tp\n1,1,1,7,8\n")
    columns = "meta ->> 'tp', meta ->> '_tp', meta ->> '_tp_given'"
    assert read("a.csv", compute=["f1"], columns=columns) == [("7", "1", "8")]


def test_each_dataset_has_its_own_classes(write, put):
    put(write("a.csv", "id,split,gold,output\n1,x,a,a\n2,x,b,b\n1,y,c,c\n2,y,d,c\n"), compute=["macro_f1"])
    assert (score("macro_f1", dataset="x"), score("macro_f1", dataset="y")) == pytest.approx((1, 1 / 3))


def test_arms_share_their_classes(write, put, stored):
    write("first.csv", "id,gold,output\n1,a,a\n2,b,b\n")
    write("rest.csv", "id,gold,output\n3,c,a\n")
    put("first.csv", arm="a", compute=["macro_f1"])
    put("rest.csv", arm="a", compute=["macro_f1"])
    assert score("macro_f1") == pytest.approx(metrics.f1_score([*"abc"], [*"aba"], average="macro"))
    put("first.csv", arm="partial", compute=["macro_f1"])
    assert stored("select distinct value from contracts where field = 'classes'") == [('["a", "b", "c"]',)]
    put("first.csv", arm="a", compute=["macro_f1"], replace=True)
    assert score("macro_f1") == 1


def test_a_formula_goes_with_the_rows_that_it_counted(write, put, stored):
    put(write("a.csv", SPAM), compute=["f1"], positive="spam")
    put(write("a.csv", "id,f1\n1,0.5\n"), score=["f1"], replace=True)
    assert stored("select value from contracts where field in ('formula', 'positive')") == []


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (SPAM, "--compute f1", "labels are 'ham', 'spam'. Name it with --positive"),
        (SPAM, "--compute f1 --positive spma", "Did you mean 'spam'"),
        (SPAM, "--compute blue", "Did you mean 'bleu'"),
        (SPAM, "--exact-match --positive spam", "--compute f1"),
        ("id,score,output\n1,1,a\n", "--compute wer", "--map expected=COLUMN"),
        ("id,gold,output\n1,1,0.8\n2,0,0.0\n", "--compute f1", "--map score=output"),
        ("id,gold,output\n1,1,LABEL_1\n", "--compute f1", "no output is one of the expected labels"),
        ("id,gold,output,f1\n1,1,1,1\n", "--compute f1 --score f1", "has the metric 'f1' already"),
        ('{"id":1,"gold":["a","b"],"output":"a"}', "--compute macro_f1", "is not one label"),
        ('{"id":1,"gold":"a","output":["a"]}', "--compute wer", "--map output=output.0"),
        ("id,gold,output\n", "--compute f1", "no rows"),
        ("id,gold,output\n", "--compute macro_f1 --compute wer", "no rows"),
        ("id,gold,output\n" + "".join(f"{n},{n},1\n" for n in range(151)), "--compute macro_f1", "150 classes"),
    ],
    ids=range(13),
)
def test_refusals(cli, write, content, arguments, message):
    assert message in cli("ingest", write("a.txt", content), *arguments.split(), status=2).stderr


def test_a_query_may_have_parameters_of_these_names(cli, write):
    write("a.csv", SPAM)
    header = '/*\nhelp = "x"\n[params]\npositive = {}\ncompute = { default = "cpu" }\n*/\n'
    write("queries/mine.sql", header + "select {{ compute }} || {{ positive }} || max(metric) as x from results")
    run = ("run", "mine", "--format", "csv", "--positive", "spam")
    assert "f1spamf1" in cli(*run, "--from", "a.csv", "--compute", "f1").stdout
    assert "gpuspamexact_match" in cli(*run, "--from", "a.csv", "--exact-match", "--compute", "gpu").stdout
    cli("ingest", "a.csv", "--exact-match")
    assert "f1spamexact_match" in cli(*run, "--compute", "f1").stdout
    assert "no file is being read" in cli("run", "summary", "--compute", "f1", status=2).stderr


@pytest.mark.parametrize(("make", "oracle"), [(labelled, of_labels), (translated, of_texts)])
def test_delta_compares_the_libraries_values(make, oracle):
    old, new = oracle(*make(1)), oracle(*make(2))
    database = evalsql.connect()
    database.ingest([save("a.csv", *make(1)), save("b.jsonl", *make(2))], compute=list(old), positive="refund")
    for metric in old:
        (row,) = database.run("delta", baseline="a", candidate="b", metric=metric).to_pylist()
        assert (row["baseline_score"], row["candidate_score"]) == pytest.approx((old[metric], new[metric]))
        assert row["ci_low"] < new[metric] - old[metric] < row["ci_high"]


def test_a_stored_metric_is_not_passed_off_as_that_of_another_class(cli, write):
    cli("ingest", write("a.csv", SPAM), write("b.csv", SPAM), "--compute", "f1", "--positive", "spam")
    cli("compare", "a", "b", "--positive", "Spam")
    for command in (("compare", "a", "b"), ("run", "summary")):
        assert "counted for the class 'spam'" in cli(*command, "--positive", "ham", status=2).stderr
