"""Faults that other tools have had with harness logs, each with the right result."""

import json
import math
import zipfile

import pytest
from harnesses.support import (
    TIME,
    helm_entry,
    helm_stat,
    inspect_log,
    inspect_sample,
    lm_run,
    lm_sample,
    query,
    save,
    trec_lines,
)

import evalsql
from evalsql.readers.harnesses.inspect_ai.eval_archive import ZSTANDARD

PAIR = ("--baseline", "acme/a", "--candidate", "acme/b")


def summary(cli, path):
    return {row["metric"]: row for row in query(cli, "summary", "--from", path)}


def outputs(path):
    return evalsql.connect(source=path).sql("select output, score from results order by case_id").to_pydict()


def test_a_row_per_filter_is_neither_a_duplicate_nor_a_repeat(cli):
    samples = [lm_sample(doc_id, em=score) for score in (0, 1) for doc_id in (0, 1)]
    path = lm_run("a", samples, settings={"filter_list": [{"name": "strict"}, {"name": "flexible"}]})
    means = {metric: (row["cases"], row["score"]) for metric, row in summary(cli, path).items()}
    assert means == {"em,strict": (2, 0), "em,flexible": (2, 1)}
    path.with_name(f"results_{TIME}.json").unlink()
    assert "filters cannot be named" in cli("ingest", path, status=2).output


def test_ids_on_the_wrong_documents_are_changed_inputs(cli):
    for arm, ids in {"a": (2, 5), "b": (5, 2)}.items():
        lm_run(arm, [lm_sample(ids[0], doc={"q": "x"}, acc=1), lm_sample(ids[1], doc={"q": "y"}, acc=0)])
    cli("ingest", "a", "b")
    problems = query(cli, "pairing", *PAIR)
    assert [row["case_id"] for row in problems if "input" in row["problem"]] == ["quiz/2", "quiz/5"]
    cli("run", "delta", *PAIR, status=2)
    cli("run", "delta", *PAIR, "--missing", "drop", status=2)


def test_errors_do_not_raise_the_score(cli):
    samples = [inspect_sample(case, "C" if case <= 2 else "I") for case in range(1, 9)]
    errors = [inspect_sample(case, error={"message": "timed out"}) for case in (7, 8)]
    cli(
        "ingest",
        inspect_log("a.json", samples, model="acme/a"),
        inspect_log("b.json", samples[:6] + errors, model="acme/b"),
    )
    assert "quiz/7" in cli("run", "delta", *PAIR, status=2).output
    (dropped,) = query(cli, "delta", *PAIR, "--missing", "drop")
    assert (dropped["cases"], dropped["delta"], dropped["dropped"]) == (6, 0, 2)
    (zeroed,) = query(cli, "delta", *PAIR, "--missing", "zero")
    assert (zeroed["baseline_score"], zeroed["candidate_score"]) == (0.25, 0.25)


def test_unscored_is_not_zero(cli):
    samples = [inspect_sample(case, {"a": value}) for case, value in enumerate([1, None, math.nan])]
    row = summary(cli, inspect_log("log.json", samples))["judge.a"]
    assert (row["score"], row["cases"], row["unscored"]) == (1, 1, 2)


def test_ids_that_collide_as_text_are_refused(cli):
    assert (
        "quiz/1"
        in cli("ingest", inspect_log("log.json", [inspect_sample(1, 1), inspect_sample("1", 0)]), status=2).output
    )


def test_the_standard_error_is_over_cases_and_not_epochs(cli):
    samples = [
        inspect_sample(case, value, epoch=epoch) for case, value in {"a": 1, "b": 0}.items() for epoch in (1, 2, 3)
    ]
    row = summary(cli, inspect_log("log.json", samples))["judge"]
    assert (row["cases"], row["score"], row["se"]) == (2, 0.5, pytest.approx(0.5))


def test_a_line_separator_inside_a_string_ends_no_line():
    text = "one\u2028two\x85three"
    path = lm_run("a", json.dumps(lm_sample(0, resps=[[text]], acc=1), ensure_ascii=False))
    assert outputs(path) == {"output": [text], "score": [1]}


def test_a_lone_surrogate_is_replaced():
    texts = ["a\ud835b", "\\ud835 \U0001d465 \udc65"]
    path = lm_run("a", [lm_sample(case, resps=[[text]], acc=case) for case, text in enumerate(texts)])
    assert outputs(path) == {"output": ["a\ufffdb", "\\ud835 \U0001d465 \ufffd"], "score": [0, 1]}


def test_a_zstandard_archive_opens(cli, fixtures):
    (path,) = (fixtures / "harnesses/inspect/new").iterdir()
    with zipfile.ZipFile(path) as archive:
        assert {member.compress_type for member in archive.infolist()} == {ZSTANDARD}
    assert summary(cli, path)["match"]["cases"] == 8


def test_several_stats_stay_several_metrics_and_bookkeeping_is_none(cli):
    stats = [helm_stat("num_references", 4), helm_stat("exact_match", 0), helm_stat("f1_score", 0.5), helm_stat("bias")]
    means = summary(cli, save("run/per_instance_stats.json", [helm_entry("id0", *stats)]))
    assert {metric: row["score"] for metric, row in means.items()} == {"exact_match": 0, "f1_score": 0.5}


def test_an_unanswered_query_does_not_vanish(cli):
    save("a.txt", trec_lines(("map", "q1", "0.5000"), ("map", "q2", "0.1000")))
    save("b.txt", trec_lines(("map", "q1", "0.5000")))
    cli("ingest", "a.txt", "b.txt")
    pair = ("--baseline", "a", "--candidate", "b")
    assert "q2" in cli("run", "delta", *pair, status=2).output
    (dropped,) = query(cli, "delta", *pair, "--missing", "drop")
    assert (dropped["cases"], dropped["delta"], dropped["dropped"]) == (1, 0, 1)
    assert query(cli, "delta", *pair, "--missing", "zero")[0]["delta"] == pytest.approx(-0.05)


def test_a_log_that_is_not_utf8_gets_no_advice_that_only_tables_take(fixtures):
    source = next((fixtures / "harnesses/lm-eval/old").rglob("samples_*.jsonl"))
    path = save(source.name, "")
    path.write_bytes(source.read_bytes().replace(b'": "', b'": "\xe9', 1))
    with pytest.raises(evalsql.EvalsqlError, match=r"line 1: this is not UTF-8 text\. Save it as UTF-8"):
        evalsql.connect(source=path, encoding="cp1252").run("summary")
