"""Of a harness's settings only the plain ones stay readable. Every secret here is made up, and holds HUSH or 48213."""

import gzip
import hashlib
import json
import re
from pathlib import Path

import duckdb
import pytest
from harnesses.support import (
    helm_entry,
    helm_stat,
    inspect_log,
    inspect_sample,
    lm_run,
    lm_sample,
    read,
    save,
)
from harnesses.test_lighteval import details, flat
from harnesses.test_promptfoo import result

import evalsql

LEAK = re.compile("hush|48213", re.I)
CREDENTIALS = {
    "api_keys": ["HUSH01"],
    "api_key_2": "HUSH02",
    "db_pass": "hush",
    "pin": 48213,
    "extra_body": '{"api_key": "HUSH03"}',
    "cmd": "serve --api-key HUSH04",
    "base_url": "gw.example:8000/v1?code=HUSH05",
    "url": "https://kim:HUSH06@llm.example/v1?sig=HUSH07",
    "request": "POST /v1 HTTP/1.1\nx-api-key: HUSH08\nAuthorization: Basic HUSH09\n\n{}",
    "headers": {"Authorization": "Bearer HUSH10"},
    "env": {"ACME_TOKEN": "HUSH11"},
}
UNRECOGNISABLE = {
    "note": "hush",
    "name": "HUSH12",
    "mode": "HUSH13",
    "account": 48213,
    "path": "/hooks/hush",
    "endpoint": "https://llm.example/hush",
    "args": ["-p", "hush"],
    "script": "login hush and_mode=fast",
    "header": {"X": "hush"},
    "owners": {"sk-hushhushhushhushhush": 1},
}
SECRETS = CREDENTIALS | UNRECOGNISABLE
KNOBS = {
    "think_end_token": "</think>",
    "tool_call_token": "<tool_call>",
    "prefix_token_id": 50256,
    "add_bos_token": True,
    "max_tokens": 1500,
    "dtype": "bfloat16",
    "revision": "e1945c40cd546c78e41f1151f4db032b271faeaa",
    "pretrained": "acme/Mixtral-8x7B-v0.1",
    "reasoning_effort": "high",
    "chunk": 4096,
    "skill": 0.75,
}
METADATA = {"api_key": "HUSH14", "token": "hushhush", "ref": "x7Kq9HUSH2b", "link": "https://a.example/?sig=hush"}
LABELS = {"topic": "Législation & tax", "difficulty": 3, "source": "GSM8K", "trace_id": "5a8b57f25542", "key": 123456}


def hidden(text):
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:12]}"


def lm_eval(settings, metadata=None, folder="a", **changes):
    task = {"generation_kwargs": settings, "metric_list": [{"metric": "acc", **settings}]}
    return lm_run(folder, [lm_sample(0, acc=1)], settings=task, config={"model_args": settings}, **changes)


def inspect(settings, metadata):
    spec = {"model_args": settings, "task_args": settings, "scorers": [{"name": "judge", "options": settings}]}
    return inspect_log("log.json", [inspect_sample(1, 1, metadata=metadata)], **spec)


def inspect_samples(settings, metadata):
    row = {"sample_id": "s", "eval_id": "e", "id": "1", "epoch": 1, "score_judge": "C", "model": "acme/small"}
    labels = {f"metadata_{name}": value for name, value in metadata.items()}
    return save("samples.parquet", [row | labels | {"model_args": json.dumps(settings)}])


def lighteval(settings, metadata):
    rows = [flat("Why?", "{'acc': 1}", specifics=repr(metadata))]
    return details(rows, config_general={"model_config": settings})


def promptfoo(settings, metadata, provider="acme:small", **variables):
    row = result(0, "Why?", provider={"id": provider})
    row["testCase"] |= {"metadata": metadata, "vars": row["vars"] | variables}
    config = {"providers": [{"id": provider, "config": settings}]}
    return save("out.json", {"evalId": "e", "results": {"version": 3, "results": [row]}, "config": config})


def helm(settings, metadata):
    save("run/run_spec.json", {"name": "quiz:model=small", "adapter_spec": {"model": "acme/small", **settings}})
    return save("run/per_instance_stats.json", [helm_entry("id0", helm_stat("exact_match", 1))])


