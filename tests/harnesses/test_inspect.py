import json
import zipfile
import zlib

import pytest
from harnesses.support import column, inspect_header, inspect_log, inspect_sample, read, read_all, save, scores

from evalsql.errors import EvalsqlError
from evalsql.readers.harnesses.inspect_ai.eval_archive import ZSTANDARD, zstd


def test_grades_words_and_numbers_convert_and_other_text_is_unscored():
    values = ["C", "P", "I", "N", True, "YES", "no", "False", "0.25", "superb"]
    run = read(inspect_log("log.json", [inspect_sample(case, value) for case, value in enumerate(values)]))
    assert scores(run) == {"judge": [1, 0.5, 0, 0, 1, 1, 0, 0, 0.25, None]}
    assert "'superb'" in run.notes[0]


def test_two_scorers_keep_a_shared_key_apart_and_a_list_is_skipped():
    marks = {"one": {"value": {"tone": 1}}, "two": {"value": {"tone": 0}}, "ranks": {"value": [1, 2]}}
    run = read(inspect_log("log.json", [inspect_sample(1, scores=marks)]))
    assert scores(run) == {"one.tone": [1], "two.tone": [0]}
    assert "Skipped 'ranks'" in run.notes[0]


def test_errored_and_invalidated_samples_are_unscored():
    errored = inspect_sample(2, error={"message": "timed out"})
    run = read(inspect_log("log.json", [inspect_sample(1, 1), errored, inspect_sample(3, 1, invalidation={"a": 1})]))
    assert scores(run) == {"judge": [1, None, None]}
    assert column(run, "error") == [None, "timed out", "Invalidated: no reason given"]


def test_input_ignores_message_ids_and_resolves_attachments():
    def asked(message_id, content):
        messages = [{"id": message_id, "role": "user", "content": content}]
        sample = inspect_sample(1, 1, input=messages, choices=["ox", "cat"], attachments={"k": "Which purrs?"})
        return column(read(inspect_log("log.json", [sample])), "input")

    assert asked("x", "Which purrs?") == asked("y", "attachment://k") == ["Which purrs?\n- ox\n- cat"]
    assert asked("x", [{"type": "image", "image": "AAAA"}]) != asked("x", [{"type": "image", "image": "BBBB"}])


def test_old_output_and_usage_without_the_grader():
    content = [{"type": "reasoning", "reasoning": "Hmm."}, {"type": "text", "text": "Yes."}]
    used = {"input_tokens": 3, "input_tokens_cache_read": 40, "output_tokens": 5, "total_cost": 0.5}
    usage = {"acme/grader": {"input_tokens": 900, "output_tokens": 900}, "acme/small": used}
    sample = inspect_sample(1, 1, output={"choices": [{"message": {"content": content}}], "time": 2}, model_usage=usage)
    (row,) = read(inspect_log("log.json", [sample])).rows
    assert [row[name] for name in ("output", "tokens_in", "tokens_out", "cost", "latency_ms")] == [
        "Yes.",
        43,
        5,
        0.5,
        2000,
    ]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_an_interrupted_archive_with_a_rerun_and_a_chunked_sample():
    members = [
        ("_journal/start.json", {"eval": inspect_header()["eval"]}),
        ("samples/a/b_epoch_2_epoch_1.json", inspect_sample("a/b_epoch_2", "I")),
        ("samples/a/b_epoch_2_epoch_1.json", inspect_sample("a/b_epoch_2", "C")),
        ("samples/007_epoch_1/sample.json", inspect_sample("007", "P")),
        ("samples/007_epoch_1/metadata.json", {"topic": "maps"}),
        ("samples/007_epoch_1/events/0.json", [{"event": "model"}]),
    ]
    run = read(save("log.eval", members))
    assert (column(run, "case_id"), column(run, "score")) == (["quiz/a/b_epoch_2", "quiz/007"], [1, 0.5])
    assert run.rows[1]["meta"] == {"topic": "maps"}
    assert "'started'" in run.notes[0]


def test_a_member_of_several_zstandard_frames():
    path = save("log.eval", [("header.json", inspect_header())])
    data = json.dumps(inspect_sample(1, "C")).encode()
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("samples/1_epoch_1.json", zstd.compress(data[:20]) + zstd.compress(data[20:]))
        member = archive.getinfo("samples/1_epoch_1.json")
        member.compress_type, member.file_size, member.CRC = ZSTANDARD, len(data), zlib.crc32(data)
    assert scores(read(path)) == {"judge": [1]}


def test_a_failed_attempt_gives_way_to_its_retry():
    failed = inspect_log("10_quiz_abc.json", [inspect_sample(1, "I")], status="error")
    assert scores(read(failed)) == {"judge": [0]}
    inspect_log("11_quiz_abc.json", [inspect_sample(1, "C")], created="2026-01-05T11:00:00+00:00")
    with pytest.raises(EvalsqlError, match="11_quiz_abc"):
        read(failed)


@pytest.mark.parametrize(("samples", "advice"), [([], "--no-log-samples"), ([inspect_sample(1)], "inspect score")])
def test_a_log_with_nothing_to_compare_says_what_to_do(samples, advice):
    with pytest.raises(EvalsqlError, match=advice):
        read(inspect_log("log.json", samples))


def test_the_judge_is_contract_and_the_solver_is_not():
    def contract(options, **spec):
        scorers = [{"name": "judge", "options": options}]
        return read(inspect_log("log.json", [inspect_sample(1, 1)], scorers=scorers, **spec)).contracts["judge"]

    assert contract({}) == contract({}, task_args={"shots": 5}, model_generate_config={"temperature": 1})
    assert contract({})["control.quiz.scoring"] != contract({"model": "acme/big"})["control.quiz.scoring"]


def test_a_samples_table_without_names_has_an_arm_for_each_log():
    shared = {"id": "007", "epoch": 1, "input": "user:\nWhy?\n", "log": "/x/2026-01-05T10-00-00+00-00_my_quiz_abc.eval"}
    rows = [
        shared | {"sample_id": "s1", "eval_id": "e1", "score_judge": '{"a": 1, "b": NaN}', "error": ""},
        shared | {"sample_id": "s2", "eval_id": "e1", "score_judge": None, "error": "timed out", "epoch": 2},
        shared | {"sample_id": "s3", "eval_id": "e2", "score_judge": '{"a": 0, "b": 1}', "error": ""},
    ]
    first, second = read_all(save("samples.parquet", rows))
    assert (first.arm, scores(first), column(first, "error")) == ("e1", {"judge.a": [1, None]}, [None, "timed out"])
    assert (second.arm, second.rows[0]["case_id"], second.rows[0]["input"]) == ("e2", "my_quiz/007", "Why?")
