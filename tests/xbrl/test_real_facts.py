"""The real panel, against the SEC's own figures."""

import gzip
import json
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from corecast.base.keys import COMPANY_YEAR
from corecast.forecasting.outcomes import with_outcomes
from corecast.sources.archive import open_archive
from corecast.xbrl.facts import read_files
from corecast.xbrl.fundamentals import fundamentals
from corecast.xbrl.statements.table import statements
from corecast.xbrl.tables import FUNDAMENTALS, STATEMENTS, XBRL_FACTS
from shared_data import DATA, needs_real_data

pytestmark = [needs_real_data, pytest.mark.xdist_group("real facts")]
APPLE, NVIDIA, TESLA, KRAFT_HEINZ, UNDER_ARMOUR, FIRST_HAWAIIAN, TRAVELERS = (
    320193,
    1045810,
    1318605,
    1637459,
    1336917,
    36377,
    86312,
)
MASTERCARD, EMERSON = 1141391, 32604


@pytest.fixture(scope="module")
def facts():
    return XBRL_FACTS.conform(read_files(open_archive(DATA / "sec/companyfacts.zip").files, date.max)[0])


@pytest.fixture(scope="module")
def built(facts):
    return fundamentals(facts)


def test_nearly_every_company_year_has_income_and_assets_and_the_rest_have_reasons(facts, built):
    rows, problems = built
    years = facts.filter(pl.col("form").is_in(["10-K", "10-KT"])).select(COMPANY_YEAR).unique()
    lacking = years.join(rows.drop_nulls(["net_income", "total_assets"]), on=COMPANY_YEAR, how="anti")
    assert lacking.height < 0.02 * years.height
    assert lacking.join(problems, on=COMPANY_YEAR, how="anti").is_empty()


@pytest.mark.parametrize(
    ("cik", "year", "line", "value"),
    [
        (APPLE, 2023, "net_income", 96_995e6),
        (APPLE, 2009, "net_income", 5_704e6),  # restated to 8,235 million in a 10-K/A
        (KRAFT_HEINZ, 2017, "net_income", 10_999e6),  # restated a year later
        (NVIDIA, 2023, "revenue", 60_922e6),
        (TRAVELERS, 2023, "revenue", 41_364e6),
        (MASTERCARD, 2021, "revenue", 18_884e6),  # not before rebates
        (MASTERCARD, 2024, "net_income", 12_874e6),
        (1413329, 2022, "revenue", 31_762e6),  # Philip Morris, less excise
        (1364742, 2021, "revenue", 19_374e6),  # BlackRock
        (1176948, 2021, "revenue", pytest.approx(4_212e6, abs=1e6)),  # Ares
        (906345, 2025, "revenue", pytest.approx(1_574e6, rel=0.01)),  # Camden's rent, with its fees
        (1295810, 2017, "revenue", pytest.approx(1_194e6, abs=1e6)),  # Sunstone Hotels
        (1404912, 2017, "revenue", pytest.approx(3_282e6, abs=1e6)),  # KKR, before it recast the year
        (63908, 2024, "depreciation", 2_097e6),  # McDonald's
        (2488, 2022, "depreciation", 4_174e6),  # AMD
        (1341439, 2024, "long_term_debt", 85_297e6),  # Oracle
        (732712, 2019, "capital_expenditure", 17_939e6),  # Verizon
        (726728, 2023, "ffo", pytest.approx(2_822e6, rel=0.01)),  # Realty Income
    ],
)
def test_published_figures(built, cik, year, line, value):
    assert built[0].filter(cik=cik, fiscal_year=year)[line].item() == value


@pytest.fixture(scope="module")
def some_facts(facts):
    return facts.filter((pl.col("cik") % 10 == 0) | pl.col("cik").is_in([APPLE, EMERSON]))


@pytest.fixture(scope="module")
def spans(some_facts):
    return STATEMENTS.conform(statements(some_facts)[0])


@pytest.mark.parametrize(
    ("cik", "end", "span", "line", "value"),
    [
        (EMERSON, "2016-09-30", "quarter", "revenue", 3_932e6),  # of a recast year
        (APPLE, "2023-09-30", "quarter", "net_income", 22_956e6),
        (APPLE, "2023-09-30", "quarter", "eps_diluted", pytest.approx(1.46, abs=0.01)),
        (APPLE, "2022-12-31", "quarter", "revenue", 117_154e6),  # of 14 weeks
        (NVIDIA, "2025-01-26", "quarter", "eps_diluted", pytest.approx(0.89, abs=0.01)),
        (NVIDIA, "2024-07-28", "ttm", "eps_diluted", pytest.approx(2.13, abs=0.01)),  # across a split
    ],
)
def test_published_quarters(spans, cik, end, span, line, value):
    assert spans.filter(cik=cik, period_end=date.fromisoformat(end), span=span)[line].item() == value


def test_statements_see_no_future_and_hold_the_fundamentals(some_facts, spans, built):
    day = date(2018, 8, 3)
    sooner = STATEMENTS.conform(statements(some_facts.filter(pl.col("filed") <= day))[0])
    assert_frame_equal(
        sooner, spans.filter(pl.col("known_at") <= day), check_row_order=False, check_exact=True
    )
    years = (spans.filter(span="year"), built[0].join(spans, on="cik", how="semi"))
    assert_frame_equal(*map(FUNDAMENTALS.conform, years), check_row_order=False, check_exact=True)


def test_a_bank_has_its_own_lines(built):
    bank = built[0].filter(cik=FIRST_HAWAIIAN, fiscal_year=2020).row(0, named=True)
    assert bank["revenue"] == bank["net_interest_income"] + bank["noninterest_income"]
    assert bank["loans"] < bank["deposits"] < bank["total_assets"]


def test_splits_and_changed_year_ends(built):
    outcomes = with_outcomes(built[0])
    nvidia = outcomes.filter(cik=NVIDIA, fiscal_year=2023).row(0, named=True)
    assert (nvidia["eps_diluted"], nvidia["next_eps"], nvidia["next_eps_up"]) == (
        11.93,
        pytest.approx(29.4),
        True,
    )
    assert outcomes.filter(cik=UNDER_ARMOUR, fiscal_year=2021)["next_net_income"].item() is None


@pytest.mark.parametrize("cik", [APPLE, NVIDIA, TESLA])
def test_inferred_periods_are_those_that_edgar_lists(facts, cik):
    recent = json.loads(gzip.decompress((DATA / f"edgar_replies/CIK{cik:010d}.json.gz").read_bytes()))[
        "filings"
    ]["recent"]
    listed = dict(zip(recent["accessionNumber"], recent["reportDate"], strict=True))
    inferred = (
        facts.filter(pl.col("accession").is_in(list(listed)), cik=cik)
        .select("accession", "report_end")
        .unique()
    )
    assert inferred.height > 10
    assert {accession: str(end) for accession, end in inferred.drop_nulls().rows()}.items() <= listed.items()
