from datetime import date, timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.base.periods import fiscal_year_of
from corecast.forecasting.outcomes import with_outcomes
from corecast.xbrl.fundamentals import fundamentals
from invented import accession, annual, calendar, facts_of, features_of, filing, lines_of

EPS, SHARES = "EarningsPerShareDiluted", "WeightedAverageNumberOfDilutedSharesOutstanding"


@pytest.mark.parametrize(
    ("end", "year"),
    [
        ("2023-06-30", 2023),
        ("2024-05-31", 2023),
        ("2024-06-02", 2023),
        ("2024-06-08", 2024),
        ("2024-01-28", 2023),
    ],
)
def test_fiscal_years_run_from_june_to_may(end, year):
    assert fiscal_year_of(date.fromisoformat(end)) == year


@given(st.integers(1, 12), st.integers(0, 6))
def test_years_that_end_on_a_weekday_near_a_month_end_never_skip_or_collide(month, weekday):
    def year_end(year):
        month_end = date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1)
        return month_end + timedelta(days=(weekday - month_end.weekday() + 3) % 7 - 3)

    years = [fiscal_year_of(year_end(year)) for year in range(2010, 2022)]
    assert years == list(range(years[0], years[0] + 12))


def test_52_and_53_week_years_chain():
    periods = [("2019-12-29", "2021-01-02"), ("2021-01-03", "2022-01-01"), ("2022-01-02", "2022-12-31")]
    rows, _ = lines_of(
        *(filing(f"{2021 + n}-02-25", {period: {"NetIncomeLoss": n + 1}}) for n, period in enumerate(periods))
    )
    assert rows["fiscal_year"].to_list() == [2020, 2021, 2022]
    assert with_outcomes(rows)["next_net_income"].to_list() == [2, 3, None]


def test_dates_tell_the_years_and_quarters_of_one_filing_apart():
    periods = {calendar(year): {"NetIncomeLoss": year - 2010} for year in (2021, 2022, 2023)}
    periods["2023-10-01", "2023-12-31"] = {"NetIncomeLoss": 4, "Revenues": 9}
    rows, _ = lines_of(filing("2024-02-20", periods, fy=2023))
    assert rows.select("fiscal_year", "net_income", "net_income_prior", "revenue").rows() == [
        (2023, 13, 12, None)
    ]


def test_a_year_stays_as_first_reported():
    rows, _ = lines_of(
        annual(2022, NetIncomeLoss=40),
        annual(2022, form="10-K/A", filed="2023-08-01", NetIncomeLoss=37),
        annual(2023, {"NetIncomeLoss": 34}, NetIncomeLoss=50),
        annual(2022, form="DEF 14A", filed="2024-04-10", NetIncomeLoss=0.034),
    )
    assert rows.select("net_income", "net_income_prior", "known_at", "accession").rows() == [
        (40, None, date(2023, 2, 20), accession("2023-02-20")),
        (50, 34, date(2024, 2, 20), accession("2024-02-20")),
    ]


def test_an_amendment_fills_a_year_only_from_its_own_date():
    rows, problems = lines_of(annual(2011, form="10-K/A", filed="2012-03-15", NetIncomeLoss=7))
    assert rows.select("net_income", "known_at").rows() == [(7, date(2012, 3, 15))]
    assert "feed no forecast" in problems


def test_the_tag_is_chosen_for_each_year_and_recorded():
    tags = ["SalesRevenueNet", "RevenueFromContractWithCustomerExcludingAssessedTax", "Revenues"]
    rows, _ = lines_of(
        *(annual(2017 + n, **{tag: 55 + n}) for n, tag in enumerate(tags)), annual(2020, NetIncomeLoss=1)
    )
    assert rows["revenue"].to_list() == [55, 56, 57, None]
    assert rows["revenue_concept"].to_list() == [*(f"us-gaap:{tag}" for tag in tags), None]


