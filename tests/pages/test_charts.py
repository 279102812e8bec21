"""A query's own chart, and `run` as a page."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from builders import binary, stored

BARS = {"mark": "bar", "encoding": {"y": {"field": "label"}, "x": {"field": "size", "type": "quantitative"}}}


@pytest.fixture
def charted(empty_folder):
    """Stores a case for each label, and writes the query `sizes` with this chart."""

    def write(chart, labels=("x", "y")):
        stored({"a": [1] * len(labels)}, output=list(labels))
        Path("queries").mkdir()
        Path("queries/sizes.sql").write_text(
            "select output as label, 1.5 as size, date '2026-01-02' as day from results"
        )
        Path("queries/sizes.vl.json").write_text(chart if isinstance(chart, str) else json.dumps(chart))

    return write


def drawn(svg):
    """The texts, and the number of bars."""
    nodes = list(ElementTree.fromstring(svg).iter())
    texts = [node.text.replace("\u200b", "") for node in nodes if node.tag.endswith("text")]
    return texts, sum(node.get("aria-roledescription") == "bar" for node in nodes)


def test_a_chart_beside_a_query_shows_in_its_page(visit, cli, charted):
    charted(BARS)
    cli("run", "sizes", "-o", "page.html")
    page = visit("page.html")
    assert page.locator("svg [aria-roledescription=bar]").count() == 2
    assert page.locator("tbody tr").first.locator("td").all_inner_texts() == ["x", "1.5", "2026-01-02"]
    assert "as label" in page.locator(".statement").text_content()


def test_any_text_makes_a_sound_svg_with_a_bar_of_its_own(process, charted):
    alike = ["a" * 80 + middle + "z" * 80 for middle in "12"]
    charted(BARS, ["<script>&", "\x01\x1b", "\ufffe", "constructor", "__proto__", "x" + "😀" * 99, *alike])
    process("run", "sizes", "-o", "chart.svg")
    texts, bars = drawn(Path("chart.svg").read_text(encoding="utf-8"))
    assert {"<script>&", r"\x01\x1b", r"\ufffe", "constructor", "__proto__"} <= set(texts)
    assert bars == len({text for text in texts if not text[0].isdigit()} - {"label", "size"}) == 8


@pytest.mark.parametrize(
    ("chart", "message"),
    [
        ('{"mark": "bar",}', "not valid JSON"),
        ("[]", "one Vega-Lite object"),
        (BARS | {"mark": "barr"}, "cannot draw"),
        (BARS | {"encoding": {"y": {"field": "lable"}}}, "Did you mean 'label'"),
        (BARS | {"transform": [{"calculate": "datum.none.deeper", "as": "x"}]}, "drew nothing"),
        (BARS | {"data": {"url": "secret.json"}}, 'Remove "url"'),
        ({"layer": [{"mark": "image", "encoding": {"url": {"field": "label"}}}]}, 'Remove "url"'),
        ({"mark": "point", "encoding": {"href": {"field": "label"}}}, 'Remove "href"'),
    ],
)
def test_a_faulty_chart_is_named(cli, charted, chart, message):
    charted(chart)
    error = cli("run", "sizes", "-o", "chart.svg", status=2).stderr
    assert "sizes.vl.json" in error
    assert message in error
    assert not Path("chart.svg").exists()


def test_too_many_rows_are_neither_drawn_nor_passed_over(cli, charted):
    charted(BARS)
    Path("queries/sizes.sql").write_text("select range as label, 1 as size from range(6000)")
    assert "at most 5,000 rows" in cli("run", "sizes", "--format", "svg", status=2).stderr
    page = cli("run", "sizes", "--format", "html").stdout
    for words in ("too many rows to chart", "holds 1,000 of the 6,000 rows", "evalsql run sizes -o sizes.csv"):
        assert words in page


def test_a_query_without_a_chart_says_where_one_goes(cli):
    stored(binary(1, 1, 1, 1))
    assert "summary.vl.json" in cli("run", "summary", "-o", "chart.svg", status=2).stderr
    assert "NAME.vl.json" in cli("sql", "select 1", "-o", "chart.svg", status=2).stderr
    assert "<dd>&lt;b&gt;</dd>" in cli("sql", "select '<b>' as text", "--format", "html").stdout


def test_a_check_keeps_its_status_as_a_page(cli):
    stored(binary(5, 2, 3, 1))
    assert "<h2>Fail</h2>" in cli("run", "gate", "a", "b", "--max-regressions", 0, "--format", "html", status=1).stdout


def test_a_built_in_chart_says_how_many_slices_it_left_out(cli):
    stored(binary(0, 20, 20, 0), slice=[f"s{number}" for number in range(40)])
    texts, _ = drawn(cli("run", "discordance", "a", "b", "--format", "svg").stdout)
    assert any("the first 30 of 40 slices" in text for text in texts)
