"""`db.log`: writing the ledger, and exporting it."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError, listing, unknown
from evalsql.ledger.book import appending
from evalsql.ledger.campaign import DEV, HOLDOUT
from evalsql.ledger.receipts import Logged
from evalsql.ledger.record_kinds import CHECKPOINT, DEFAULT_CAMPAIGN, FIELDS_OF, READ, VARIANT, read_fields, read_record
from evalsql.query.answer import Answer
from evalsql.store import reading
from evalsql.store.records import records
from evalsql.text import counted, note


class Ledger:
    """Each method appends one entry, or raises EvalsqlError and writes nothing.

    Fields are those of `evalsql log KIND --help`, with underscores. `corrects=` changes fields of an earlier entry and
    `withdraws=` strikes one out; both take a variant's id, or the number of a checkpoint or a read.
    """

    def __init__(
        self, database: Path, answer: Callable[[str, Mapping[str, Any]], AbstractContextManager[Answer]]
    ) -> None:
        self._database, self._answer = database, answer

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
        for name in given.keys() - FIELDS_OF[kind]:
            raise unknown(f"field of a {kind.lower()} called", name, FIELDS_OF[kind])
        fields = read_fields(kind, given)
        if "arm" in fields and kind != READ:
            fields = self._stored_scores(kind, fields, missing) | fields
        with appending(self._database) as book:
            today = date.today().isoformat()
            if "corrects" in fields or "withdraws" in fields:
                record = {"kind": kind, **fields, "amended": today}
            else:
                fields = {"logged": today} | book.campaign(fields.get("campaign")).defaults(kind) | fields
                record = {"kind": kind, **fields}
            entry = book.add(kind, fields, json.dumps(record, ensure_ascii=False))
        return Logged(entry, self._consequences(entry, missing), is_correction="corrects" in fields)

    def export(self, campaign: str | Sequence[str] = ()) -> str:
        """The ledger, or some campaigns of it, as JSON Lines: every entry as it was written, corrections included."""
        wanted = {campaign} if isinstance(campaign, str) else set(campaign)
        with reading(self._database) as connection:
            entries = connection.execute("select campaign, line from _ledger order by entry").fetchall()
        known = {name for name, _ in entries}
        for name in wanted - known:
            raise unknown("campaign", name, known)
        return "".join(f"{_in_campaign(line, name)}\n" for name, line in entries if name in (wanted or known))

    def _stored_scores(self, kind: str, fields: Mapping[str, Any], missing: str) -> dict[str, Any]:
        """The fields that the arm's results give. A holdout score that is given need not be stored."""
        settings = self._settings(fields.get("campaign", DEFAULT_CAMPAIGN)) | dict(fields)
        sides = [DEV, HOLDOUT] if kind == CHECKPOINT and "holdout_score" not in fields else [DEV]
        found: dict[str, Any] = {}
        for side in sides:
            dataset = settings.get(f"{side}_dataset") or side
            try:
                row = self._arm_score(fields["arm"], dataset, found.get("metric", settings.get("metric")), missing)
            except EvalsqlError as error:
                raise EvalsqlError(f"Cannot take the {side} score from --{side}-dataset {dataset}. {error}") from None
            found |= {f"{side}_score": row["score"], f"{side}_se": row["se"], f"{side}_dataset": dataset}
            if side == DEV:
                found |= {"dev_cases": row["cases"]} | {name: row[name] for name in ("metric", "scoring")}
                # A name's guess never overrules the campaign, and the usual one need not be remembered.
                if row["direction_from"] != "name" or (row["direction"] == "lower" and not settings.get("direction")):
                    found["direction"] = row["direction"]
        return {name: value for name, value in found.items() if value is not None}

    def _settings(self, campaign: str) -> dict[str, Any]:
        with reading(self._database) as connection:
            return next(iter(records(connection, "from _campaigns where campaign = ?", [campaign])), {})

    def _arm_score(self, arm: str, dataset: str, metric: str | None, missing: str) -> dict[str, Any]:
        row, *others = self._run("_logged_score", arm=arm, dataset=dataset, metric=metric)
        if others:
            metrics = listing(each["metric"] for each in (row, *others))
            raise EvalsqlError(f"'{arm}' has several metrics: {metrics}. Choose one with --metric.")
        if row["unscored_repeats"] and (missing != "drop" or row["score"] is None):
            raise EvalsqlError(
                f"'{arm}' has {counted(row['unscored_repeats'], 'unscored result')}. "
                "Rerun them, or log the score of the rest with --missing drop."
            )
        return row

    def _consequences(self, entry: Mapping[str, Any], missing: str) -> dict[str, Any]:
        """The reads left and the ratio. The entry is already stored, so a refusal here is only a note."""
        if entry["kind"] == VARIANT or entry["withdrawn"]:
            return {}
        if entry["kind"] == CHECKPOINT:
            which = {"campaign": [entry["campaign"]], "checkpoint": entry["number"], "read": entry["holdout_dataset"]}
            try:
                return self._run("_receipt", **which, missing=missing)[0]
            except EvalsqlError as error:
                note(f"The checkpoint is logged, but has no ratio. {error}")
        return self._run("_receipt", read=entry.get("dataset", entry.get("holdout_dataset")))[0]

    def _run(self, query: str, **parameters: Any) -> list[dict[str, Any]]:
        with self._answer(query, parameters) as answer:
            return answer.records()


def _in_campaign(line: str, campaign: str) -> str:
    """A line that was imported into a campaign that it does not name has to name it on the way out."""
    if campaign == DEFAULT_CAMPAIGN or "campaign" in read_record(record := json.loads(line))[1]:
        return line
    return json.dumps(record | {"campaign": campaign}, ensure_ascii=False)
