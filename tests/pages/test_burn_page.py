import pytest

import evalsql
from evalsql import demo


def log(campaign, scores):
    for month, (dev, holdout) in enumerate(scores, start=1):
        evalsql.connect().log.checkpoint(
            campaign=campaign, logged=f"2026-0{month}-01", dev_score=dev, holdout_score=holdout, dev_se=0.01
        )


def test_campaigns_stand_side_by_side(visit, cli, tmp_path):
    campaigns = demo.build(tmp_path).report("burn")["burn"]
    cli("report", "burn", "-o", "page.html")
    page = visit("page.html")
    verdicts = page.locator(".verdict h2").all_inner_texts()
    assert sorted(verdict.split()[0] for verdict in verdicts) == ["Burned", "Healthy"]
    assert page.locator(".campaign h3").all_inner_texts() == [row["campaign"] for row in campaigns]
    assert page.get_by_role("img", name="Dev against holdout").count() == 2
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_chart_has_both_scores_of_each_checkpoint_and_names_stay_text(visit, cli):
    name = "<img src=missing.png onerror=alert(1)> & co"
    log(name, [(0.5, 0.5), (0.6, 0.58), (0.7, 0.59)])
    cli("report", "burn", "-o", "page.html")
    page = visit("page.html")
    assert page.inner_text(".verdict p").startswith(f"{name}, transfer 0.10.")
    chart = page.get_by_role("img", name="Dev against holdout")
    assert chart.locator(".mark-symbol path").count() == 6
    assert {"dev", "holdout", "2026-02-01"} <= set(chart.locator("text").all_text_contents())


@pytest.mark.parametrize(("scores", "charts"), [([(0.5, 0.5)], 0), ([(0.5, 0.5), (0.51, 0.5)], 1)])
def test_a_young_campaign(visit, cli, scores, charts):
    log("new", scores)
    cli("report", "burn", "-o", "page.html")
    page = visit("page.html")
    assert (page.inner_text(".verdict h2"), page.locator("svg").count()) == ("Too early", charts)