def test_a_changed_year_end_breaks_the_chain():
    rows, problems = lines_of(
        annual(2020, NetIncomeLoss=20),
        filing("2021-08-30", {("2021-01-01", "2021-06-30"): {"NetIncomeLoss": 9, "Assets": 1}}, "10-KT"),
        filing(
            "2022-08-30",
            {
                ("2021-07-01", "2022-06-30"): {"NetIncomeLoss": 22},
                ("2020-07-01", "2021-06-30"): {"NetIncomeLoss": 19},
            },
        ),
    )
    assert with_outcomes(rows).select("net_income", "net_income_prior", "next_net_income").rows() == [
        (20, None, None),
        (22, 19, None),
    ]
    assert "transition or first period of 181 days" in problems


def test_a_split_changes_neither_growth_nor_drift():
    rows, _ = lines_of(
        annual(2021, {"NetIncomeLoss": 30, EPS: 3, SHARES: 10}, **{"NetIncomeLoss": 60, EPS: 6, SHARES: 10}),
        annual(
            2022, {"NetIncomeLoss": 60, EPS: 2, SHARES: 30}, **{"NetIncomeLoss": 66, EPS: 2.2, SHARES: 30}
        ),
    )
    before, after = with_outcomes(rows).to_dicts()
    assert (before["next_eps"], before["next_eps_up"], before["next_eps_up_vs_drift"]) == (
        pytest.approx(6.6),
        True,
        False,
    )
    assert after["eps_drift"] == pytest.approx((1 + 0.2) / 2)


def test_a_banks_revenue_is_not_just_its_fees():
    fees = {"RevenueFromContractWithCustomerExcludingAssessedTax": 12}
    rows, _ = lines_of(annual(2020, InterestIncomeExpenseNet=80, NoninterestIncome=20, Deposits=700, **fees))
    assert rows.select("revenue", "deposits", "current_assets", "revenue_concept").row(0) == (
        100,
        700,
        None,
        "us-gaap:InterestIncomeExpenseNet + us-gaap:NoninterestIncome",
    )


def test_net_income_leaves_out_the_minority_share():
    rows, _ = lines_of(annual(2020, ProfitLoss=50, NetIncomeLossAttributableToNoncontrollingInterest=8))
    assert rows["net_income"].item() == 42


def test_two_figures_outvote_a_misplaced_net_income_tag():
    witnesses = {
        "NetIncomeLossAttributableToNoncontrollingInterest": 8,
        "NetIncomeLossAvailableToCommonStockholdersBasic": 42,
    }
    rows, _ = lines_of(annual(2020, NetIncomeLoss=-3, ProfitLoss=50, **witnesses))
    assert rows["net_income"].item() == 42
    assert rows["net_income_concept"].item() != "us-gaap:NetIncomeLoss"


@pytest.mark.parametrize(
    ("tagged", "eps", "shares", "reason"),
    [
        ({EPS: 2, SHARES: 5e7}, 2, 5e7, ""),
        ({EPS: 2, SHARES: 50}, 2, 5e7, "share count is tagged at the wrong scale"),
        ({EPS: 2, SHARES: 5e10}, 2, 5e7, "share count is tagged at the wrong scale"),
        ({EPS: 2e6, SHARES: 5e7}, 2, 5e7, "EPS is tagged at the wrong scale"),
        ({EPS: 1.6, SHARES: 5e7, "DividendsPreferredStock": 2e7}, 1.6, 5e7, ""),
        ({EPS: 1.6, SHARES: 5e7}, 1.6, 5e7, "misses reported EPS"),
        ({EPS: 2}, 2, 5e7, "taken as income over EPS"),
        ({EPS: 2, SHARES: 3e6}, 2, None, "no share count ties"),
    ],
)
def test_a_share_count_ties_to_eps_or_is_reported(tagged, eps, shares, reason):
    rows, problems = lines_of(annual(2020, NetIncomeLoss=1e8, **tagged))
    assert rows.select("eps_diluted", "diluted_shares").row(0) == (eps, shares)
    assert reason in problems if reason else not problems


