"""Small harness files for the tests, and a way to read them without a database."""

import json
import zipfile
from pathlib import Path

import pyarrow
import pyarrow.parquet

import evalsql
from evalsql.readers import harnesses

TIME = "2026-01-05T10-00-00.000000"


def save(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(content), path)
    elif path.suffix == ".eval":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, member in content:
                archive.writestr(name, json.dumps(member))
    elif isinstance(content, str):
        path.write_bytes(content.encode())
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in content))
    else:
        path.write_text(json.dumps(content, indent=1))
    return path


def read_all(path):
    runs = harnesses.find(path).read(path)
    for run in runs:
        run.rows = list(run.rows)
    return runs


def read(path):
    (run,) = read_all(path)
    return run


def scores(run):
    """Each metric's scores, in row order."""
    by_metric = {}
    for row in run.rows:
        by_metric.setdefault(row["metric"], []).append(row["score"])
    return by_metric


def column(run, name):
    return [row.get(name) for row in run.rows]


def recounts(source):
    rows = evalsql.connect(source=source).sql("select metric, task_group, reported, agrees from _totals").to_pylist()
    return {(row["metric"], row["task_group"]): (row["reported"], row["agrees"]) for row in rows}


def differing(one, other):
    """The fields on which a comparison would be refused."""
    return {field.rpartition(".")[2] for field in one.keys() & other.keys() if one[field] != other[field]}


def lm_sample(doc_id, **changes):
    return {
        "doc_id": doc_id,
        "doc": {"question": f"Question {doc_id}?"},
        "target": "yes",
        "arguments": [["A prompt", {"until": []}]],
        "resps": [["An answer"]],
        "filtered_resps": ["answer"],
    } | changes


def lm_run(folder, samples, task="quiz", totals=None, settings=None, time=TIME, **results):
    """A samples file, which is returned, and its results file."""
    described = {"results": {task: {"alias": task, **(totals or {})}}, "configs": {task: settings or {}}}
    save(f"{folder}/results_{time}.json", described | {"model_name": f"acme/{folder}"} | results)
    return save(f"{folder}/samples_{task}_{time}.jsonl", samples)


def inspect_sample(case, value=None, **changes):
    marks = {} if value is None else {"judge": {"value": value}}
    return {"id": case, "epoch": 1, "input": f"Question {case}?", "target": "yes", "scores": marks} | changes


def inspect_header(status="success", **spec):
    described = {"created": "2026-01-05T10:00:00+00:00", "task": "quiz", "task_id": "abc", "model": "acme/small"}
    return {"version": 2, "status": status, "eval": described | spec}


def inspect_log(path, samples, **spec):
    return save(path, inspect_header(**spec) | {"samples": samples})


def helm_stat(name, mean=None, **context):
    stat = {"name": {"name": name, "split": "test", **context}, "count": 0, "sum": 0, "sum_squared": 0}
    return stat if mean is None else stat | {"count": 1, "sum": mean, "mean": mean}


def helm_entry(instance, *stats, **changes):
    return {"instance_id": instance, "train_trial_index": 0, "stats": list(stats)} | changes


def trec_lines(*lines):
    return "".join(f"{measure:<22}\t{query}\t{value}\n" for measure, query, value in lines)


def query(cli, name, *arguments):
    """The rows of a named query, through the command line."""
    return json.loads(cli("run", name, *arguments, "--format", "json").stdout)
