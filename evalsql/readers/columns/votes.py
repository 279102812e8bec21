"""A table of votes becomes results: each vote is a row for each of its two arms, which scores 1, a half or 0."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from evalsql.readers.columns import ballots, casts, ids, names, verdicts
from evalsql.readers.columns.normalising import ResultTable, Score
from evalsql.readers.columns.vocabulary import candidates
from evalsql.readers.harness_run import NoScores
from evalsql.readers.staging.staged_table import Column, StagedTable
from evalsql.sqltext import literal
from evalsql.text import note

METRIC = "preference"
# A win rate depends on the opponent, so `compare` and `leaderboard` take only arms that met the same ones.
CONTRACT = {"direction": "higher", "unit": "fraction", "controls": "opponent"}
JUDGES = "judge judge_model annotator rater voter reviewer worker user annotator_id rater_id worker_id user_id"
ORDERS = "swapped swap is_swapped flipped is_flipped reversed order position shown_first first_shown first"
CRITERIA = "metric metric_name criterion aspect dimension"
ANSWERS = ballots.pairs_of("output", "response", "answer", "completion", "conversation")
LONGEST_NAME = 100
# The fields that are made from a vote, and cannot be mapped.
MADE = ("arm", "score", "repeat")


@dataclass
class Sides:
    """SQL for the two arms' names, and what is known of how their answers were shown."""

    arms: Sequence[str]
    columns: Sequence[Column] = ()
    answers: Sequence[Column] = ()
    # Whether the first arm's answer was shown first.
    are_ordered: bool = True


def read(
    table: StagedTable, ballot: ballots.Ballot, mapped: Mapping[str, Column | None], *, is_named_score: bool
) -> ResultTable | None:
    """None if the values show that the table holds no votes after all. An option may have named their column."""
    named = {column.name: column for column in table.columns}
    marked = [named[name] for name in ballot.verdicts]
    if is_named_score and verdicts.are_scores(table, _text(marked[0])):
        return None
    if not (sides := _sides(table, ballot, [named[name] for name in ballot.sides], _text(marked[0]))):
        return None
    for arm in sides.arms:
        table.refuse_where(f"coalesce({arm}, '') = ''", "a vote needs the names of both its arms. Fill them in.")
    free = {name: column for name, column in named.items() if column not in (*marked, *sides.columns, *sides.answers)}
    rounds = _rounds(table, marked, sides, free)
    fields = {name: found[0] for name in ("dataset", "slice") if (found := candidates(name, [*free.values()]))}
    usual = {"metric": CRITERIA, "input": names.INPUTS}
    guessed = {name: names.first_column(listed, free.values()) for name, listed in usual.items()}
    fields = {name: column for name, column in {**fields, **guessed, **mapped}.items() if column}
    fields["case_id"] = fields.get("case_id") or _case_id(table, free, fields.get("input"))
    others = [column for column in free.values() if column not in fields.values()]
    contract = dict(CONTRACT)
    question, turn = casts.label(table, fields["case_id"]), names.first_of("turn", free)
    if turn and _distinct(table, f"({question}, {_text(free[turn])})") > _distinct(table, question):
        fields["case_id"] = Column("case_id", f"(nullif({question}, '') || '/' || {_text(free[turn])})")
        others.append(Column("conversation", question))
        contract["cluster"] = "conversation"

    own, other = (f"(case _side when {side} then {sides.arms[0]} else {sides.arms[1]} end)" for side in (0, 1))
    share, is_first = (_by_round([each[part] for each in rounds]) for part in (0, 1))
    shown = f"case {is_first} when 'shuffled' then 'shuffled' when cast(_side = 0 as varchar) then 'first' "
    shown += "when cast(_side = 1 as varchar) then 'second' end"
    fields |= {"arm": Column("arm", own), "repeat": Column("repeat", "_repeat")}
    if answers := sides.answers or _pair(free, ANSWERS):
        fields["output"] = Column("output", f"if(_side = 0, {casts.text(answers[0])}, {casts.text(answers[1])})")
    others = [
        replace(column, name=f"{column.name}_given") if column.name in ("opponent", "shown") else column
        for column in others
        if column not in answers
    ]
    others += [Column("opponent", other), Column("shown", f"({shown})")]
    judge = _text(free[name]) if (name := names.first_of(JUDGES, free)) else "''"
    key = ", ".join(casts.text(fields[name]) for name in ("case_id", "dataset", "metric") if name in fields)
    if table.has_row(alone := f"{sides.arms[0]} = {sides.arms[1]}"):
        if not table.has_row(f"not ({alone})"):
            table.refuse_where(alone, "every vote sets an arm against itself. Give the two sides two names.")
        [(count,)] = table.fetch(f"select count(*) from {table.relation} where {alone}")
        note(f"{table.name}: left out the votes between an arm and itself ({count:,}).")
    # A number made from what tells votes apart lets each file, opponent and order be ingested separately.
    apart = f"{table.stem}, {other}, {shown}, {judge}"
    seen = f"row_number() over (partition by {key}, {own}, {apart} order by _origin, _row, _round)"
    repeat = f"cast(cast('0x' || substr(md5(concat_ws(chr(10), {apart}, {seen})), 1, 8) as bigint) // 2 as varchar)"
    copies = (
        f"(select unnest([0, 1]) as _side) as sides, (select unnest({list(range(len(rounds)))}) as _round) as rounds"
    )
    relation = f"(select *, {repeat} as _repeat from {table.relation}, {copies} where not ({alone}))"
    score = Column(marked[0].name, f"cast(if(_side = 0, {share}, 1 - {share}) as varchar)")
    staged = replace(table, relation=relation, unfiltered=table.unfiltered or table.relation)
    scores = [Score(score, None if "metric" in fields else METRIC)]
    plain: dict[Column, casts.Spelling] = dict.fromkeys([score, fields["repeat"]], "plain")
    why = {"arm": "each vote is a row for both its arms", "repeat": "a number for each vote", "score": "the verdict"}
    return ResultTable(
        fields, scores, others, {*MADE, "output", *mapped}, plain, why=why, declared=contract, **vars(staged)
    )


