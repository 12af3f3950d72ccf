import json
import zipfile
from collections import defaultdict

import pytest

from corecast.sources.sizes import sizes
from shared_data import DATA, needs_real_data

CONCEPTS = {
    "float": "EntityPublicFloat",
    "assets": "Assets",
    "equity": "StockholdersEquity",
    "income": "NetIncomeLoss",
    "cash_flow": "NetCashProvidedByUsedInOperatingActivities",
    "eps": "EarningsPerShareDiluted",
}
ACCOUNTS = {"assets": 5e9, "equity": 2e9, "income": 3e8, "cash_flow": 5e8}  # each suggests 6e9


def facts(*filings):
    """A companyfacts file. Each filing is a dict of values, with the day it was `filed` and its `form`."""
    concepts = defaultdict(lambda: {"units": defaultdict(list)})
    for filing in filings:
        filed = filing.get("filed", "2020-03-01")
        for name in filing.keys() & CONCEPTS.keys():
            fact = {"end": filed, "filed": filed, "form": filing.get("form", "10-K"), "val": filing[name]}
            concepts[CONCEPTS[name]]["units"]["USD/shares" if name == "eps" else "USD"].append(fact)
    return json.dumps({"facts": {"us-gaap": concepts}}).encode()


def real_sizes(cik):
    with zipfile.ZipFile(DATA / "sec/companyfacts.zip") as archive:
        return sizes(archive.read(f"CIK{cik:010d}.json"))


@pytest.mark.parametrize("slip", [1e-9, 1e-6, 1e-3, 1, 1e3, 1e6])
def test_a_slip_of_scale_is_undone(slip):
    assert sizes(facts(ACCOUNTS | {"float": 9e9 * slip})) == {2020: pytest.approx(9e9)}


def test_a_banks_assets_hide_no_slip():
    bank = {"assets": 6e8, "equity": 5e7, "income": 3e6, "cash_flow": 7e6}
    assert sizes(facts(bank | {"float": 2e10})) == {2020: pytest.approx(2e7)}


@pytest.mark.parametrize(
    "filing",
    [
        {"float": 1e7, "assets": 17e9, "equity": -4e9, "income": -6e9, "cash_flow": 1.5e9},
        {"float": 6e9, "assets": 2e8, "equity": 1.5e8, "income": -1e8, "cash_flow": -8e7},
    ],
    ids=["near bankruptcy", "a promising drug"],
)
def test_an_extreme_float_can_be_true(filing):
    assert sizes(facts(filing)) == {2020: filing["float"]}


@pytest.mark.parametrize("cover", [{}, {"float": 0}])
def test_the_accounts_size_a_company_with_earnings_per_share_and_no_subsidiary(cover):
    assert sizes(facts(ACCOUNTS | cover | {"eps": 2})) == {2020: pytest.approx(6e9)}
    assert sizes(facts(ACCOUNTS | cover)) == {}


def test_without_accounts_only_an_earlier_float_vouches_for_one():
    floats = {2018: 2e12, 2019: 2e9, 2020: 3e12}
    found = sizes(facts(*({"filed": f"{year}-03-01", "float": value} for year, value in floats.items())))
    assert found == {2019: 2e9, 2020: pytest.approx(3e9)}


def test_a_filing_after_the_cutoff_vouches_for_nothing():
    later = {name: 1000 * value for name, value in ACCOUNTS.items()} | {"filed": "2020-07-01", "form": "10-Q"}
    assert sizes(facts(ACCOUNTS | {"float": 9e12}, later)) == {2020: pytest.approx(9e9)}


@needs_real_data
@pytest.mark.parametrize(
    ("cik", "year", "millions"),
    [
        pytest.param(910606, 2012, 2753, id="REG, overstated and with no accounts"),
        pytest.param(1286681, 2023, 13537, id="DPZ, overstated and with a deficit"),
        pytest.param(712515, 2021, 37181, id="EA, in millions"),
        pytest.param(354190, 2019, 10435, id="AJG, in thousands"),
        pytest.param(1321655, 2026, 299300, id="PLTR, truly 34 times its assets"),
        pytest.param(1609253, 2021, 59, id="CRC, truly a fiftieth of its assets"),
    ],
)
def test_real_sizes(cik, year, millions):
    assert real_sizes(cik)[year] / 1e6 == pytest.approx(millions, rel=1e-3)


@needs_real_data
@pytest.mark.parametrize("cik", [100493, 1754301, 1564708, 91142], ids=["TSN", "FOXA", "NWSA", "AOS"])
def test_real_companies_with_floats_by_class_are_large(cik):
    assert 5e9 < real_sizes(cik)[2024] < 5e10
