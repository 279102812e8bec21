"""The way from a figure to its cases, and which cases a page holds."""

import csv
import re
import shlex
from pathlib import Path

import pyarrow
from builders import binary, pick, row, rows, stored

import evalsql


def ids(page):
    return page.locator(".cases > li:visible h3").all_inner_texts()


def status(page):
    return page.get_by_role("status").inner_text()


def exported(page, cli):
    cli(*shlex.split(page.locator(".export code").inner_text())[1:])
    with Path("review_queue.csv").open(encoding="utf-8") as file:
        return [each["case_id"] for each in csv.DictReader(file)]


def test_the_overview_leads_to_each_metrics_cases_and_back(visit, cli):
    stored(binary(5, 30, 2, 3), metric="em")
    stored({"a": [0.5, 0.9, 0.4], "b": [0.4, 0.1, 0.6]}, metric="f1")
    stored({"a": [3, 4], "b": [1, 5]}, metric="zork")
    stored({"a": [1, 1], "b": [0]}, metric="accuracy")
    cli("compare", "a", "b", "-o", "page.html")
    page = visit("page.html")
    assert "holds all 37 cases" in page.inner_text("#cases")
    page.get_by_role("link", name="the 30 cases that got worse").click()
    assert status(page) == "Showing 20 of 30: em, Regression."
    page.get_by_role("button", name="Show more").click()
    assert page.evaluate("document.activeElement.querySelector('h3').textContent") == ids(page)[20]
    assert exported(page, cli) == sorted(ids(page)) == [f"c{number:06}" for number in range(5, 35)]
    page.get_by_role("link", name="zork").click()
    assert page.locator(".cases > li:visible .badge").all_inner_texts() == ["Fell", "Rose"]
    page.get_by_role("link", name="f1").click()
    assert ids(page) == ["c000001", "c000000", "c000002"]
    page.get_by_label("Kind").select_option("improvement")
    page.goto("about:blank")
    page.go_back()
    assert (page.get_by_label("Kind").input_value(), ids(page)) == ("improvement", ["c000002"])
    page.go_back()
    page.get_by_text("Showing 2 of 2: zork").wait_for()


def test_groups_and_finds_lead_to_their_cases_with_true_counts(visit, cli):
    tags = ['["x", "y"]'] * 50 + ['["y"]'] * 150
    arms = {"a": [1] * 200, "b": [0] * 45 + [1] * 150 + [0] * 5}
    stored(arms, tags=tags, lang=["de"] * 50 + ["en"] * 150)
    cli("compare", "a", "b", "--by", "tags", "--review-rows", 16, "-o", "page.html")
    page = visit("page.html")
    page.get_by_role("link", name="x", exact=True).click()
    assert re.fullmatch(r"Showing (\d+) of \1: x\. There are 45 in all\.", status(page))
    assert set(ids(page)) < set(exported(page, cli)) == {f"c{number:06}" for number in range(45)}
    page.get_by_role("link", name="y", exact=True).click()
    assert status(page) == "Showing 16 of 16: y. There are 50 in all."
    page.get_by_role("link", name="Read its cases").first.click()
    assert status(page).endswith("There are 45 in all.")
    page.get_by_label("Search").fill("c000100")
    assert status(page).endswith("has that id. The page leaves out the cases that did not change, and 34 that did.")


def test_the_gate_leads_to_its_cases_and_shows_texts_only_when_asked(visit, cli):
    stored(binary(5, 30, 2, 3), metric="em", output="a secret")
    database = stored(binary(5, 1, 1, 3), metric="f1")
    cli("gate", "a", "b", "-o", "page.html", status=1)
    page = visit("page.html")
    page.get_by_role("link", name="the 30 cases that got worse").first.click()
    assert status(page) == "Showing 20 of 30: em, Regression."
    assert "a secret" not in page.content()
    assert database.gate("a", "b", texts=True).render("html").count("a secret") > 64


