"""Tables in which some rows are no cases, or some cases have no row or no verdict."""

import json

import pytest

import evalsql
from evalsql import EvalsqlError
from evalsql.readers.read_options import ReadOptions
from evalsql.sources.in_place import mount

MEANS = "select dataset, metric, count(*), count(score), avg(score) from results group by all order by all"


def means(path):
    with mount(None, [path], (), ReadOptions().settled(ReadOptions().project)) as mounted:
        return mounted.connection.execute(MEANS).fetchall()


def test_a_status_of_error_or_skipped_is_unscored(write):
    path = write("new.csv", "id,status\n1,PASS\n2,FAIL\n3,ERROR\n4,skipped\n5,PASS\n6,PASS\n")
    assert means(path) == [("default", "status", 6, 4, 0.75)]


def test_categories_whose_ids_restart_are_not_arms(write):
    groups = [{"name": name, "cases": [{"id": n, "passed": n > 0} for n in range(4)]} for name in ("math", "code")]
    path = write("new.json", json.dumps({"categories": groups}))
    assert means(path) == [("code", "score", 4, 4, 0.75), ("math", "score", 4, 4, 0.75)]


def test_a_case_may_list_what_each_model_scored(write):
    lines = ({"id": n, "results": [{"model": "a", "score": 1}, {"model": "b", "score": n % 2}]} for n in range(4))
    assert means(write("all.jsonl", "\n".join(map(json.dumps, lines)))) == [("default", "score", 8, 8, 0.75)]


def test_cases_with_an_accuracy_are_not_runs_of_the_lists_they_hold(write):
    cases = [{"id": n, "accuracy": min(n, 1), "samples": [{"id": f"d{n}", "score": 0.2}]} for n in range(4)]
    for path in (write("a.json", json.dumps(cases)), write("b.jsonl", "\n".join(map(json.dumps, cases)))):
        assert means(path) == [("default", "score", 4, 4, 0.75)]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("new.csv", "name,score\nOverall,0.5\na,1\nb,0\n", "total or mean"),
        ("new.csv", "idx,pred,label,confidence_score\n1,A,A,0.9\n2,B,A,0.8\n", "--exact-match"),
        (
            "new.json",
            '{"accuracy": 0.6, "rows": [{"id": 1, "correct": false}, {"id": 2, "correct": false}]}',
            "missing",
        ),
    ],
)
def test_what_would_give_a_wrong_score_is_refused(name, content, reason, write):
    with pytest.raises(EvalsqlError, match=reason):
        means(write(name, content))


@pytest.mark.parametrize("total", ["Total,2,1", "Average,0.667,0.333"])
def test_a_total_under_a_column_for_each_arm_is_no_case(total, write, read):
    with pytest.raises(EvalsqlError, match=r"line 5: '\w+' is the total or mean"):
        read(write("wide.csv", f"id,old,new\na,1,0\nb,1,1\nc,0,0\n{total}\n"), arm_columns=["old", "new"])


@pytest.mark.parametrize("missing", ["refuse", "drop", "zero"])
def test_two_lists_of_failures_are_never_zero_against_zero(missing, write, tmp_path):
    old, new = write("old.csv", "id,correct\n1,0\n2,0\n"), write("new.csv", "id,correct\n2,0\n3,0\n4,0\n")
    with pytest.raises(EvalsqlError, match="only the failures") as refusal:
        evalsql.connect(tmp_path / "none.duckdb").compare(old, new, missing=missing)
    assert "--missing" not in str(refusal.value)
