"""--compute: metrics made from each case's `expected` and `output`."""

from collections.abc import Sequence

from evalsql.errors import EvalsqlError, listing
from evalsql.readers import counts
from evalsql.readers.columns.normalising import Computed, ResultTable
from evalsql.readers.computing import labels, texts
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.staging.loading import Staging
from evalsql.sqltext import literal
from evalsql.text import aside

OF_TEXTS = {"wer": counts.wer, "bleu": counts.bleu, "chrf": counts.chrf}
RANGES = {"mcc": "-1,1", "wer": "0,inf", "bleu": "0,100", "chrf": "0,100"}


def add_metrics(staging: Staging, tables: Sequence[ResultTable], options: ReadOptions) -> None:
    """All the tables of a call come at once, since every arm must have the same classes."""
    of_texts = {name: OF_TEXTS[name]() for name in options.compute if name in OF_TEXTS}
    for table in tables:
        _refuse_unfit(table, options.compute)
    if of_labels := [name for name in options.compute if name not in OF_TEXTS]:
        labels.add_metrics(tables, of_labels, options.positive)
    for table in tables:
        table.computed += [texts.counted(staging, table, name, metric) for name, metric in of_texts.items()]
        table.computed = [_with_range(_beside_users_columns(table, each)) for each in table.computed]


def _with_range(computed: Computed) -> Computed:
    ends = {"range": RANGES.get(computed.metric, "0,1")}
    return computed._replace(contracts={name: {**own, **ends} for name, own in computed.contracts.items()})


def _refuse_unfit(table: ResultTable, names: Sequence[str]) -> None:
    held = {score.metric for score in table.scores}
    if "metric" in table.fields:
        held |= {name for (name,) in table.fetch(f"select distinct {table.value('metric')} from {table.relation}")}
        answers = f"select distinct {table.case_key}, {table.value('expected')}, {table.value('output')}"
        twice = f"select case_id from ({answers} from {table.relation}) group by {', '.join(table.CASE_KEY)}"
        for (case_id,) in table.fetch(f"{twice} having count(*) > 1 order by 1 limit 1"):
            raise EvalsqlError(
                f"{table.name}: the rows of case '{case_id}' differ in their output or expected answer, so it is "
                f"not clear which to compute {names[0]} from. Give a table with one row for each case and repeat."
            )
    if taken := [name for name in names if name in held]:
        raise EvalsqlError(f"{table.name} has the metric {listing(taken)} already. Either read it or --compute it.")
    for name in ("expected", "output"):
        if table.has_row("true") and not table.has_row(f"{table.value(name)} <> ''"):
            raise EvalsqlError(
                f"{table.name} has no {name} in any row, so {names[0]} cannot be computed. "
                f"Say where it is with --map {name}=COLUMN."
            )


def _beside_users_columns(table: ResultTable, computed: Computed) -> Computed:
    """A user's value that has the name of a count is kept under another."""
    if not {"meta", *computed.counts}.intersection(column.name for column in table.others):
        return computed
    found = f"select distinct unnest(json_keys({table.meta})) from {table.relation}"
    keys = {key for (key,) in table.fetch(found)}
    moved = {}
    for key in sorted(keys.intersection(computed.counts)):
        name = f"{key}_given"
        while name in keys:
            name += "_"
        moved[name] = f"json_extract({table.meta}, {literal(key)})"
        aside(f"{table.name}: {computed.metric} keeps a count in '{key}', so there your '{key}' is '{name}'.")
    return computed._replace(counts={**computed.counts, **moved})
