"""The commands that stand in for the cases that a page does not hold."""

import json
import shlex

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from builders import stored

# Arm N fails its first N cases.
ARMS = {f"arm{wrong}": [0] * wrong + [1] * (30 - wrong) for wrong in range(9)}


def first_ids(count):
    return [f"c{number:06}" for number in range(count)]


def listed(page, cli, button):
    """The ids that come from the command which this button shows."""
    button.click()
    command = page.get_by_role("dialog").locator("code").inner_text()
    page.keyboard.press("Escape")
    return sorted(row["case_id"] for row in json.loads(cli(*shlex.split(command)[1:], "--format", "json").stdout))


def test_each_arm_of_a_sweep_leads_to_its_cases(visit, cli):
    stored(ARMS)
    cli("report", "sweep", "arm2", "-o", "page.html")
    page = visit("page.html")
    page.get_by_role("link", name="arm5").click()
    assert page.get_by_role("status").inner_text() == "Showing 3 of 3: arm5 against arm2."
    assert listed(page, cli, page.get_by_role("button", name="arm8")) == first_ids(8)[2:]
    assert listed(page, cli, page.get_by_role("button", name="5", exact=True)) == first_ids(7)[2:]
    page.get_by_role("button", name="arm8").click()
    page.evaluate(AXE_SCRIPT)
    assert page.evaluate("axe.run().then(found => found.violations.map(each => each.id))") == []


def test_a_page_with_no_cases_still_leads_to_them(visit, cli):
    stored(ARMS)
    cli("report", "sweep", "arm2", "--review-rows", 0, "-o", "page.html")
    page = visit("page.html")
    assert listed(page, cli, page.locator(".verdict button")) == first_ids(2)


def test_each_arm_and_dataset_of_a_leaderboard_leads_to_its_cases(visit, cli):
    stored(ARMS, dataset="x")
    stored({arm: scores[::-1] for arm, scores in ARMS.items()}, dataset="y")
    cli("report", "leaderboard", "-o", "page.html")
    page = visit("page.html")
    arm, on_x, on_y = page.locator("tr", has_text="arm8").first.get_by_role("button").all()
    assert (listed(page, cli, on_x), listed(page, cli, on_y)) == (first_ids(8), first_ids(30)[22:])
    cli(*shlex.split(arm.get_attribute("title"))[1:])
    assert "holds all 16 cases" in visit("cases.html").inner_text("#cases")


@pytest.mark.parametrize("metric", ["em", "zork"])
def test_each_event_and_metric_of_a_history_leads_to_its_cases(visit, cli, metric):
    runs = {f"app@2026-03-0{day}": [int(day < 5)] * 12 + [1] * 18 for day in range(1, 9)}
    stored(runs, metric=metric)
    cli("report", "history", "app", "--review-rows", 0, "-o", "page.html")
    page = visit("page.html")
    # With no direction, no case got worse, so `pairs` lists them all.
    assert listed(page, cli, page.locator(".verdict button")) == first_ids(12 if metric == "em" else 30)
    assert listed(page, cli, page.get_by_role("button", name=metric).first) == first_ids(12)
