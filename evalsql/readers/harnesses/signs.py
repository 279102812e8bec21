"""Tells which harness wrote a file. Every file passes through here, so only its head is read."""

import os
import re
from pathlib import Path
from typing import IO, Any

from evalsql.errors import EvalsqlError
from evalsql.nested_data import parse_json
from evalsql.readers.files.unpacking import opened

HEAD_BYTES = 1 << 16
FIRST_RECORD_BYTES = 1 << 24

# Keys of a file's first JSON record. Companion files are listed too, so that they are not taken for tables.
_JSON_KEYS = [
    ("lm-eval", {"doc_id", "doc", "resps", "filtered_resps"}),
    ("lighteval", {"config_general"}),
    ("promptfoo", {"evalId", "results"}),
    ("promptfoo", {"prompt", "vars", "success", "promptIdx"}),
    ("helm", {"instance_id", "train_trial_index", "stats"}),
    ("every-eval-ever", {"schema_version", "evaluation_id", "sample_id", "interaction_type"}),
    ("every-eval-ever", {"schema_version", "evaluation_id", "model_info"}),
    ("swe-bench", {"total_instances", "resolved_instances"}),
    ("swe-bench", {"resolved_ids", "unresolved_ids", "error_ids"}),
]
_PARQUET_COLUMNS = [
    ("lighteval", {"doc", "model_response", "metric", "gold_index"}),
    ("lighteval", {"example", "full_prompt", "metrics"}),
    ("inspect-samples", {"sample_id", "eval_id", "id", "epoch"}),
    ("inspect-samples", {"eval_id", "task_id", "task_name", "model"}),
]
# A log too damaged to show its signs must be refused, not passed over as a stray file in the run's folder.
_FILE_NAMES = [
    ("lm-eval", r"samples_.+_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl"),
    ("lighteval", r"details_.+_\d{4}-\d\d-\d\dT[\d.-]+\.parquet"),
    ("inspect", r"\d{4}-\d\d-\d\dT[\d+-]+_.+_[A-Za-z0-9]+\.eval$|\d{4}-\d\d-\d\dT[\d+-]+_.+_[A-Za-z0-9]{22}\.json"),
    ("helm", r"per_instance_stats\.json"),
]
_INSPECT_MEMBERS = (b"_journal/", b"header.json", b"samples/", b"summaries.json")
_HELM_MARKS = ("per_instance_stats", "run_specs")
_HELM_COMPANIONS = {
    *("run_spec", "scenario", "scenario_state", "stats", "instances", "display_predictions", "display_requests"),
    *("run_specs", "runs", "runs_to_run_suites", "groups", "groups_metadata", "schema", "summary", "costs"),
}
# trec_eval pads its first column; ir_measures writes a measure's name second, and four decimals.
_TREC_LINE = rb"\S+ +\t\S+\t\S+\r?\n|\S+\t[A-Za-z][^\t\n]*\t-?\d+\.\d{4,}\r?\n"
_PROMPTFOO_HEADER = rb'(?:^|,)"?(?:\[[^\]\n]+\] |\{""raw"":)'
_PROMPTFOO_CELL = rb',Status,Score\b|(?:^|[,\n])"?\[(?:PASS|FAIL|ERROR)\]'


def recognise(path: Path) -> str | None:
    """The name of the harness that wrote the file."""
    return _by_content(path) or next((name for name, pattern in _FILE_NAMES if re.match(pattern, path.name)), None)


def _by_content(path: Path) -> str | None:
    try:
        if is_helm_companion(path):
            return "helm"
        with path.open("rb") as file:
            start = file.read(64)
            if start.startswith(b"PAR1"):
                return _by_columns(file)
        if start.startswith(b"PK\x03\x04"):
            # The first member's name is enough, and is still there when the archive is cut short.
            return "inspect" if start[30:].startswith(_INSPECT_MEMBERS) else None
        with opened(path) as file:
            head = file.read(HEAD_BYTES).lstrip()
            return _by_record(_first_record(head, file)) or _by_text(head)
    except (OSError, EvalsqlError):
        # The table reader meets the same fault, and words it.
        return None


def _by_columns(file: IO[bytes]) -> str | None:
    # The footer opens with the schema, where each name follows its length. A Parquet library takes 100 ms to load.
    file.seek(-8, os.SEEK_END)
    file.seek(-8 - int.from_bytes(file.read(4), "little"), os.SEEK_END)
    schema = file.read(HEAD_BYTES)
    for name, columns in _PARQUET_COLUMNS:
        if all(bytes([0x18, len(column)]) + column.encode() in schema for column in columns):
            return name
    return None


def is_helm_companion(path: Path) -> bool:
    """HELM's other files, of a run or of a suite. Few have signs of their own, so name and place decide."""
    name = path.name.removesuffix(".gz").removesuffix(".zst")
    if not name.endswith(".json"):
        return False
    in_groups = (folder for folder in path.parents[:2] if folder.name == "groups")
    entry = path if name.removesuffix(".json") in _HELM_COMPANIONS else next(in_groups, None)
    return entry is not None and any(any(entry.parent.glob(f"{mark}.json*")) for mark in _HELM_MARKS)


def _first_record(head: bytes, file: IO[bytes]) -> dict[str, Any]:
    """The first row of JSON Lines or of an array, or as much of one large object as the head holds."""
    while head.startswith((b"{", b"[")):
        try:
            value = parse_json(head, partial_mode=True)
        except ValueError:
            break
        listed = isinstance(value, list)
        enough = len(value) > 1 if listed else b"\n" in head
        more = b"" if enough or len(head) >= FIRST_RECORD_BYTES else file.read(3 * len(head))
        if not more:
            record = value[0] if listed and value else value
            return record if isinstance(record, dict) else {}
        head += more
    return {}


def _by_record(record: dict[str, Any]) -> str | None:
    for name, keys in _JSON_KEYS:
        if keys <= record.keys():
            return name
    if record.keys() == {"query_id", "measure", "value"}:
        return "trec"
    if isinstance(record.get("eval"), dict) and {"task", "model", "created"} <= record["eval"].keys():
        return "inspect"
    if is_lm_eval_results(record):
        return "lm-eval"
    summary = record["results"] if isinstance(record.get("results"), dict) else record
    if summary.get("version") in (1, 2, 3) and _starts_with(summary, "results", {"prompt", "vars"}):
        return "promptfoo"
    if summary.get("version") == 3 and _starts_with(summary, "prompts", {"raw", "label"}):
        return "promptfoo"
    return None


def is_lm_eval_results(record: dict[str, Any]) -> bool:
    """Whether this is lm-eval's file of totals, whose keys read `metric,filter`."""
    results = record.get("results")
    tasks = results.values() if isinstance(results, dict) else []
    return any(isinstance(totals, dict) and any("," in key or key == "alias" for key in totals) for totals in tasks)


def _starts_with(record: dict[str, Any], key: str, keys: set[str]) -> bool:
    items = record.get(key)
    return isinstance(items, list) and bool(items) and isinstance(items[0], dict) and keys <= items[0].keys()


def _by_text(head: bytes) -> str | None:
    header = head.partition(b"\n")[0] + b"\n"
    if header.count(b"\t") == 2 and re.match(_TREC_LINE, header):
        return "trec"
    if b"] " in header or b'{""raw"":' in header:
        return "promptfoo" if re.search(_PROMPTFOO_HEADER, header) and re.search(_PROMPTFOO_CELL, head) else None
    return None
