"""A vote's verdict, in any of its spellings, as the share of the win that goes to the first of its two arms."""

import re
import shlex
from collections.abc import Sequence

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
RULE = "A verdict is A, B, tie, model_a, model_b or the winner's name, and is left empty where there is none."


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


def are_scores(table: StagedTable, verdict: str) -> bool:
    """Whether it runs from 0 to 1, or is words such as PASS and FAIL, and is not 1 throughout."""
    written = [each.lower() for each in spellings(table, verdict)]
    fit = (each in casts.RIGHT + casts.WRONG or re.fullmatch(r"0([.,]\d*)?", each) for each in written)
    return bool(written) and all(fit) and not table.has_row(f"try_cast({verdict} as double) > 1")


def share(table: StagedTable, column: str, verdict: str, named: str, known: dict[str, float]) -> str:
    """SQL for the share, null where there is no verdict. One that is unknown, or says two things, is refused."""
    unnamed = spellings(table, f"case when ({named}) is null then {verdict} end")
    shares = {each: known.get(each, share_of(each)) for each in unnamed}
    for each in (each for each, value in shares.items() if value is None):
        advice = f"If '{column}' holds scores and not votes, add --score {shlex.quote(column)}."
        unknown = f"{verdict} = {literal(each)} and ({named}) is null"
        table.refuse_where(unknown, f"'{each[:80]}' is no verdict. {RULE} {advice}")
    for each in spellings(table, f"case when ({named}) is not null then {verdict} end"):
        clash = f"{verdict} = {literal(each)} and ({named}) <> {share_of(each)}"
        if share_of(each) is not None:
            problem = f"'{each}' is the name of one arm, and also means the other side or a tie."
            table.refuse_where(clash, f"{problem} Write model_a, model_b or tie.")
    cases = [f"when {verdict} = {literal(each)} then {value}e0" for each, value in shares.items()]
    return (
        f"coalesce({named}, case when {is_numeric(verdict)} then 2 - cast({verdict} as double) {' '.join(cases)} end)"
    )
