import subprocess
import sys
from pathlib import Path

import pytest
from harnesses.support import recounts, save

import evalsql
from evalsql.readers.files import limits

QUIZ = """
import pytest

@pytest.mark.parametrize("n", range(4))
def test_q(n, record_property):
    record_property("topic", "ab"[n % 2])
    assert n != 2, "wrong <b>"

def test_error(no_such_fixture): ...

@pytest.mark.skip(reason="later")
def test_skipped(): ...
"""


def rows(source, sql="select case_id, score from results order by case_id, repeat"):
    return [tuple(row.values()) for row in evalsql.connect(source=source).sql(sql).to_pylist()]


def test_a_report_that_pytest_wrote():
    command = [sys.executable, "-m", "pytest", "--junitxml=run.xml", save("test_quiz.py", QUIZ)]
    subprocess.run(command, capture_output=True, check=False, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert [score for _, score in rows("run.xml")] == [None, 1, 1, 0, 1, None]
    [(topic, reason)] = rows("run.xml", "select meta ->> 'topic', meta ->> 'reason' from results where score = 0")
    assert topic == "a"
    assert "wrong <b>" in reason
    assert recounts("run.xml") == {("pass", None): (0.75, True)}


def test_a_file_for_each_class_is_one_run():
    for name in "AB":
        save(f"reports/TEST-{name}.xml", f'<testsuite><testcase classname="{name}" name="t" time="1,5"/></testsuite>')
    save("reports/pom.xml", "<project/>")
    assert rows("reports", "select arm, case_id from results order by 2") == [("reports", "A.t"), ("reports", "B.t")]


def test_a_piped_report_is_named_like_any_piped_table(cli):
    assert "stdin: 1 row" in cli("ingest", "-", stdin='<testsuite><testcase name="t"/></testsuite>').stdout


def test_nested_suites_other_encodings_and_a_test_that_ran_twice(caplog):
    cases = (
        '<testcase name="é"><failure>no</failure></testcase><testcase name="é"/><testcase name="x" status="notrun"/>'
    )
    text = f'<?xml version="1.0" encoding="ISO-8859-1"?><!-- <a> --><testsuites><testsuite><testsuite name="s">{cases}'
    Path("run.xml").write_bytes(f"{text}</testsuite></testsuite></testsuites>".encode("latin-1"))
    assert rows("run.xml") == [("s.x", None), ("s.é", 0), ("s.é", 1)]
    assert "taken as repeats" in caplog.text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('<!DOCTYPE t [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><testsuite name="&b;"/>', "entities"),
        ('<!DOCTYPE t [<!ENTITY a SYSTEM "own.txt">]><testsuite>&a;</testsuite>', "entities"),
        ('<!DOCTYPE t SYSTEM "own.dtd"><testsuite>&a;</testsuite>', "entities"),
        ("<testsuite>" * 201, "200 levels"),
        ("<testsuite " + " ".join(f'a{n}=""' for n in range(2001)) + "/>", "2,000 attributes"),
        ("<testsuite><testcase name='a'/>", "cut short"),
        ('<?xml version="1.0" encoding="none"?><testsuite/>', "unknown encoding"),
        ("<testsuite><testcase/></testsuite>", "case 1: it has no case_id"),
        ("<testsuite/>", "no scored cases"),
        ('<?xml version="1.0"?><results><row id="1" score="1"/></results>', "only JUnit's is read"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_xml_is_refused(text, said, cli):
    assert said in cli("ingest", save("run.xml", text), status=2).stderr


@pytest.mark.parametrize("shape", ["<testsuite>{}</testsuite>", '<testsuite name="{}"/>'])
def test_a_text_past_the_limit_is_refused(shape, cli, monkeypatch):
    monkeypatch.setattr(limits, "FIELD_BYTES", 1 << 20)
    assert "limit of 1 MB" in cli("ingest", save("run.xml", shape.format("x" * (5 << 20))), status=2).stderr
