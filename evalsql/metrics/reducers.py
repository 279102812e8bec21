"""How a case's repeats become one score, for queries and for the recount of a harness's totals."""

import re

from evalsql.metrics.fields import REDUCERS, choice_for

_PASSES = "count(if({score} >= 1, 1, null))"
_SQL = {
    "mean": "favg({score})",
    "median": "median({score})",
    # Among equally common scores, the earliest.
    "mode": "mode({score} order by repeat)",
    "max": "max({score})",
    "min": "min({score})",
    "pass@{K}": f"pass_at_k({_PASSES}, count({{score}}), {{k}})",
    "pass^{K}": f"pass_all_k({_PASSES}, count({{score}}), {{k}})",
    "at_least_{K}": f"if(count({{score}}) >= {{k}}, ({_PASSES} >= {{k}})::double, null)",
}


def reducer_sql(name: str, score: str) -> str:
    """An aggregate over the rows of one case."""
    return _SQL[choice_for(name, REDUCERS) or name].format(score=score, k=re.sub(r"\D", "", name))
