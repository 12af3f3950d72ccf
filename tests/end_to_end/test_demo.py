import polars as pl
import pytest

import corecast
from homes import RESULTS, program

pytestmark = pytest.mark.xdist_group("demo")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    return corecast.open(home), program("corecast", "demo", "--home", home)


def mean_of(scores, rival, score):
    trained = scores.join(
        scores.filter(pl.col(rival) == "corecast").drop_nulls(score), on="fiscal_year", how="semi"
    )
    return dict(trained.group_by(rival).agg(pl.mean(score)).rows())


def test_every_table_fills_and_all_is_labelled_simulated(demo):
    tables, printed = demo
    assert {name for name in RESULTS if tables[name].is_empty()} == {
        "core_readings",
        "core_rejections",
        "core_overrides",
        "security_prices",
    }
    assert tables["companies"]["simulated"].all()
    assert "Warning" not in printed
    assert printed.count("SIMULATED DATA") >= 3 and "corecast ui --home" in printed
    assert f"The report: {tables.home / 'report.html'}" in printed and "corecast show SIM1 --home" in printed
    assert (tables.home / "report.html").read_text("utf-8").count('"kind":"Chart"') == 5


def test_it_ends_with_a_page_of_quarters_and_a_documents_bridge(demo):
    tables, printed = demo
    page = printed[printed.index("· SIM1 ·") :]
    assert all(words in page for words in ("Q4 FY2024", "By the filing method", "Restructuring", "Why"))
    screen = tables["latest"].filter(stale=False)
    assert (
        screen.height > 200 and screen["eps_next_12_months"].null_count() == screen["price"].null_count() == 0
    )


def test_the_planted_signal_is_found(demo):
    aucs = mean_of(demo[0]["eval_direction"].filter(target="eps_up"), "model", "auc")
    assert aucs.pop("analysts") > 0.6  # they see the future, through noise
    assert aucs.pop("random_forest") > 0.7 and aucs.pop("boosting") > 0.7
    assert aucs.pop("ou_penman") > 0.65  # The demo tags no cash, debt or cash flow, so it lacks most inputs.
    assert aucs.pop("corecast") > max(aucs.values()) + 0.03
    errors = mean_of(demo[0]["eval_levels"].filter(target="net_income"), "model", "mae")
    assert errors["corecast"] < 0.95 * errors["core_earnings"] < 0.9 * errors["random_walk"]


@pytest.mark.parametrize("target", ["net_income", "eps"])
def test_intervals_hold_what_they_claim(demo, target):
    scores = demo[0]["eval_pooling"].filter(target=target)
    assert mean_of(scores, "method", "coverage80")["corecast"] == pytest.approx(0.80, abs=0.04)
    assert mean_of(scores, "method", "coverage95")["corecast"] == pytest.approx(0.95, abs=0.03)


def test_documents_give_sections_and_segment_facts(demo):
    tables, _ = demo
    assert set(tables["filing_sections"]["item"]) >= {"1", "1A", "7", "8"}
    from_documents = tables["xbrl_facts"].filter(source="document")
    assert from_documents.height == 9 and from_documents["dimensions"].str.contains("DomesticMember").all()
