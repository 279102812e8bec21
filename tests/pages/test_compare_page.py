import csv
import shlex
from pathlib import Path

import duckdb
import pytest
from builders import binary, stored

import evalsql

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=missing.png onerror=alert(1)>',
    "</text></svg><b id=injected>",
    "{{ 7 * 7 }} &amp; <!--",
    "constructor",
    "__proto__",
    "😀" * 70,
]


@pytest.fixture(scope="module")
def tickets(tmp_path_factory, fixtures):
    folder = tmp_path_factory.mktemp("tickets")
    database = evalsql.connect(folder / "tickets.duckdb")
    database.ingest(fixtures / "tickets.csv")
    database.ingest(fixtures / "ticket_costs.csv", into="slice_costs")
    database.compare("v1", "v2", null_arm="v1-rerun").save(folder / "page.html")
    return folder / "page.html"


def shown(page, part="h3"):
    return page.locator(f".cases > li:visible {part}").all_inner_texts()


def labels(chart):
    return [text.replace("\u200b", "") for text in chart.locator("text").all_text_contents()]


def test_the_verdict_comes_first_and_then_the_evidence(visit, tickets):
    page = visit(tickets)
    headings = "Trade, Slices, Direction, Cost, Changed answers, Review queue, Not checked"
    assert ", ".join(page.locator("h2").all_inner_texts()) == headings
    assert page.locator(".summary .value").all_inner_texts() == ["0.7600", "0.7640", "+0.40", "41 / 39", "-508"]
    assert {"refunds/out-of-window", "19", "33"} <= set(labels(page.locator("svg").first))
    assert {"39", "420", "41"} <= set(labels(page.get_by_role("img", name="Cases by their delta")))


def test_the_queue_filters_by_kind_and_slice(visit, tickets):
    page = visit(tickets)
    assert shown(page, ".badge") == ["Regression"] * 20
    page.get_by_role("button", name="Show more").click()
    assert len(shown(page)) == 113
    page.get_by_label("Kind").select_option("regression")
    page.get_by_role("combobox", name="Slice").select_option(label="warranty/edge-case")
    assert shown(page, ".case > span.text") == ["warranty/edge-case"] * 12
    page.get_by_label("Kind").select_option("improvement")
    assert shown(page) == []
    assert "No case" in page.get_by_role("status").inner_text()


def test_the_search_reads_ids_inputs_and_outputs_but_not_labels(visit, tickets):
    page = visit(tickets)
    for words, found in (("T007", ["t007"]), ("order  18455", ["t002"]), ("baseline", [])):
        page.get_by_label("Search").fill(words)
        assert shown(page) == found
    page.get_by_label("Search").fill("route to sales")
    assert all("sales" in outputs for outputs in shown(page, ".outputs"))
    assert len(shown(page)) > 5


def test_outputs_stand_side_by_side_with_their_differences_marked(visit, tickets):
    case = visit(tickets).locator(".cases > li").first
    assert (case.locator("del").inner_text(), case.locator("ins").inner_text()) == ("refunds", "sales")
    before, after = (side.bounding_box() for side in case.locator(".outputs dd").all())
    assert before["y"] == after["y"]
    assert before["x"] + before["width"] < after["x"]


def test_the_revealed_sql_runs_as_it_is(visit, tickets):
    page = visit(tickets)
    details = page.locator("details", has=page.locator("summary", has_text="cost_weighted"))
    assert not details.locator(".statement").is_visible()
    details.locator("summary").click()
    with duckdb.connect(tickets.with_name("tickets.duckdb"), read_only=True) as client:
        assert set(client.sql(details.locator(".statement").inner_text())["total"].fetchall()) == {(-508,)}


