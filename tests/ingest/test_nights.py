"""Nightly files are the same runs however they are named, and whether they come together or one by one."""

import pytest

import evalsql
from evalsql import EvalsqlError

LAYOUTS = {
    "hive": ("runs/date={day}/model=rag/part-0.csv", "id,score", "{case},1"),
    "column": ("runs/n{night}/results.csv", "id,model,run_date,score", "{case},rag,{day},1"),
    "other name": ("runs/n{night}/results.csv", "id,model,eval_date,score", "{case},rag,{day},1"),
    "times": ("runs/n{night}/results.csv", "id,model,timestamp,score", "{case},rag,{day}T03:00:0{case},1"),
    "file": ("runs/results_{day}.csv", "id,model,score", "{case},rag,1"),
    "folder": ("runs/{day}/results.csv", "id,model,score", "{case},rag,1"),
}
RUNS = "select arm, day(started_at), count(*) from results join arms using (arm) group by all order by 2"
THREE = [("rag", 1, 8), ("rag@2026-03-02", 2, 8), ("rag@2026-03-03", 3, 8)]


@pytest.fixture
def db(tmp_path):
    return evalsql.connect(tmp_path / "nights.duckdb")


@pytest.fixture
def night(tmp_path):
    def write(layout, night, cases=range(8)):
        path, header, row = LAYOUTS[layout]
        named = {"night": night, "day": f"2026-03-0{night}"}
        (file := tmp_path / path.format(**named)).parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join([header, *(row.format(case=case, **named) for case in cases)]))
        return file

    return write


def runs(db):
    return list(zip(*(column.to_pylist() for column in db.sql(RUNS).columns), strict=True))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_equal_nights_are_each_stored_once(layout, night, db, tmp_path):
    db.ingest(night(layout, 1))
    db.ingest(second := night(layout, 2))
    night(layout, 3)
    db.ingest(tmp_path / "runs")
    db.ingest(second, replace=True)
    assert runs(db) == THREE


def test_a_later_day_of_other_cases_extends_the_arm(night, db):
    db.ingest(night("hive", 1))
    db.ingest(night("hive", 2, range(8, 12)))
    assert runs(db) == [("rag", 1, 12)]


def test_a_case_that_was_tried_again_is_no_run(night, db):
    db.ingest(night("column", 1))
    with pytest.raises(EvalsqlError, match="already stored"):
        db.ingest(night("column", 2, [3]))


def test_dated_files_of_different_tasks_are_no_runs(night, db, tmp_path):
    night("file", 1).rename(tmp_path / "runs/math_2026-03-01.csv")
    night("file", 2)
    with pytest.raises(EvalsqlError, match="Duplicate case"):
        db.ingest(tmp_path / "runs")


def test_another_time_and_commit_are_not_taken_for_a_correction(night, db):
    db.ingest(file := night("file", 1), arm="rag", at="2026-03-01", commit="a1")
    with pytest.raises(EvalsqlError, match="--arm rag@RUN"):
        db.ingest(file, arm="rag", at="2026-03-02", commit="b2")


@pytest.mark.parametrize("rows", ["id,metric,score,has_table,hops\n1,em,1,yes,2", "id,score,has_table\n1,1,yes"])
def test_what_describes_a_case_is_not_offered_as_a_metric(rows, db, write, caplog):
    caplog.set_level("INFO")
    db.ingest(write("new.csv", rows))
    assert "Not read as metrics" not in caplog.text


def test_files_that_are_a_name_and_a_date_are_its_runs(db, write):
    names = [f"{name}_2026-03-0{day}" for name in ("rag", "rag2") for day in (1, 2)]
    db.ingest([write(f"{name}.csv", "id,score\n1,1\n2,0\n") for name in names])
    assert db.run("history", name="rag")["arm"].to_pylist() == names[:2]


@pytest.mark.parametrize(
    ("dates", "days"),
    [("30/03/2026 01/04/2026", [30, 1]), ("3/30/2026 4/1/2026", [30, 1]), ("01/03/2026 02/03/2026", [])],
)
def test_dates_with_the_year_last_count_if_their_order_is_plain(dates, days, db, write):
    rows = (f"{case},{date},1" for date in dates.split() for case in range(4))
    db.ingest(write("rag.csv", "\n".join(["id,date,score", *rows])))
    dated = db.sql("select day(started_at) from arms where time_from = 'name' order by started_at")
    assert dated.column(0).to_pylist() == days
