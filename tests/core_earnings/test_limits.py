"""The limits, on any method's items."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corecast.core_earnings.bridge import bridge
from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.findings import Adjustment, Findings, Reported
from corecast.core_earnings.limits import is_pretax
from corecast.core_earnings.methods import BEST_FIRST
from corecast.core_earnings.statement import Statement

MILL = Statement(**dict.fromkeys(Statement._fields))._replace(
    span="year",
    net_income=790,
    revenue=10_000,
    turnover=10_000,
    running_costs=8000,
    pretax_income=1000,
    income_tax=210,
    non_cash=0,
    size=20_000,
    tax_rate=0.21,
)


def bridged(*items, method="grounded", of=MILL):
    found = [Adjustment(category, f"item {n}", amount, "") for n, (category, amount) in enumerate(items)]
    return bridge(of, method, Findings(Reported(), found))


@pytest.mark.parametrize("method", BEST_FIRST)
def test_every_method_loses_an_item_in_the_wrong_unit_and_keeps_the_rest(method):
    made = bridged(("restructuring", 300), ("other", 9000), ("litigation", 400_000), method=method)
    assert made.adjustment == 237
    dwarfs, overflows = (each.reason for each in made.findings.rejections)
    assert "unit" in dwarfs and "$9,300" in overflows and "$6,000 at most" in overflows


def test_large_items_that_the_statement_holds_pass():
    loss = MILL._replace(net_income=-14_210, pretax_income=-14_000, non_cash=15_000)
    assert bridged(("goodwill_impairment", 15_000), of=loss).adjustment == 15_000
    assert bridged(("goodwill_impairment", 15_000)).adjustment == 0
    assert bridged(("business_sale", -5000), ("litigation", 5000)).findings.rejections == []


def test_tax_and_discontinued_operations_fit_their_own_lines():
    assert bridged(("tax_law", 150)).adjustment == 150
    assert bridged(("tax_law", 5000)).adjustment == 0
    sold = MILL._replace(discontinued_income=100)
    assert [bridged(("discontinued_operations", n), of=sold).adjustment for n in (-100, 100, -900)] == [
        -100,
        0,
        0,
    ]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(list(CATEGORIES)), st.integers(-50_000, 50_000).filter(bool)), max_size=8
    )
)
def test_no_item_vanishes_and_what_passes_fits_and_passes_again(items):
    found = bridged(*items, method="lazy").findings
    assert sorted(each.amount for each in (*found.adjustments, *found.rejections)) == sorted(
        n for _, n in items
    )
    assert sum(each.amount for each in found.adjustments if is_pretax(each)) < MILL.revenue
    assert bridged(*((each.category, each.amount) for each in found.adjustments)).findings.rejections == []
