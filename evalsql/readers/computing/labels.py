"""A classifier's counts, in SQL."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from evalsql.errors import EvalsqlError, listing, spelling_hint
from evalsql.readers import counts
from evalsql.readers.columns import casts
from evalsql.readers.columns.normalising import Computed, ResultTable
from evalsql.sqltext import literal
from evalsql.text import counted, note

YES = ("1", "true", "yes", "positive")
NO = ("0", "false", "no", "negative")
# Where the labels are binary, how `expected` spells yes and no.
Pair = tuple[str, str] | None
FRACTION = r"-?[0-9]*[.][0-9]+(e-?[0-9]+)?"


def add_metrics(tables: Sequence[ResultTable], names: Sequence[str], positive: str | None) -> None:
    by_dataset = _classes(tables)
    classes = set().union(*by_dataset.values())
    if pair := _pair(classes):
        by_dataset = {name: {pair[each in NO] for each in own} for name, own in by_dataset.items()}
        classes = set(pair)
    label = partial(_label, pair=pair)
    _check_outputs(tables, classes, pair)
    for name in names:
        if name == "macro_f1":
            contracts: dict[str | None, dict[str, str]] = {key: macro_contract(own) for key, own in by_dataset.items()}
        else:
            chosen = _positive(tables[0], name, positive, classes, pair)
            contracts = {None: counts.binary(name).contract | {"positive": chosen}}
        for table in tables:
            gold, said = label(table.value("expected")), label(table.answer)
            if name == "macro_f1":
                cells = {"_gold": gold, "_said": said}
            else:
                gold, said = f"({gold} = {literal(chosen)})", f"({said} = {literal(chosen)})"
                tests = {"_tp": "{} and {}", "_fp": "not {} and {}", "_fn": "{} and not {}", "_tn": "not {} and not {}"}
                cells = {key: f"cast({test.format(gold, said)} as integer)" for key, test in tests.items()}
            table.computed.append(Computed(name, f"cast({gold} = {said} as double)", cells, contracts))


def macro_contract(classes: Iterable[str]) -> dict[str, str]:
    # In a contract, ' | ' separates values that disagree.
    listed = json.dumps(sorted(classes), ensure_ascii=False).replace("|", "\\u007c")
    return counts.macro_f1(json.loads(listed)).contract | {"classes": listed}


def _pair(classes: set[str]) -> Pair:
    if not classes <= {*YES, *NO}:
        return None
    return next((pair for pair in zip(YES, NO, strict=True) if classes.intersection(pair)), (YES[0], NO[0]))


def _label(text: str, pair: Pair = None) -> str:
    """Case, padding and the .0 that pandas gives whole numbers do not make another class."""
    plain = f"regexp_replace(lower(trim({text}, ' ' || chr(9) || chr(10) || chr(13))), '^(-?[0-9]+)[.]0+$', '\\1')"
    if not pair:
        return plain
    yes, no = map(literal, pair)
    return f"case when {casts.one_of(plain, YES)} then {yes} when {casts.one_of(plain, NO)} then {no} else {plain} end"


def _classes(tables: Sequence[ResultTable]) -> dict[str, set[str]]:
    """The expected labels of each dataset, those of rows with an error included."""
    classes = defaultdict(set)
    for table in tables:
        written = f"select distinct _origin, {table.value('dataset')} as dataset, {table.value('expected')} as expected"
        found = f"select _origin, dataset, {_label('expected')} as label from ({written} from {table.relation})"
        for origin, dataset, label in table.fetch(f"select distinct * from ({found}) where label is not null"):
            if label.startswith(('["', '{"', "['", "[]")) or re.fullmatch(r"\[[\d, ]+\]", label):
                raise EvalsqlError(
                    f"{table.name}: the expected answer {label[:60]} is not one label. If each list holds only one, "
                    f"reach it with --map expected={shlex.quote(table.fields['expected'].name)}.0."
                )
            classes[table.dataset_of(origin, dataset)].add(label)
    return classes


def _positive(table: ResultTable, name: str, given: str | None, classes: set[str], pair: Pair) -> str:
    if given is None and not pair:
        raise EvalsqlError(
            f"{name} is for one class, and the expected labels are {listing(sorted(classes))}. "
            "Name it with --positive LABEL, or average over all of them with --compute macro_f1."
        )
    [(label,)] = table.fetch(f"select {_label(literal('1' if given is None else given), pair)}")
    if label not in classes:
        raise EvalsqlError(f"--positive is '{given}', and no case has that label. {spelling_hint(label, classes)}")
    return str(label)


def _check_outputs(tables: Sequence[ResultTable], classes: set[str], pair: Pair) -> None:
    """An output that is no class counts as a miss, which is right only if the outputs are meant as labels."""
    strays, has_labels = [], False
    has_fractions = any(re.fullmatch(FRACTION, each) for each in classes)
    for table in tables:
        written = f"select {table.answer} as said, count(*) as rows from {table.relation} where {table.is_answered}"
        kinds = f"""
            select said, rows, case when {casts.one_of("label", sorted(classes))} then 'class'
                when regexp_full_match(label, '{FRACTION}') then 'fraction' else 'other' end as kind
            from (select *, {_label("said", pair)} as label from ({written} group by all))
        """
        grouped = f"select kind, sum(rows), first(said order by rows desc, said) from ({kinds}) group by 1 order by 1"
        found = {kind: (rows, example[:60]) for kind, rows, example in table.fetch(grouped)}
        has_labels |= bool(found.pop("class", None))
        if "fraction" in found and not has_fractions and "other" not in found:
            raise EvalsqlError(
                f"{table.name}: outputs such as {found['fraction'][1]} are not labels. If they are probabilities, "
                f"leave --compute out and read them with --map score={shlex.quote(table.fields['output'].name)}; "
                "then use --aggregate auroc, or `evalsql run classification --cutoff 0.5`."
            )
        if found:
            strays.append((table.name, sum(rows for rows, _ in found.values()), max(found.values())[1]))
    for name, rows, example in strays:
        if not has_labels and len(classes) > 1:
            raise EvalsqlError(
                f"{name}: no output is one of the expected labels, {listing(sorted(classes))}; one is '{example}'. "
                "Give the column of predicted labels with --map output=COLUMN."
            )
        note(f"{name}: {counted(rows, 'output')}, such as '{example}', matched no expected label and predict no class.")
