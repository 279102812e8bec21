"""All votes here are made up."""

from pathlib import Path

import duckdb
import numpy
import pytest
from builders import pick, save
from scipy import stats

import evalsql
from evalsql import EvalsqlError
from evalsql.readers.columns.verdicts import share_of

# The second arm wins five, loses one and ties two.
RESULTS = [1] * 5 + [0] + [2] * 2


def preference(source, baseline="old", candidate="new", **given):
    database = evalsql.connect(source=source)
    (found,) = database.run("preference", baseline=baseline, candidate=candidate, **given).to_pylist()
    return found


def votes(words, column="winner", name="votes.csv", **others):
    return save(Path(name), [{"id": n, **others, column: words[each]} for n, each in enumerate(RESULTS)])


@pytest.mark.parametrize(
    ("words", "column", "sides"),
    [
        (("model_a", "model_b", "tie (bothbad)"), "winner", ("model_a", "model_b")),
        (("old", "NEW", "both"), "vote", ("system_1", "system_2")),
        (("left", "right", "equal"), "choice", ("left_model", "right_model")),
        ((1, 2, 1.5), "preference", ("first", "second")),
    ],
)
def test_a_verdict_in_its_spellings(words, column, sides):
    found = preference(votes(words, column, **dict(zip(sides, ("old", "new"), strict=True))))
    assert pick(found, "wins losses ties win_rate sides") == (5, 1, 2, 0.75, "always second")
    assert found["p_value"] == pytest.approx(stats.binomtest(5, 6).pvalue)


def test_more_spellings():
    for words in (
        ("a", "B.", "Draw"),
        ("[[A>>B]]", "[[B>A]]", "[[A=B]]"),
        ("Response A is better", "model-2", "[[C]]"),
    ):
        assert [share_of(word) for word in words] == [1, 0, 0.5]
    assert [share_of(word) for word in ("-1", "A and B", "3", "yes")] == [None] * 4


def test_a_winner_column_alone():
    assert pick(preference(votes(("old", "new", "tie"))), "win_rate sides") == (0.75, "unknown")
    assert pick(preference(votes("AB="), "B", "A"), "win_rate sides") == (0.25, "always first")


def test_one_column_for_each_outcome():
    names = ("winner_model_a", "winner_model_b", "winner_tie")
    rows = [
        {"id": n, "model_a": "old", "model_b": "new", "response_b": "hi"}
        | {name: int(place == each) for place, name in enumerate(names)}
        for n, each in enumerate(RESULTS)
    ]
    assert preference(save(Path("votes.parquet"), rows))["win_rate"] == 0.75


def test_the_summary_is_each_arms_win_rate_and_compare_points_here(cli):
    path = votes(("model_1", "model_2", "tie"), name="pairs.jsonl", model_1="old", model_2="new")
    summary = evalsql.connect(source=path, map={"score": "winner"}).run("summary").to_pylist()
    assert [pick(row, "arm score") for row in summary] == [("new", 0.75), ("old", 0.25)]
    assert "evalsql run preference" in cli("compare", "old", "new", "--from", path, status=2).stderr
    assert "evalsql run preference" in cli("run", "leaderboard", "--from", path, status=2).stderr


def test_mt_bench_has_both_orders_and_two_turns():
    words = {1: "model_2", 0.5: "tie", 0: "model_1", None: "error"}
    shares = list(zip([1, 0, 0.5, 0.5, 0], [1, 1, 1, 0.5, 0], strict=True))
    rows = [
        {"question_id": n, "model_1": "old", "model_2": "new", "g1_winner": words[second], "g2_winner": words[first]}
        | {"judge": ["gpt-4", "pair-v2"], "turn": turn, "tstamp": 1.7e9 + n}
        for turn in (1, 2)
        for n, (second, first) in enumerate(shares)
    ]
    for path in (save(Path("one.jsonl"), rows[:5]), save(Path("two.jsonl"), rows)):
        assert pick(preference(path), "margin se position_bias") == pytest.approx((0.05, 0.165831, 0.15), abs=1e-6)
    assert pick(preference(path), "cases clusters votes") == (10, 5, 20)
    assert pick(preference(path, "new", "old"), "margin position_bias") == pytest.approx((-0.05, 0.15))
    save(path, [rows[0] | {"g1_winner": "error"}, *rows[1:]])
    with pytest.raises(EvalsqlError, match=r"1 vote has no verdict \(0/1\)"):
        preference(path)
    assert pick(preference(path, missing="drop"), "dropped both_orders") == (1, 9)


def test_orders_and_opponents_can_be_ingested_one_file_at_a_time():
    database = evalsql.connect()
    for name, one, other in (("ab", "old", "new"), ("ba", "new", "old"), ("third", "new", "third")):
        database.ingest(votes("AAA", name=f"{name}.csv", model_a=one, model_b=other))
    database.ingest("ab.csv")
    (found,) = database.run("preference", baseline="old", candidate="new").to_pylist()
    assert pick(found, "votes win_rate position_bias finding") == (16, 0.5, 0.5, None)


def test_a_votes_own_id_does_not_split_a_prompt():
    rows = [
        {"id": f"{n}{one}", "prompt": f"q{n}", "model_a": one, "model_b": other, "winner": "new", "category": n % 2}
        for n in range(20)
        for one, other in (("old", "new"), ("new", "old"), ("new", "new"))
    ]
    path = save(Path("votes.csv"), rows)
    assert pick(preference(path), "cases votes finding") == (20, 40, "better")
    by_slice = evalsql.connect(source=path).run("preference", baseline="old", candidate="new", by="slice")
    assert [pick(row, "slice wins") for row in by_slice.to_pylist()] == [("0", 10), ("1", 10)]


