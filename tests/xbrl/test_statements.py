"""Quarters and trailing years, from invented reports."""

from datetime import date, timedelta
from itertools import accumulate

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from corecast.xbrl.fundamentals import fundamentals
from corecast.xbrl.statements.table import statements
from corecast.xbrl.tables import FUNDAMENTALS, STATEMENTS
from invented import accession, facts_of, filing

INCOME, EPS, SHARES = (
    "NetIncomeLoss",
    "EarningsPerShareDiluted",
    "WeightedAverageNumberOfDilutedSharesOutstanding",
)
ENDS = ("03-31", "06-30", "09-30", "12-31")


def report(year, quarter, now, before=None, form=None, late=0, own_quarter=None):
    """A calendar company's report of its year to date."""
    end = date.fromisoformat(f"{year}-{ENDS[quarter - 1]}")
    periods = {(f"{year}-01-01", str(end)): {"Assets": 1000} | now}
    periods[f"{year - 1}-01-01", f"{year - 1}-{ENDS[quarter - 1]}"] = before or {}
    if own_quarter:
        periods[f"{year}-{3 * quarter - 2:02d}-01", str(end)] = own_quarter
    filed = str(end + timedelta(days=40 + late))
    return filing(filed, periods, form or ("10-K" if quarter == 4 else "10-Q"))


def company(quarters, tag=INCOME):
    """The reports of a company with these quarterly figures, from 2020."""
    years = [list(accumulate(quarters[first : first + 4])) for first in range(0, len(quarters), 4)]
    return [
        report(2020 + year, number + 1, {tag: total}, year and {tag: years[year - 1][number]})
        for year, totals in enumerate(years)
        for number, total in enumerate(totals)
    ]


def read(*filings):
    rows, _, problems = statements(facts_of(*filings))
    return rows.sort("period_end"), " | ".join(problems["reason"])


def column(rows, span, name="net_income"):
    return rows.filter(span=span)[name].to_list()


def test_quarters_and_trailing_years_are_traced_to_both_filings():
    rows, _ = read(*company([10, 20, 30, 40, 15, 27]))
    assert column(rows, "quarter") == [10, 20, 30, 40, 15, 27]
    assert column(rows, "quarter", "net_income_prior") == [None] * 4 + [10, 20]
    assert column(rows, "ttm") == [None, None, None, 100, 105, 112]
    last = rows.filter(period_end=date(2021, 6, 30)).sort("span")
    assert last.select("period_start", "known_at", "derived", "earlier_accession", "total_assets").rows() == [
        (date(2021, 4, 1), date(2021, 8, 9), "net_income", accession("2021-05-10"), 1000),
        (date(2020, 7, 1), date(2021, 8, 9), "net_income", accession("2021-02-09"), 1000),
    ]


@pytest.mark.parametrize(
    ("start", "ends", "year"),
    [
        ("2020-01-01", ["2020-03-31", "2020-06-30", "2020-09-30", "2020-12-31"], 2020),
        ("2020-07-01", ["2020-09-30", "2020-12-31", "2021-03-31", "2021-06-30"], 2021),
        ("2020-06-01", ["2020-08-31", "2020-11-30", "2021-02-28", "2021-05-31"], 2020),
        (
            "2022-08-29",
            ["2022-11-20", "2023-02-12", "2023-05-07", "2023-09-03"],
            2023,
        ),  # 12, 12, 12, 17 weeks
        ("2020-02-02", ["2020-05-23", "2020-08-15", "2020-11-07", "2021-01-30"], 2020),  # 16, 12, 12, 12
    ],
)
def test_a_quarter_belongs_to_the_year_of_its_10k(start, ends, year):
    rows, _ = read(
        *(
            filing(
                str(date.fromisoformat(end) + timedelta(30)),
                {(start, end): {INCOME: n * n}},
                "10-K" if n == 4 else "10-Q",
            )
            for n, end in enumerate(ends, 1)
        )
    )
    assert rows.filter(span="quarter").select("fiscal_year", "fiscal_quarter", "net_income").rows() == [
        (year, number, 2 * number - 1) for number in (1, 2, 3, 4)
    ]


