"""What the engine knows about some comparisons before it scans them. Templates read it as `resolved`, to skip work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from evalsql.query.facts.meaning import Meaning

# The step whose rows are resolved.
COMPARISONS = "_comparisons"
# Up to this many candidates, a copy of their shared baseline for each is cheaper than padding them.
MOST_COPIES = 4
# The columns that the SQL is then written for. If one changes, that SQL is out of date.
DECISIVE = (
    *("baseline_key", "candidate_key", "same_cases", "repeated", "is_usage", "rows_are_binary"),
    *("has_labels", "has_inputs", "has_expected", "has_outputs"),
)
# The columns that become a fact of the same name, true if they are for any comparison.
IF_ANY = (
    "has_tries",
    "repeated",
    "is_usage",
    "has_labels",
    "has_inputs",
    "has_expected",
    "has_contracts",
    "declares_something",
)


@dataclass(frozen=True)
class Resolved(Meaning):
    """The defaults are right for any data, and are what holds with none."""

    # Series keys as SQL lists, which let the scan skip the rest of the store. Empty if they are not known.
    keys: str = ""
    baseline_keys: str = ""
    candidate_keys: str = ""
    series: int = -1
    comparisons: int = -1
    # Every pair has equal fingerprints, so there is nothing to check case by case.
    same_cases: bool = False
    holds_baselines_once: bool = False
    one_pairing: bool = False
    lacks_results: bool = True
    # Every case has one score, 0 or 1.
    is_binary: bool = False
    repeated: bool = True
    # Like `repeated`, but true of usage only where the results are.
    has_tries: bool = True
    is_usage: bool = True
    has_labels: bool = True
    has_inputs: bool = True
    has_expected: bool = True
    has_outputs: bool = True
    has_contracts: bool = True
    declares_something: bool = True
    has_scores_over_one: bool = True
    # False for a list of arms that are each read alone.
    is_paired: bool = True
    is_latency: bool = False
    # False with no data, where SQL leaves out what only guesses or words a refusal.
    has_data: bool = False

    @property
    def may_hold_placeholders(self) -> bool:
        """Whether a lone negative value among the scores would be unexplained."""
        is_explained = self.is_usage or any(map(self.declared, ("range", "unscored", "formula")))
        return self.has_data and self.has_scores_over_one and not is_explained

    @property
    def has_repeats(self) -> bool:
        """Some case is known to have several scores. Usage is read as repeated whether it is or not."""
        return self.repeated and not (self.is_usage or self.pools_runs)

    @property
    def averages_repeats(self) -> bool:
        """The score is the mean over cases of the mean of their repeats, and the cases are the draws."""
        return self.has_repeats and self.aggregate == self.declared("reduce") == "mean" and not self.over_repeats

    @classmethod
    def of(cls, comparisons: Sequence[Mapping[str, Any]], meaning: Meaning) -> Self:
        def some(column: str) -> Any:
            return any(row[column] for row in comparisons)

        baselines, candidates = ({row[key] for row in comparisons} - {None} for key in DECISIVE[:2])
        same_cases = all(row["same_cases"] for row in comparisons)
        lacks_results = any(None in (row["baseline_key"], row["candidate_key"]) for row in comparisons)
        is_shared = len(comparisons) > MOST_COPIES * len(baselines)
        return cls(
            **vars(meaning),
            has_data=True,
            is_paired=all(row["baseline"] is not None for row in comparisons),
            is_latency=any("latency" in row["metric"].lower() for row in comparisons),
            keys=_listed(baselines.union(candidates, *(row.get("past_keys") or () for row in comparisons))),
            baseline_keys=_listed(baselines),
            candidate_keys=_listed(candidates),
            series=len(baselines | candidates),
            comparisons=len(comparisons),
            same_cases=same_cases,
            holds_baselines_once=same_cases or (is_shared and not lacks_results and not meaning.pools_runs),
            one_pairing=(same_cases and len(baselines) == 1) or len(comparisons) == 1,
            lacks_results=lacks_results,
            is_binary=all(row["rows_are_binary"] and not row["repeated"] for row in comparisons)
            and not any("formula" in each.values for each in meaning.definitions),
            has_outputs=any(row["has_outputs"] and not row["repeated"] for row in comparisons),
            has_scores_over_one=any((row["largest"] or 0) > 1 for row in comparisons),
            **{name: some(name) for name in IF_ANY},
        )


def _listed(keys: set[int]) -> str:
    # No series has the key 0.
    return f"({', '.join(map(str, sorted(keys or {0})))})"


def stored_definition_check(table: str) -> str:
    """A SELECT with a `refusal` if the database defines a metric in a way that SQL for any data does not follow."""
    return (
        f"select 'Give `evalsql show` this database: it defines ' || metric from {table} "
        "join contracts using (dataset, metric) where arm in (baseline, candidate) "
        "and field in ('aggregate', 'formula', 'reduce', 'cluster', 'unscored', 'errors')"
    )


def staleness_check(table: str, comparisons: Sequence[Mapping[str, Any]]) -> str:
    """A SELECT with a `refusal` once the stored results are no longer those that these rows describe."""
    from hashlib import md5

    facts = sorted(
        " ".join(str(row[name]).lower() for name in DECISIVE if row[name] is not None) for row in comparisons
    )
    digest = md5(",".join(facts).encode(), usedforsecurity=False).hexdigest()
    return (
        "select 'The results have changed since this SQL was written for them. Run `evalsql show` again.' as refusal\n"
        f"from (select concat_ws(' ', {', '.join(DECISIVE)}) as facts from {table})\n"
        f"having md5(coalesce(string_agg(facts, ',' order by facts), '')) <> '{digest}'"
    )
