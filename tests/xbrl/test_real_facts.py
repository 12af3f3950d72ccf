"""The real panel, against the SEC's own figures."""

import gzip
import json
from datetime import date

import polars as pl
import pytest

from corecast.base.keys import COMPANY_YEAR
from corecast.forecasting.outcomes import with_outcomes
from corecast.sources.archive import open_archive
from corecast.xbrl.facts import read_files
from corecast.xbrl.fundamentals import fundamentals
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


@pytest.fixture(scope="module")
def facts():
    return read_files(open_archive(DATA / "sec/companyfacts.zip").files, date.max)[0]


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
    ],
)
def test_published_figures(built, cik, year, line, value):
    assert built[0].filter(cik=cik, fiscal_year=year)[line].item() == value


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
