import pyarrow
from builders import stored


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_winner_and_the_cheapest_tie_are_marked_where_they_lie(visit, cli):
    hostile = "<img src=missing.png onerror=alert(1)>"
    right = {"base": 20, hostile: 50, "thrifty": 49, "poor": 10}
    database = stored({arm: [1] * count + [0] * (60 - count) for arm, count in right.items()})
    costs = {"arm": list(right), "cost_per_1k": [5, 900, 2, 1], "prompt": ["a", "<b>b</b>", "c", "a"]}
    costs["latency_ms"] = [40, 90, 7, 5]
    database.ingest(pyarrow.table(costs), into="arms")
    cli("report", "sweep", "base", "--judge", "<i>rubric</i>", "-o", "page.html")
    page = visit("page.html")
    assert page.inner_text(".verdict h2") == "Unconfirmed gain"
    assert page.locator(".summary .value").all_inner_texts() == ["0.3333", "0.8333", "+50.00", "30 / 0", "2"]
    chart = page.get_by_role("img", name="Score against cost")
    base, winner, cheapest = (
        centre(chart.locator(f".role-mark path[aria-label*='role: {role}']"))
        for role in ("baseline", "winner", "cheapest tie")
    )
    assert cheapest[0] < base[0] < winner[0]
    assert winner[1] < cheapest[1] < base[1]
    assert "log scale" in chart.text_content()
    assert page.locator("img, b, i").count() == 0
    assert all(text in page.inner_text("main") for text in (hostile, "<b>b</b>", "<i>rubric</i>"))
    assert page.locator("tr", has_text="p50 latency").locator("td").all_inner_texts()[1:] == ["40", "90", "7"]
    page.get_by_role("link", name="thrifty").first.click()
    assert page.get_by_role("status").inner_text() == "Showing 20 of 29: thrifty against base."
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_sweep_without_costs_or_knobs_says_what_was_not_measured(visit, cli):
    stored({"base": [1, 1, 0], "x": [1, 0, 0], "y": [0, 0, 0]})
    cli("report", "sweep", "base", "-o", "page.html")
    page = visit("page.html")
    assert "cheapest tie" not in page.get_by_role("img", name="Score against rank").text_content()
    assert "not measured" in page.inner_text(".facts")
    assert "None" not in page.inner_text("main")


def test_a_confirmed_gain_leads_with_the_confirmation_in_points():
    stored({"base": [1] * 20 + [0] * 80, "x": [1] * 70 + [0] * 30}, dataset="dev")
    database = stored({"base": [1] * 20 + [0] * 80, "x": [1] * 45 + [0] * 55}, dataset="held")
    page = database.report("sweep", baseline="base", confirm="held").render("html")
    top = page[page.index("<h2>Confirmed gain") :]
    assert top.index("+25.00 points") < top.index("+50.00 points") < top.index(">+25.00<") < top.index(">+50.00<")