def every_eval_ever(settings, metadata):
    described = {"metric_config": {}, "score_details": {"score": 1}, "generation_config": {"generation_args": settings}}
    save("e.json", {"model_info": {}, "evaluation_results": [{"evaluation_name": "quiz", **described}]})
    row = {"schema_version": "0.3.0", "evaluation_id": "e", "sample_id": "1", "interaction_type": "single_turn"}
    row |= {"model_id": "acme/small", "evaluation_name": "quiz", "input": {"raw": "Why?"}, "evaluation": {"score": 1}}
    return save("e_samples.jsonl", [row | {"metadata": metadata}])


WITH_METADATA = [inspect, inspect_samples, lighteval, promptfoo, every_eval_ever]
WRITERS = [lm_eval, helm, *WITH_METADATA]


def knobs(run):
    return run.config | {name: value for own in run.task_config.values() for name, value in own.items()}


def stored_text():
    with duckdb.connect("results.duckdb", read_only=True) as connection:
        tables = [name for (name,) in connection.execute("select table_name from duckdb_tables()").fetchall()]
        # The temporary folder's own name can hold any digits.
        return str([connection.execute(f"from {name}").fetchall() for name in tables]).replace(str(Path.cwd()), "")


@pytest.mark.parametrize("write", WRITERS)
def test_no_secret_is_stored_and_real_knobs_stay_readable(write, cli, caplog):
    path = write(SECRETS | KNOBS, METADATA)
    assert knobs(read(path)).items() >= KNOBS.items()
    printed = cli("ingest", path).output
    assert not LEAK.findall(re.sub(r"datetime\(.*?\)", "", stored_text()) + printed + caplog.text)


@pytest.mark.parametrize("write", WITH_METADATA)
def test_ordinary_labels_stay_as_written(write):
    assert read(write({}, METADATA | LABELS)).rows[0]["meta"].items() >= LABELS.items()


@pytest.mark.parametrize("name", UNRECOGNISABLE)
def test_a_change_of_hidden_text_shows(name):
    changed = json.loads(json.dumps(UNRECOGNISABLE[name]).replace("hush", "shush", 1).replace("1", "7"))
    assert read(lm_eval({name: UNRECOGNISABLE[name]})).config != read(lm_eval({name: changed})).config


def test_what_is_incidental_leaves_the_model_the_same():
    rotated = json.loads(json.dumps(CREDENTIALS).replace("HUSH", "NEW").replace("hush", "new").replace("48213", "9"))
    first = read(lm_eval(CREDENTIALS | {"cache_dir": "/a", "num_concurrent": 1}, lm_eval_version="0.4.9"))
    second = read(lm_eval(rotated | {"cache_dir": "/b", "num_concurrent": 8}, task="other"))
    assert first.config == second.config
    assert second.task_config["other"]["num_concurrent"] == 8


def test_paths_that_end_alike_differ():
    for path in ("/home/kim/sft/step-500", "/home/kim/dpo/step-500", "C:\\Users\\kim\\my runs\\step-500"):
        run = read(lm_eval({"pretrained": path}, model_name=path))
        assert (run.arm, run.config) == ("step-500", {"pretrained": f"step-500 {hidden(path)}"})


def test_a_task_keeps_its_generation_settings():
    generation = {"until": ["\n\n", "Question:", "<|im_end|>"], "temperature": 0.7}
    run = read(lm_run("a", [lm_sample(0, acc=1)], settings={"generation_kwargs": generation}))
    assert run.task_config == {
        "quiz": {"generation_kwargs.until": json.dumps(generation["until"]), "generation_kwargs.temperature": 0.7}
    }


def test_arguments_in_one_string_make_a_name_without_secrets():
    arguments = 'pretrained=acme/small,api_keys=HUSH01,HUSH02==,extra={"a": 1,"b": "x=hush"},dtype=half'
    run = read(lm_run("a", [lm_sample(0, acc=1)], config={"model_args": arguments}, model_name=None))
    assert run.arm == f"pretrained=acme/small,extra.a=1,extra.b={hidden('x=hush')},dtype=half"


def test_a_file_named_after_its_arguments_gives_a_name_and_a_note_without_secrets():
    run = read(save("model__small,api_key__HUSH01,x__1_quiz.jsonl", [lm_sample(0, acc=1)]))
    assert run.arm == "model__small,[secret],x__1_quiz"
    assert run.notes
    assert not LEAK.search(str(run.notes))


