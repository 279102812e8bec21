"""Settles where each field of a result is in a table: by --map, by --score, or by the columns' names."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace

from evalsql.errors import EvalsqlError
from evalsql.readers import registry
from evalsql.readers.case_fields import NUMBERS
from evalsql.readers.columns import ballots, casts, ids, kinds, names, templates, wide
from evalsql.readers.columns import scores as scoring
from evalsql.readers.columns.explaining import add_reasons
from evalsql.readers.columns.normalising import Computed, ResultTable, Score
from evalsql.readers.columns.paths import members, reach
from evalsql.readers.columns.vocabulary import Vocabulary, candidates
from evalsql.readers.harness_run import NoScores
from evalsql.readers.read_options import ReadOptions, is_template
from evalsql.readers.staging.staged_table import Column, StagedTable
from evalsql.sqltext import literal
from evalsql.text import aside, snake_case

BY_RECIPE = "the recipe says so"


def of_table(table: StagedTable, options: ReadOptions) -> ResultTable:
    if any(column.key == ballots.SHEET_KEY for column in table.columns):
        from evalsql.readers.columns import sheets

        return sheets.read(table)
    table, options = wide.lengthened(table, options)
    vocabulary = Vocabulary.of_results(options)
    if voted := _of_votes(table, vocabulary, options):
        return voted
    if defined := vocabulary.defined_metrics([column.name for column in table.columns]):
        vocabulary = replace(vocabulary, mapped={**vocabulary.mapped, "score": defined})
    fields = match_fields(table, vocabulary)
    _drop_objects(table, fields, vocabulary)
    why: dict[str, str] = {}
    recipe = registry.for_table([column.name for column in table.columns], options.reader)
    if layout := recipe and recipe.recipe.columns:
        from evalsql.readers.columns import by_recipe

        fields |= (more := by_recipe.more_fields(table, layout, fields, vocabulary.mapped))
        why |= dict.fromkeys(more, BY_RECIPE)
    if given := defined or list(dict.fromkeys(options.score)):
        scores = scoring.named(table, given, defined)
    elif "score" in fields:
        scores = scoring.single(table, fields["score"], "metric" in fields)
    elif options.exact_match:
        # A column called score is then just another column.
        scores = []
    else:
        scores = by_recipe.scores(table, layout, _free(table, fields)) if layout else []
        why |= {"score": BY_RECIPE} if scores else {}
        scores = scores or scoring.unmapped(table, vocabulary, fields, _free(table, fields), why)
    fields.pop("score", None)
    if "case_id" not in fields:
        free = _free(table, fields, scores)
        try:
            found, why["case_id"] = ids.find(table, vocabulary, fields, free)
        except EvalsqlError as error:
            # With neither an id nor a score column, it may have nothing to do with the results in its folder.
            raise (NoScores(str(error)) if "score" in why else error) from None
        fields |= found
        if "output" not in {*fields, *vocabulary.mapped} and (output := names.first_column(names.OUTPUTS, free)):
            fields["output"] = output
    if all(score.metric for score in scores) and scores:
        fields.pop("metric", None)
    kept = set(vocabulary.kept_in_meta).difference(score.metric for score in scores)
    free = _free(table, fields, scores)
    others = [column for column in table.columns if column in free or column.name in kept]
    numbers = [*(score.column for score in scores), *(fields[name] for name in NUMBERS if name in fields)]
    spellings = casts.spellings(table, numbers)
    spelled = [score.column for score in scores if spellings[score.column] != "plain" and "metric" not in fields]
    percentages = [column for column in spelled if table.has_row(f"contains({casts.text(column)}, '%')")]
    result = ResultTable(fields, scores, others, vocabulary.mapped, spellings, percentages, **vars(table))
    result.why, result.recipe = why, recipe
    result.verdicts = [
        name for score in scores if spellings[score.column] != "plain" for name in _verdicts(result, score)
    ]
    add_reasons(result)
    if layout:
        by_recipe.add_reason(result, layout)
    if options.exact_match:
        result.computed.append(Computed("exact_match", f"cast({result.answer} = {result.value('expected')} as double)"))
    return result


def _of_votes(table: StagedTable, vocabulary: Vocabulary, options: ReadOptions) -> ResultTable | None:
    ballot = vocabulary.ballot([column.name for column in table.columns])
    # The project's options may be meant for other files.
    own = options.project.options
    if not ballot or (options.score and "score" not in own) or ("arm" in options.map and not ballot.is_certain):
        return None
    from evalsql.readers.columns import votes

    paths = {snake_case(name): path for name, path in options.map.items() if snake_case(name) not in votes.MADE}
    mapped = {}
    for name, path in paths.items():
        with suppress(EvalsqlError) if name in own.get("map", {}) else nullcontext():
            mapped[name] = _mapped(table, path) if path else None
    is_named_score = "score" in vocabulary.mapped and "score" in vocabulary.meanings(ballot.verdicts[0])
    return votes.read(table, ballot, mapped, is_named_score=is_named_score)


def _free(table: StagedTable, fields: Mapping[str, Column], scores: Sequence[Score] = ()) -> list[Column]:
    """The columns that are not taken. One that holds scores among other things stays."""
    used = {*fields.values(), *(score.column for score in scores)}
    opened = {score.column.name.partition(".")[0] for score in scores if score.column not in table.columns}
    whole = [each for each in candidates("score", table.columns) if each.name in opened]
    if whole and len(scores) >= len(members(table, whole[0])) > 0:
        used.add(whole[0])
    return [column for column in table.columns if column not in used]


def _drop_objects(table: StagedTable, fields: dict[str, Column], vocabulary: Vocabulary) -> None:
    """A column called `metric` may hold the scores, and so is not their name."""
    column = fields.get("metric")
    if column and column.is_json and "metric" not in vocabulary.mapped and kinds.of_column(table, column) == "object":
        del fields["metric"]


def _verdicts(table: ResultTable, score: Score) -> list[str]:
    """The metrics that are written as PASS or FAIL. Whatever their names, higher is then better."""
    if score.metric is None and "metric" not in table.fields:
        return []
    word = casts.word_of(casts.text(score.column))
    metric = literal(score.metric) if score.metric else table.value("metric")
    words = f"select {metric} as metric, {word} as word from {table.relation}"
    blank = (*casts.ABSENT, *casts.NOT_JUDGED)
    found = f"select metric from ({words}) where not {casts.one_of('word', blank)} group by metric"
    return [name for (name,) in table.fetch(f"{found} having bool_and({casts.one_of('word', casts.VERDICTS)})")]


def of_harness(table: StagedTable, options: ReadOptions) -> ResultTable:
    """Every column is its own field, unless --map points one into `meta`."""
    fields = {column.name: column for column in table.columns}
    meta = fields.pop("meta")
    fields |= {snake_case(name): _mapped(table, path) for name, path in options.map.items()}
    return ResultTable(fields, [Score(fields.pop("score"))], [meta], options.map, **vars(table))


def match_fields(table: StagedTable, vocabulary: Vocabulary) -> dict[str, Column]:
    mapped = {name: _mapped(table, paths[0]) for name, paths in vocabulary.mapped.items() if paths}
    return vocabulary.match(table.name, table.columns) | mapped


def _mapped(table: StagedTable, path: str) -> Column:
    if is_template(path) and all(column.name != path for column in table.columns):
        return templates.filled(table, path)
    return reach(table, path)


def note_taken(table: StagedTable, fields: Mapping[str, Column]) -> None:
    if taken := [f"'{column.name}' as {name}" for name, column in fields.items()]:
        aside(f"{table.name}: took {', '.join(taken)}.")
