"""What a column's name suggests, for tables that do not use the names in case_fields.py."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from evalsql.metrics.well_known import metric_words
from evalsql.readers.staging.staged_table import Column
from evalsql.text import snake_case

LONGEST = 80
# Best first.
INPUTS = (
    "input question query user_input user_query user_question question_text query_text input_text inputs q prompt "
    "inputs_question inputs_query inputs_input instruction problem user_message request claim sentence utterance "
    "text task"
)
OUTPUTS = (
    "actual_output outputs generated_answer model_answer predicted_answer actual_answer model_response generated "
    "generation predicted pred actual predicted_label pred_label pred_answer predicted_class y_pred"
)
LABELS = (
    "label true_label gold_label gold_answer correct_answer reference_answer true_answer y_true truth targets gt "
    "true_class"
)
TIMES = "date run_date day dt ds eval_date timestamp run_at started_at created_at evaluated_at generated_at datetime"
COMMITS = "commit git_sha git_commit"
VARIANTS = (
    "variant method config configuration config_name strategy mode approach pipeline experiment condition setting "
    "prompt_version prompt_name version llm provider agent retriever checkpoint hyperparams "
    "hyperparameters params"
)
_ID = (
    r"(.+_)?(id|idx|index)|((test|case|task|question|sample|item|example|scenario|q|s|sr|row)_)*(no|num|number|name)"
    r"|test(_?case)?|scenario|key|nodeid|path|(file|image|audio|video)(_?(name|path|file))?"
)
# These are new in each run, or the same in all of its rows.
_OTHER_ID = (
    r"(.+_)?(run|trace|span|session|request|response|model|experiment|eval|job|batch|trial|seed|answer|label|class|"
    r"pred|predicted|expected|gold|correct|chosen|retrieved|top)_.*"
)
_SCORE = (
    r"(^|_)(scores?|rating|grade|verdict|correct|pass|passed|success|successful|solved|resolved|rewards?|exact|hits?|"
    r"ok|match|matched$|coverage|similarity|quality|safety|clarity|conciseness|accurate|faithful|grounded|relevant|"
    r"helpful|toxic|harmful|unsafe|hallucinated|hallucinations|rr|ap|map|reciprocal_rank|dice|comet|is_right|is_equiv)"
    r"(_|$)"
)
_NO_SCORE = (
    r"(^|_)(threshold|weight|expected|should|gold|target|tokens|latency|ms|seconds|possible|error|cached|confidence)(_|$)"
    r"|^(max|min|num|n|running|cumulative)_|_so_far$"
    r"|(^|_)(answer|option|choice|letter|label|class|index|idx|id|count|rank|position|time|length|reason|max|k)$"
)
_GROUP = (
    r"(^|_)(metrics?|scores|evals?|evaluations?|grades|ratings|checks|assertions|judge?ments?|judge|"
    r"feedback|criteria|rubric)(_|$)"
)
_SIZE = (
    r"(total|num|n|number_of)(_(questions|cases|samples|examples|tests|queries|items|tasks|problems|instances|"
    r"test_cases|count|evaluated))?|(question|case|sample|example|test)_count|count|support|questions|cases|samples"
)
_RATE = r"(avg|average|mean|overall)_.+|.+_(rate|pct|avg|mean|accuracy)|acc|accuracy"


@lru_cache(maxsize=4096)
def squashed(name: str) -> str:
    """'Case ID', 'case_id' and 'caseid' are one name."""
    return snake_case(name).replace("_", "")


def among(name: str, names: str) -> bool:
    return _key(name) in _split(names)


def first_of(names: str, columns: Iterable[str]) -> str | None:
    """The column that comes first in `names`."""
    keys = {_key(column): column for column in columns}
    return next((keys[name] for name in _split(names) if name in keys), None)


def first_column(names: str, columns: Iterable[Column]) -> Column | None:
    named = {column.name: column for column in columns}
    return named[name] if (name := first_of(names, named)) else None


def is_id(name: str) -> bool:
    return name == "#" or bool(re.fullmatch(_ID, _key(name)) and not re.fullmatch(_OTHER_ID, _key(name)))


def is_score(name: str) -> bool:
    # In hit@5 and rouge1, the number is not part of the word.
    words = re.sub(r"(?<=[a-z]{3})(?=\d)", "_", _key(name))
    is_term = bool(_terms().search(words))
    return (is_term or bool(re.search(_SCORE, words))) and not is_no_score(
        re.sub("error", "", words) if is_term else name
    )


def is_no_score(name: str) -> bool:
    """A number that goes with a score, such as its threshold or the right answer."""
    return bool(re.search(_NO_SCORE, re.sub(r"_(at|top)_k$", "", _key(name))))


def is_status(name: str) -> bool:
    return _key(name).rpartition("_")[2] in ("status", "result", "outcome", "judgment", "judgement", "evaluation")


def is_group(name: str) -> bool:
    """It holds several metrics."""
    return bool(re.search(_GROUP, _key(name)))


def is_size(name: str) -> bool:
    """It counts cases."""
    return bool(re.fullmatch(_SIZE, _key(name)))


def is_rate(name: str) -> bool:
    """It is usually a figure over many cases."""
    return bool(re.fullmatch(_RATE, _key(name)))


def names_case(name: str) -> bool:
    return is_id(name) or among(name, INPUTS)


def names_score(name: str) -> bool:
    return is_score(name) or is_status(name) or is_group(name)


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    return snake_case(name) if len(name) <= LONGEST else ""


@cache
def _split(names: str) -> list[str]:
    return names.split()


@cache
def _terms() -> re.Pattern[str]:
    known = metric_words()["higher"] + metric_words()["lower"]
    return re.compile(f"(^|_)({'|'.join(word.replace('_', '_?') for word in known)})(_|$)")
