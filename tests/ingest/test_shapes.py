"""Tables as people commit them. Each holds four cases, of which `old` gets one right and `new` three."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import evalsql
from evalsql import EvalsqlError
from evalsql.readers.read_options import ReadOptions
from evalsql.sources.in_place import mount

OLD, NEW = [1, 0, 0, 0], [1, 1, 1, 0]
MEANS = "select arm, metric, count(distinct case_id), count(*), avg(score) from results group by all order by all"


def means(*sources, sides=(), **options):
    with mount(None, sources, sides, ReadOptions(**options).settled(ReadOptions().project)) as mounted:
        return mounted.connection.execute(MEANS).fetchall()


def rows(make, scores=NEW):
    return [make(case, score) for case, score in enumerate(scores)]


def csv(header, make, scores=NEW):
    return "\n".join([header, *rows(make, scores)]) + "\n"


def plain(scores=NEW):
    return rows(lambda n, s: {"id": f"q{n}", "passed": bool(s)}, scores)


DOCUMENTS = {
    "deep": ({"report": {"eval": {"cases": plain()}}, "tags": [{"name": "a"}]}, "score"),
    "under a run's id and total": (
        {"id": "r1", "accuracy": 0.75, "results": rows(lambda n, s: {"task_id": n, "is_resolved": bool(s)})},
        "is_resolved",
    ),
    "beside totals and failures": (
        {"by_topic": [{"name": "a", "accuracy": 0.1}], "failures": plain()[3:], "details": plain()},
        "score",
    ),
    "passed and failed apart": ({"passed": plain()[:3], "failed": plain()[3:]}, "score"),
    "keyed": ({**dict(rows(lambda n, s: (f"q{n}", {"correct": s}))), "summary": {"correct": 3}}, "score"),
    "keyed lists": (
        {"graded": dict(rows(lambda n, s: (f"T/{n}", [{"unit_status": ["fail", "pass"][s]}])))},
        "unit_status",
    ),
    "keyed scores": (dict(rows(lambda n, s: (f"q{n}", s))), "score"),
    "columns and data": (
        {"columns": ["query", "judge_score"], "data": rows(lambda n, s: [f"Q{n}?", s])},
        "judge_score",
    ),
    "by column": ({"id": dict(enumerate("abcd")), "score": dict(enumerate(NEW))}, "score"),
    "lists by column": ({"question": list("abcd"), "recall": NEW}, "recall"),
    "named list": (
        rows(lambda n, s: {"name": f"t{n}", "metrics": [{"name": "tone", "score": s, "threshold": 0.5}]}),
        "tone",
    ),
    "nested": (rows(lambda n, s: {"doc": {"id": n}, "metric": {"em": s, "tokens": 9}}), "em"),
    "score with a reason": (rows(lambda n, s: {"id": n, "scores": {"tone": {"score": s, "reason": "ok"}}}), "tone"),
    "retrieved documents": (
        rows(
            lambda n, s: {"query": f"Q{n}", "hit": bool(s), "results": [{"id": 1, "score": 9}, {"id": 2, "score": 8}]}
        ),
        "hit",
    ),
    "suites": ([{"name": "a", "results": plain()[:2]}, {"name": "b", "results": plain()[2:]}], "score"),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_the_rows_of_a_document_are_found(name, write):
    document, metric = DOCUMENTS[name]
    assert means(write("new.json", json.dumps(document, indent=1))) == [("new", metric, 4, 4, 0.75)]


def test_a_large_list_of_runs_is_not_taken_for_cases(write, any_size):
    runs = [{"id": day, "date": day, "accuracy": 0.5, "results": plain(own)} for day, own in (("d1", OLD), ("d2", NEW))]
    path = write("m.jsonl", "\n".join(map(json.dumps, runs)))
    assert means(path) == [("m@d1", "score", 4, 4, 0.25), ("m@d2", "score", 4, 4, 0.75)]


BOTH = [("new", "score", 4, 4, 0.75), ("old", "score", 4, 4, 0.25)]
ARMS = {
    "keys": {"old": {"accuracy": 0.25, "results": plain(OLD)}, "new": {"accuracy": 0.75, "results": plain()}},
    "items": {"runs": [{"name": "old", "cases": plain(OLD)}, {"name": "new", "cases": plain()}]},
    "keyed twice": {
        arm: dict(rows(lambda n, s: (f"q{n}", {"score": s}), own)) for arm, own in (("old", OLD), ("new", NEW))
    },
    "in each case": rows(
        lambda n, s: {"question": f"Q{n}", "answers": [{"model": "old", "score": OLD[n]}, {"model": "new", "score": s}]}
    ),
    "a variant column": [{**row, "method": arm} for arm, own in (("old", OLD), ("new", NEW)) for row in plain(own)],
}


@pytest.mark.parametrize("name", ARMS)
def test_a_document_may_hold_several_arms(name, write):
    assert means(write("all.json", json.dumps(ARMS[name]))) == BOTH


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.json", {"id": "r1", "accuracy": 0.75}, "totals"),
        ("a.json", {"gpt": {"accuracy": 0.7, "f1": 0.6}, "llama": {"accuracy": 0.5, "f1": 0.4}}, "totals"),
        (
            "a.json",
            {"topics": [{"name": "a", "total": 9, "correct": 4}, {"name": "b", "total": 9, "correct": 5}]},
            "no ",
        ),
        ("a.json", {"accuracy": 0.75, "failures": plain([0, 0])}, "leaves some out"),
        ("a.json", {"total": 500, "examples": plain()}, "'total' as 500"),
        ("a.csv", "method,recall@5\nbm25,0.5\ndense,0.7\n", "holds totals"),
        ("a.csv", "id,status\n1,success\n2,failed\n", "no score column"),
        ("a.csv", "id,correct_answer,max_score\n1,4,5\n2,7,5\n", "no score column"),
        ("a.json", rows(lambda n, s: {"id": n, "metrics": [{"name": "a", "score": s}] * 2}), "two with the same"),
        ("a.json", {f"q{n}": {"score": 1, f"x{n}": 1} for n in range(2001)}, "2,000 columns"),
        ("a.json", [{"id": 1, "metrics": [{"name": f"m{n}", "score": 1} for n in range(2001)]}], "2,000 columns"),
        ("a.json", '{"a":' * 300 + "1" + "}" * 300, "200 levels"),
    ],
    ids=range(12),
)
def test_what_holds_no_cases_is_refused(name, content, reason, write):
    with pytest.raises(EvalsqlError, match=reason):
        means(write(name, content if isinstance(content, str) else json.dumps(content)))


def test_metrics_are_found_by_name_and_the_rest_are_named(write, caplog):
    path = write("new.csv", csv("ticketId,Faithfulness,judge_score,vibe", lambda n, s: f"T{n},{s},{s + 1},3"))
    assert means(path) == [("new", "Faithfulness", 4, 4, 0.75), ("new", "judge_score", 4, 4, 1.75)]
    assert "Not read as metrics: 'vibe'" in caplog.text


def test_a_grade_and_a_verdict_are_both_metrics(write):
    path = write("new.csv", csv("Test,Score,Passed", lambda n, s: f"t{n},{s * 4},{['FAIL', 'PASS'][s]}"))
    assert means(path) == [("new", "Passed", 4, 4, 0.75), ("new", "Score", 4, 4, 3)]


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("id,old,new", {"arms_asked_for": ["old", "new"]}),
        ("id,old_score,new_score", {"arms_asked_for": ["old", "new"]}),
        ("question,old,new", {"arm_columns": ["old,new"]}),
        ("id,old,new", {"arm_columns": ["???"]}),
    ],
)
def test_a_column_for_each_arm(header, options, write):
    assert means(write("wide.csv", csv(header, lambda n, s: f"q{n},{OLD[n]},{s}")), **options) == BOTH


def test_a_query_names_the_columns_that_are_arms(write):
    write("wide.csv", csv("id,old,new", lambda n, s: f"q{n},{OLD[n]},{s}"))
    assert evalsql.connect(source="wide.csv").run("delta", baseline="old", candidate="new")["delta"][0].as_py() == 0.5


def test_hive_partitions_are_runs(put, stored):
    for day, model, scores in (("2026-01-01", "a", OLD), ("2026-01-02", "a", NEW), ("2026-01-02", "b", OLD)):
        (folder := Path(f"export/date={day}/model={model}")).mkdir(parents=True)
        pq.write_table(pa.table({"id": list("wxyz"), "score": scores}), folder / "part-0.parquet")
    put("export")
    assert stored("select arm, avg(score), min(meta ->> 'date') from results group by arm order by arm") == [
        ("a@2026-01-01", 0.25, "2026-01-01"),
        ("a@2026-01-02", 0.75, "2026-01-02"),
        ("b@2026-01-02", 0.25, "2026-01-02"),
    ]


def test_times_that_fall_on_two_days_are_two_runs_but_a_second_try_is_not(write):
    first = csv("id,score,timestamp", lambda n, s: f"q{n},{s},2026-01-01T03:00:0{n}", OLD)
    second = csv("", lambda n, s: f"q{n},{s},2026-01-02T03:00:0{n}")
    assert [row[::4] for row in means(write("m.csv", first + second))] == [
        ("m@2026-01-01", 0.25),
        ("m@2026-01-02", 0.75),
    ]
    with pytest.raises(EvalsqlError, match="--duplicates last"):
        means(write("m.csv", first + "q1,1,2026-01-02T09:00:00\n"))


def test_a_folder_may_have_a_file_for_each_task_and_repeat(write):
    for arm, scores in (("old", OLD), ("new", NEW)):
        for run in (1, 2):
            for task in ("math", "code"):
                text = csv("id,question,score", lambda n, s, task=task: f"{n},{task} {n},{s}", scores)
                write(f"{arm}/run{run}/{arm}_{task}.csv", text)
    with mount(None, [], ["old", "new"], ReadOptions()) as mounted:
        assert mounted.connection.execute(MEANS).fetchall() == [
            ("new", "score", 8, 16, 0.75),
            ("old", "score", 8, 16, 0.25),
        ]
        assert mounted.connection.execute("select count(distinct case_id), min(case_id) from results").fetchall() == [
            (8, "code/0")
        ]


def test_samples_in_a_row_are_repeats_unless_a_column_tells_them_apart(write):
    text = csv("id,completion,passed,turn", lambda n, s: f"q{n},a,{s},1\nq{n},b,0,TURN")
    assert means(write("m.csv", text.replace("TURN", "1"))) == [("m", "score", 4, 8, 0.375)]
    with pytest.raises(EvalsqlError, match="differ by 'turn'"):
        means(write("m.csv", text.replace("TURN", "2")))


@pytest.mark.parametrize("other", ["input", "task_id"])
def test_ids_that_are_new_in_each_run_give_way(other, write, put, stored):
    for arm, scores in (("old", OLD), ("new", NEW)):
        write(f"{arm}.csv", csv(f"id,{other},score", lambda n, s, arm=arm: f"{arm}-{n},Q{n},{s}", scores))
    with mount(None, [], ["old.csv", "new.csv"], ReadOptions()) as mounted:
        assert mounted.connection.execute("select count(distinct case_id) from results").fetchall() == [(4,)]
    assert [put(name).added for name in ("old.csv", "new.csv", "new.csv")] == [4, 4, 0]
    assert stored("select count(distinct case_id), count(*) from results") == [(4, 8)]


def test_knobs_name_and_describe_the_arms(write, stored):
    write("grid.csv", csv("id,k,rerank,score", lambda n, s: f"q{n},5,true,{s}\nq{n},10,true,{OLD[n]}"))
    write("evalsql.toml", '[read]\nknobs = ["k", "rerank"]\n')
    evalsql.connect().ingest("grid.csv")
    found = stored("select arm, config, avg(score) from arms join results using (arm) group by all order by arm")
    assert [(arm, json.loads(config), mean) for arm, config, mean in found] == [
        ("k=10,rerank=true", {"k": 10, "rerank": True}, 0.25),
        ("k=5,rerank=true", {"k": 5, "rerank": True}, 0.75),
    ]


def test_a_reader_in_sql(write):
    write(
        "r/new.json",
        json.dumps({"items": rows(lambda n, s: {"id": f"00{n}", "votes": [{"by": "a", "points": 2 * s}]})}),
    )
    write("votes.sql", "-- Out of 2.\nselect id, votes[1].points / 2 as score from records; -- That is all.\n")
    assert means("r/new.json", reader="votes.sql") == [BOTH[0]]
    for sql, reason in {
        "select id, nope as score from records": "`records` has 'id', 'votes'",
        "select filename as id, size as score from read_text('votes.sql')": "disabled",
        "select 1; select 2": "one SELECT",
    }.items():
        with pytest.raises(EvalsqlError, match=reason):
            means("r/new.json", reader=str(write("other.sql", sql)))


def test_peek_says_what_would_be_read_and_why(write, cli):
    write("new.json", json.dumps({"out": rows(lambda n, s: {"query": f"Q{n}", "ndcg": s, "rank": n})}))
    peeked = evalsql.connect().peek("new.json")
    assert (peeked.tables[0].rows_path, peeked.tables[0].unused) == ("out", ["rank"])
    assert peeked.series == [{"arm": "new", "dataset": "default", "metric": "ndcg", "rows": 4, "unscored": 0}]
    assert "cases pair on their input" in cli("peek", "new.json").stdout
    refused = cli("peek", write("twice.csv", "id,score\na,1\na,0\n"), status=2)
    assert "a usual name" in refused.stdout
    assert "--duplicates" in refused.stderr
    assert not Path("results.duckdb").exists()


def test_a_line_of_totals_is_no_case_and_shows_up_a_list_of_failures(write, any_size):
    lines = [json.dumps(row) for row in plain()]
    assert means(write("new.jsonl", "\n".join([*lines, '{"accuracy": 0.75, "total": 4}']))) == [BOTH[0]]
    with pytest.raises(EvalsqlError, match="only those that failed"):
        means(write("new.jsonl", "\n".join(['{"accuracy": 0.75, "total": 8}', *lines])))


def test_the_last_duplicate_is_kept_within_each_variant(write):
    text = csv("id,method,score", lambda n, s: f"q{n},new,{s}\nq{n},old,{1 if n == 3 else OLD[n]}")
    assert means(write("all.csv", text + "q3,old,0\n"), duplicates="last") == BOTH


def test_files_that_name_different_methods_are_no_repeats(write):
    for number, (arm, scores) in enumerate((("old", OLD), ("new", NEW))):
        write(f"all/{number}.csv", csv("id,method,score", lambda n, s, arm=arm: f"q{n},{arm},{s}", scores))
    with pytest.raises(EvalsqlError, match="differ by 'method'"):
        means("all", arm="one")


def test_cases_and_arms_that_crashed_are_unscored_and_not_dropped(write, read):
    crashed = [{"id": "q9", "error": "timeout"}]
    assert read(write("a.json", json.dumps({"results": plain([1]), "errors": crashed}))) == [("q0", 1), ("q9", None)]
    arms = {"old": {"results": plain([1])}, "new": {"results": [{"id": "q0", "error": "timeout"}]}}
    assert read(write("b.json", json.dumps(arms)), columns="arm, score") == [("new", None), ("old", 1)]
