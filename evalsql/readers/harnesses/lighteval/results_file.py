"""A task's entry in lighteval's results file: how each metric is defined, and the figures that it is part of."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from evalsql.readers.harness_run import Total
from evalsql.readers.harnesses import convert, corpus, settings
from evalsql.readers.harnesses.corpus import Rebuilt

# Before 0.11 a function is logged by the name of its method, which says nothing.
_NAMELESS = ("compute", "prepare", "<lambda>", "compute_corpus", "aggregate")
_TRANSLATION = {"bleu": "bleu", "chrf": "chrf", "chrf++": "chrf++", "chrf_plus": "chrf++", "ter": "ter"}
# How a scorer was run, and what it loads on first use.
_INCIDENTAL = re.compile(r"(\w*_)?(batch_size|device|url|api_key|concurrent_requests|backend_options|scorer)")


@cache
def _name(label: str) -> str:
    """The name in `suite|name|fewshot` or `name|fewshot`: runs that differ in few-shot count must still pair."""
    return re.sub(r"\|\d+$", "", label).rpartition("|")[2]


@cache
def _average(label: str) -> str:
    """The key of the average that a task would be part of: mmlu:_average|5 for mmlu:law|5."""
    head, _, shots = label.rpartition("|")
    suite, bar, name = head.rpartition("|")
    return f"{suite}{bar}{name.partition(':')[0]}:_average|{shots}"


@dataclass
class Task:
    label: str
    results: dict[str, Any]

    def __post_init__(self) -> None:
        self.totals: dict[str, dict[str, Any]] = self.results.get("results", {})
        self._uses = Counter(map(_name, self.totals))
        self.name = self._told_apart(self.label) or None
        self.config = self._config(self.label)

    def figures(self) -> dict[str, float]:
        own = self.totals.get(self.label, {}).items()
        return {
            key: figure
            for key, value in own
            if not key.endswith("_stderr")
            if (figure := convert.number(value)) is not None
        }

    def peers(self, metric: str) -> list[str]:
        """The labels of the tasks whose unweighted mean is the run's headline, `all`."""
        return [key for key, own in self.totals.items() if metric in own and key != "all" and ":_average|" not in key]

    def is_contrary(self, metric: str) -> bool:
        """Whether less is better here, and more in another task."""
        return _declared(self.config, metric, "higher_is_better") is False and any(
            _declared(self._config(label), metric, "higher_is_better") for label in self.peers(metric)
        )

    def contract(self, metric: str) -> dict[str, str]:
        return settings.contract(
            self.name,
            _declared(self.config, metric, "higher_is_better"),
            version=settings.version(self.config.get("version")),
            dataset_revision=self.config.get("hf_revision"),
            scorer=_function(_declared(self.config, metric, "sample_level_fn")),
            aggregation=_function(_declared(self.config, metric, "corpus_level_fn")),
        )

    def headlines(self, metric: str) -> list[Total]:
        """The task's own figure, and the averages of which it is part."""
        if (own := self.figures().get(metric)) is None:
            return []
        peers, average = self.peers(metric), _average(self.label)
        totals = [Total(metric, own, self.name)]
        for key, labels in ((average, [each for each in peers if _average(each) == average]), ("all", peers)):
            if len(labels) > 1 and (figure := convert.number(self.totals.get(key, {}).get(metric))) is not None:
                tasks = tuple(map(self._told_apart, labels))
                totals.append(
                    Total(metric, figure, tasks=tasks, group=self._told_apart(key), weights=(1,) * len(tasks))
                )
        return totals

    def rebuilt(self, metric: str, values: Sequence[Any], options: int) -> Rebuilt | None:
        """A metric whose cases hold ingredients. Where the log does not say which formula, its figure decides."""
        function, total = str(_declared(self.config, metric, "corpus_level_fn")), self.figures().get(metric)
        stated = dict(re.findall(r"(\w+)=([\w+]*)", function))
        kind = stated.get("metric_type", metric)
        if any(isinstance(value, list) for value in values):
            pooled = corpus.pooled(values)
            return pooled if metric.startswith("inst_level_") else corpus.confirmed([pooled], total)
        if any(pairs := _pairs(values, "logprobs", "weights")):
            unweighted = [pair and (pair[0], 1) for pair in pairs]
            ways = {
                "weighted_perplexity": corpus.perplexity(pairs),
                "bits_per_byte": corpus.perplexity(pairs, in_bits=True),
                "perplexity": corpus.perplexity(unweighted),
            }
            usual = re.sub("^(word|byte)_", "weighted_", kind).replace("ppl", "perplexity")
            return ways.get(usual) or corpus.confirmed(ways.values(), total)
        if not any(pairs := _pairs(values, "golds", "preds")):
            return None
        if kind in _TRANSLATION:
            # Its BLEU takes only the first reference.
            first = [
                pair and (pair[0][:1] if kind == "bleu" and isinstance(pair[0], list) else pair[0], pair[1])
                for pair in pairs
            ]
            return corpus.translation(_TRANSLATION[kind], first, stated.get("lang", ""))
        if "matthews" in function.lower() or metric == "mcc":
            return corpus.classifier("mcc", pairs, options)
        average = stated.get("average", "None" if metric == "loglikelihood_f1" else "").replace("None", "best")
        kinds = [average] if average in ("best", "macro", "micro", "weighted") else ["macro", "micro", "weighted"]
        if metric == "mf1":
            kinds = ["one_against_rest", "macro"]
        return corpus.confirmed((corpus.classifier(each, pairs, options) for each in kinds), total)

    def _told_apart(self, label: str) -> str:
        return label if self._uses[_name(label)] > 1 else _name(label)

    def _config(self, label: str) -> dict[str, Any]:
        configs = self.results.get("config_tasks", {})
        return configs.get(label) or configs.get(label.rpartition("|")[0]) or {}


def _pairs(values: Sequence[Any], *keys: str) -> list[Any]:
    pairs = ([value.get(key) for key in keys] if isinstance(value, dict) else [None] for value in values)
    return [None if None in pair else pair for pair in pairs]


def _declared(config: dict[str, Any], metric: str, key: str) -> Any:
    """One setting of a metric. A group of metrics lists its names, and may have an object for a setting."""
    for entry in config.get("metrics") or config.get("metric") or []:
        names, value = entry["metric_name"], entry.get(key)
        if metric == names or (isinstance(names, list) and metric in names):
            return value.get(metric) if isinstance(value, dict) and not value.keys().isdisjoint(names) else value
    return None


def _function(logged: Any) -> Any:
    """A function's name, or an object that is logged as `Class(name=value, ...)`, less what is incidental or unset."""
    if logged in _NAMELESS:
        return None
    if not isinstance(logged, str) or not (call := re.fullmatch(r"(\w+)\((.*)\)", logged, re.DOTALL)):
        return logged
    pairs = (each.partition("=") for each in re.split(r", (?=\w+=)", settings.portable(call[2])))
    kept = sorted(
        f"{name}={value}" for name, _, value in pairs if value not in ("None", "") and not _INCIDENTAL.fullmatch(name)
    )
    return f"{call[1]}({', '.join(kept)})"