def test_what_is_not_tagged_is_null_with_a_reason():
    rows, problems = lines_of(annual(2020, Revenues=5))
    assert rows["net_income"].item() is None
    assert "no standard tag gives net income" in problems


def test_a_segment_never_passes_for_the_total():
    facts = facts_of(annual(2020, Revenues=70, NetIncomeLoss=5))
    segment = pl.when(pl.col("concept") == "us-gaap:Revenues").then(
        pl.lit("srt:ProductOrServiceAxis=kiln:BricksMember")
    )
    assert fundamentals(facts.with_columns(dimensions=segment))[0]["revenue"].item() is None


@given(st.lists(st.integers(-99, 99), min_size=2, max_size=6), st.integers(0, 99), st.data())
def test_neither_later_filings_nor_the_order_of_facts_change_a_year(incomes, seed, data):
    filings = [
        annual(2010 + n, {"NetIncomeLoss": -income}, NetIncomeLoss=income) for n, income in enumerate(incomes)
    ]
    kept = data.draw(st.integers(1, len(filings)))
    everything, _ = fundamentals(facts_of(*filings).sample(fraction=1, shuffle=True, seed=seed))
    assert everything.sort("fiscal_year").head(kept).equals(lines_of(*filings[:kept])[0])


@pytest.mark.parametrize(("discontinued", "eps"), [(0, 2), (-40, None)])
def test_continuing_eps_is_the_total_only_without_discontinued_operations(discontinued, eps):
    tags = {
        "IncomeLossFromContinuingOperationsPerDilutedShare": 2,
        "IncomeLossFromDiscontinuedOperationsNetOfTax": discontinued,
    }
    assert lines_of(annual(2020, NetIncomeLoss=100 + discontinued, **tags))[0]["eps_diluted"].item() == eps


def from_a_document(facts, year):
    return facts.with_columns(
        source=pl.when(fiscal_year=year, form="10-K").then(pl.lit("document")).otherwise("source")
    )


def test_an_amendment_never_displaces_an_original_read_from_its_document():
    facts = facts_of(
        annual(2020, NetIncomeLoss=5), annual(2020, form="10-K/A", filed="2021-09-01", NetIncomeLoss=6)
    )
    assert fundamentals(from_a_document(facts, 2020))[0].select("net_income", "form").rows() == [(5, "10-K")]


def test_a_year_from_a_document_looks_back_but_is_never_looked_at():
    def volatility(facts):
        found = features_of(facts).filter(feature="earnings_volatility")
        return found.sort("fiscal_year")["value"].to_list()

    filings = [
        annual(2018 + n, {"NetIncomeLoss": 0}, NetIncomeLoss=income) for n, income in enumerate((10, 30, 80))
    ]
    assert volatility(facts_of(*filings)) == pytest.approx([0.01, 0.02, 0.04])
    assert volatility(from_a_document(facts_of(*filings), 2019)) == pytest.approx([0.01, 0.02, 0.08])


def test_of_figures_dated_a_few_days_apart_the_nearest_counts():
    facts = facts_of(
        filing(
            "2021-02-20",
            {
                calendar(2020): {"Assets": 1000, "NetIncomeLoss": 10, "Revenues": 90},
                ("2018-12-29", "2019-12-28"): {"NetIncomeLoss": 6, "Revenues": 80},
                calendar(2019): {"NetIncomeLoss": 7},
                ("2019-01-03", "2019-12-31"): {"NetIncomeLoss": 8},
            },
        )
    )
    assert fundamentals(facts)[0].select("net_income_prior", "revenue_prior").row(0) == (7, 80)
    assert features_of(facts).filter(feature="us-gaap:NetIncomeLoss.lag")["value"].item() == 0.007
