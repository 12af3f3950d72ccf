"""A company's page, the changes and a run's summary, as the terminal prints them."""

import re

import pytest
from rich.console import Console

from corecast.report.company import read_companies
from corecast.report.outlook import forecast_section
from corecast.screen.latest import read_latest
from corecast_app.summary import print_summary
from homes import command

pytestmark = pytest.mark.xdist_group("report")


def printed(warehouse, *arguments, **options):
    """What a command prints, on one line with single spaces."""
    return " ".join(command(*arguments, "--home", warehouse.home, COLUMNS=120, **options).split())


def test_a_page_gives_results_valuation_forecasts_and_their_record_in_the_prices_shares(filled):
    page = printed(filled, "show", "kiln")
    for words in (
        "Net income $140m EPS $35.00",
        "Price $700.00 on 30 Jun 2018",
        "P/E 20.0 reported EPS of $35.00",
        "Forward P/E 15.9 forecast EPS of $44.00",
        "Next quarter, to Jun 2018 Net income, $m 44 41 to 47 24 90% EPS, $ 11.00 10.25 to 11.75 6.00 90%",
        "Why - Kilns sold well in 2018.",
        "Reported EPS 6.00 7.00 8.00 9.00 11.00",
        "Cash conversion 150% 150%",
        "Q1 FY2018, the quarter ended 31 Mar 2018",
        "A fire in Q1 +7.9 A charge of 10.0, taxed at 21.0%: the statutory rate.",
        "Core EPS, in dollars 31.98 127.90 in the report's own shares",
        "Restructuring: a charge in 5 of the last 5 years, $39.5m in all.",
        "EPS was inside the 80% range in 0 of the last 4 quarters. The last 4 outcomes were all above it.",
        "Q1 FY2018 9.00 8.25 to 9.75 11.00 above",
        "Peers: Building materials",
        "https://www.sec.gov/Archives/0000000001-17-000004-index.htm",
    ):
        assert words in page
    assert not re.search(r"[a-z]_[a-z]", page) and "Pooled" not in page


def test_a_narrow_terminal_drops_the_earliest_periods_and_cuts_no_figure(filled):
    page = command("show", "kiln", "--home", filled.home, COLUMNS=60)
    assert re.search(r"Reported EPS +8.00 +9.00 +11.00", page)
    assert max(len(line) for line in page.splitlines() if "http" not in line) <= 60


def test_show_takes_several_tickers_ciks_and_names(filled):
    page = printed(filled, "show", "ba ba", "BA", "0000000001", "kiln works")
    assert re.findall(r"· CIK (\d+)", page) == ["6", "5", "1"]
    assert "fits 146 companies: Works 3 Inc. (DEAD)" in printed(filled, "show", "works", fails=True)


def test_a_company_with_no_ticker_goes_by_that_of_its_document_or_prices_if_it_is_free(copy, change):
    change(
        """UPDATE companies SET ticker = NULL WHERE cik IN (7, 8, 9, 10);
        UPDATE prices SET security = CASE cik WHEN 8 THEN 'ge' WHEN 9 THEN 'BA' WHEN 10 THEN '14593' END;
        INSERT INTO documents (cik, accession, period_end, cover_ticker) VALUES
        (7, 'a', '2016-12-31', 'OLD'), (7, 'b', '2017-12-31', 'KO')"""
    )
    assert re.findall(r"· CIK (\d+)", printed(copy, "show", "ko", "GE", "BA")) == ["7", "8", "5"]
    assert read_latest(copy, [7, 8, 9, 10])["ticker"].to_list() == ["KO", "GE", None, None]


def test_net_interest_income_shows_only_for_a_lender(copy, change):
    change("UPDATE fundamentals SET net_interest_income = revenue * if(cik = 8, 0.7, -0.01)")
    assert ["Net interest income" in printed(copy, "show", cik) for cik in (7, 8)] == [False, True]


def test_a_year_keeps_its_meaning_under_the_companys_own_name(filled):
    assert "FY2018, the year ended 31 Jan 2018 The company calls this FY2018" in printed(
        filled, "show", 5, "--year", 2017
    )
    assert "31 Jan 2018: give --year 2017" in printed(filled, "show", 5, "--year", 2018, fails=True)
    page = printed(filled, "show", "kiln", "--year", 2017, "--method", "Filing")
    assert re.findall(r"By the (\w+) method", page) == ["filing"]
    assert "Forecast, made on 20 Feb 2018 from FY2017" in page and "Next 12 months" not in page


def test_the_chart_breaks_across_missing_years(filled):
    (company,) = read_companies(filled, [5])
    _, chart = forecast_section(company, company.periods[-1]).blocks
    assert [point["run"] for point in chart.datasets["rows"]] == [0, 1, 1]


