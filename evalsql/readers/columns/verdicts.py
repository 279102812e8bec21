"""A vote's verdict, in any of its spellings, as the share of the win that goes to the first of its two arms."""

import re
from collections.abc import Sequence

from evalsql.errors import EvalsqlError
from evalsql.readers.columns import casts
from evalsql.readers.staging.staged_table import StagedTable
from evalsql.sqltext import literal

# More distinct verdicts than this are prose.
MOST = 200
_NOUN = "(model|arm|system|assistant|response|answer|output|option|candidate|summary)?"
_WINS = "(isbetter|better|wins|won|win)?"
SPELLINGS = {
    1.0: re.compile(f"{_NOUN}(a|1|left|first){_NOUN}(vote)?{_WINS}|a>>?b|b<<?a"),
    0.0: re.compile(f"{_NOUN}(b|2|right|second){_NOUN}(vote)?{_WINS}|b>>?a|a<<?b"),
    0.5: re.compile(
        "tied?|tie(bothbad|bothgood|inconsistent|vote)|draw|equal|same|neither|no(preference|difference|winner)"
        "|both(good|bad|aregood|arebad|badvote)?|c|a=b|b=a|="
    ),
}
NO_VERDICT = (*casts.ABSENT, "nan", "error", "$error$", "invalid", "skip", "skipped")
RULE = (
    "A verdict is A, B, tie, model_a, model_b or the winner's name, and is left empty where there is none. "
    "If the column holds scores, read it with --score."
)


def share_of(verdict: str) -> float | None:
    """For a verdict that names a side. None for any other."""
    word = re.sub(r"[^\w<>=.-]|_|(?<=[a-z])-|\.$", "", verdict.lower())
    return next((share for share, pattern in SPELLINGS.items() if pattern.fullmatch(word)), None)


def is_numeric(verdict: str) -> str:
    """AlpacaEval's preference runs from 1, for the first arm, to 2."""
    return f"coalesce(try_cast({verdict} as double) between 1 and 2, false)"


def spellings(table: StagedTable, verdict: str) -> list[str]:
    """The distinct verdicts that are neither blank nor such a number, the earliest first."""
    written = f"where not {casts.one_of(f'lower({verdict})', NO_VERDICT)} and not {is_numeric(verdict)}"
    query = f"select {verdict} from {table.relation} {written} group by all order by min(_origin), min(_row)"
    return [each for (each,) in table.fetch(f"{query} limit {MOST + 1}")]


def by_name(verdict: str, arms: Sequence[str], columns: Sequence[str]) -> str:
    """SQL for the share where the verdict is an arm's name, or that of its column. Null elsewhere."""
    exact = [f"{verdict} = {arm}" for arm in arms]
    loose = [f"lower({verdict}) = lower({arm})" for arm in arms]
    headed = [f"lower({verdict}) = {literal(column.lower())}" for column in columns]
    cases = [f"when {test} then {1 - side}e0" for tests in (exact, loose, headed) for side, test in enumerate(tests)]
    return f"case {' '.join(cases)} end"


def share(table: StagedTable, verdict: str, named: str, known: dict[str, float]) -> str:
    """SQL for the share, null where there is no verdict. One that is unknown, or says two things, is refused."""
    unnamed = spellings(table, f"case when ({named}) is null then {verdict} end")
    shares = {each: known.get(each, share_of(each)) for each in unnamed}
    for each in (each for each, value in shares.items() if value is None):
        raise refusal(
            table, f"{verdict} = {literal(each)} and ({named}) is null", f"'{each[:80]}' is no verdict. {RULE}"
        )
    for each in spellings(table, f"case when ({named}) is not null then {verdict} end"):
        clash = f"{verdict} = {literal(each)} and ({named}) <> {share_of(each)}"
        if share_of(each) is not None and table.has_row(clash):
            problem = f"'{each}' is the name of one arm, and also means the other side or a tie."
            raise refusal(table, clash, f"{problem} Write model_a, model_b or tie.")
    cases = [f"when {verdict} = {literal(each)} then {value}e0" for each, value in shares.items()]
    return (
        f"coalesce({named}, case when {is_numeric(verdict)} then 2 - cast({verdict} as double) {' '.join(cases)} end)"
    )


def refusal(table: StagedTable, condition: str, problem: str) -> EvalsqlError:
    [(origin, row)] = table.fetch(f"select _origin, _row from {table.relation} where {condition} order by all limit 1")
    return EvalsqlError(f"{table.locate(origin, row)}: {problem}")
