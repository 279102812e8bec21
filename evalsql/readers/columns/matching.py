"""Settles where each field of a result is in a table: by --map, by --score, or by the columns' names."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from evalsql.errors import EvalsqlError, listing, unknown
from evalsql.readers.case_fields import NUMBERS
from evalsql.readers.columns import casts, templates
from evalsql.readers.columns.normalising import Computed, ResultTable, Score
from evalsql.readers.columns.reasons import add_reasons
from evalsql.readers.columns.vocabulary import Vocabulary, squashed
from evalsql.readers.files import limits
from evalsql.readers.read_options import ReadOptions, is_template
from evalsql.readers.staging.staged_table import Column, StagedTable, snake_case
from evalsql.sqltext import literal
from evalsql.text import aside


def of_table(table: StagedTable, options: ReadOptions) -> ResultTable:
    vocabulary = Vocabulary.of_results(options)
    if defined := vocabulary.defined_metrics([column.name for column in table.columns]):
        vocabulary = replace(vocabulary, mapped={**vocabulary.mapped, "score": defined})
    fields = match_fields(table, vocabulary)
    # With --exact-match, a column called score is just another column.
    whole = [column] if (column := fields.pop("score", None)) and not options.exact_match else []
    if paths := defined or list(dict.fromkeys(options.score)):
        whole = [reach(table, path) for path in paths]
        scores = [_score(table, *pair) for pair in zip(whole, defined or _metric_names(paths), strict=True)]
    else:
        scores = [score for column in whole for score in _single(table, column, "metric" in fields)]
    if all(score.metric for score in scores) and scores:
        fields.pop("metric", None)
    kept = set(vocabulary.kept_in_meta).difference(score.metric for score in scores)
    used = {*fields.values(), *whole}
    others = [column for column in table.columns if column not in used or column.name in kept]
    numbers = [*(score.column for score in scores), *(fields[name] for name in NUMBERS if name in fields)]
    spellings = casts.spellings(table, numbers)
    spelled = [score.column for score in scores if spellings[score.column] != "plain" and "metric" not in fields]
    percentages = [column for column in spelled if table.has_row(f"contains({casts.text(column)}, '%')")]
    result = ResultTable(fields, scores, others, vocabulary.mapped, spellings, percentages, **vars(table))
    result.verdicts = [
        name for score in scores if spellings[score.column] != "plain" for name in _verdicts(result, score)
    ]
    add_reasons(result, partial(_beside, table))
    if options.exact_match:
        result.computed.append(Computed("exact_match", f"cast({result.answer} = {result.value('expected')} as double)"))
    return result


def _verdicts(table: ResultTable, score: Score) -> list[str]:
    """The metrics that are written as PASS or FAIL. Whatever their names, higher is then better."""
    if score.metric is None and "metric" not in table.fields:
        return []
    word = f"lower(trim({casts.text(score.column)}))"
    metric = literal(score.metric) if score.metric else table.value("metric")
    words = f"select {metric} as metric, {word} as word from {table.relation}"
    found = f"select metric from ({words}) where not {casts.one_of('word', casts.ABSENT)} group by metric"
    return [name for (name,) in table.fetch(f"{found} having bool_and({casts.one_of('word', casts.VERDICTS)})")]


def of_harness(table: StagedTable, options: ReadOptions) -> ResultTable:
    """Every column is its own field, unless --map points one into `meta`."""
    fields = {column.name: column for column in table.columns}
    meta = fields.pop("meta")
    fields |= {snake_case(name): _mapped(table, path) for name, path in options.map.items()}
    return ResultTable(fields, [Score(fields.pop("score"), nan_is_unscored=True)], [meta], options.map, **vars(table))


def match_fields(table: StagedTable, vocabulary: Vocabulary) -> dict[str, Column]:
    mapped = {name: _mapped(table, paths[0]) for name, paths in vocabulary.mapped.items() if paths}
    return vocabulary.match(table.name, table.columns) | mapped


def _mapped(table: StagedTable, path: str) -> Column:
    if is_template(path) and all(column.name != path for column in table.columns):
        return templates.filled(table, path, reach)
    return reach(table, path)


def note_taken(table: StagedTable, fields: Mapping[str, Column]) -> None:
    if taken := [f"'{column.name}' as {name}" for name, column in fields.items()]:
        aside(f"{table.name}: took {', '.join(taken)}.")


def reach(table: StagedTable, path: str) -> Column:
    """The column with this name, or what a dotted path leads to inside one."""
    steps = path.split(".")
    for length in range(len(steps), 0, -1):
        if column := _named(table, ".".join(steps[:length]), table.columns):
            for step in steps[length:]:
                column = _inside(table, column, step)
            return column
    raise EvalsqlError(f"{table.name}: {unknown('column', path, [column.name for column in table.columns])}")


def _named(table: StagedTable, name: str, columns: Sequence[Column], prefix: str = "") -> Column | None:
    found = [column for column in columns if column.name == prefix + name]
    found = found or [column for column in columns if squashed(column.name) == squashed(prefix + name)]
    if len(found) > 1:
        raise EvalsqlError(f"{table.name} has {len(found)} columns called '{name}'. Rename one of them.")
    return found[0] if found else None


def _inside(table: StagedTable, column: Column, step: str) -> Column:
    name = f"{column.name}.{step}"
    if column.type.id in ("list", "array") and step.isdecimal():
        return Column(name, f"{column.sql}[{int(step) + 1}]", column.type.children[0][1])  # type: ignore[arg-type]
    members = list(_members(table, column).values())
    if member := _named(table, step, members, f"{column.name}."):
        return member
    if step.isdecimal() and not members:
        return Column(name, f"json_extract({_as_json(column)}, '$[{int(step)}]')", declared_json=True)
    raise EvalsqlError(f"{table.name}: {unknown('column', name, [member.name for member in members] or [column.name])}")


def _members(table: StagedTable, column: Column) -> dict[str, Column]:
    """What a struct, a map or a column of JSON objects holds, by key."""
    if column.type.id == "struct":
        return {
            key: Column(f"{column.name}.{key}", f"struct_extract({column.sql}, {literal(key)})", type_)  # type: ignore[arg-type]
            for key, type_ in column.type.children
        }
    if column.type.id not in ("varchar", "map"):
        return {}
    objects = _as_json(column)
    keys = f"select unnest(json_keys({objects})) as key from {table.relation} where {_is_object(column)}"
    found = [
        key for (key,) in table.fetch(f"select distinct key from ({keys}) order by key limit {limits.COLUMNS + 1}")
    ]
    limits.check_columns(f"{table.name}, within '{column.name}',", len(found))
    return {
        key: Column(f"{column.name}.{key}", f"json_extract({objects}, {_pointer(key)})", declared_json=True)
        for key in found
    }


def _beside(table: StagedTable, column: Column) -> list[Column]:
    """The fields of the object that a dotted path ends in."""
    holder = column.name.rpartition(".")[0]
    if column in table.columns or not any(f"{holder}.".startswith(f"{each.name}.") for each in table.columns):
        return []
    return list(_members(table, reach(table, holder)).values())


def _as_json(column: Column) -> str:
    if column.is_json:
        return column.sql
    return f"to_json({column.sql})" if column.is_nested else f"try_cast({casts.text(column)} as json)"


def _is_object(column: Column) -> str:
    return f"{column.sql} is not null" if column.is_nested else f"starts_with({column.sql}, '{{')"


def _pointer(key: str) -> str:
    return literal("/" + key.replace("~", "~0").replace("/", "~1"))


def _single(table: StagedTable, column: Column, has_metric_column: bool) -> list[Score]:
    """The one score column or, where it holds objects, a metric for each key."""
    members = _members(table, column) if column.is_json or column.is_nested else {}
    if not members:
        is_path = column not in table.columns and not has_metric_column
        return [_score(table, column, _metric_names([column.name])[0] if is_path else None)]
    if column.is_json and table.has_row(f"not {_is_object(column)}"):
        raise EvalsqlError(
            f"{table.name}: '{column.name}' is an object in some rows and a plain value in others. Write it one way."
        )
    if has_metric_column:
        raise EvalsqlError(
            f"{table.name} has a metric column, and also several scores in '{column.name}': {listing(members)}. "
            f"Choose one with --map {shlex.quote(f'score={column.name}.{next(iter(members))}')}."
        )
    return [_score(table, member, key) for key, member in members.items()]


def _score(table: StagedTable, column: Column, metric: str | None) -> Score:
    return Score(column, metric, nan_is_unscored=column.is_json and column not in table.columns)


def _metric_names(paths: Sequence[str]) -> list[str]:
    """'metric.em' is 'em' and 'scores.judge.value' is 'judge', unless two would then be called the same."""
    short = []
    for path in paths:
        steps = [step for step in path.split(".") if step not in ("value", "score")] or ["score"]
        short.append(path if steps[-1][:1].isdigit() or not steps[-1] else steps[-1])
    uses = Counter(short)
    return [name if uses[name] == 1 else path for name, path in zip(short, paths, strict=True)]
