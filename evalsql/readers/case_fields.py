"""The fields of a result. Reading, checking and storing follow this list: a new field needs a line and a migration."""

import re
from typing import Literal, NamedTuple


class Field(NamedTuple):
    name: str
    sql_type: str
    # `series` and `key` fields say which row it is. A `label` is trimmed where people type it, a `text` is kept as
    # written, and a `remark` may be any value, as text. Queries take `usage` as a metric too.
    kind: Literal["series", "key", "score", "label", "text", "remark", "number", "usage"]
    synonyms: str = ""
    # Names with other common meanings, taken only where no synonym is present.
    last_resorts: str = ""


DECLARED = [
    Field("arm", "varchar", "series", "model model_name model_id run run_name system"),
    Field("dataset", "varchar", "series", "dataset_name split eval_set"),
    Field("metric", "varchar", "series", "metric_name"),
    Field(
        "score",
        "double",
        "score",
        "scores correct is_correct passed pass",
        "value metric_value result grade outcome accuracy acc reward success",
    ),
    Field(
        "case_id",
        "varchar",
        "key",
        "id case question_id qid query_id sample_id example_id item_id instance_id problem_id",
        "task_id test_id doc_id prompt_id uid uuid",
    ),
    Field("repeat", "integer", "key", "trial epoch attempt repetition rep"),
    Field("slice", "varchar", "label", "category subset segment"),
    Field("input", "varchar", "text", "question"),
    Field("input_digest", "varchar", "text"),
    Field("expected", "varchar", "text", "target gold reference ground_truth expected_output expected_answer"),
    Field("output", "varchar", "text", "response prediction completion model_output"),
    Field("error", "varchar", "remark", "error_message"),
    Field("tokens_in", "bigint", "usage", "input_tokens prompt_tokens"),
    Field("tokens_out", "bigint", "usage", "output_tokens completion_tokens"),
    Field("latency_ms", "double", "usage", "duration_ms"),
    Field("cost", "double", "usage", "cost_usd"),
]
FIELDS = {field.name: field for field in DECLARED}
NUMBERS = [field.name for field in DECLARED if field.sql_type != "varchar" and field.kind != "score"]
# Here 1.10 and 007 are not numbers.
VERBATIM = [field.name for field in DECLARED if field.sql_type == "varchar" and field.kind != "remark"]
# Each stored row also has the file's other columns, and the harness's task.
STORED = [*(field.name for field in DECLARED if field.kind != "series"), "meta", "task"]
# The keys of `meta` that say why a case got its score, with other names that a table's column may have.
EXPLAINING = {
    "reason": (),
    "turns": ("num_turns", "n_turns", "turn_count", "total_turns"),
    "tool_calls": ("num_tool_calls", "n_tool_calls", "tool_call_count", "tool_calls_count", "total_tool_calls"),
}
REASON_WORDS = "reasons?|explanation|rationale|justification|critique|feedback|reasoning|judge?ment"
_GRADERS = "llm|judge|grader|grading|grade|eval|evaluator|evaluation|score|metric|verdict|assertion|fail|failure"


def is_reason(key: str) -> bool:
    """Whether a column's name, in snake case, says that it explains a score. `finish_reason` does not."""
    return bool(re.fullmatch(f"(({_GRADERS})_)*({REASON_WORDS})", key))


def of_kind(*kinds: str) -> list[str]:
    return [field.name for field in DECLARED if field.kind in kinds]