def test_a_fixed_side_gets_a_verdict_only_if_the_order_was_random():
    path = save(Path("votes.csv"), [{"model_a": "old", "model_b": "new", "winner": "B"}] * 12)
    assert (preference(path)["finding"], preference(path, shuffled=True)["finding"]) == (None, "better")


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_alpaca_evals_weighted_preferences(suffix):
    weights = [1.9, 1.7, 0, 1.2, 2.0, 1.8]
    rows = [
        {"instruction": f"q{n}", "generator_1": "old", "generator_2": "new", "annotator": "x", "preference": each}
        for n, each in enumerate(weights)
    ]
    shares = numpy.array([0.9, 0.7, 0.5, 0.2, 1.0, 0.8])
    path = save(Path(f"annotations{suffix}"), rows)
    expected = (4, 1, 1, shares.mean(), stats.sem(shares), stats.ttest_1samp(shares, 0.5).pvalue)
    assert pick(preference(path), "wins ties losses win_rate se p_value") == pytest.approx(expected)
    assert pick(preference(path, "new", "old"), "wins sides") == (1, "fair")


def test_an_order_column_says_who_was_first_where_winners_are_named():
    rows = [
        {"id": n, "model_a": "old", "model_b": "new", "swapped": swapped, "winner": "new" if swapped else "old"}
        for n in range(4)
        for swapped in (False, True)
    ]
    assert preference(save(Path("votes.csv"), rows))["position_bias"] == 0.5
    with pytest.raises(EvalsqlError, match="line 3: 'swapped' may say that the answers changed places"):
        preference(save(Path("votes.csv"), [row | {"winner": "A"} for row in rows]))


@pytest.mark.parametrize(
    ("words", "sides", "refusal"),
    [
        ((0, 1, 2), ("old", "new"), "line 7: '0' is no verdict"),
        (("old", "third", "tie"), ("old", "new"), "line 2: 'third' is no verdict"),
        ("AB=", ("B", "A"), "is the name of one arm, and also means the other side"),
        ("AB=", ("old", ""), "needs the names of both its arms"),
        ("AB=", ("old", "old"), "every vote sets an arm against itself"),
        ("AB=", ("old", "newer"), "no arm 'new'. Did you mean 'newer'"),
    ],
)
def test_a_doubtful_vote_is_refused(words, sides, refusal):
    with pytest.raises(EvalsqlError, match=refusal):
        preference(votes(words, model_a=sides[0], model_b=sides[1]))


def test_other_tables_are_not_taken_for_votes():
    def scores(path, **options):
        return [row["score"] for row in evalsql.connect(source=path, **options).run("summary").to_pylist()]

    assert scores(votes((0, 1, 1), "vote"), map={"score": "vote"}) == [7 / 8]
    assert scores(votes(("no", "yes", "no")), map={"score": "winner"}) == [5 / 8]
    assert scores(votes("AB=", model_a="old", model_b="new", correct=1)) == [1]
    assert scores(votes("AB=", model_a="old", model_b="new", margin=3), score=["margin"]) == [3]


@pytest.mark.parametrize("words", [(0, 1, 1), ("FAIL", "PASS", "PASS")])
def test_scores_beside_two_models_are_read_as_scores_once_named(words):
    def scores(**options):
        return [row["score"] for row in evalsql.connect(source=path, **options).run("summary").to_pylist()]

    path = votes(words, "result", model_a="old", model_b="new")
    with pytest.raises(EvalsqlError, match="If 'result' holds scores and not votes, add --score result"):
        scores()
    assert scores(score=["result"]) == scores(map={"score": "result"}) == [7 / 8]
    Path("evalsql.toml").write_text('[read]\nscore = ["result"]\n')
    assert scores() == [7 / 8]
    assert preference(votes((1, 2, 1.5), "result", model_a="old", model_b="new"))["win_rate"] == 0.75


def test_the_shown_sql_gives_the_same_counts(cli):
    cli("ingest", votes("AB=", model_a="old", model_b="new"))
    statement = cli("show", "preference", "old", "new").stdout
    with duckdb.connect("results.duckdb", read_only=True) as connection:
        assert connection.execute(statement).fetchall()[0][:4] == (5, 2, 1, 0.75)


def test_votes_for_the_worse_answer_follow_a_declared_direction():
    rows = [{"id": n, "model_a": "old", "model_b": "new", "winner": "B", "criterion": "toxicity"} for n in range(20)]
    path = save(Path("votes.csv"), rows)
    assert preference(path, shuffled=True)["finding"] == "better"
    assert pick(preference(path, shuffled=True, direction="lower"), "finding win_rate") == ("worse", 1)


def test_runs_are_named_as_in_other_queries():
    sides = {"model_a": "rag@2026-12-01", "model_b": "rag@2026-12-02"}
    found = preference(votes(("A", "B", "tie"), **sides), "rag@previous", "rag@latest")
    assert pick(found, "baseline candidate wins losses ties") == (*sides.values(), 5, 1, 2)
    with pytest.raises(EvalsqlError, match="several runs"):
        preference("votes.csv", "rag@last7", "rag@latest")
    with pytest.raises(EvalsqlError, match="no verdict"):
        preference(votes(("A", "B", "error"), **sides), "rag@previous", "rag@latest")
