"""What an ingest did."""

from dataclasses import dataclass, field

from evalsql.errors import listing
from evalsql.notebook import as_printed
from evalsql.text import counted, one_line

ARMS_LISTED = 20


@dataclass
class ArmCounts:
    """Rows of one arm: new, stored already, and dropped by --replace. `unscored` is among those read."""

    added: int = 0
    unchanged: int = 0
    dropped: int = 0
    unscored: int = 0
    metrics: set[str] = field(default_factory=set)

    def __str__(self) -> str:
        extras = {"already stored": self.unchanged, "dropped first": self.dropped, "unscored": self.unscored}
        said = "".join(f", {count:,} {what}" for what, count in extras.items() if count)
        return f"{counted(self.added, 'row')} added{said} ({one_line(listing(sorted(self.metrics)))})"


@dataclass(frozen=True)
class Ingested:
    """`added` counts the new or changed rows, and `dropped` those that --replace removed first."""

    added: int
    dropped: int = 0
    arms: dict[str, ArmCounts] = field(default_factory=dict)
    into: str | None = None
    # Those of a table of the analyst's, with their types.
    columns: dict[str, str] = field(default_factory=dict)
    # What a merge added beside results, and how many rows of each.
    others: dict[str, int] = field(default_factory=dict)

    _repr_pretty_ = as_printed

    def __str__(self) -> str:
        if self.into:
            dropped = f", {self.dropped:,} dropped first" if self.dropped else ""
            typed = one_line(", ".join(f"{name} {kind.lower()}" for name, kind in self.columns.items()))
            return f"{self.into}: {counted(self.added, 'row')} added{dropped}{typed and f' ({typed})'}."
        lines = [f"{one_line(arm)}: {counts}" for arm, counts in list(self.arms.items())[:ARMS_LISTED]]
        if len(self.arms) > ARMS_LISTED:
            lines.append(f"... and {counted(len(self.arms) - ARMS_LISTED, 'more arm')}")
        if len(self.arms) > 1:
            lines.append(f"{counted(self.added, 'row')} added in {counted(len(self.arms), 'arm')}.")
        lines += [f"{one_line(what)}: {counted(rows, 'row')} added." for what, rows in self.others.items()]
        return "\n".join(lines) or "There was nothing to add."
