"""Gives a log's cases the metrics, slices and totals that the log declares."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, product
from math import isclose
from statistics import fmean
from typing import Any

from evalsql.readers.harness_run import Run, Total
from evalsql.readers.harnesses import case_rows, convert, settings
from evalsql.readers.harnesses.inspect_ai.declared_figures import MEANS, PERPLEXITIES, Definition, Figure, reduce
from evalsql.readers.harnesses.inspect_ai.sample_scores import Sample, number

# Inspect's value_to_float names a correct, a partial, an incorrect and a missing answer.
MOST_GRADES = 4


def label(samples: list[Sample], metric: str, definition: Definition) -> None:
    """Groups become slices, and a cluster's key is kept whatever its value's length or type."""
    for sample in samples:
        own, metadata = sample.own[metric], sample.metadata
        if (key := definition.cluster) and metadata.get(key) is not None:
            sample.fields["meta"][key] = _short(key, metadata[key])
        if (key := definition.group_key) and key in metadata:
            own["slice"] = f"{sample.fields['task']}/{_short(key, metadata[key])}"


def _short(key: str, value: object) -> object:
    kept = settings.labels({key: value}).get(key, "[secret]")
    return kept if kept != "[secret]" else f"sha256:{convert.digest(str(value))[: convert.SHORT_DIGEST]}"


def regrade(samples: list[Sample], metric: str, definition: Definition) -> str | None:
    """A scorer's own values for right and wrong are not logged, but only one reading of them gives the log's figure."""
    figure = definition.headline
    if (
        not figure
        or figure.value is None
        or figure.grouping
        or figure.kind not in MEANS
        or definition.reducer != "mean"
    ):
        return None
    marked = [sample for sample in samples if isinstance(sample.values.get(metric), str | int | float)]
    marked = [sample for sample in marked if sample.values[metric] == sample.values[metric]]
    usual = {value: number(value) or 0.0 for value in dict.fromkeys(sample.values[metric] for sample in marked)}
    is_on_scale = all(number(value) in (0, 0.5, 1) for value in usual)
    if not 0 < len(usual) <= MOST_GRADES or (is_on_scale and "to_float" not in figure.options):
        return None
    epochs = defaultdict(list)
    for sample in marked:
        epochs[sample.fields["case_id"]].append(sample.values[metric])
    share = {value: fmean(each.count(value) / len(each) for each in epochs.values()) for value in usual}

    def fits(reading: dict[Any, float]) -> bool:
        return isclose(sum(share[value] * reading[value] for value in usual), figure.value or 0, abs_tol=1e-9)

    if fits(usual):
        return None
    readings = [dict(zip(usual, each, strict=True)) for each in product((0.0, 0.5, 1.0), repeat=len(usual))]
    found = [each for each in readings if fits(each) and all([*each.values()].count(n) < 2 for n in (0.5, 1))]
    if len(usual) == 2:
        found = [each for each in found if 0.5 not in each.values()] or found
    if len(found) > 1 and not any(isinstance(value, str) for value in usual):
        found = [each for each in found if [each[value] for value in sorted(each)] == sorted(each.values())]
    if len(found) != 1:
        return None
    for sample in marked:
        sample.scores[metric] = found[0][sample.values[metric]]
    spelled = ", ".join(f"{value!s:.40} as {score:g}" for value, score in sorted(found[0].items(), key=lambda x: x[1]))
    return f"'{metric}' counts {spelled}, which gives Inspect's own {figure.kind}."


def perplexities(samples: list[Sample], metric: str, definition: Definition) -> dict[str, Definition]:
    """A metric for each perplexity that is not the headline."""
    added = {}
    for figure in definition.figures:
        if figure.kind in PERPLEXITIES and definition.headline and figure.kind != definition.headline.kind:
            kept = [each for each in definition.figures if each.kind == figure.kind or each.is_spread]
            added[f"{metric},{figure.kind}"] = Definition(kept, definition.reducer)
    for sample, name in product(samples, added):
        sample.scores[name], sample.own[name] = sample.scores.get(metric), sample.own[metric]
    return added


def add_reduced(run: Run, samples: list[Sample], metric: str, scorer: str, reducer: str, reductions: Any) -> None:
    """For a reducer that we lack, a metric with one row for each case, holding the score that Inspect logged."""
    listed = (each for each in reductions or [] if (each["scorer"], each.get("reducer")) == (scorer, reducer))
    values = {str(mark["sample_id"]): mark["value"] for each in listed for mark in each["samples"]}
    name, key = f"{metric},{reducer}", metric.removeprefix(f"{scorer}.")
    run.notes.append(f"'{metric}' is the mean of its epochs. Inspect's own figure is '{name}'.")
    if not values:
        return
    rows = {}
    for sample in samples:
        value = values.get(sample.id)
        shared = {field: sample.fields[field] for field in ("case_id", "task", "slice", "input", "expected", "meta")}
        shared["slice"] = sample.own[metric].get("slice", shared["slice"])
        rows[sample.id] = case_rows.row(shared, name, number(value.get(key) if isinstance(value, dict) else value))
    run.rows, run.contracts[name] = chain(run.rows, rows.values()), dict(run.contracts[metric])


def totals(samples: list[Sample], metric: str, definition: Definition, metrics: set[str]) -> Iterator[Total]:
    """A figure that is not the metric's own goes by a longer name, under which it may have no rows."""
    task = samples[0].fields["task"]
    key = definition.group_key
    groups = {
        str(sample.metadata[key]): sample.own[metric].get("slice") for sample in samples if key in sample.metadata
    }
    for figure in definition.figures:
        if figure.value is None or figure.is_spread:
            continue
        name = _name(metric, figure, definition)
        if figure.is_overall:
            weights = ("macro" if figure.is_macro else "mean") if figure.kind in MEANS else None
            yield Total(name, figure.value, task, aggregate=weights)
        elif name in metrics and figure.grouping and figure.grouping["group_key"] == key:
            of_groups = (place for group, place in groups.items() if figure.is_of_group(group))
            yield from (Total(name, figure.value, task, slice=place) for place in of_groups)


def _name(metric: str, figure: Figure, definition: Definition) -> str:
    headline = definition.headline
    is_own = headline is not None and (figure.kind == headline.kind or {figure.kind, headline.kind} <= set(MEANS))
    kind = figure.kind if figure.grouping or figure.name == figure.kind else f"{figure.kind}.{figure.name}"
    rows_reducer = definition.reducer if reduce(definition.reducer) else "mean"
    parts = (metric, None if is_own else kind, None if figure.reducer == rows_reducer else figure.reducer)
    return ",".join(filter(None, parts))
