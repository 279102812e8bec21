"""What the stored results say of an entry that is about to be logged."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError, listing
from evalsql.ledger import doubts
from evalsql.ledger.campaign import DEV, HOLDOUT
from evalsql.ledger.record_kinds import CHECKPOINT, DEFAULT_CAMPAIGN
from evalsql.query.answer import Answer
from evalsql.store import reading
from evalsql.store.records import records
from evalsql.text import counted

_ARM_OF = """
select arm from _standing_entries where campaign = ? and kind = ? and coalesce(variant_id, number::varchar) = ?
"""


class Stored:
    def __init__(
        self, database: Path, answer: Callable[[str, Mapping[str, Any]], AbstractContextManager[Answer]]
    ) -> None:
        self._database, self._answer = database, answer

    def with_scores(self, kind: str, fields: dict[str, Any], missing: str) -> dict[str, Any]:
        """A typed score must be its arm's, rounded. The exact one is logged, which is what later pairs the arms."""
        typed: dict[str, float] = {name: fields[name] for name in ("dev_score", "holdout_score") if name in fields}
        if "arm" in fields:
            arm, stored = fields["arm"], self._stored_scores(kind, fields, missing)
        elif "corrects" in fields and typed and (arm := self._arm_of(kind, fields)):
            stored = {}
            with suppress(EvalsqlError):  # The arm may have been removed since.
                stored = self._stored_scores(kind, fields | {"arm": arm}, "drop")
        else:
            return fields
        doubts.refuse(doubts.about_scores(arm, typed, stored), fields)
        exact = {
            name: stored[name] for name in typed.keys() & stored.keys() if doubts.agrees(typed[name], stored[name])
        }
        return (stored if "arm" in fields else {}) | fields | exact

    def _arm_of(self, kind: str, fields: Mapping[str, Any]) -> str | None:
        key = [fields.get("campaign", DEFAULT_CAMPAIGN), kind, fields["corrects"]]
        with reading(self._database) as connection:
            return next((arm for (arm,) in connection.execute(_ARM_OF, key).fetchall()), None)

    def leaks(self, fields: Mapping[str, Any]) -> Iterator[str]:
        if not (fields.get("motivated_by") and self._database.exists()):
            return
        settings = self._with_settings(fields)
        dev, holdout = (settings.get(f"{side}_dataset") or side for side in (DEV, HOLDOUT))
        if self._is_stored(holdout) and (
            rows := self.rows("_typed_leaks", ids=fields["motivated_by"], dev=dev, holdout=holdout)
        ):
            yield (
                f"The ids in --motivated-by include {counted(len(rows), 'case')} of the holdout '{holdout}': "
                f"{listing(row['case_id'] for row in rows)}. Is an id mistyped? If the edit was made from those cases, "
                "the holdout no longer measures independently: add --anyway to record that, and plan a new holdout."
            )

    def _is_stored(self, dataset: str, arm: str | None = None) -> bool:
        with reading(self._database) as connection:
            found = "from _series where dataset = ? and arm = coalesce(?, arm) limit 1"
            return bool(connection.execute(found, [dataset, arm]).fetchall())

    def _stored_scores(self, kind: str, fields: Mapping[str, Any], missing: str) -> dict[str, Any]:
        """The fields that the arm's results give. A holdout score that is given need not be stored."""
        settings = self._with_settings(fields)
        holdout = settings.get("holdout_dataset") or HOLDOUT
        has_holdout = kind == CHECKPOINT and ("holdout_score" not in fields or self._is_stored(holdout, fields["arm"]))
        sides = [DEV, HOLDOUT] if has_holdout else [DEV]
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

    def _with_settings(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """The fields, over what their campaign remembers."""
        campaign = fields.get("campaign", DEFAULT_CAMPAIGN)
        with reading(self._database) as connection:
            return {**next(iter(records(connection, "from _campaigns where campaign = ?", [campaign])), {}), **fields}

    def _arm_score(self, arm: str, dataset: str, metric: str | None, missing: str) -> dict[str, Any]:
        row, *others = self.rows("_logged_score", arm=arm, dataset=dataset, metric=metric)
        if others:
            metrics = listing(each["metric"] for each in (row, *others))
            raise EvalsqlError(f"'{arm}' has several metrics: {metrics}. Choose one with --metric.")
        if row["unscored_repeats"] and (missing != "drop" or row["score"] is None):
            raise EvalsqlError(
                f"'{arm}' has {counted(row['unscored_repeats'], 'unscored result')}. "
                "Rerun them, or log the score of the rest with --missing drop."
            )
        return row

    def rows(self, query: str, **parameters: Any) -> list[dict[str, Any]]:
        with self._answer(query, parameters) as answer:
            return answer.records()
