"""Tables with a column for each arm become tables with a row for each."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from evalsql.errors import EvalsqlError, listing, unknown
from evalsql.readers.columns import casts, paths
from evalsql.readers.columns.names import squashed
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.staging.staged_table import Column, StagedTable
from evalsql.sqltext import literal

# Each arm's columns, under the names they have once the arm's is taken off.
Arms = dict[str, dict[str, Column]]


def lengthened(table: StagedTable, options: ReadOptions) -> tuple[StagedTable, ReadOptions]:
    """The table with one row for each arm and case, and the options that then apply to it."""
    arms = _told(table, options.arm_columns) if options.arm_columns else _asked_for(table, options)
    if not arms:
        return table, options
    if "arm" in options.map:
        raise EvalsqlError("--arm-columns and --map arm=... each say what the arm is. Give one.")
    taken = {column for own in arms.values() for column in own.values()}
    columns = [Column("arm", "_arm")]
    columns += [
        _by_arm(name, arms) for name in dict.fromkeys(name for own in arms.values() for name in own if name != "arm")
    ]
    made = {column.key for column in columns}
    kept = [each for each in table.columns if each not in taken]
    columns += [replace(each, name=f"{each.name}_given") if each.key in made else each for each in kept]
    listed = ", ".join(f"({literal(arm)})" for arm in arms)
    relation = f"(select * from {table.relation} cross join (values {listed}) as arms(_arm))"
    score = [path for path in options.score if path not in arms]
    bare = {"score": "score"} if "score" in made and not (score or options.exact_match or options.compute) else {}
    is_alone = all(len(own) == 1 for own in arms.values())
    mapped = {**(bare if is_alone else {}), **options.map, "arm": "arm"}
    if is_alone and "score" in made and (options.exact_match or options.compute):
        columns[1] = replace(columns[1], name="output")
        mapped["output"] = "output"
    return replace(table, columns=columns, relation=relation), replace(options, map=mapped, score=score)


def _by_arm(name: str, arms: Arms) -> Column:
    columns = {arm: own[name] for arm, own in arms.items() if name in own}
    is_json = any(column.is_json or column.is_nested for column in columns.values())
    values = {arm: _as_json(column) if is_json else casts.text(column) for arm, column in columns.items()}
    cases = " ".join(f"when {literal(arm)} then {value}" for arm, value in values.items())
    return Column(name, f"(case _arm {cases} end)", declared_json=is_json)


def _as_json(column: Column) -> str:
    return column.sql if column.is_json else f"to_json({column.sql})"


def _told(table: StagedTable, patterns: Sequence[str]) -> Arms:
    known = [column.name for column in table.columns]
    arms: Arms = {}
    for pattern in patterns:
        matches = [pattern] if pattern in known else [name for name in known if fnmatchcase(name, pattern)]
        if matches:
            arms |= {name: {"score": paths.reach(table, name)} for name in matches}
        elif own := _columns_of(table, pattern):
            arms[pattern] = own
        elif "." in pattern:
            arms[pattern.rpartition(".")[2]] = {"score": paths.reach(table, pattern)}
        else:
            raise EvalsqlError(f"{table.name}, for --arm-columns: {unknown('column', pattern, known)}")
    if len(arms) > 1 and not set.intersection(*map(set, arms.values())):
        raise EvalsqlError(f"{table.name}: the columns of {listing(arms)} have no name in common. Name the columns.")
    return _apart(arms)


def _asked_for(table: StagedTable, options: ReadOptions) -> Arms:
    """The arms that a query names, where nothing else in the table could be them."""
    wanted = set(options.arms_asked_for)
    if not wanted or options.arm or "arm" in options.map or wanted & {origin.file.stem for origin in table.origins}:
        return {}
    vocabulary = Vocabulary.of_results(options)
    if any("arm" in vocabulary.meanings(column.name) for column in table.columns):
        return {}
    arms = _apart({arm: _columns_of(table, arm) for arm in options.arms_asked_for})
    return arms if set.intersection(*map(set, arms.values())) else {}


def _columns_of(table: StagedTable, arm: str) -> dict[str, Column]:
    """The column called `old`, and those such as `old_score` and `output.old`."""
    name, own = re.escape(arm), {}
    for column in table.columns:
        if column.name == arm or (squashed(arm) and squashed(column.name) == squashed(arm)):
            own["score"] = column
        elif match := re.fullmatch(rf"(?i){name}[\W_]+(.+)|(.+?)[\W_]+{name}\)?", column.name):
            own.setdefault(match[1] or match[2], column)
    return own


def _apart(arms: Arms) -> Arms:
    """With the arms `rag` and `rag_v2`, the column `rag_v2_score` is the second's."""
    owner = {column: arm for arm in sorted(arms, key=len) for column in arms[arm].values()}
    return {arm: {name: each for name, each in own.items() if owner[each] == arm} for arm, own in arms.items()}