def test_what_is_missing_says_why(copy, change):
    change(
        """UPDATE fundamentals SET known_at = NULL WHERE cik = 7;
        DELETE FROM prices WHERE cik = 7;
        UPDATE prices SET ret = NULL, market_value = NULL WHERE cik = 8;
        UPDATE core_adjustments SET tax_effect = 0, tax_rate = 0, tax_reason = 'is itself tax' WHERE cik = 7;
        INSERT INTO problems (asset, cik, fiscal_year, accession, reason) VALUES
        ('forecasts', 8, 2017, '0000000008-17-000004', 'too few companies to train on'),
        ('forecasts', 9, 2017, '0000000009-17-000004', 'it has no assets'),
        ('fundamentals', 9, 2017, NULL, 'eps_diluted and net_income are corrected'),
        ('xbrl_facts', 4, NULL, NULL, 'it files 20-Fs')"""
    )
    page = printed(copy, "show", 7, 8, 9, 4, "dead")
    for words in (
        "the day on which it was filed is unknown",
        "There is no price near its last report",
        "A tax charge of 10.0.",
        "nothing shows that the two are for the same shares",
        "There is none from FY2017: too few companies to train on.",
        "There is none from FY2017: it has no assets.",
        "Note: diluted EPS and net income are corrected.",
        "Note: it files 20-Fs.",
        "Stale. A later 10-K was due by 14 Apr 2016",
    ):
        assert words in page


def test_the_pool_stands_beside_the_forecast_only_with_analysts(copy, change):
    change(
        """INSERT INTO pooled_forecasts BY NAME
        SELECT 1 AS cik, '0000000001-17-000004' AS accession, 'eps' AS target,
        'corecast' AS method, DATE '2018-02-20' AS known_at, DATE '2018-12-31' AS target_period_end,
        160 AS estimate, 120 AS lo80, 200 AS hi80"""
    )
    assert "Pooled" not in printed(copy, "show", 1)
    change("UPDATE direction_predictions SET model = 'analysts' WHERE model = 'drift'")
    assert "Dec 2018 was $40.00, with an 80% range of $30.00 to $50.00." in printed(copy, "show", 1)


def test_changes_give_the_surprise_the_revision_and_new_items(filled):
    found = printed(filled, "changes", "--since", "2018-05-01")
    assert found.startswith("Reports filed since 1 May 2018: 1 ")
    assert (
        "KILN Q1 FY2018 420 11.00 +2.00 44.00 Kiln Works Inc. 1 May 2018 +31.2% vs 9.00 above range" in found
    )
    assert "was 36.00" in found
    assert "A fire in Q1: a charge of $7.9m" in found
    both = printed(filled, "changes", "kiln", "--since", "2018-01-01")
    assert "2018: 2 " in both and "Restructuring of 2017: a charge of $7.9m for the year" in both
    assert "newest filing is from 1 May 2018" in printed(filled, "changes", "--since", "2018-05-02")
    assert "Give a day such as" in printed(filled, "changes", "--since", "May", fails=True)


@pytest.mark.parametrize("times", [1, 3])
def test_a_10k_repeats_no_item_of_its_10qs_even_if_it_has_shrunk(copy, change, times):
    change(
        f"""UPDATE core_items SET category = 'restructuring', amount = amount * {times}
        WHERE accession = '0000000001-17-000002'"""
    )
    assert "Restructuring of" not in printed(copy, "changes", "kiln", "--since", "2018-01-01")


def test_a_run_ends_with_the_named_companies_first(filled):
    console = Console(record=True, width=100)
    print_summary(console, filled, [1, 3], just_named=[1, 999])
    summary, page = " ".join(console.export_text().split()).split("KILN · ")
    assert summary.startswith("Your companies") and summary.index(
        "KILN 900 35.00 20.0 44.00"
    ) < summary.index("AUC")
    assert summary.count("Dec 2014 (stale)") == summary.count("stale") == 1
    assert "A fire in Q1" in page and "Kilns sold well" in page and "Peers" not in page


@pytest.mark.parametrize(("today", "is_stale"), [("2018-08-20", False), ("2018-08-21", True)])
def test_a_page_warns_once_the_next_10q_is_overdue_by_the_homes_today(copy, today, is_stale):
    (copy.home / "corecast.toml").write_text(f"as_of = {today}")
    page = printed(copy, "show", "kiln")
    assert ("Stale. A later 10-Q was due by 20 Aug 2018" in page) == ("`corecast run` f" in page) == is_stale


def test_a_page_says_what_its_valuation_counts_and_what_peers_need(copy, change):
    change(
        """UPDATE companies SET sic = 4911 WHERE cik = 1; UPDATE statements SET equity = 7e8;
        UPDATE forecasts SET target_period_end = '2018-06-30'"""
    )
    page = printed(copy, "show", "kiln")
    for words in (
        "Market value $2.80bn on 4.0m shares, the average of Q1 FY2018",
        "Forward P/E – forecast EPS of $44.00 Price/book 4.0",
        "Return on equity 20.0%",
        "Dividend yield –",
        "had ended by the price's date",
        "Peers need `--panel`",
    ):
        assert words in page