def _sides(table: StagedTable, ballot: ballots.Ballot, columns: Sequence[Column], verdict: str) -> Sides | None:
    if columns:
        arms = [_text(column) for column in columns]
        is_ordered = ballots.key(columns[0].name) != "baseline"
        if ballot.is_certain or _hold_names(table, arms):
            return Sides(arms, columns, (), is_ordered)
        return Sides([literal(column.name) for column in columns], (), columns, is_ordered)
    written = verdicts.spellings(table, verdict)
    shares = {each: verdicts.share_of(each) for each in written}
    if {0, 1} & {*shares.values()} and (ballots.key(ballot.verdicts[0]) == "winner" or None not in shares.values()):
        return Sides(["'A'", "'B'"])
    arms = sorted(each for each, share in shares.items() if share is None)
    is_score = any(each.lower() in (*casts.RIGHT, *casts.WRONG, "up", "down", "good", "bad", "0") for each in arms)
    if is_score or ballots.key(ballot.verdicts[0]) not in ("winner", "preferred"):
        return None
    if len(arms) != 2:
        raise NoScores(
            f"{table.name} has verdicts in '{ballot.verdicts[0]}', but does not say which two arms each is between. "
            "Add the columns model_a and model_b, with the arm that was shown first in model_a."
        )
    return Sides([literal(arm) for arm in arms], are_ordered=False)