@pytest.mark.parametrize(
    ("provider", "arm"),
    [
        ("exec: python ask.py --api-key HUSH01 --fast", "exec: python ask.py [secret] --fast"),
        ("exec: ./ask x7Kq9HUSH2b", f"exec: ./ask {hidden('x7Kq9HUSH2b')}"),
        ("https://kim:hush@llm.example/hush?x=hush", "llm.example"),
        ("llm.example/v1?x=hush", "llm.example/v1"),
        ("vertex:acme-3-5@20241022", "vertex:acme-3-5@20241022"),
        ("openai:ft:small:acme::9AbC3dEf1", "openai:ft:small:acme::9AbC3dEf1"),
    ],
)
def test_an_arm_is_named_without_secrets(provider, arm):
    run = read(promptfoo({}, {}, provider))
    assert run.arm == arm
    assert not LEAK.search(str(run.config))


def test_a_key_among_the_variables_is_hidden_and_the_case_keeps_its_id():
    row = read(promptfoo({}, {}, apiKey="hush")).rows[0]
    assert not LEAK.search(str(row))
    assert f"sha256:{row['case_id']}" == hidden('{"apiKey": "hush", "question": "Why?"}')


def test_a_users_own_columns_stay_as_written(cli):
    cli("ingest", save("a.csv", "id,score,api_key\n1,1,HUSH01\n"))
    cli("ingest", save("arms.csv", "arm,api_key\na,HUSH02\n"), "--into", "arms")
    assert LEAK.findall(stored_text().lower()).count("hush") == 2


# What evalsql 0.1 stored of such settings.
OLD_KNOBS = {
    "api_keys": '["HUSH01"]',
    "db_pass": "hush",
    "cmd": "serve --api-key HUSH04",
    "base_url": "gw.example:8000/v1?x=HUSH05",
    "request": "POST chat HTTP/1.1\nX-Acme: hush",
    "body": '{"token": "hush"}',
    "dtype": "bfloat16",
}


def old_database(knobs, *, has_arms_table=False, arm="v1"):
    """The kept database, with its first two arms made a harness's."""
    kept = Path(__file__).parents[2] / "fixtures/store/0002_ledger.duckdb.gz"
    Path("results.duckdb").write_bytes(gzip.decompress(kept.read_bytes()))
    with duckdb.connect("results.duckdb") as connection:
        connection.execute("update arms set config = ? where arm = 'v1'", [json.dumps(knobs)])
        connection.execute("update sources set reader = 'lm-eval' where arm like 'v_'")
        if not has_arms_table:
            connection.execute("delete from sources where path like '%arms.csv'")
        for table in ("arms", "_series", "contracts", "sources"):
            connection.execute(f"update {table} set arm = ? where arm = 'v1'", [arm])


def sweep(cli, form, baseline="v1"):
    cli("report", "sweep", baseline, "--arms", "v2", "--missing", "drop", "-o", f"report.{form}")
    return Path(f"report.{form}").read_text(encoding="utf-8")


@pytest.mark.parametrize("form", ["html", "md", "yaml", "json"])
def test_a_report_shows_no_secret_from_an_older_database(form, cli):
    stored = OLD_KNOBS | {"note": "hush", "account": 48213}
    old_database(stored)
    text = sweep(cli, form)
    assert not LEAK.search(text)
    assert "bfloat16" in text
    [row] = evalsql.connect("results.duckdb").sql("select config from arms where arm = 'v1'").to_pylist()
    assert json.loads(row["config"]) == stored


def test_a_users_knobs_on_a_harness_arm_of_an_older_database_show_as_written(cli):
    own = {"style": "Be terse, please", "index": "s3://bucket/a?v=2", "routing_key": "east", "chunk": 3071}
    old_database(OLD_KNOBS | own, has_arms_table=True)
    text = sweep(cli, "json")
    assert not LEAK.search(text)
    assert json.loads(text)["baseline"]["config"].items() >= own.items()


def test_an_older_arm_named_with_a_secret_is_renamed(cli):
    old_database({}, arm="exec: ask --token HUSH01")
    assert not LEAK.search(sweep(cli, "json", "exec: ask [secret]"))


