"""Which columns of a table hold its scores, and what their metrics are called."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from evalsql.errors import EvalsqlError, listing
from evalsql.readers.case_fields import FIELDS
from evalsql.readers.columns import casts, doubts, kinds, names, paths
from evalsql.readers.columns.names import squashed
from evalsql.readers.columns.normalising import Score
from evalsql.readers.columns.vocabulary import NoScoreColumn, Vocabulary, candidates, contested
from evalsql.readers.read_options import map_flag
from evalsql.readers.staging.staged_table import Column, StagedTable
from evalsql.sqltext import identifier
from evalsql.text import snake_case

BY_NAME = "named like a metric"
DEEPEST = 3
# These hold what was asked or set, whatever the names inside them.
NOT_RESULTS = "config configuration settings params parameters args doc expected target input inputs usage"
GRADED = {*casts.VERDICTS} - {"success", "failure", "c", "i"}


def named(table: StagedTable, given: Sequence[str], metrics: Sequence[str] = ()) -> list[Score]:
    """The columns of --score. One that holds several scores gives them all."""
    scores = []
    for path, metric in zip(given, metrics or metric_names(given), strict=True):
        inside = within(table, column := paths.reach(table, path))
        scores += [Score(each, metric if key == "score" else key) for key, each in inside.items()] or [
            Score(column, metric)
        ]
    if twice := [name for name, count in Counter(score.metric for score in scores).items() if count > 1]:
        return [each._replace(metric=each.column.name) if each.metric in twice else each for each in scores]
    return scores


def unmapped(
    table: StagedTable,
    vocabulary: Vocabulary,
    fields: Mapping[str, Column],
    free: Sequence[Column],
    why: dict[str, str],
) -> list[Score]:
    """The scores among the `free` columns, where no option names any."""
    answers = [] if "metric" in fields else doubts.answers(table)
    free = [column for column in vocabulary.unmapped(free) if column not in answers]
    usual = candidates("score", free) if "score" not in vocabulary.mapped else []
    is_long = "metric" in fields
    is_last_resort = bool(usual) and squashed(usual[0].name) in map(squashed, FIELDS["score"].last_resorts.split())
    is_vague = len(usual) == 1 and not is_long and doubts.is_vague(table, usual[0])
    if is_vague and (others := by_name(table, [column for column in free if column not in usual])):
        return [Score(usual[0], usual[0].name), *others]
    if len(usual) == 1 and (is_long or not is_last_resort):
        return single(table, usual[0], is_long)
    if "score" not in vocabulary.required and not usual:
        return []
    held = {column: kinds.of_column(table, column) for column in usual}
    scored = [column for column in usual if held[column] not in ("text", "empty")]
    if "verdict" in held.values():
        # Beside `is_correct`, a `correct` that is a number is the right answer.
        answers = [column for column in scored if column.key == "correct" and held[column] == "number"]
        scored, free = ([column for column in own if column not in answers] for own in (scored, free))
    # Beside an id, `accuracy` is the score. In a table that needs guesses, it is one metric among others.
    if len(scored) == 1 and (is_long or not is_last_resort or "case_id" in fields):
        listed = [each for each in free if each.is_json and each not in usual and names.is_group(each.name)]
        named = [] if is_long else [each for each in listed if kinds.of_column(table, each) == "list"]
        return single(table, scored[0], is_long) + by_name(table, named)
    roles = {"verdict" if column.key in ("pass", "passed") else held[column] for column in scored}
    is_alike = len(roles) < len(scored) and not is_last_resort
    if len(scored) > 1 and (is_long or is_alike or len({column.key for column in scored}) < len(scored)):
        raise contested(table.name, "score", scored, may_be_metrics=not is_long)
    found = by_name(table, free)
    if len(scored) == 1 and all(score.column == scored[0] for score in found):
        return single(table, scored[0], is_long)
    taken = {score.column for score in found}
    found += [Score(each, each.name) for each in scored if held[each] in kinds.SCORES and each not in taken]
    if found and not (is_long and len(found) > 1):
        why["score"] = BY_NAME
        return [found[0]._replace(metric=None)] if is_long else found
    if usual:
        if len(usual) > 1:
            raise contested(table.name, "score", usual, may_be_metrics=not is_long)
        return single(table, usual[0], is_long)
    raise _none_found(table, vocabulary, free)


def single(table: StagedTable, column: Column, has_metric_column: bool) -> list[Score]:
    """The one score column or, where it holds objects or named items, a metric for each."""
    if not (inside := within(table, column)):
        is_path = column not in table.columns and not has_metric_column
        return [Score(column, metric_names([column.name])[0] if is_path else None)]
    if has_metric_column:
        raise EvalsqlError(
            f"{table.name} has a metric column, and also several scores in '{column.name}': {listing(inside)}. "
            f"Choose one with {map_flag('score', next(iter(inside.values())).name)}."
        )
    # A `result` also holds the answer and its cost, and a `value` comes with its scale.
    if column.key in ("result", "outcome") or "value" in inside:
        inside = {key: each for key, each in inside.items() if key == "value" or names.is_score(key)} or inside
    return [Score(member, key) for key, member in inside.items()]


def within(table: StagedTable, column: Column) -> dict[str, Column]:
    if not (column.is_json or column.is_nested):
        return {}
    if column.is_json and not table.has_row(f"{paths.is_object(column)} or starts_with({column.sql}, '[')"):
        return {}
    if not (members := paths.members(table, column)):
        return paths.named_scores(table, column)
    if column.is_json and table.has_row(f"not {paths.is_object(column)}"):
        raise EvalsqlError(
            f"{table.name}: '{column.name}' is an object in some rows and a plain value in others. Write it one way."
        )
    first = kinds.first_rows(table, list(members.values()))
    found = {}
    for key, member in members.items():
        kind = kinds.of_values(first[member])
        if kind == "object" and (own := names.first_of(paths.ITEM_SCORES, inner := paths.members(table, member))):
            found[key] = inner[own]
        elif kind in (*kinds.SCORES, "empty") or (kind == "text" and names.is_score(key)):
            found[key] = member
    return found or members


def by_name(table: StagedTable, columns: Sequence[Column]) -> list[Score]:
    """Each column or nested field that is named like a score, and holds numbers or verdicts."""
    found = dict(_scoring(table, columns, 0, in_group=False))
    short = metric_names([column.name for column in found])
    scores = [Score(column, own or name) for (column, own), name in zip(found.items(), short, strict=True)]
    uses = Counter(score.metric for score in scores)
    return [score if uses[score.metric] == 1 else score._replace(metric=score.column.name) for score in scores]


def _scoring(
    table: StagedTable, columns: Sequence[Column], depth: int, *, in_group: bool, parent: str = ""
) -> Iterator[tuple[Column, str | None]]:
    # Beside `expected_verdict`, a `got_verdict` is the answer.
    keys = [snake_case(column.name.removeprefix(parent)) for column in columns]
    answers = {key.removeprefix("expected_") for key in keys if key.startswith("expected_")}
    for column, values in kinds.first_rows(table, columns).items():
        key = column.name.removeprefix(parent)
        if re.sub("^(got|actual|pred|predicted|model)_", "", snake_case(key)) in answers - {"score"}:
            continue
        is_named = names.is_score(key) or (in_group and not names.is_no_score(key))
        # Far down, as in a tool's result, only a plain name will do.
        is_named = is_named and (depth < 2 or in_group or names.among(key, paths.ITEM_SCORES))
        if (kind := kinds.of_values(values)) == "empty" and (is_named or names.names_score(key)):
            kind = kinds.of_column(table, column)
        if (kind in kinds.SCORES and is_named) or (kind == "verdict" and names.among(key, "judge judged")):
            yield column, None if depth else column.name
        elif kind == "verdict" and names.is_status(key):
            # A status of "success" often says only that the call returned.
            words = set(kinds.first_values(table, column))
            if words & GRADED and "success" not in words:
                yield column, None if depth else column.name
        elif kind == "list" and (names.is_group(key) or names.among(key, "results")):
            yield from ((each, name) for name, each in paths.named_scores(table, column).items())
        elif kind == "object" and depth < DEEPEST and not names.among(key, NOT_RESULTS):
            inner = _members(table, column)
            # In {"tone": {"score": 1, "reason": "..."}}, the metric is the tone.
            own = names.first_of(paths.ITEM_SCORES, inner) if in_group or is_named else None
            if own and not names.is_group(key) and kinds.of_column(table, inner[own]) in kinds.SCORES:
                yield inner[own], key
            else:
                below = list(inner.values())
                yield from _scoring(table, below, depth + 1, in_group=names.is_group(key), parent=f"{column.name}.")


def _members(table: StagedTable, column: Column) -> dict[str, Column]:
    """An object with more keys than a table may have columns is data, not scores."""
    with suppress(EvalsqlError):
        return paths.members(table, column)
    return {}


def metric_names(given: Sequence[str]) -> list[str]:
    """'metric.em' is 'em' and 'scores.judge.value' is 'judge', unless two would then be called the same."""
    short = []
    for path in given:
        steps = [step for step in path.split(".") if step not in ("value", "score")] or ["score"]
        short.append(path if steps[-1][:1].isdigit() or not steps[-1] else steps[-1])
    uses = Counter(short)
    return [name if uses[name] == 1 else path for name, path in zip(short, given, strict=True)]


def _none_found(table: StagedTable, vocabulary: Vocabulary, free: Sequence[Column]) -> NoScoreColumn:
    columns = [column.name for column in table.columns]
    if (
        table.is_typed
        and kinds.of_values(columns[-1:]) in kinds.SCORES
        and not any(map(vocabulary.knows, columns[:-1]))
    ):
        problem = f"{table.name} has no case_id column, and its first row looks like a result: {listing(columns)}."
        return NoScoreColumn(f"{problem} Add a header row, such as id,score.", [])
    if not table.has_row("true"):
        return NoScoreColumn(
            f"There are no rows of results in {table.name}. Check what wrote it, and export again.", []
        )
    first = kinds.first_rows(table, free)
    nested = [
        member
        for column, values in first.items()
        if kinds.of_values(values) == "object"
        for member in _members(table, column).values()
    ]
    first |= kinds.first_rows(table, nested[: kinds.ROWS])
    numeric = [each.name for each, values in first.items() if each.name and kinds.of_values(values) in kinds.SCORES]
    advice = []
    if compared := doubts.comparing(table.columns):
        flags = compared[2]
        advice.append(f"If an answer is right only when it equals the expected one, add {flags}. See also --compute.")
    if numeric:
        advice.append(
            f"These hold numbers or verdicts: {listing(numeric)}. Name each that is a metric with --score COLUMN, or "
            "the only one with --map score=COLUMN. If each is an arm's score, use --arm-columns A,B."
        )
    if listed := [each.name for each in free if _are_listed_scores(each, first[each])]:
        advice = [f"'{listed[0]}' holds lists. {advice_on_lists(listed[0])}"]
    otherwise = "None holds numbers, true and false, or PASS and FAIL. Score the outputs first, or derive a score with"
    return NoScoreColumn(
        f"{table.described} has no score column; its columns are {listing(filter(None, columns))}. "
        + (" ".join(advice) or f"{otherwise} --reader FILE.sql."),
        columns,
    )


def _are_listed_scores(column: Column, values: Sequence[str | None]) -> bool:
    items = (item for value in values if value and value.startswith("[") for item in value.strip("[]").split(",")[:1])
    return names.is_score(column.name) and kinds.of_values(items) in kinds.SCORES


def advice_on_lists(name: str) -> str:
    select = f"select * exclude ({identifier(name)}), list_avg({identifier(name)}::double[]) as score from records"
    return f"To score a case by the mean of its list, add --reader FILE.sql, with this in the file: {select}"