def test_a_phone_gets_legible_charts_and_no_sideways_scrolling(visit, tickets):
    page = visit(tickets, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    sizes = page.locator("svg text").evaluate_all(
        "texts => texts.map(text => parseFloat(text.getAttribute('font-size')) * text.getScreenCTM().a || 99)"
    )
    assert min(sizes) >= 9.5


def test_print_drops_the_controls_and_says_what_it_shows(visit, tickets):
    page = visit(tickets)
    page.get_by_label("Kind").select_option("improvement")
    page.emulate_media(media="print")
    assert page.locator("select:visible, button:visible, summary:visible").count() == 0
    assert page.get_by_role("status").inner_text() == "Showing 20 of 41: Improvement."


def test_without_scripts_every_case_shows(visit, tickets):
    page = visit(tickets, java_script_enabled=False)
    assert (len(shown(page)), page.locator("select:visible").count()) == (113, 0)


def test_hostile_text_stays_text(visit):
    baseline, candidate, metric = HOSTILE[:3]
    common = {"slice": HOSTILE, "input": HOSTILE, "expected": HOSTILE, "metric": metric}
    stored({baseline: dict.fromkeys(HOSTILE, 1)}, output=HOSTILE, **common)
    database = stored({candidate: dict.fromkeys(HOSTILE, 0)}, output=HOSTILE[::-1], **common)
    database.compare(baseline, candidate, default_cost=1).save("undirected.html")
    assert visit("undirected.html").locator("img, b, #injected").count() == 0
    database.compare(baseline, candidate, default_cost=1, direction="higher").save("page.html")
    page = visit("page.html")
    assert page.title() == f"{candidate} against {baseline}"
    assert page.locator("img, b, #injected").count() == 0
    assert page.locator("script").count() == 1
    assert sorted(shown(page, ".outputs > div:first-child .text")) == sorted(shown(page)) == sorted(HOSTILE)
    assert set(HOSTILE[:-1]) <= set(labels(page.locator("svg").first))
    page.get_by_role("combobox", name="Slice").select_option(label=HOSTILE[1])
    assert shown(page) == [HOSTILE[1]]


def test_control_characters_are_spelled_out(visit):
    texts = ["bell\x07", "\u202eright", "not\uffffxml"]
    stored({"a": [1, 1, 1], "b": [0, 0, 0]}, slice=texts, output=texts).compare("a", "b").save("page.html")
    page = visit("page.html")
    spelled = [r"bell\x07", r"\u202eright", r"not\uffffxml"]
    assert sorted(shown(page, ".outputs > div:first-child .text")) == sorted(spelled)
    assert set(spelled) <= set(labels(page.locator("svg").first))


def test_a_long_queue_is_shared_out_and_the_command_exports_the_rest(visit, cli):
    stored(binary(0, 300, 30, 0), slice=["big"] * 299 + ["small"] + ["big"] * 30)
    cli("compare", "a", "b", "--review-rows", 40, "--missing", "drop", "-o", "page.html")
    page = visit("page.html")
    assert "holds 40 of the 330 cases" in page.inner_text("main")
    kinds = page.get_by_label("Kind").locator("option").all_inner_texts()
    assert kinds[1:] == ["Regression (33 of 300)", "Improvement (7 of 30)"]
    assert "small" in shown(page, ".case > span.text")
    command = page.locator(".command:visible").inner_text()
    assert "--missing drop" in command
    cli(*shlex.split(command)[1:])
    with Path("review_queue.csv").open() as exported:
        assert len(list(csv.DictReader(exported))) == 330


def test_long_outputs_are_shown_from_where_they_part_and_keep_their_ending(visit):
    shared, rest = "the same words " * 2000, "".join(f" word{number:04}" for number in range(1000))
    stored({"a": [1, 1]}, output=[shared + "yes" + rest, "short"])
    stored({"b": [0, 1]}, output=[shared + "not at all" + rest, "short"]).compare("a", "b").save("page.html")
    page = visit("page.html")
    assert [mark.strip() for mark in shown(page, ":is(del, ins)")] == ["yes", "not at all"]
    skipped, cut = (int("".join(filter(str.isdigit, note))) for note in shown(page, ".cut")[:2])
    start, ending = page.locator(".outputs .text").all_text_contents()[:2]
    assert skipped + len(start) + cut + len(ending) == len(shared) + 3 + 9000
    assert ending.endswith("word0999")


def test_the_queue_is_bounded_in_bytes_however_its_text_escapes():
    stored({"a": [1] * 400}, output='"' * 5000)
    page = stored({"b": [0] * 400}, output='"' * 5000).compare("a", "b").render("html")
    assert 5e6 < len(page.encode()) < 7.5e6
    assert f"holds {page.count('<li data-kind')} of the 400 cases" in page


def test_where_lower_is_better_a_fall_is_drawn_as_a_gain(visit):
    arms = {"a": [900.0 + number for number in range(40)], "b": [500.0 + 3 * number for number in range(40)]}
    stored(arms, contract={"direction": "lower"}).compare("a", "b").save("page.html")
    page = visit("page.html")
    assert page.locator(".verdict h2").inner_text() == "Improvement"
    bars = page.get_by_role("img", name="Cases by their delta").locator(".mark-rect path")
    assert set(bars.evaluate_all("bars => bars.map(bar => bar.getAttribute('fill'))")) == {"#2a78c2"}


@pytest.mark.parametrize("arms", [{"a": [1], "b": [1]}, {"a": [0.5, 0.5], "b": [0.5, 0.5]}])
def test_nothing_moved(visit, arms):
    stored(arms).compare("a", "b").save("page.html")
    text = visit("page.html").inner_text("main")
    assert text.startswith("Inert")
    assert "nothing to read" in text


def test_several_metrics_give_the_overview(visit, cli):
    stored(binary(10, 0, 20, 5), metric="em")
    stored({"a": [3, 4, 5], "b": [4, 2, 5]}, metric="rating")
    stored({"a": [1, 0], "b": [1]}, metric="f1")
    cli("compare", "a", "b", "-o", "page.html")
    page = visit("page.html")
    assert "better in 1 and worse in none; 1 other had to be refused." in page.inner_text(".verdict")
    assert page.locator("svg").count() == 3
    assert "1 case missing from 'b'" in page.inner_text(".facts")


def test_a_notebook_and_its_page_leave_each_other_alone(visit):
    report = stored(binary(5, 2, 3, 1)).compare("a", "b")
    notebook = f"<meta charset=utf-8><style>h2 {{ display: none }}</style><h1>Notes</h1>{report._repr_html_()}"
    Path("notebook.html").write_text(notebook, encoding="utf-8")
    page = visit("notebook.html")
    frame = page.frame_locator("iframe")
    assert frame.locator(".verdict h2").is_visible()
    assert page.evaluate("getComputedStyle(document.body).maxWidth") == "none"
    frame.get_by_label("Kind").select_option("improvement")
    assert frame.locator(".cases > li:visible").count() == 3