@pytest.mark.parametrize(
    ("options", "is_plain"),
    [
        ({"ignore_case": True, "regexes_to_ignore": [",", "\\$", "(?<=is )x"], "weight": 1e-05}, True),
        ({"judge": {"maxTokens": 1500, "model": "acme/big"}}, True),
        ({"instructions": "Grade it kindly, señor."}, False),
        ({"cmd": "judge -p hush"}, False),
    ],
)
def test_an_older_contract_equals_that_of_the_same_settings(options, is_plain):
    stored = json.dumps(options, ensure_ascii=False, sort_keys=True)
    old_database({})
    with duckdb.connect("results.duckdb") as connection:
        of_series = "'control.quiz.scoring', $1 from _series where arm = 'v1'"
        connection.execute(f"insert into _task_contracts select series_key, 'quiz', {of_series}", [stored])
        connection.execute(f"insert into contracts select arm, dataset, metric, {of_series}", [stored])
    upgraded = evalsql.connect("results.duckdb").sql("select value from contracts where field like '%quiz.scoring'")
    now = read(lm_eval(options)).contracts["acc"]["control.quiz.scoring"]
    assert now == (stored if is_plain else hidden(stored))
    assert upgraded.to_pylist() == [{"value": now}]


@pytest.mark.parametrize(
    ("stored", "kept"),
    [
        ("Grade it kindly, señor. Is x?y=1 in x7Kq9Zb2b?", None),
        ('{"case": true, "instructions": "Grade it\\nkindly."}', None),
        ("Grade it with --api-key HUSH01 kindly.", "Grade it with [secret] kindly."),
        (
            '{"case": true, "db_pass": "hush", "rubric": "Be kind.\\nsk-hushhushhushhushhush"}',
            '[["$.case","true"],["$.db_pass","[secret]"],["$.rubric","Be kind.\\n[secret]"]]',
        ),
    ],
)
def test_an_older_contract_is_kept_privately_less_its_credentials(stored, kept, cli):
    old_database({})
    with duckdb.connect("results.duckdb") as connection:
        of_series = "'control.quiz.scoring', $1 from _series where arm = 'v1'"
        connection.execute(f"insert into _task_contracts select series_key, 'quiz', {of_series}", [stored])
        connection.execute(f"insert into contracts select arm, dataset, metric, {of_series}", [stored])
    database = evalsql.connect("results.duckdb")
    withheld = "select value from _withheld_contracts join _series using (series_key) where arm = 'v1'"
    assert database.sql(withheld).to_pylist() == [{"value": kept or stored}]
    assert hidden(stored) in str(database.audit("v1", "v2").to_pylist())
    assert not LEAK.search(re.sub(r"datetime\(.*?\)", "", stored_text()))
    database.remove("v1")
    assert not re.search("Grade it|Be kind", stored_text())


NAMED_WITH_KEY = "model__small,api_key__HUSH01,x__1_quiz.jsonl"


def test_a_key_in_a_files_name_is_not_stored_and_the_file_is_known_again(cli, caplog):
    path = save(NAMED_WITH_KEY, [lm_sample(0, acc=1)])
    printed = cli("ingest", path).output
    assert "model__small,[secret],x__1_quiz.jsonl" in stored_text()
    assert evalsql.connect("results.duckdb").ingest(path).added == 0
    with pytest.raises(evalsql.EvalsqlError, match="use --replace") as changed:
        evalsql.connect("results.duckdb").ingest(save(NAMED_WITH_KEY, [lm_sample(0, acc=0)]))
    path.write_text(path.read_text() + "{")
    with pytest.raises(evalsql.EvalsqlError, match="damaged") as cut:
        evalsql.connect("results.duckdb").ingest(path)
    assert "HUSH" not in f"{stored_text()} {printed} {caplog.text} {changed.value} {cut.value}"


def test_a_key_in_an_older_files_name_is_masked():
    old_database({})
    with duckdb.connect("results.duckdb") as connection:
        connection.execute("update sources set path = ? where arm = 'v1'", [f"/runs/key__a/{NAMED_WITH_KEY}.gz"])
        connection.execute("update sources set path = '/own/token__counts.jsonl', reader = 'json' where arm = 'v2'")
    paths = evalsql.connect("results.duckdb").sql("select path from sources where arm = 'v1'")
    assert paths.to_pylist() == [{"path": "/runs/key__a/model__small,[secret],x__1_quiz.jsonl.gz"}]
    assert "/own/token__counts.jsonl" in stored_text()
    assert "HUSH" not in stored_text()