def test_the_gates_command_follows_its_policy_for_that_metric():
    stored({"a": [0.9, 0.5], "b": [0.1, 0.4]}, metric="f1")
    database = stored(binary(1, 1, 0, 0), metric="em")
    page = database.gate("a", "b", policy={"f1": {"threshold": 0.3, "max_regressions": 0}}).render("html")
    assert "holds all 2 cases" in page
    assert "--threshold 0.3" in re.search('data-index="(.*?)"', page)[1]


def test_whitespace_shows_and_sql_can_be_copied(visit):
    stored({"a": [1]}, output="42")
    stored({"b": [0]}, output="42 ").compare("a", "b").save("page.html")
    page = visit("page.html", permissions=["clipboard-read", "clipboard-write"])
    assert "differ only in whitespace" in page.inner_text(".cases")
    assert page.locator("ins").evaluate("mark => getComputedStyle(mark, '::before').content") == '"␣"'
    page.get_by_text("SQL of delta").click()
    page.locator("details[open] .statement + button").click()
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == page.locator("details[open] .statement").text_content()


def test_an_answer_that_its_box_hides_is_repeated_under_it(visit):
    stored({"a": [1]}, output="So" + " we think" * 250 + " it is 42")
    stored({"b": [0]}, output="Well" + " we think" * 250 + " it is 48").compare("a", "b").save("page.html")
    assert visit("page.html").locator(".ending :is(del, ins)").all_inner_texts() == ["42", "48"]


def test_a_sample_goes_to_regressions_and_is_blind_to_the_ids_spelling():
    arms = binary(2000, 1000, 1000, 0)
    stored({"a": arms["a"]}, output="old")
    sample = rows(stored({"b": arms["b"]}, output="new"), "review_queue", sample=96)
    kinds = [each["kind"] for each in sample]
    assert [kinds.count(kind) for kind in ("regression", "improvement", "both_right_changed")] == [80, 15, 1]
    assert 25 <= sum(each["case_id"] < "c002500" for each in sample[:80]) <= 55


def test_losses_are_not_hidden_behind_gains(cli):
    slices = [f"gain{number}" for number in range(20) for _ in range(30)] + ["lost"] * 20 + ["slight"] * 2
    stored(binary(0, 0, 600, 0) | {"a": [0] * 600 + [1] * 22, "b": [1] * 600 + [0] * 22}, slice=slices)
    page = cli("compare", "a", "b", "--format", "html").stdout
    charts = re.findall("<svg.*?</svg>", page, re.DOTALL)[:2]
    assert all(">lost" in chart and ">slight" in chart for chart in charts)
    assert page.index(">lost</a>") < page.index(">slight</a>") < page.index("10 more rows")


def test_cases_with_no_output_were_not_scored_differently_with_the_same_one():
    database = stored(binary(1, 3, 0, 0), output=["x", "x", None, None])
    assert pick(row(database, "transitions"), "same_output_rescored moved_without_output") == (1, 2)
    assert "2 cases moved with no output" in repr(database.compare("a", "b"))


def test_the_cost_table_multiplies_out_on_graded_scores():
    database = stored({"a": [0.9, 0.5, 0.2], "b": [0.4, 0.25, 0.3]}, slice=["x", "x", "y"])
    page = database.compare("a", "b", costs=pyarrow.table({"slice": ["x", "y"], "cost": [4, 2]})).render("html")
    table = page[page.index("score gained") :]
    assert re.findall('<td class="r">(.*?)</td>', table)[:6] == ["-0.75", "4", "-3", "+0.1", "2", "+0.2"]


def test_a_page_names_the_reducer_and_what_it_skipped():
    stored({"a": [[1, 0], [0, 0]], "b": [[1, 1], [0, 1]]}, metric="em")
    stored({"a": [1, 0]}, metric="f1")
    page = evalsql.connect().compare("a", "b", reduce="max").render("html")
    assert "reduced by max" in page
    assert "f1" in page[page.index('<section id="notes">') :]


def test_no_rows_means_no_cases():
    page = stored(binary(1, 1, 1, 1), output="a secret").compare("a", "b", review_rows=0).render("html")
    assert "a secret" not in page
    assert "holds no cases" in page
