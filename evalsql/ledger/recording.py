"""`db.log`: writing the ledger, and exporting it."""

import json
import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalsql.errors import EvalsqlError, near_matches, unknown
from evalsql.ledger import doubts
from evalsql.ledger.book import appending, campaign_names
from evalsql.ledger.moving import move
from evalsql.ledger.receipts import Logged
from evalsql.ledger.record_kinds import (
    CHECKPOINT,
    DEFAULT_CAMPAIGN,
    FIELDS_OF,
    MOVED_FROM,
    READ,
    VARIANT,
    campaign_called,
    read_fields,
    read_record,
    with_arm,
)
from evalsql.ledger.stored import Stored
from evalsql.query.answer import Answer
from evalsql.query.runs import stored_arm
from evalsql.store import reading
from evalsql.text import note

if TYPE_CHECKING:
    import pyarrow

Keys = str | int | Sequence[str | int]


class Ledger:
    """Each method appends one entry, or raises EvalsqlError and writes nothing.

    Fields are those of `evalsql log KIND --help`, with underscores. `corrects=` changes fields of an earlier entry and
    `withdraws=` strikes one out; both take a variant's id, or the number of a checkpoint or a read.
    """

    def __init__(
        self, database: Path, answer: Callable[[str, Mapping[str, Any]], AbstractContextManager[Answer]]
    ) -> None:
        self._database, self._answer = database, answer
        self._stored = Stored(database, answer)

    def variant(self, *, missing: str = "refuse", **fields: Any) -> Logged:
        """Log an edit, kept or not: `change`, `motivated_by`, `kept`, and `dev_score` or the `arm` to take it from.

        Args:
            missing: `drop` takes the score of an arm that has unscored cases, from the scored ones.
        """
        return self.append(VARIANT, fields, missing)

    def checkpoint(self, *, missing: str = "refuse", **fields: Any) -> Logged:
        """Log `dev_score` and `holdout_score` with their errors, or the `arm` to take them from.

        The result also holds the checkpoint's row of `transfer` and its holdout's row of `read_budget`.
        """
        return self.append(CHECKPOINT, fields, missing)

    def read(self, **fields: Any) -> Logged:
        """Log a look at a `dataset` for a `purpose`: selection, confirmation or release."""
        return self.append(READ, fields)

    def append(self, kind: str, given: Mapping[str, Any], missing: str = "refuse") -> Logged:
        for name in given.keys() - (known := set(FIELDS_OF[kind]) - {MOVED_FROM}):
            raise unknown(f"field of a {kind.lower()} called", name, known)
        fields = read_fields(kind, given)
        fields |= {"arm": stored_arm(self._database, fields["arm"])} if fields.get("arm") else {}
        if kind != READ and "withdraws" not in fields:
            fields = self._stored.with_scores(kind, fields, missing)
            doubts.refuse(self._stored.leaks(fields), fields)
        with appending(self._database) as book:
            campaign = book.campaign(fields.get("campaign"))
            others = [] if campaign.entries() else campaign_names(book.connection)
            if "corrects" not in fields and "withdraws" not in fields:
                fields = {"logged": date.today().isoformat()} | campaign.defaults(kind) | fields
            entry = book.write(kind, fields)
            doubts.refuse(doubts.about_entry(book, entry, fields), fields)
        if meant := near_matches(campaign.name, others, cutoff=0.75) or (campaign.name == DEFAULT_CAMPAIGN and others):
            command = shlex.join(["evalsql", "log", "move", campaign.name, meant[0]])
            note(f"This starts a new campaign, '{campaign.name}'. If you meant '{meant[0]}', run `{command}`.")
        verb = "Withdrew" if entry["withdrawn"] else "Corrected" if "corrects" in fields else "Logged"
        return Logged(entry, self._consequences(entry, missing), verb)

    def move(
        self, campaign: str, to: str, *, variant: Keys = (), checkpoint: Keys = (), read: Keys = ()
    ) -> list[Logged]:
        """Move entries to another campaign: the variants with these ids, the others with these numbers, or else all."""
        chosen = {
            kind: [str(key) for key in ([keys] if isinstance(keys, str | int) else keys)]
            for kind, keys in ((VARIANT, variant), (CHECKPOINT, checkpoint), (READ, read))
        }
        old, new = campaign_called(campaign), campaign_called(to)
        with appending(self._database) as book:
            moved = move(book, old, new, chosen)
        return [Logged(entry, {}, "Moved") for entry in moved]

    def export(self, campaign: str | Sequence[str] = ()) -> str:
        """The ledger, or some campaigns of it, as JSON Lines: every entry as it was written, corrections included."""
        wanted = self._named(campaign)
        with reading(self._database) as connection:
            entries = connection.execute("select campaign, line, arm from _ledger order by entry").fetchall()
        lines = (_in_campaign(with_arm(line, arm), name) for name, line, arm in entries if not wanted or name in wanted)
        return "".join(f"{line}\n" for line in lines)

    def listing(self, campaign: str | Sequence[str] = (), *, withdrawn: bool = False) -> AbstractContextManager[Answer]:
        """Like `list`, but the rows can be streamed while the block lasts."""
        return self._answer("_entries", {"campaign": self._named(campaign) or None, "withdrawn": withdrawn})

    def _named(self, campaign: str | Sequence[str]) -> list[str]:
        wanted = [
            name for names in ([campaign] if isinstance(campaign, str) else campaign) for name in names.split(",")
        ]
        with reading(self._database) as connection:
            known = {name for (name,) in connection.execute("select distinct campaign from _ledger").fetchall()}
        for name in set(wanted) - known:
            raise unknown("campaign", name, known)
        return wanted

    def _consequences(self, entry: Mapping[str, Any], missing: str) -> dict[str, Any]:
        """The reads left and the ratio. The entry is already stored, so a refusal here is only a note."""
        if entry["kind"] == VARIANT or entry["withdrawn"]:
            return {}
        if entry["kind"] == CHECKPOINT:
            which = {"campaign": [entry["campaign"]], "checkpoint": entry["number"], "read": entry["holdout_dataset"]}
            try:
                return self._stored.rows("_receipt", **which, missing=missing)[0]
            except EvalsqlError as error:
                note(f"The checkpoint is logged, but has no ratio. {error}")
        return self._stored.rows("_receipt", read=entry.get("dataset", entry.get("holdout_dataset")))[0]

    # Last, since its name hides the built-in from the annotations that follow it.
    def list(self, campaign: str | Sequence[str] = (), *, withdrawn: bool = False) -> "pyarrow.Table":
        """The entries as they now stand, in the order logged, with the ids that `corrects` and `move` take."""
        with self.listing(campaign, withdrawn=withdrawn) as answer:
            return answer.to_arrow()


def _in_campaign(line: str, campaign: str) -> str:
    """A line that was imported into a campaign that it does not name has to name it on the way out."""
    if campaign == DEFAULT_CAMPAIGN or "campaign" in read_record(record := json.loads(line))[1]:
        return line
    return json.dumps(record | {"campaign": campaign}, ensure_ascii=False)
