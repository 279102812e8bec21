"""How an lm-eval task scores: each metric's entry in `metric_list`, and the code that the results file quotes."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from evalsql.readers.harnesses import convert, corpus, settings
from evalsql.readers.harnesses.corpus import Rebuilt

MEANS = ("mean", "nanmean")
# What lm-eval registers for a metric whose entry names no aggregation.
_AGGREGATIONS = {
    **{name: name for name in ("perplexity", "bits_per_byte", "f1", "bleu", "chrf", "chrf++", "ter", "brier_score")},
    **dict.fromkeys(("word_perplexity", "byte_perplexity"), "weighted_perplexity"),
    "mcc": "matthews_corrcoef",
}
_NOT_OPTIONS = ("metric", "aggregation", "higher_is_better", "batch_size", "device", "nthreads", "num_workers")
_NOT_CODE = ("annotation", "returns", "type_comment", "kind", "ctx")


@dataclass(frozen=True)
class Scoring:
    metric: str
    # A name that lm-eval registers, or a function's source.
    aggregation: str
    higher_is_better: bool | None
    controls: dict[str, Any]

    @property
    def is_custom(self) -> bool:
        return not re.fullmatch(r"[\w+]+", self.aggregation)

    @property
    def not_applicable(self) -> float | None:
        """RULER has a metric for each context length, and gives a case -1 under the lengths that it is not of."""
        is_ruler = re.search(r"!=\s*-1(\.0*)?(?![\d.])", self.aggregation) if self.controls else self.metric.isdecimal()
        return -1 if is_ruler else None


def of_metric(metric: str, filter_name: str, config: dict[str, Any], higher: Any) -> Scoring:
    entries = config.get("metric_list") or []
    # An entry may give a function, and that may return several metrics.
    functions = [entry for entry in entries if _function_name(entry.get("metric"))]
    own = [entry for entry in entries if metric in (str(entry.get("metric")), _function_name(entry.get("metric")))]
    entry: dict[str, Any] = next(iter(own or (functions if len(functions) == 1 else [])), {})
    aggregation = str(entry.get("aggregation") or _AGGREGATIONS.get(metric, "mean"))
    filters = {str(each["name"]): each.get("filter") for each in config.get("filter_list") or []}
    options = {key: value for key, value in entry.items() if key not in _NOT_OPTIONS}
    code = [each["metric"] for each in own or functions if each in functions]
    # Defaults are spelled out, since a field that only one arm has shows no difference.
    controls = {
        "filter": filters.get(filter_name) or [{"function": "take_first"}],
        "scoring": options
        if any(value not in (None, [], "") and value is not False for value in options.values())
        else "default",
        "output_type": config.get("output_type"),
        "process_results": _code(config.get("process_results")),
        "metric_code": _code(*code),
        "aggregation": _code(aggregation)
        if "(" in aggregation or "<" in aggregation
        else aggregation.removeprefix("nan"),
    }
    return Scoring(metric, aggregation, entry.get("higher_is_better", higher), controls if config else {})


def rebuilt(scoring: Scoring, values: Sequence[Any], total: float | None, options: int) -> Rebuilt | None:
    """A metric whose cases hold ingredients. A task's own aggregation is rebuilt only if that gives its figure."""
    aggregation = scoring.aggregation
    if aggregation == "perplexity":
        return corpus.perplexity((value, 1) for value in values)
    if scoring.metric.startswith("inst_level_"):
        return corpus.pooled(values)
    pairs = [value if isinstance(value, list) and len(value) == 2 else None for value in values]
    if scoring.is_custom:
        return corpus.confirmed(_guesses(aggregation, values, pairs, options), total) if total is not None else None
    if not any(pairs):
        return None
    if aggregation in ("weighted_perplexity", "bits_per_byte"):
        return corpus.perplexity(pairs, in_bits=aggregation == "bits_per_byte")
    if aggregation in ("bleu", "chrf", "chrf++", "ter"):
        return corpus.translation(aggregation, pairs)
    if aggregation in ("f1", "matthews_corrcoef"):
        return corpus.classifier("binary" if aggregation == "f1" else "mcc", pairs, options)
    if aggregation == "brier_score":
        return Rebuilt({"direction": "lower"}, [_brier(*pair) if pair else None for pair in pairs])
    return None


def _guesses(source: str, values: Sequence[Any], pairs: list[Any], options: int) -> Iterator[Rebuilt | None]:
    """What a task's own aggregation may be, going by the words in its source."""
    # Most tasks log the right answer first, but some log it second.
    orders = (pairs, [pair and pair[::-1] for pair in pairs])
    if named := re.search(r"(?:corpus_|sacrebleu\.)(bleu|chrf|ter)\b", source, re.I):
        kind = "chrf++" if "word_order" in source else named[1].lower()
        yield from (corpus.translation(kind, each) for each in orders)
    elif re.search(r"f1|matthews", source, re.I):
        kinds = re.findall(r"average\s*=\s*['\"](binary|micro|macro|weighted)", source)
        for kind in kinds or ["mcc" if "matthews" in source else "macro" if "mean(" in source else "binary"]:
            yield from (corpus.classifier(kind, each, options) for each in orders)
    else:
        yield corpus.pooled(values)
        yield corpus.ratio(pairs)


def _brier(gold: Any, probabilities: Any) -> tuple[float, dict[str, Any]] | None:
    """The probabilities are logged as NumPy prints them."""
    items = probabilities.strip("[]").split() if isinstance(probabilities, str) else probabilities
    errors = [(float(item) - (str(option) == str(gold))) ** 2 for option, item in enumerate(items)]
    return None if (score := convert.number(sum(errors))) is None else (score, {})


def _function_name(value: Any) -> str | None:
    named = re.search(r"(?:\bdef|<function) (\w+)", str(value))
    return named[1] if named else None


def _code(*sources: Any) -> str | None:
    """A digest of what functions do. None if the log has only an address in place of the source."""
    texts = [str(source) for source in sources if source]
    if any(re.fullmatch(r"<function \S+ at 0x\w+>", text) for text in texts):
        return None
    return convert.digest("\n".join(map(_essence, texts))) if texts else "default"


@lru_cache(maxsize=64)
def _essence(source: str) -> str:
    """Code without its name, comments, docstrings, annotations and layout, spelled alike by every Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(textwrap.dedent(source))
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return " ".join(settings.portable(source).split())
    for function in module.body:
        if isinstance(function, ast.FunctionDef):
            function.name = ""
    return _spelled(module)


def _spelled(node: Any) -> str:
    if isinstance(node, list):
        return " ".join(filter(None, map(_spelled, node)))
    if not isinstance(node, ast.AST):
        return "" if node is None else repr(node)
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return ""
    parts = ((name, _spelled(value)) for name, value in ast.iter_fields(node) if name not in _NOT_CODE)
    return f"{type(node).__name__}({' '.join(f'{name}={text}' for name, text in parts if text)})"