def _hold_names(table: StagedTable, arms: Sequence[str]) -> bool:
    """Names are short, and recur."""
    values = f"select unnest([{', '.join(arms)}]) as name from {table.relation}"
    [(cells, distinct, longest)] = table.fetch(
        f"select count(*), count(distinct name), max(length(name)) from ({values})"
    )
    return bool(cells and (longest or 0) <= LONGEST_NAME and distinct <= max(2, cells // 4))


def _rounds(
    table: StagedTable, marked: Sequence[Column], sides: Sides, free: Mapping[str, Column]
) -> list[tuple[str, str]]:
    """For each vote in a row, SQL for the first arm's share and for whether it was first: true, false or shuffled."""
    kind = ballots.key(marked[0].name)
    texts = [_text(column) for column in marked]
    if kind in ballots.ONE_HOT:
        won = [f"({casts.number(column, is_score=True)} = 1)" for column in marked]
        tie = won[2] if won[2:] else f"not {won[0]} and not {won[1]}"
        texts = [f"concat(if({won[0]}, 'model_a', ''), if({won[1]}, 'model_b', ''), if({tie}, 'tie', ''))"]
    is_alpaca = bool(sides.columns) and ballots.key(sides.columns[0].name) == "generator1"
    # AlpacaEval's older files write a tie as 0. Elsewhere 0 could be either arm.
    known = {"0": 0.5} if is_alpaca else {}
    named = [verdicts.by_name(text, sides.arms, [each.name for each in sides.columns]) for text in texts]
    shares = [verdicts.share(table, marked[0].name, *each, known) for each in zip(texts, named, strict=True)]
    # MT-Bench has m1_score where it graded each answer alone, and AlpacaEval shuffles.
    if is_alpaca or "m1_score" in free:
        return [(shares[0], "'shuffled'")]
    if kind in ballots.BOTH_ORDERS:
        return list(zip(shares, ("'true'", "'false'"), strict=True))
    by_side = f"({named[0]}) is null and {shares[0]} <> 0.5" if sides.columns or not sides.are_ordered else "true"
    return [(shares[0], _is_first(table, sides, free, by_side))]


def _is_first(table: StagedTable, sides: Sides, free: Mapping[str, Column], by_side: str) -> str:
    """`by_side` holds for the verdicts that name a side, such as A, and not an arm."""
    usual = "'true'" if sides.are_ordered else casts.NO_TEXT
    name = names.first_of(ORDERS, free)
    if name is None:
        return usual
    order, (one, other) = f"lower({_text(free[name])})", (f"lower({arm})" for arm in sides.arms)
    word = f"regexp_replace({order}, '[^a-z0-9]', '', 'g')"
    is_flag = not names.among(name, "order position shown_first first_shown first")
    swapped = ["ba", "swapped", "reversed", "flipped", "b", *[*casts.RIGHT[:4], "1"] * is_flag]
    unswapped = ["ab", "original", "normal", "forward", "a", *[*casts.WRONG[:4], "0"] * is_flag]
    leads = [f"starts_with({order}, {arm})" for arm in (one, other)]
    is_first = (
        f"case when {leads[0]} and not ({leads[1]} and length({other}) > length({one})) then 'true' "
        f"when {leads[1]} then 'false' "
    )
    if sides.are_ordered or sides.columns:
        is_first += f"when {casts.one_of(word, unswapped)} then 'true' when {casts.one_of(word, swapped)} then 'false' "
    is_first += "end"
    # Where the names change places along with the order, the columns already stand as shown.
    pairs = (
        f"select {sides.arms[0]} as one, {sides.arms[1]} as other, {order} as way from {table.relation} group by all"
    )
    unmirrored = (
        "select 1 from pairs left join pairs as mirror on mirror.one = pairs.other and mirror.other = pairs.one"
    )
    unmirrored += " where mirror.one is null or mirror.way = pairs.way limit 1"
    if sides.are_ordered and not table.fetch(f"with pairs as ({pairs}) {unmirrored}"):
        return usual
    is_understood = not table.has_row(f"{order} <> '' and ({is_first}) is null")
    if not is_understood and _distinct(table, order) != 2:
        return usual
    table.refuse_where(
        f"{by_side} and ({is_first}) is distinct from 'true' and {order} <> ''",
        f"'{name}' may say that the answers changed places, so this verdict could mean either arm. Write the "
        f"winner's name. Or put the arm shown first in model_a and the other in model_b, and remove '{name}'.",
    )
    return f"({is_first})"


def _case_id(table: StagedTable, free: Mapping[str, Column], asked: Column | None) -> Column:
    """A case may have many votes, so an id need not be unique. A bare `id` may be the vote's own."""
    like_ids = [column for name, column in free.items() if names.is_id(name) and not names.among(name, JUDGES)]
    usual = candidates("case_id", [column for column in free.values() if column.key != "id"])
    found = next(iter(usual or candidates("case_id", like_ids) or like_ids), None)
    if asked and not usual and (not found or _distinct(table, casts.text(asked)) < _distinct(table, _text(found))):
        return ids.from_input(asked)
    if found:
        return found
    note(f"{table.name} has no case id and no prompt, so each vote counts as a case of its own.")
    return Column("case_id", f"({table.stem} || '/' || {table.position()})")


def _pair(free: Mapping[str, Column], pairs: Sequence[tuple[str, str]]) -> list[Column]:
    keyed = {ballots.key(name): column for name, column in free.items()}
    return next(([keyed[each] for each in pair] for pair in pairs if keyed.keys() >= {*pair}), [])


def _by_round(values: Sequence[str]) -> str:
    return f"({values[0]})" if len(values) == 1 else f"if(_round = 0, {values[0]}, {values[1]})"


def _text(column: Column) -> str:
    return f"trim({casts.text(column)})"


def _distinct(table: StagedTable, sql: str) -> int:
    return int(table.fetch(f"select count(distinct {sql}) from {table.relation}")[0][0])
