"""How evalsql.toml changes the reading of files, and what it refuses."""

import pytest

import evalsql
from evalsql import EvalsqlError
from evalsql.query.files.project import find_project

WIDE = "ticket,model,date,split,harm,helpful\n1,m,2026-01-02,dev,0.5,3\n"
READ = '[read]\narm = "{model}@{date}"\nscore = ["harm", "helpful"]\nmap = { case_id = "ticket" }\n'


def series(database=None):
    rows = (database or evalsql.connect()).sql("select distinct arm, dataset, metric from results order by all")
    return [" ".join(row.values()) for row in rows.to_pylist()]


def test_read_serves_ingest_from_and_paths(cli, write, stored):
    write("evalsql.toml", READ), write("a.csv", WIDE), write("b.csv", WIDE.replace("01-02", "01-03"))
    wanted = ["m@2026-01-02 dev harm", "m@2026-01-02 dev helpful"]
    assert series(evalsql.connect(source="a.csv")) == wanted
    assert "m@2026-01-03" in cli("run", "delta", "a.csv", "b.csv", "--metric", "harm", "--format", "csv").stdout
    cli("ingest", "a.csv")
    assert series() == wanted
    assert stored("select distinct meta ->> 'model', meta ->> 'date' from results") == [("m", "2026-01-02")]
    cli("ingest", write("costs.csv", "slice,cost\nx,1\n"), "--into", "slice_costs")


def test_flags_win(cli, write):
    write("evalsql.toml", READ), write("a.csv", WIDE)
    cli("ingest", "a.csv", "--arm", "x", "--score", "harm")
    cli("ingest", "a.csv", "--map", "arm=model", "--map", "score=helpful")
    assert series() == ["m dev score", "x dev harm"]


def test_a_side_is_in_the_projects_dataset(cli, write):
    write("evalsql.toml", '[read]\ndataset = "dev"\n'), write("a.csv", "id,score\n1,1\n2,0\n")
    cli("ingest", "a.csv", "--arm", "old")
    assert ",dev," in cli("run", "delta", "old", "a.csv", "--format", "csv").stdout


def test_an_error_names_the_options_that_were_not_typed(cli, write):
    write("evalsql.toml", READ)
    assert "[read] in evalsql.toml sets" in cli("ingest", write("a.csv", "id,score\n1,1\n"), status=2).stderr


def test_the_demo_is_not_read_by_the_projects_options(cli, write):
    write("evalsql.toml", READ)
    cli("demo")


def test_templates(cli, write):
    write("runs/one/a.csv", "id,score,split\n1,1,dev\n"), write("runs/two/a.csv", "id,score,split\n1,1,dev\n")
    cli("ingest", "runs", "--arm", "{folder}/{file}-{split}{{1}}")
    assert series() == ["one/a-dev{1} dev score", "two/a-dev{1} dev score"]
    assert "Did you mean 'split'" in cli("ingest", "runs", "--arm", "{spilt}", status=2).stderr
    write("b.csv", "id,score,day\n1,1,x\n2,1,\n")
    assert "b.csv, line 3" in cli("ingest", "b.csv", "--dataset", "on-{day}", status=2).stderr


def test_a_template_names_a_harnesss_run(fixtures):
    log = sorted((fixtures / "harnesses").glob("inspect*/**/*.json"))[0]
    plain = series(evalsql.connect(source=log))
    assert series(evalsql.connect(source=log, arm="x-{model}")) == [f"x-{each}" for each in plain]


@pytest.mark.parametrize(
    ("definition", "columns", "metrics"),
    [
        ('[metrics.w]\nformula = "sum(errors) / sum(words)"', "errors,words,seed", ["errors", "words"]),
        ('[metrics.w]\nformula = "sum(errors) / sum(words)"', "errors,words,score", ["score"]),
        ('[metrics.harm]\ndirection = "lower"', "Harm,words,seed", ["harm"]),
        ('[metrics.harm]\ndirection = "lower"', "harm,correct,seed", ["score"]),
        ('[metrics.result]\ndirection = "lower"', "result,words,seed", ["result"]),
    ],
)
def test_columns_that_the_project_names_stand_in_for_a_score(write, definition, columns, metrics):
    write("evalsql.toml", definition), write("a.csv", f"id,{columns}\n1,2,3,4\n")
    assert series(evalsql.connect(source="a.csv")) == [f"a default {name}" for name in metrics]


def test_a_column_that_a_definition_reads_stays_in_meta(write):
    write("evalsql.toml", '[metrics.rate]\nformula = "sum(correct) / sum(total)"')
    rows = evalsql.connect(source=write("a.csv", "id,correct,total\n1,2,3\n")).sql("select meta from results")
    assert rows[0][0].as_py() == '{"correct":"2","total":"3"}'


def test_the_gate_is_a_plain_dict(write):
    write("evalsql.toml", "[gate]\nmin-score = 0.5\n[gate.over-refusal]\nmin_lower = '-2pt'\n")
    assert find_project().gate == {"min_score": 0.5, "over-refusal": {"min_lower": "-2pt"}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[raed]", "Did you mean 'read'"),
        ("[read]\nscores = ['a']", "Did you mean 'score'"),
        ("[read]\nscore = 3", "a list of names"),
        ("[read]\nexact_match = 'yes'", "true or false"),
        ("[read]\ncompute = 'blue'", "Did you mean 'bleu'"),
        ("[read]\ndirection = 'lower'", r"\[metrics.NAME\]"),
        ("[metrics.a]\ndirecton = 'lower'", "Did you mean 'direction'"),
        ("[metrics.rouge.l]\ndirection = 'higher'", r'\[metrics."rouge.l"\]'),
        ("queries = [1]", "in quotes"),
    ],
)
def test_mistakes_are_errors(write, text, message):
    write("evalsql.toml", text)
    with pytest.raises(EvalsqlError, match=message):
        evalsql.connect()


def test_a_mistyped_rule_is_an_error(cli, write):
    write("evalsql.toml", "[gate.harm]\nmin_lowr = 0")
    assert "Did you mean 'min_lower'" in cli("run", "summary", status=2).stderr


def test_a_formula_of_one_line_compares_a_table_of_counts(write):
    write("evalsql.toml", '[metrics.word_errors]\nformula = "sum(errors) / sum(words)"')
    for name, errors in (("a.csv", (2, 1, 4, 0, 3)), ("b.csv", (1, 1, 2, 1, 1))):
        rows = (f"{n},{each},{words}\n" for n, (each, words) in enumerate(zip(errors, (10, 8, 12, 5, 15), strict=True)))
        write(name, "id,errors,words\n" + "".join(rows))
    (row,) = evalsql.connect().run("delta", baseline="a.csv", candidate="b.csv", metric="word_errors").to_pylist()
    assert (row["delta"], row["ci_low"], row["ci_high"]) == pytest.approx((-0.08, -0.203689, 0.043689), abs=1e-6)