def test_a_missing_10q_leaves_a_null_with_its_reason():
    first, _, third, fourth = company([10, 20, 30, 40])
    rows, problems = read(first, third, fourth)
    assert column(rows, "quarter") == [10, None, 40]
    assert "null for the quarter, as no filing reports the quarter before: net_income" in problems


def sales(revenue):
    return {"Revenues": revenue, INCOME: 8}


@pytest.mark.parametrize(("tagged", "revenue"), [({}, None), ({"own_quarter": {"Revenues": 95}}, 95)])
def test_a_recast_year_is_not_set_against_nine_unrecast_months(tagged, revenue):
    rows, problems = read(
        report(2019, 3, sales(420)),
        report(2019, 4, sales(560)),
        report(2020, 3, sales(450), sales(420)),
        report(2020, 4, sales(460), sales(430), **tagged),
    )
    assert (column(rows, "quarter", "revenue")[-1], column(rows, "quarter")[-1]) == (revenue, 0)
    assert ("recast since the quarter before: revenue" in problems) == (revenue is None)


def test_two_reports_that_share_a_new_basis_are_differenced():
    rows, _ = read(
        report(2019, 3, sales(420)),
        report(2019, 4, sales(560)),
        report(2020, 3, sales(345), sales(322)),
        report(2020, 4, sales(460), sales(430)),
    )
    assert column(rows, "quarter", "revenue")[-1] == 115
    assert column(rows, "ttm", "revenue")[-2] is None  # The 10-K of 2019 has the business that was sold.


def test_a_change_of_accounting_leaves_the_four_quarters_as_filed():
    rows, _ = read(*company([10, 20, 30, 40]), report(2021, 1, {INCOME: 15}, {INCOME: 18}))
    assert column(rows, "ttm")[-1] == 20 + 30 + 40 + 15


def test_a_quarter_is_not_the_difference_of_two_concepts():
    nine = report(2020, 3, {INCOME: 5, "Depreciation": 30})
    rows, problems = read(nine, report(2020, 4, {INCOME: 8, "DepreciationAndAmortization": 100}))
    assert column(rows, "quarter", "depreciation")[-1] is None
    assert "other concepts gave the quarter before: depreciation" in problems


def test_a_renamed_line_is_still_one_line():
    rows, _ = read(
        report(2019, 4, {INCOME: 1, "SalesRevenueNet": 400}),
        report(2020, 3, {INCOME: 1, "SalesRevenueNet": 330}),
        report(2020, 4, sales(450), sales(400)),
    )
    assert column(rows, "quarter", "revenue")[-1] == 120


@pytest.mark.parametrize(("tagged", "tax"), [(-3, 20), (80, 20), (21, 21)])
def test_a_10k_may_tag_an_odd_item_or_its_year_as_the_fourth_quarter(tagged, tax):
    def taxes(amount):
        return {INCOME: 5, "IncomeTaxExpenseBenefit": amount}

    rows, _ = read(report(2020, 3, taxes(60)), report(2020, 4, taxes(80), own_quarter=taxes(tagged)))
    assert column(rows, "quarter", "income_tax")[-1] == tax


def test_one_stream_does_not_pass_for_a_fourth_quarter():
    rows, _ = read(report(2020, 4, sales(6500), own_quarter={"Revenues": 54}))
    assert column(rows, "quarter", "revenue") == [None]


def test_an_implied_line_follows_its_own_rows_figures():
    rows, _ = read(
        report(2020, 1, sales(100) | {"CostOfRevenue": 60}),
        report(2020, 2, sales(230) | {"CostOfRevenue": 130}, own_quarter=sales(120)),
    )
    quarter = rows.filter(span="quarter").tail(1)
    assert quarter.select("revenue", "cost_of_revenue", "gross_profit").row(0) == (120, 70, 50)


def test_a_trailing_year_does_not_mix_a_shell_with_the_business_that_it_became():
    shell = report(2020, 1, {INCOME: -1})
    rows, _ = read(shell, report(2020, 4, sales(900)), report(2021, 1, sales(250), sales(210)))
    assert column(rows, "ttm")[-1] is None


def test_a_negative_quarter_of_sales_is_refused():
    rows, problems = read(report(2020, 3, sales(450)), report(2020, 4, sales(430)))
    assert column(rows, "quarter", "revenue")[-1] is None and "it would be negative: revenue" in problems


