"""A filled-in sheet of `label_sample`. A spreadsheet may have changed any text in it but the key."""

from evalsql.errors import EvalsqlError
from evalsql.readers.columns import ballots, casts
from evalsql.readers.columns.normalising import ResultTable, Score
from evalsql.readers.staging.staged_table import Column, StagedTable

# What the key lists, in its order.
KEYED = ("arm", "dataset", "case_id", "repeat")
# These are copies of what is stored with the judge's scores.
SHOWN = ("input", "expected", "output")


def read(table: StagedTable) -> ResultTable:
    columns = {column.key: column for column in table.columns}
    for name in ("score", "metric"):
        if name not in columns:
            raise EvalsqlError(
                f"{table.name} is a sheet of labels, and has lost its column '{name}'. Restore its header."
            )
    key = f"try(cast(decode(from_base64(substr(trim({casts.text(columns[ballots.SHEET_KEY])}), 2))) as json))"
    table.refuse_where(
        f"json_array_length({key}) is distinct from {len(KEYED)}",
        f"its {ballots.SHEET_KEY} is missing or was changed. Copy it from a sheet drawn with the same options.",
    )
    fields = {name: Column(name, f"json_extract_string({key}, '$[{place}]')") for place, name in enumerate(KEYED)}
    fields["metric"], score = columns["metric"], columns["score"]
    others = [column for column in table.columns if column.key not in (*fields, *SHOWN, "score", ballots.SHEET_KEY)]
    # Several people's sheets are numbered as repeats of their own, so the one that was shown is kept apart.
    others.append(Column("labelled_repeat", fields["repeat"].sql))
    spellings = casts.spellings(table, [score])
    spellings[fields["repeat"]] = "plain"
    why = dict.fromkeys(KEYED, f"it is in {ballots.SHEET_KEY}")
    return ResultTable(fields, [Score(score)], others, KEYED, spellings, why=why, **vars(table))
