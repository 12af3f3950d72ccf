"""What keeps the `filing` method from a large wrong item, or a large miss, on invented reports."""

import pytest

from core_earnings.test_filing import PAUSE, cash_flows, items, report, statement, table
from corecast.core_earnings.filing.method import find_items
from corecast.core_earnings.findings import Reported


def reasons(*parts):
    return [each.reason for each in find_items(report(*parts), Reported()).rejections]


def test_a_large_sentence_needs_a_line_that_holds_it():
    sentence = "In 2024 we recorded a litigation charge of $60.0 million."
    assert reasons(statement(), sentence) == ["it is large, and no line of the income statement holds it"]
    assert items(statement(("Overheads", 61_000, 900)), sentence) == [("litigation", 60_000)]


def test_a_large_impairment_needs_a_step_in_the_cash_flows():
    sentence = "In 2024 we recorded an impairment charge of $5.0 million."
    assert items(statement(), cash_flows(), sentence) == []
    assert items(statement(), cash_flows(("Other", -5_100, 0)), sentence) == []
    assert items(statement(), cash_flows(("Other", 5_100, 0)), sentence) == [("asset_impairment", 5_000)]


@pytest.mark.parametrize(
    "sentence",
    [
        "At December 31, 2024, inventory included non-recurring costs of $1.2 million.",
        "In 2024 profit rose due to $1.2 million of higher gains on investments.",
        "In 2024 cash flow included non-cash charges of $1.2 million for impairments and leases.",
        "Net loss after special charges in 2024 was $1.2 million.",
    ],
)
def test_a_balance_a_change_or_a_result_is_no_item(sentence):
    assert items(statement(), sentence) == []


def test_a_balance_is_no_item_even_if_it_is_tagged_as_a_charge():
    facts = [("us-gaap:RestructuringCharges", 1.2e6, None)]
    words = "restructuring costs were $1.2 million."
    assert items(statement(), f"In 2024, {words}", facts=facts) == [("restructuring", 1_200)]
    assert items(statement(), f"As of December 31, 2024, {words}", facts=facts) == []


@pytest.mark.parametrize(
    ("label", "now", "before", "found"),
    [
        ("Government grants", -2_000, 0, ["other"]),
        ("Government grants", -2_000, -1_800, []),
        ("Proceeds from legal settlement", -2_000, 0, ["litigation"]),
        ("Gain on extinguishment of accrued interest", -2_000, 0, ["debt_extinguishment"]),
        ("Loss on derivative liabilities", 2_000, 0, ["derivatives"]),
        ("Legal, tax and other regulatory reserves and their settlements", 2_000, 0, ["litigation"]),
        ("Warrant inducement expense", 2_000, 0, ["warrants"]),
        ("Loss on extinguishment of debt, including amortization", 2_000, 0, ["debt_extinguishment"]),
        ("Store expenses (including severance of $40)", 2_000, 0, []),
        ("Store expenses, excluding impairment losses", 2_000, 0, []),
    ],
)
def test_a_row_of_the_face_is_judged_by_its_head(label, now, before, found):
    assert items(statement((label, now, before))) == [(kind, now) for kind in found]


@pytest.mark.parametrize(("before", "found"), [(0, [("investment_gains", 2_000)]), (1_500, [])])
def test_a_banks_sale_of_securities_is_an_item_if_it_is_rare(before, found):
    face = statement(("Loss on sale of securities", 2_000, before), ("Noninterest expense", 500, 400))
    assert items(face) == found


def test_a_table_of_special_items_may_be_named_only_by_its_introduction():
    rows = ("Mill severance", -1_500, -200), ("Pension curtailment", -700, 0), ("Total", -2_200, -200)
    assert items(statement(), table("The following table lists the special items:", *rows)) == [
        ("pension_settlement", 700),
        ("restructuring", 1_500),
    ]
    assert items(statement(), table("The following table lists the mills:", *rows)) == []


def test_a_charge_that_the_restructuring_note_describes_is_inside_its_row():
    sentence = "In 2024 we recorded an arbitration charge of $1.4 million."
    face = statement(("Restructuring and other charges", 2_300, 0)) + f"\n{PAUSE}" * 12
    assert items(face, "12. Restructuring and Other Charges", sentence) == [("restructuring", 2_300)]
    assert len(items(face, "12. Contingencies", sentence)) == 2


def taxes(allowance, before, tax):
    rows = ("Tax at the statutory rate", 1_890, 100), ("Change in valuation allowance", allowance, before)
    return statement(tax=tax), table("Income taxes", *rows, ("Total", tax, 100))


def test_an_allowance_needs_an_unusual_expense_or_a_sentence():
    assert items(*taxes(-900, 0, 990)) == []
    sentence = (
        "In 2024 we found that the assets would be realizable, and recorded a tax benefit of $1.1 million to "
        "release the valuation allowance."
    )
    assert items(*taxes(-900, 0, 990), sentence) == [("valuation_allowance", -1_100)]


def test_a_release_after_years_of_additions_is_an_item():
    assert items(*taxes(-5_000, 4_000, -3_110)) == [("valuation_allowance", -5_000)]
    assert items(*taxes(-5_000, -4_000, -3_110)) == []


def test_a_tax_row_that_falls_makes_way_for_a_sentence():
    sentence = "In 2024 we recorded a tax benefit of $2.0 million from releasing a valuation allowance."
    assert items(*taxes(-30_000, 0, -500), sentence) == [("valuation_allowance", -2_000)]


def test_income_before_tax_may_have_no_label():
    face = statement().replace("Income before income taxes ", "")
    reported = find_items(report(face), Reported()).reported
    assert (reported.pretax_income, reported.income_tax) == (9e6, 1.9e6)