def test_a_restatement_serves_later_quarters_and_rewrites_none():
    *interim, annual = company([10, 20, 30, 40])
    rows, _ = read(*interim, report(2020, 3, {INCOME: 55}, form="10-Q/A", late=30), annual)
    assert column(rows, "quarter") == [10, 20, 30, 45]


def test_a_changed_year_end_gives_its_quarter_and_no_trailing_year_after():
    transition = {("2021-01-01", "2021-03-31"): {INCOME: 15}, ("2020-01-01", "2020-03-31"): {INCOME: 10}}
    first = {("2021-04-01", "2021-06-30"): {INCOME: 27}, ("2020-04-01", "2020-06-30"): {INCOME: 20}}
    rows, problems = read(
        *company([10, 20, 30, 40]),
        filing("2021-06-01", transition, "10-KT"),
        filing("2021-08-01", first, "10-Q"),
    )
    assert column(rows, "quarter")[-2:] == [15, 27] and column(rows, "ttm")[-2:] == [105, None]
    assert column(rows, "year") == [100] and "no filing reports the year before" in problems


@pytest.mark.parametrize("factor", [4, 1.5, 0.1])
@pytest.mark.parametrize("split_before", range(5, 12))
def test_eps_and_shares_survive_a_split(factor, split_before):
    def per_share(number, quarters):
        shares = 5e6 * (factor if number >= split_before else 1)
        return {INCOME: 6e6 * quarters, SHARES: shares, EPS: round(6e6 * quarters / shares, 2)}

    rows, _ = read(
        *(
            report(2020 + n // 4, n % 4 + 1, per_share(n, n % 4 + 1), per_share(n, n % 4 + 1))
            for n in range(12)
        )
    )
    shares = [5e6 * (factor if number >= split_before else 1) for number in range(4, 12)]
    for span, income in (("quarter", 6e6), ("ttm", 24e6)):
        assert column(rows, span, "diluted_shares")[4:] == pytest.approx(shares)
        assert column(rows, span, "eps_diluted")[4:] == pytest.approx([income / each for each in shares])


def test_a_split_that_no_comparative_shows_gives_no_eps():
    nine, year = {INCOME: 30e6, SHARES: 1e7, EPS: 3}, {INCOME: 40e6, SHARES: 2e7, EPS: 2}
    rows, problems = read(report(2020, 3, nine), report(2020, 4, year))
    assert column(rows, "quarter", "eps_diluted")[-1] is None and "may have split" in problems


def test_a_10q_with_no_standard_figures_is_reported():
    rows, problems = read(filing("2020-05-01", {("2020-01-01", "2020-03-31"): {"Other": 1}}, "10-Q"))
    assert rows.is_empty() and "no standard tag gives net income" in problems


def test_a_report_that_only_a_document_gives_is_marked():
    facts = facts_of(*company([10, 20, 30, 40]))
    from_document = pl.when(pl.col("report_end") == date(2020, 9, 30)).then(pl.lit("document"))
    rows = statements(facts.with_columns(source=from_document.otherwise("source")))[0].sort("period_end")
    assert rows.filter(span="quarter").select("net_income", "source", "from_document").rows()[2:] == [
        (30, "document", None),
        (40, "companyfacts", "net_income"),
    ]


def test_no_facts_give_no_rows():
    assert all(frame.is_empty() for frame in statements(facts_of(*company([1])).clear()))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(-99, 99), min_size=5, max_size=10), st.data())
def test_quarters_add_up_and_no_later_filing_moves_them(quarters, data):
    filings = company(quarters)
    facts = facts_of(*filings).sample(fraction=1, shuffle=True, seed=0)
    rows = STATEMENTS.conform(statements(facts)[0]).sort("period_end", "span")
    assert column(rows, "quarter") == quarters
    assert column(rows, "ttm")[3:] == [sum(quarters[n - 4 : n]) for n in range(4, len(quarters) + 1)]
    years = FUNDAMENTALS.conform(fundamentals(facts)[0])
    assert_frame_equal(FUNDAMENTALS.conform(rows.filter(span="year")), years, check_row_order=False)
    sooner = STATEMENTS.conform(read(*filings[: data.draw(st.integers(1, len(filings)))])[0])
    assert_frame_equal(sooner.sort("period_end", "span"), rows.head(sooner.height), check_exact=True)
