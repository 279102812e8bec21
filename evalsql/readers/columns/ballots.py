"""Tells, by its columns' names, a table of votes on which of two answers is better, and a sheet of `label_sample`."""

from collections.abc import Iterable
from typing import NamedTuple

from evalsql.readers.columns.names import LONGEST, squashed

SHEET_KEY = "evalsql_key"
ENDS = (("a", "b"), ("1", "2"), ("left", "right"), ("first", "second"))
ARM_WORDS = ("model", "arm", "system", "generator", "variant", "candidate")
# These columns hold either the arms' names or their answers.
BARE_SIDES = (("baseline", "candidate"), ("a", "b"), ("left", "right"), ("first", "second"))
# Best first. The second kind is a verdict only beside columns that name two arms.
VERDICTS = ("winner", "preferred", "preference", "vote")
VAGUE_VERDICTS = ("verdict", "choice", "better", "decision", "label", "judgment", "judgement", "result", "outcome")
# MT-Bench's verdicts with model_1 shown first, and then second.
BOTH_ORDERS = ("g1winner", "g2winner")
ONE_HOT = ("winnermodela", "winnermodelb", "winnertie")


class Ballot(NamedTuple):
    """The columns of a table of votes."""

    verdicts: tuple[str, ...]
    sides: tuple[str, ...]
    # The sides' names say that they hold arms, so this is no other kind of table.
    is_certain: bool


def key(name: str) -> str:
    return squashed(name) if len(name) < LONGEST else ""


def pairs_of(*words: str) -> list[tuple[str, str]]:
    """The keys of columns such as model_a and model_b, or left_model and right_model."""
    forms = ("{word}{end}", "{end}{word}", "{word}{end}name")
    return [
        (form.format(word=word, end=one), form.format(word=word, end=other))
        for word in words
        for one, other in ENDS
        for form in forms
    ]


SIDES = pairs_of(*ARM_WORDS)
KNOWN = {*VERDICTS, *BOTH_ORDERS, *ONE_HOT, *(side for pair in SIDES for side in pair)}


def ballot_of(columns: Iterable[str], verdict: str | None) -> Ballot | None:
    """`verdict` is the column that the user named as the score."""
    named = {key(column): column for column in columns}

    def first(*groups: tuple[str, ...]) -> tuple[str, ...]:
        return next((tuple(named[each] for each in group) for group in groups if named.keys() >= {*group}), ())

    sides = first(*SIDES)
    verdicts = first((key(verdict),)) if verdict else ()
    if verdicts and not (sides or key(verdicts[0]) in VERDICTS):
        return None
    verdicts = verdicts or first(BOTH_ORDERS, *zip(VERDICTS), ONE_HOT, ONE_HOT[:2], *zip(VAGUE_VERDICTS * bool(sides)))
    return Ballot(verdicts, sides or first(*BARE_SIDES), bool(sides)) if verdicts else None
