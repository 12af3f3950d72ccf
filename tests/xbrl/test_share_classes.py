"""EPS and share counts that a filing tags only by class of shares."""

from datetime import date

import polars as pl
import pytest

from corecast.filings.reader import read_facts
from corecast.xbrl.fundamentals import fundamentals
from corecast.xbrl.panel import without_document_lines
from corecast.xbrl.statements.share_classes import as_listed_class
from corecast.xbrl.tables import XBRL_FACTS
from invented import annual, facts_of
from shared_data import DATA, needs_real_data

EPS, BASIC = "EarningsPerShareDiluted", "WeightedAverageNumberOfSharesOutstandingBasic"
DILUTED = "WeightedAverageNumberOfDilutedSharesOutstanding"


def year_of(classes, **totals):
    """The row of a 10-K whose document gives each class's EPS and diluted count, or None for either."""
    parts = [
        facts_of(annual(2023, **{tag: value}))
        .filter(concept=f"us-gaap:{tag}")
        .with_columns(
            source=pl.lit("document"), dimensions=pl.lit(f"us-gaap:StatementClassOfStockAxis=co:{name}")
        )
        for name, values in classes.items()
        for tag, value in zip((EPS, DILUTED), values, strict=True)
        if value is not None
    ]
    plain = facts_of(annual(2023, **{"NetIncomeLoss": 1200} | totals))
    rows = fundamentals(pl.concat([plain, *parts]))[0]
    assert without_document_lines(rows).equals(fundamentals(plain)[0])
    return rows.select("eps_diluted", "diluted_shares").row(0)


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        pytest.param({"A": (2.4, 400), "B": (2.4, 100)}, (2.4, 500), id="classes that earn alike add up"),
        pytest.param(
            {"A": (2.4, 501), "B": (2.4, 100)}, (2.4, 501), id="one holds the other as if converted"
        ),
        pytest.param({"A": (2.4, 401), "B": (9.6, 25)}, (2.4, 501), id="a share of B is four of A"),
        pytest.param({"A": (3600, 1 / 3), "B": (2.4, 500)}, (2.4, 500), id="each count is the whole company"),
        pytest.param({"A": (2.4, 501), "B": (None, 900)}, (2.4, 501), id="a class that only votes"),
        pytest.param({"A": (2.4, 300), "B": (2.4, None)}, (2.4, 500), id="a count is missing"),
        pytest.param({"A": (2.4, None), "B": (2.4, None)}, (2.4, 500), id="no counts"),
        pytest.param({"A": (2.4, None), "B": (9.6, None)}, (None, None), id="no telling which is listed"),
        pytest.param(
            {"A": (0.01, 100_000), "B": (0.01, 30_000)}, (0.01, None), id="a cent fits either count"
        ),
    ],
)
def test_the_count_is_the_whole_company_in_listed_shares(classes, expected):
    assert year_of(classes) == expected


def test_a_loss_is_shared_like_a_profit():
    assert year_of({"A": (-2.4, 401), "B": (-9.6, 25)}, NetIncomeLoss=-1200) == (-2.4, 501)


def test_a_tagged_total_stands():
    assert year_of({"A": (2.5, 400), "B": (2.0, 100)}, **{EPS: 2.4, DILUTED: 500}) == (2.4, 500)


@needs_real_data
@pytest.mark.parametrize(
    ("path", "start", "eps", "millions"),
    [
        ("recent_filings/1403161-2022-09-30.htm.gz", date(2021, 10, 1), 7.00, 2136),
        ("recent_filings/1403161-2023-06-30.htm.gz", date(2022, 10, 1), 6.02, 2092),
        ("filings/1403161-2024-09-30.htm.gz", date(2023, 10, 1), 9.73, 2029),
        ("filings/1403161-2025-09-30.htm.gz", date(2024, 10, 1), 10.20, 1966),
    ],
)
def test_visa_has_the_figures_of_class_a(path, start, eps, millions):
    facts = read_facts(DATA / path).with_columns(cik=1403161, accession=pl.lit("one"))
    found = as_listed_class(facts.select(name for name in XBRL_FACTS.columns if name in facts))
    year = found.filter(period_start=start).filter(pl.col("period_end") == pl.col("period_end").max())
    values = dict(year.select(pl.col("concept").str.strip_prefix("us-gaap:"), "value").rows())
    assert (values[EPS], values[DILUTED]) == (eps, millions * 1e6)
    assert 0.97 < values[BASIC] / values[DILUTED] < 1
