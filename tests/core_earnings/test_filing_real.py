"""The `filing` method on real 10-Ks whose largest item companyfacts cannot see."""

import pytest

from corecast import read_filing
from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.filing.method import find_items
from corecast.core_earnings.findings import Reported
from shared_data import DATA, needs_real_data

pytestmark = needs_real_data


@pytest.mark.parametrize(
    ("name", "category", "least", "most", "core_eps", "tolerance"),
    [
        ("21344-2024-12-31", "contingent_consideration", 3_109, 3_109, 2.9, 0.15),
        # The talc charge of 5,100 is the larger part of the year's litigation, which is counted whole.
        ("200406-2024-12-29", "litigation", 5_100, 5_500, 8.7, 0.15),
        ("320193-2024-09-28", "unusual_tax", 10_200, 10_250, 6.75, 0.01),
    ],
)
def test_the_largest_item_is_found_once(name, category, least, most, core_eps, tolerance):
    filing = read_filing(DATA / "filings" / f"{name}.htm.gz")
    findings = find_items(filing, Reported())
    items, reported = findings.adjustments, findings.reported
    assert least <= sum(each.amount for each in items if each.category == category) / 1e6 <= most
    assert all(each.evidence in filing.text for each in items)
    net = sum(each.amount * (1 if CATEGORIES[each.category].untaxed else 0.79) for each in items)
    assert reported.eps_diluted + net / reported.diluted_shares == pytest.approx(core_eps, abs=tolerance)
