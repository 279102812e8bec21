"""The one normalising step: SQL that gives any table's rows the columns of a result, and the checks on their values."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple

from evalsql.readers.case_fields import FIELDS, NUMBERS
from evalsql.readers.columns import casts, kinds, names
from evalsql.readers.recipes.shelf import RecipeFile
from evalsql.readers.staging.staged_table import Column, StagedTable
from evalsql.sqltext import literal

# A whole number of each type must be below this. Past the second, a double may have lost digits.
WHOLE_LIMITS = {"integer": 2**31, "bigint": 2**53}
NO_ERROR = ("", "false", "0", "none", "null", "nan")
SCORE_RULE = "A score is a finite number, true or false, PASS or FAIL, or C or I. Leave it empty for an unscored case."
OTHER_WAYS = "If it is no metric, name those that are with --score. To give other words numbers, use --reader FILE.sql."


class Score(NamedTuple):
    column: Column
    # None leaves the name to the table's metric column, or to the default.
    metric: str | None = None


class Computed(NamedTuple):
    """A metric made from `expected` and `output`, as SQL on a row."""

    metric: str
    score: str
    # What it adds to `meta`.
    counts: Mapping[str, str] = {}
    # By dataset. Under None, for any.
    contracts: Mapping[str | None, Mapping[str, str]] = {}
    # The join that brings counts which were made elsewhere.
    join: str = ""


class Check(NamedTuple):
    """A condition under which a row is refused."""

    field: str
    column: Column
    fails: str
    rule: str
    # It fails on text that could not be read as one number.
    is_of_spelling: bool = False


@dataclass(eq=False)
class ResultTable(StagedTable):
    """A staged table whose columns have been given their meanings."""

    CASE_KEY: ClassVar = ("_origin", "arm", "dataset", "case_id", "repeat")

    fields: dict[str, Column]
    scores: list[Score]
    # The columns that go to `meta`.
    others: list[Column]
    # The fields that the user mapped.
    mapped: Collection[str]
    spellings: dict[Column, casts.Spelling] = field(default_factory=dict)
    # Score columns, of one metric each, in which some value has a percent sign.
    percentages: Sequence[Column] = ()
    computed: list[Computed] = field(default_factory=list)
    # The metrics whose scores are words such as PASS and FAIL.
    verdicts: Collection[str] = ()
    # The contract that the kind of table implies, as for votes.
    declared: Mapping[str, str] = field(default_factory=dict)
    # For each score, the columns that go to `meta` as `reason`, `turns` and `tool_calls`. Under None, for the others.
    explaining: dict[Score | None, dict[str, Column]] = field(default_factory=dict)
    # Why a field was read as it was, where neither an option nor a usual name says so.
    why: dict[str, str] = field(default_factory=dict)
    # The columns that are the arms' configuration.
    knobs: Sequence[Column] = ()
    recipe: RecipeFile | None = None

    @cached_property
    def select(self) -> str:
        """A row for each score, with `_origin`, `_row`, and `_is_bad` for one that fails a check.

        `arm` and `dataset` are '' where the table does not say, as their defaults depend on the origin.
        """
        return "\nunion all\n".join([*map(self._read, self.scores), *map(self._compute, self.computed)])

    @cached_property
    def first_rows(self) -> Mapping[Column, Sequence[str | None]]:
        """The start of the id, the arm and each other column, in the first rows."""
        has_more = self.others or "output" in self.fields or "input" in self.fields
        keys = [self.fields[name] for name in ("case_id", "arm") if name in self.fields]
        return kinds.first_rows(self, [*keys, *self.others] if has_more else [])

    def refield(self, name: str, column: Column, reason: str) -> None:
        """Take a field from somewhere else. An id that gives way is kept."""
        old = self.fields.get(name)
        if name == "case_id" and old and old in self.columns and old not in self.others:
            self.others.append(old)
        self.fields[name], self.why[name] = column, reason
        vars(self).pop("select", None)

    def contract(self, metric: str, dataset: str) -> Mapping[str, str]:
        """What the reading itself says about a metric."""
        for computed in self.computed:
            if computed.metric == metric:
                return computed.contracts.get(dataset, computed.contracts.get(None, {}))
        defined = self.recipe.recipe.definition(metric) if self.recipe else {}
        return {**({"direction": "higher"} if metric in self.verdicts else self.declared), **defined}

    def dataset_of(self, origin: int, written: str | None) -> str:
        run = self.origins[origin].run
        return written or (run and run.dataset) or "default"

    @property
    def asked(self) -> Column | None:
        """The input, or another column that is named like one."""
        return self.fields.get("input") or names.first_column(names.INPUTS, self.others)

    @property
    def written_arm(self) -> str:
        return self.value("arm") if "arm" in self.fields else "''"

    @property
    def answer(self) -> str:
        """The output. A typed cell that is empty is an empty answer, and a JSON list of one is its item."""
        if (output := self.fields.get("output")) and output.is_json:
            whole = self.value("output")
            is_list = f"starts_with({output.sql}, '[') and not starts_with({self.value('expected')}, '[')"
            item = f"case when json_array_length({output.sql}) = 1 then {output.sql} ->> 0 else {whole} end"
            return f"case when {is_list} then {item} else {whole} end"
        return f"coalesce({self.value('output')}, '')" if self.is_typed else self.value("output")

    @property
    def is_answered(self) -> str:
        """Whether a row can be scored by comparing its output with what was expected."""
        return f"({self._error} is null and {self.answer} is not null and {self.value('expected')} is not null)"

    @property
    def case_key(self) -> str:
        return ", ".join(["_origin", *(f"{self.value(name)} as {name}" for name in self.CASE_KEY[1:])])

    @property
    def cases(self) -> str:
        """The rows, each case once. A table with a metric column has a case once for each metric."""
        if "metric" not in self.fields:
            return self.relation
        key = ", ".join(["_origin", *map(self.value, self.CASE_KEY[1:])])
        first = f"row_number() over (partition by {key} order by {self._error} is null, _row) = 1"
        return f"(select * from {self.relation} qualify {first})"

    @property
    def _error(self) -> str:
        error = self.value("error")
        return f"case when not {casts.one_of(f'lower({error})', NO_ERROR)} then {error} end"

    def checks(self, scores: Sequence[Score]) -> Iterator[Check]:
        for name in ("case_id", "arm", "metric"):
            if column := self.fields.get(name):
                blank = f"coalesce({casts.label(self, column)}, '') = ''"
                yield Check(name, column, blank, f"Every row needs its {name}: fill it in, or remove the row.")
        for score in scores:
            column, number = score.column, self._score(score)
            yield Check("score", column, _not_finite(number), f"{SCORE_RULE} {OTHER_WAYS}", is_of_spelling=True)
            if column in self.percentages:
                unsigned = f"abs({number}) > 1 and not contains({casts.text(column)}, '%')"
                yield Check("score", column, unsigned, "Other rows have a percent sign: give it to all or none.")
        for name in NUMBERS:
            if column := self.fields.get(name):
                number, fits = self._number(name)
                kind, fails = ("whole", f"not ({fits})") if fits else ("finite", _not_finite(number))
                rule = f"It must be a {kind} number. If the column is something else, switch it off with --map {name}="
                yield Check(name, column, fails, rule, is_of_spelling=True)

    def _read(self, score: Score) -> str:
        metric = self.value("metric") if "metric" in self.fields else literal(score.metric or "score")
        return self._select(metric, self._score(score), self._meta(score), self.checks([score]), self.relation)

    def _compute(self, computed: Computed) -> str:
        meta = self.meta
        if members := ", ".join(f"{literal(name)}, {sql}" for name, sql in computed.counts.items()):
            counts = f"json_object({members})"
            merged = f"json_merge_patch(coalesce({meta}, '{{}}'), {counts})" if self.others else counts
            meta = f"case when {self.is_answered} then {merged} else {meta} end"
        score = f"case when {self.is_answered} then {computed.score} end"
        if not computed.counts and "metric" in self.fields:
            return self._select(self.value("metric"), score, meta, self.checks([]), self.relation)
        return self._select(literal(computed.metric), score, meta, self.checks([]), f"{self.cases} {computed.join}")

    def _select(self, metric: str, score: str, meta: str, checks: Iterator[Check], rows: str) -> str:
        plain = {name: self.value(name) for name in FIELDS if name != "score"}
        columns = plain | {
            "arm": self.written_arm,
            "dataset": f"coalesce({plain['dataset']}, '')",
            "metric": metric,
            "repeat": f"coalesce({plain['repeat']}, 0)",
            "score": score,
            "input_digest": f"coalesce({plain['input_digest']}, sha256({plain['input']}))",
            "error": self._error,
            "meta": meta,
            "task": f"nullif({casts.text(self.fields['task'])}, '')" if "task" in self.fields else casts.NO_TEXT,
            "_is_bad": " or ".join(f"({check.fails})" for check in checks),
        }
        listed = ",\n".join(f"{sql} as {name}" for name, sql in columns.items())
        return f"select _origin, _row,\n{listed}\nfrom {rows}"

    def value(self, name: str) -> str:
        """The field's column, as its declared type and kind."""
        column, sql_type, kind = self.fields.get(name), FIELDS[name].sql_type, FIELDS[name].kind
        if column is None:
            return f"cast(null as {sql_type})"
        if name in NUMBERS:
            number, fits = self._number(name)
            return f"cast({f'case when {fits} then {number} end' if fits else number} as {sql_type})"
        written = casts.label(self, column) if kind in ("series", "label") else casts.text(column)
        # Only typed cells cannot tell an empty output from none.
        may_be_empty = kind in ("series", "key") or (name == "output" and not self.is_typed)
        return written if may_be_empty else f"nullif({written}, '')"

    def _score(self, score: Score) -> str:
        spelling = self.spellings.get(score.column, "unsure")
        number = _unless_nan(score.column, casts.number(score.column, spelling, is_score=True), spelling)
        if spelling == "plain" or not names.is_status(score.column.name):
            return number
        word = casts.word_of(casts.text(score.column))
        return f"case when not {casts.one_of(word, casts.NOT_JUDGED)} then {number} end"

    def _number(self, name: str) -> tuple[str, str | None]:
        """The field as a double and, if it must be whole, the condition that it is."""
        column, limit = self.fields[name], WHOLE_LIMITS.get(FIELDS[name].sql_type)
        spelling = self.spellings.get(column, "unsure")
        number = _unless_nan(column, casts.number(column, spelling, is_count=bool(limit)), spelling)
        return number, f"abs({number}) < {limit} and {number} = floor({number})" if limit else None

    @property
    def meta(self) -> str:
        return self._meta(None)

    def _meta(self, score: Score | None) -> str:
        """The other columns as one object. One in a column called `meta`, as in our own exports, is opened up."""
        if self.is_of_harness:
            return self.others[0].sql
        members: dict[str, str] = {}
        opened = None
        for position, column in enumerate(self.others, 1):
            name = column.name if column.name not in ("", *members) else f"{column.name or 'column'}_{position}"
            members[name] = f"nullif({column.sql}, '')" if self.is_typed else column.sql
            if name == "meta":
                whole = f"try_cast({casts.text(column)} as json)"
                opened = f"case when json_type({whole}) = 'OBJECT' then {whole} else '{{}}' end"
                members[name] = f"case when json_type({whole}) is distinct from 'OBJECT' then {members[name]} end"
        for name, column in self.explaining.get(score, {}).items():
            members[name] = f"nullif({column.sql}, '')" if self.is_typed else column.sql
        if not members:
            return "cast(null as json)"
        meta = f"json_object({', '.join(f'{literal(name)}, {members[name]}' for name in sorted(members))})"
        if opened is None and all(column.name for column in self.others):
            return meta
        # Merging drops null members, such as the nameless columns that trailing separators make.
        return f"cast(nullif(cast(json_merge_patch({opened or literal('{}')}, {meta}) as varchar), '{{}}') as json)"


def _unless_nan(column: Column, number: str, spelling: casts.Spelling) -> str:
    """NaN is a gap, as pandas writes one. Of odd text, it also stands for what could not be read."""
    if spelling == "plain" or not casts.is_spelled(column):
        return f"nullif({number}, {casts.NOT_A_NUMBER})"
    return f"case when lower({casts.text(column)}) <> 'nan' then {number} end"


def _not_finite(number: str) -> str:
    return f"not abs({number}) < cast('inf' as double)"
