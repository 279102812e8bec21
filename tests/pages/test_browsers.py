"""Every kind of page in Chromium and Firefox: axe-core's accessibility rules, both themes, a phone and paper."""

import os
import shutil
import socket

import pyarrow
import pytest
from axe_playwright_python.base import AXE_SCRIPT
from builders import binary, rows_of

import evalsql

PAGES = ["compare", "overview", "gate", "sweep", "leaderboard", "history", "burn"]
VIOLATIONS = """axe.run({resultTypes: ['violations']})
    .then(found => found.violations.map(each => each.id + ' ' + each.nodes[0].html))"""
BROKEN_NUMBERS = r"""[...document.querySelectorAll('td, td a')].flatMap(cell => [...cell.childNodes]).flatMap(node =>
    [...(node.data ?? '').matchAll(/\S*\d\S*/g)].filter(word => {
        const range = new Range();
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        return /^[-+(<]?\d/.test(word[0]) && range.getClientRects().length > 1;
    }).map(word => word[0]))"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    database = evalsql.connect(folder / "results.duckdb")
    good, bad = binary(30, 12, 2, 6).values()
    runs = {f"app@2026-03-0{day}": good if day < 5 else bad for day in range(1, 9)}
    columns = {"slice": ["x", "y"] * 25, "input": "a long question\n" * 20}
    for metric in ("em", "f1"):
        records = [each | {"output": f"it is {each['score']}"} for each in rows_of(runs, metric=metric, **columns)]
        database.ingest(pyarrow.Table.from_pylist(records))
    for month, scores in enumerate([(0.5, 0.5), (0.6, 0.58), (0.7, 0.59)], start=1):
        database.log.checkpoint(
            campaign="c", logged=f"2026-0{month}-01", dev_score=scores[0], holdout_score=scores[1], dev_se=0.01
        )
    first, last = "app@2026-03-01", "app@2026-03-08"
    made = {
        "compare": database.compare(first, last, metric="em", default_cost=2),
        "overview": database.compare(first, last, format="html"),
        "gate": database.gate(first, last, texts=True, format="html"),
        "sweep": database.report("sweep", baseline=last, metric="em", format="html"),
        "leaderboard": database.report("leaderboard", arms=[first, last], metrics=["em"], format="html"),
        "history": database.report("history", name="app", format="html"),
        "burn": database.report("burn"),
    }
    for name, report in made.items():
        report.save(folder / f"{name}.html")
    return folder


@pytest.fixture(scope="module")
def firefox(pages):
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("there is no firefox on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Marionette's profile turns Firefox's own requests off, and this keeps any other from leaving the machine.
    offline = {"network.dns.disabled": True}
    client = Marionette(bin=program, port=port, headless=True, prefs=offline, gecko_log=str(pages / "firefox.log"))
    client.start_session()
    yield client
    client.quit(clean=True, in_app=False)


@pytest.mark.parametrize("name", PAGES)
def test_in_chromium(visit, pages, name):
    page = visit(pages / f"{name}.html", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.evaluate(AXE_SCRIPT)
    assert page.evaluate(VIOLATIONS) == []
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 29)"
    assert page.evaluate(VIOLATIONS.replace("{", "{runOnly: ['color-contrast'], ", 1)) == []
    # The width of A4 within its margins.
    page.set_viewport_size({"width": 688, "height": 800})
    page.emulate_media(media="print")
    assert (page.evaluate(BROKEN_NUMBERS), page.evaluate("document.documentElement.scrollWidth")) == ([], 688)


@pytest.mark.parametrize("name", PAGES)
def test_in_firefox(firefox, pages, name):
    def text(selector):
        return firefox.find_element("css selector", selector).text

    firefox.navigate((pages / f"{name}.html").as_uri())
    assert firefox.execute_script(f"{AXE_SCRIPT}; return {VIOLATIONS}", sandbox=None) == []
    if name != "burn":
        before, link = text(".status"), firefox.find_element("css selector", ".verdict a")
        cases = link.text.split()[1]
        link.click()
        assert cases == ("2" if name in ("sweep", "leaderboard") else "12")
        assert text(".status").startswith(f"Showing {cases} of {cases}: ")
        firefox.go_back()
        assert text(".status") == before
    if name == "history":
        firefox.find_element("css selector", "button.listing").click()
        assert text("#listing code").startswith("evalsql run broken --metric em ")
