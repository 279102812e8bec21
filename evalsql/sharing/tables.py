"""What export and merge do with each table of the store. A test fails if one is not listed here."""

from typing import NamedTuple

# Conditions for an export of chosen arms. `chosen_arms.sql` makes the tables that they read.
OF_ARM = "arm in (from _chosen_arms)"
OF_SERIES = "series_key in (select series_key from _chosen_series)"
QUOTES_ANOTHER_ARM = "exists (from _other_arms as other where contains(note, chr(39) || other.arm || chr(39)))"
OF_CASE = "exists (from _chosen_cases where id = case_id and in_dataset = coalesce(dataset, in_dataset){})"


class Table(NamedTuple):
    # Which rows go with the chosen arms.
    chosen: str
    # What a refusal calls it, and a merge's receipt.
    title: str = ""
    # Two rows with one key must agree in `values`, and are then the same row. With no key, only equal rows are.
    key: tuple[str, ...] = ()
    values: tuple[str, ...] = ()


# These merge by their keys.
PLAIN = {
    "_task_runs": Table(OF_ARM, "harness runs", ("arm", "dataset", "task"), ("run_id",)),
    "_totals": Table(
        OF_ARM, "harness totals", ("arm", "dataset", "metric", "task", "task_group", "tasks"), ("reported",)
    ),
    "_run_notes": Table(f"{OF_ARM} and not {QUOTES_ANOTHER_ARM}"),
    "_arm_places": Table(OF_ARM),
    "_task_contracts": Table(OF_SERIES, "contracts", ("series_key", "task", "field"), ("value",)),
    "_withheld_contracts": Table(OF_SERIES),
    "_withheld_knobs": Table("digest in (from _chosen_knobs)"),
    "sources": Table(OF_ARM, "", ("arm", "reader", "digest", "row_count")),
    "slice_costs": Table(
        "exists (from _chosen_cases where in_slice is not distinct from slice)", "slice costs", ("slice",), ("cost",)
    ),
    "_slice_labels": Table(OF_CASE.format(""), "slice labels", ("dataset", "case_id"), ("slice",)),
    "case_notes": Table(OF_CASE.format(" and in_metric = coalesce(metric, in_metric)"), "notes"),
}
# Each of these has rules of its own for a merge.
SPECIAL = {
    "_evalsql_migrations": Table("true"),
    "_series": Table(OF_ARM),
    "_results": Table(OF_SERIES),
    "_cases": Table("case_id in (select id from _chosen_cases)"),
    "arms": Table(OF_ARM),
    "contracts": Table(OF_ARM),
    "_ledger": Table("campaign in (select campaign from _chosen_campaigns where is_kept)"),
}
TABLES = PLAIN | SPECIAL
