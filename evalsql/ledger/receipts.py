"""What logging an entry tells the user."""

from collections.abc import Iterator, Mapping
from typing import Any

from evalsql.ledger.record_kinds import CHECKPOINT, DEFAULT_CAMPAIGN, FIELDS_OF, MOVED_FROM, VARIANT
from evalsql.notebook import as_printed
from evalsql.output.figures import change, number, percent, unit
from evalsql.text import counted, one_line


class Logged(dict[str, Any]):
    """An entry's fields as they now stand, its `number`, and what follows from it. Printing it says so in words."""

    def __init__(self, entry: Mapping[str, Any], consequences: Mapping[str, Any], verb: str) -> None:
        shown = ("kind", "number", *FIELDS_OF[entry["kind"]])
        super().__init__({name: entry[name] for name in shown if name in entry} | dict(consequences))
        self._verb = verb

    _repr_pretty_ = as_printed

    def __str__(self) -> str:
        return "\n".join(map(one_line, self._sentences()))

    def _sentences(self) -> Iterator[str]:
        campaign = "" if self["campaign"] == DEFAULT_CAMPAIGN else f" of {self['campaign']}"
        name = self.get("variant_id", self["number"])
        if self._verb == "Moved":
            origin, _, key = self[MOVED_FROM].partition(", ")
            name, campaign = f"{key} of {origin} to {self['campaign']}, as {name}", ""
        yield f"{self._verb} {self['kind'].lower()} {name}{campaign}: {self._facts()}."
        if "band" in self:
            yield self._ratio()
        if "reads" in self:
            yield self._reads()

    def _facts(self) -> str:
        if self["kind"] == VARIANT:
            parent = f", edited from {self['parent']}" if self.get("parent") else ""
            return f"dev {number(self['dev_score'])}, {'kept' if self['kept'] else 'discarded'}{parent}"
        if self["kind"] == CHECKPOINT:
            variants = counted(self["variants_since_last"], "variant")
            return f"dev {number(self['dev_score'])}, holdout {number(self['holdout_score'])}, after {variants}"
        return f"{self['dataset']}, for {self['purpose']}"

    def _ratio(self) -> str:
        if self["dev_delta"] is None:
            return "This is the campaign's starting point. The next checkpoint can give a ratio."
        if self["band"] is None:
            remedy = f"Add it with --corrects {self['number']} --dev-se SE"
            remedy += " or, if each case passes or fails, give --dev-cases N and --scoring binary."
            return f"No ratio, since the standard error of a dev score is not known. {remedy}"
        since = "" if self["since"] == self["number"] - 1 else f" since checkpoint {self['since']}"
        dev, holdout = (
            change(self[f"{side}_delta"], self["scale"]) + unit(self["scale"]) for side in ("dev", "holdout")
        )
        if self["transfer"] is None and self["band"] == "burned":
            return f"Burned (provisional): dev {dev}, holdout {holdout}{since}. {self['reason']}"
        if self["transfer"] is None:
            needed = change(self["dev_gain_needed"], self["scale"]).lstrip("+") + unit(self["scale"])
            moved = f"dev moved {dev}{since}, and must gain {needed} more"
            return f"Too early for a ratio: {moved} to reach three standard errors."
        interval = (
            "no interval"
            if self["ci_low"] is None
            else f"{percent(self['confidence'])} interval {self['ci_low']:.2f} to {self['ci_high']:.2f}"
        )
        if self["band"] == "leaked":
            return f"Transfer {self['transfer']:.2f}, leaked: dev {dev}, holdout {holdout}{since}. {self['reason']}"
        band = self["band"] + ("" if self["band_certain"] else " (provisional)")
        return f"Transfer {self['transfer']:.2f}, {band}: dev {dev}, holdout {holdout}{since}; {interval}."

    def _reads(self) -> str:
        so_far = f"{counted(self['reads'], 'read')} of {self['dataset']} so far"
        if self["campaigns"] > 1:
            so_far += f", by {self['campaigns']} campaigns"
        if self["budget"] is None:
            return f"{so_far}. Give --budget once to see the reads left."
        if self["remaining"] < 0:
            return f"{so_far}: {-self['remaining']:,} over the budget of {self['budget']:,}."
        return f"{so_far}: {self['remaining']:,} left of {self['budget']:,}."
