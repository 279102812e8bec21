"""promptfoo. Its CSV and its older formats are known too, so that they are refused with advice."""

import re

from evalsql.readers.harnesses.head import Head

_CSV_HEADER = rb'(?:^|,)"?(?:\[[^\]\n]+\] |\{""raw"":)'
_CSV_CELL = rb',Status,Score\b|(?:^|[,\n])"?\[(?:PASS|FAIL|ERROR)\]'


def wrote(head: Head) -> bool:
    match head.record["results"] if isinstance(head.record.get("results"), dict) else head.record:
        case {"version": 1 | 2 | 3, "results": [{"prompt": _, "vars": _}, *_]}:
            return True
        case {"version": 3, "prompts": [{"raw": _, "label": _}, *_]}:
            return True
    if head.record:
        return head.has_keys("evalId", "results") or head.has_keys("prompt", "vars", "success", "promptIdx")
    may_be_csv = b"] " in head.line or b'{""raw"":' in head.line
    return may_be_csv and bool(re.search(_CSV_HEADER, head.line) and re.search(_CSV_CELL, head.text))
