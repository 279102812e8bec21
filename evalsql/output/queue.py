"""A page's cases as one list, with what its filters and the links to them need."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from json import dumps
from typing import Any
from urllib.parse import urlencode

from evalsql.query.conditions import printable
from evalsql.query.origin import Origin

Row = Mapping[str, Any]
ARMS, MEASURE = ("baseline", "candidate"), ("dataset", "metric")
UNRANKED = ("fell", "rose")
ANY = object()


@dataclass(frozen=True)
class Sample:
    """The rows of `_review_excerpts` for some parameters' values, or why there are none."""

    values: Mapping[str, Any]
    rows: Sequence[Row]
    problem: str = ""


class Queue:
    """Arms, measures and groups go by their number in the page's filters. A group is a slice, or a find's condition."""

    def __init__(self, samples: Sequence[Sample], origin: Origin | None) -> None:
        self._origin = origin
        self.by = {**origin.values, **samples[0].values}.get("by") if origin and samples else None
        self.problems = list({sample.problem: None for sample in samples if sample.problem})
        self.arms: dict[Hashable, int] = {}
        self.measures: dict[Hashable, int] = {}
        self.groups: dict[tuple[bool, str | None], int] = {}
        self._comparisons: dict[tuple[str, ...], dict[str, Any]] = {}
        self._by_names: dict[tuple[str, ...], dict[Hashable, list[dict[str, Any]]]] = {}
        cases: dict[Hashable, dict[str, Any]] = {}
        for sample in samples:
            for row in sample.rows:
                comparison = self._comparison(row, sample.values)
                case = cases.setdefault(
                    (comparison["number"], row["case_id"]), {**row, "groups": [], "place_on_page": row["position"]}
                )
                self._count(row, case, comparison, sample.values.get("where"))
        most = origin.values.get("review_rows") if origin else None
        # In the order in which they earn a place.
        self.cases = sorted(cases.values(), key=lambda case: (case["place_on_page"], case["priority"]))[:most]
        # Changes in different metrics have no common size, so each comparison's largest comes first.
        seen: Counter[Hashable] = Counter()
        for case in sorted(self.cases, key=lambda case: -case["distance"]):
            seen[case["comparison"], case["kind"]] += 1
            case["order"] = (case["priority"], seen[case["comparison"], case["kind"]])
        self.total = sum(each["totals"].get("/", 0) for each in self._comparisons.values())

    def link(self, of: Row | None = None, kind: str = "", group: Any = ANY, find: str | None = None) -> str:
        """The filters for a row's arms, dataset and metric, as a URL's fragment. Empty if it has no cases here."""
        found = self._about(of)
        if not any(each["totals"].get(f"{kind}/") for each in found):
            return ""
        filters: dict[str, Any] = {"kind": kind} if kind else {}
        for name, known in (("arms", self.arms), ("measure", self.measures)):
            if len(known) > 1 and len({each[name] for each in found}) == 1:
                filters[name] = found[0][name]
        if find is not None and (True, find) not in self.groups:
            return ""
        if find is not None or group is not ANY:
            filters["group"] = _number(self.groups, (False, group) if find is None else (True, find))
        return f"cases&{urlencode(filters)}".rstrip("&")

    def count(self, of: Row | None, kind: str) -> int:
        """How many cases of this kind there are, on the page or not."""
        return sum(each["totals"].get(f"{kind}/", 0) for each in self._about(of))

    def index(self, conditions: Mapping[str | None, str]) -> dict[str, Any]:
        """For page.js: each comparison's true counts and command, and the flag that chooses each group."""
        flags = {
            number: _flag(name, name if is_find else conditions.get(name))
            for (is_find, name), number in self.groups.items()
            if is_find or name in conditions or not self.by
        }
        keys = ("arms", "measure", "totals", "command")
        return {
            "comparisons": [{key: each[key] for key in keys} for each in self._comparisons.values()],
            "flags": flags,
        }

    @property
    def command(self) -> str:
        """For the first comparison's cases."""
        return str(next(iter(self._comparisons.values()))["command"])

    def sql(self) -> str:
        """Of `review_queue`, for a page on one pair of arms and one metric."""
        assert self._origin
        catalog = self._origin.catalog
        return self._origin.sql(catalog.step(catalog.find("review_queue", builtin=True)))

    def _about(self, of: Row | None) -> list[dict[str, Any]]:
        """The comparisons that agree with a row in all that it names."""
        row = of or {}
        names = tuple(name for name in (*ARMS, *MEASURE) if row.get(name) is not None)
        if names not in self._by_names:
            self._by_names[names] = defaultdict(list)
            for each in self._comparisons.values():
                self._by_names[names][tuple(each["names"][name] for name in names)].append(each)
        return self._by_names[names][tuple(row[name] for name in names)]

    def _comparison(self, row: Row, values: Mapping[str, Any]) -> dict[str, Any]:
        names = {name: row[name] for name in (*ARMS, *MEASURE)}
        key = tuple(names.values())
        if key not in self._comparisons and self._origin:
            # A strict list is the one comparison that the report's own options name.
            named = {} if values.get("strict") else {name: row[name] for name in MEASURE}
            whole = {name: value for name, value in values.items() if name not in ("where", "strict")}
            given = self._origin.catalog.project.policy.with_own(whole | named)
            self._comparisons[key] = {
                "number": len(self._comparisons),
                "names": names,
                "arms": _number(self.arms, key[:2]),
                "measure": _number(self.measures, key[2:]),
                "command": self._origin.command_named("pairs" if row["kind"] in UNRANKED else "review_queue", **given),
                "totals": {},
            }
        return self._comparisons[key]

    def _count(self, row: Row, case: dict[str, Any], comparison: dict[str, Any], find: str | None) -> None:
        """Totals are kept under KIND/GROUP, where either may be empty for all."""
        totals, kind = comparison["totals"], row["kind"]
        case["comparison"] = comparison["number"]
        case["place_on_page"] = min(row["position"], case["place_on_page"])
        whole = "" if find is None else _number(self.groups, (True, find))
        if f"{kind}/{whole}" not in totals:
            totals[f"{kind}/{whole}"] = row["kind_cases"]
            totals[f"/{whole}"] = totals.get(f"/{whole}", 0) + row["kind_cases"]
        numbers = [] if find is None else [whole]
        for group in sorted(row.get("all_groups") or [row], key=lambda each: each["label"] or ""):
            numbers.append(number := _number(self.groups, (False, group["label"])))
            if find is None:
                totals |= {f"{kind}/{number}": group["group_kind_cases"], f"/{number}": group["group_cases"]}
        case["groups"] = sorted({*case["groups"], *numbers})


def _number(numbers: dict[Any, int], key: Hashable) -> int:
    return numbers.setdefault(key, len(numbers))


def _flag(slice: str | None, condition: str | None) -> str:
    if condition is None and slice and slice.isprintable():
        return shlex.join(["--slice", slice])
    return shlex.join(["--where", printable(condition or f"slice={dumps(slice, ensure_ascii=False)}")])
