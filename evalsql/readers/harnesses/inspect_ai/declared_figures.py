"""The figures that an Inspect log declares over its samples, and what they make of each metric's definition."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from evalsql.readers.harnesses import convert

MEANS = ("accuracy", "mean")
# A sample's score is its negative log-likelihood per token.
PERPLEXITIES = {
    "perplexity_per_token": "exp(sum(score * num_tokens) / sum(num_tokens))",
    "perplexity_per_seq": "exp(sum(score) / count(score))",
}
_SPREADS = ("stderr", "bootstrap_stderr", "bootstrap_std", "std", "var", "ci", "ci_wilson")
_COUNTED_REDUCERS = {"pass_at": "pass@", "pass_k": "pass^", "at_least": "at_least_"}


@dataclass(frozen=True)
class Figure:
    """What Inspect calls a metric. `kind` and `options` are of the innermost one, if it is wrapped."""

    kind: str
    options: dict[str, Any]
    reducer: str | None = None
    name: str = ""
    value: float | None = None
    # The options of the `grouped` around it.
    grouping: dict[str, Any] | None = None

    @property
    def is_spread(self) -> bool:
        return self.kind in _SPREADS

    @property
    def is_macro(self) -> bool:
        return self.grouping is not None and self.grouping.get("all") == "groups"

    @property
    def is_overall(self) -> bool:
        return self.grouping is None or (
            self.grouping.get("all") is not False and self.name == self.grouping.get("all_label", "all")
        )

    def is_of_group(self, group: str) -> bool:
        template = (self.grouping or {}).get("name_template", "{group_name}")
        return not self.is_overall and self.name == template.replace("{group_name}", group)


@dataclass(frozen=True)
class Definition:
    """One metric's figures, the headline first."""

    figures: list[Figure]
    # Inspect's name for the headline's reducer.
    reducer: str

    @property
    def headline(self) -> Figure | None:
        return next((each for each in self.figures if each.kind in (*MEANS, *PERPLEXITIES)), None)

    @property
    def group_key(self) -> str | None:
        return next((str(each.grouping["group_key"]) for each in self.figures if each.grouping), None)

    @property
    def cluster(self) -> str | None:
        return next(
            (str(key) for each in self.figures if each.is_spread and (key := each.options.get("cluster"))), None
        )

    def contract(self) -> dict[str, str]:
        headline = self.headline or Figure("mean", {})
        declared = {
            "reduce": reduce(self.reducer) or "mean",
            "aggregate": "macro" if headline.is_macro else None,
            "formula": PERPLEXITIES.get(headline.kind),
            "direction": "lower" if headline.kind in PERPLEXITIES else None,
            "cluster": self.cluster,
        }
        return {field: value for field, value in declared.items() if value}


def reduce(reducer: str) -> str | None:
    """Our name for one of Inspect's reducers, if we have it."""
    stem, _, count = reducer.rpartition("_")
    if stem in _COUNTED_REDUCERS and re.fullmatch(r"[1-9]\d{0,5}", count):
        return _COUNTED_REDUCERS[stem] + count
    return reducer if reducer in ("mean", "median", "mode", "max", "min") else None


def first_reducer(config: dict[str, Any]) -> str:
    return str(((config.get("epochs_reducer") if (config.get("epochs") or 1) > 1 else None) or ["mean"])[0])


def scorers(spec: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Each scorer under the name that its scores have. A second `match` is `match1`."""
    named: dict[str, dict[str, Any]] = {}
    for scorer in spec.get("scorers") or []:
        name = stem = str(scorer.get("score_name") or unqualified(scorer["name"]))
        count = 0
        while name in named:
            name = f"{stem}{(count := count + 1)}"
        named[name] = scorer
    return named


def unqualified(name: object) -> str:
    return str(name).rpartition("/")[2]


def definitions(log: dict[str, Any], scorer_of: dict[str, str]) -> dict[str, Definition]:
    """For each metric with samples, given with its scorer, and for any other that the log has a figure of."""
    spec = log["eval"]
    found: dict[str, list[Figure]] = defaultdict(list)
    chosen = (log.get("results") or {}).get("headline") or spec.get("headline_metric") or {}
    config = spec.get("config") or {}
    reducer = str(chosen.get("reducer") or first_reducer(config))
    for metric, figure, is_chosen in _reported(log, chosen):
        found[metric].insert(0 if is_chosen else len(found[metric]), figure)
    # An unfinished log has no results, but still says what they would be.
    for metric, scorer in scorer_of.items():
        if metric not in found:
            listed = spec.get("metrics") or scorers(spec).get(scorer, {}).get("metrics")
            found[metric] = [figure for name, figure in _planned(listed, scorer) if fnmatchcase(metric, name)]
    if (config.get("epochs") or 1) == 1 and reducer in ("median", "mode", "max", "min"):
        reducer = "mean"
    return {metric: Definition(figures, reducer) for metric, figures in found.items()}


def _reported(log: dict[str, Any], chosen: dict[str, Any]) -> Iterator[tuple[str, Figure, bool]]:
    config = log["eval"].get("config") or {}
    for score in (log.get("results") or {}).get("scores") or []:
        name, scorer = str(score["name"]), str(score.get("scorer", score["name"]))
        reducer = (score.get("reducer") if (config.get("epochs") or 1) > 1 else None) or first_reducer(config)
        for label, stated in (score.get("metrics") or {}).items():
            options = stated.get("params") or stated.get("options") or {}
            own_name = unqualified(stated.get("name") or label)
            key, figure = _unwrapped(unqualified(stated.get("group") or own_name), options)
            own_name = str(stated["name"]) if figure.grouping and "name" in stated else own_name
            figure = replace(figure, reducer=reducer, name=own_name, value=convert.number(stated.get("value")))
            key = key or (None if name == scorer else name)
            is_chosen = (chosen.get("scorer"), chosen.get("score"), chosen.get("metric")) == (scorer, name, label)
            yield (f"{scorer}.{key}" if key else scorer), figure, is_chosen


def _planned(listed: Any, metric: str) -> Iterator[tuple[str, Figure]]:
    """Each figure with a pattern for its metrics' names."""
    for entry in [listed] if isinstance(listed, dict) else listed or []:
        if isinstance(entry.get("name"), str):
            key, figure = _unwrapped(unqualified(entry["name"]), entry.get("options") or {})
            yield (f"{metric}.{key}" if key else metric), figure
        else:
            for key, inner in entry.items():
                yield from _planned(inner, f"{metric}.{key}")


def _unwrapped(kind: str, options: dict[str, Any]) -> tuple[str | None, Figure]:
    """The figure inside `grouped` and `aggregate`, with the key of the score that the latter picks."""
    is_grouped = options.keys() >= {"group_key", "metric"}
    if not is_grouped and not (kind == "aggregate" and "agg" in options):
        return None, Figure(kind, options)
    inner = options["metric" if is_grouped else "agg"]
    name, params = (inner.get("name"), inner.get("params") or {}) if isinstance(inner, dict) else (inner, {})
    key, figure = _unwrapped(unqualified(name), params)
    return (key, replace(figure, grouping=options)) if is_grouped else (str(options["key"]), figure)
