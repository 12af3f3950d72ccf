"""The `filing` method on invented reports."""

import random
from dataclasses import replace
from datetime import date

import polars as pl
import pytest

from corecast.core_earnings.filing.method import NO_STATEMENT, find_items
from corecast.core_earnings.filing.reported import complete_reported
from corecast.core_earnings.findings import Reported
from corecast.filings import Filing, Identity
from corecast.filings.facts import SCHEMA
from corecast.filings.sections import Contents

YEARS = "| 2024 | 2023"
PAUSE = "The following pages describe the company, its plants and its markets at some length. " * 2


def cell(number):
    return f"({-number:,})" if number < 0 else f"{number:,}" if number else "—"


def row(label, *numbers):
    return " | ".join([label, *map(cell, numbers)])


def statement(*charges, below=(), pretax=9_000, tax=1_900):
    """An income statement in thousands that adds up, with these further costs and rows after tax."""
    costs = [("Cost of sales", 80_000 - pretax - sum(each[1] for each in charges), 60_000), *charges]
    before = 70_000 - sum(each[2] for each in costs)
    net = pretax - tax + sum(each[1] for each in below)
    return "\n".join(
        [
            "Consolidated Statements of Operations\n(In thousands, except per share data)",
            YEARS,
            row("Net sales", 80_000, 70_000),
            *(row(*each) for each in costs),
            row("Income before income taxes", pretax, before),
            row("Provision for income taxes", tax, 2_000),
            row("Income from continuing operations", pretax - tax, before - 2_000),
            *(row(*each) for each in below),
            row("Net income", net, before - 2_000),
            f"Diluted earnings per share | {net / 5_000:.2f} | 1.60",
            row("Diluted shares", 5_000, 5_000),
        ]
    )


def table(title, *rows):
    return "\n".join([PAUSE, title, "(In thousands)", YEARS, *(row(*each) for each in rows)])


def cash_flows(*rows):
    return table(
        "Consolidated Statements of Cash Flows\nOperating activities:",
        ("Net income", 7_100, 8_000),
        ("Depreciation", 2_345, 2_200),
        *rows,
        ("Receivables", -400, 300),
        ("Payables", 150, 100),
        ("Net cash provided by operating activities", 9_999, 9_888),
    )


def report(*parts, facts=(), form="10-K", end=date(2024, 12, 31)):
    """A filing of these passages. A fact is a concept, a value and its dimensions, and is of 2024."""
    rows = [
        {"concept": concept, "value": value, "dimensions": dimensions, "unit": "USD"}
        | {"period_start": date(2024, 1, 1), "period_end": end}
        for concept, value, dimensions in facts
    ]
    contents = Contents("\n".join(parts), {}, {}, [])
    return Filing(Identity(form=form, period_end=end), pl.DataFrame(rows, SCHEMA), lambda: contents)


def items(*parts, **options):
    """Each item's category and amount in thousands."""
    found = find_items(report(*parts, **options), Reported()).adjustments
    return sorted((each.category, round(each.amount / 1e3)) for each in found)


def test_the_face_fills_only_the_figures_that_xbrl_lacks():
    filing = report(statement())
    assert complete_reported(filing, Reported()) == Reported(7.1e6, 1.42, 5e6, 80e6, 80e6, 9e6, 1.9e6)
    assert complete_reported(filing, Reported(net_income=7_100_123.0)).net_income == 7_100_123


def test_net_income_is_the_parents_and_a_bare_loss_is_negative():
    text = """Statements of Operations
| 2024 | 2023
Revenue | $412,000 | $300,000
Expenses | 512,500 | 350,000
Net loss | 100,500 | 50,000
Loss attributable to noncontrolling interests | 500 | 400
Net loss attributable to Kiln | $100,000 | $49,600"""
    assert complete_reported(report(text), Reported()).net_income == -100_000


def test_one_table_in_thousands_does_not_scale_statements_in_dollars():
    face = statement().replace("(In thousands, except per share data)\n", "")
    filing = report(table("Gallons sold", ("Ethanol", 120, 110)), *[PAUSE] * 100, face)
    assert complete_reported(filing, Reported()).net_income == 7_100


def test_a_document_with_no_statement_says_so():
    findings = find_items(report("In 2024 we recorded restructuring charges of $4.5 million."), Reported())
    assert (findings.adjustments, findings.notes) == ([], [NO_STATEMENT])


def test_plain_text_is_read_and_the_latest_year_may_come_last():
    text = """STATEMENTS OF INCOME
(In millions)
                                      2023        2024
Net sales                           $7,000      $8,000
Costs and expenses                   6,000       6,600
Restructuring                          125         350
Income before taxes                    875       1,050
Net income                            $600        $700"""
    [found] = find_items(report(text), Reported()).adjustments
    assert (found.amount, found.evidence) == (350e6, text.split("\n")[5])


def test_a_label_may_start_on_the_line_above():
    text = statement().replace(
        "Income before income taxes", "INCOME BEFORE INCOME TAXES AND\nACCOUNTING CHANGE"
    )
    findings = find_items(report(text), Reported())
    assert (findings.adjustments, findings.reported.pretax_income) == ([], 9e6)


def test_a_sign_comes_from_the_sums_where_the_label_gives_none():
    assert items(statement(("Change in fair value of warrants", -1_234, 50))) == [("warrants", -1_234)]
    assert items(statement(("Restructuring charges", -321, 900))) == [("restructuring", -321)]


def test_one_charge_counts_once_however_often_it_is_printed():
    note = table("Restructuring", ("Severance", 1_500, 0), ("Asset impairments", 950, 0), ("Total", 2_450, 0))
    findings = find_items(
        report(
            statement(("Restructuring charges", 2_450, 0)),
            cash_flows(("Asset impairments", 950, 0)),
            note,
            "In 2024 we recorded restructuring charges of $2.5 million and severance costs of $1.5 million.",
            facts=[("us-gaap:SeveranceCosts1", 1.5e6, "Segment=North")],
        ),
        Reported(),
    )
    assert [(each.amount, each.evidence) for each in findings.adjustments] == [
        (2_450_000, "Restructuring charges | 2,450 | —")
    ]
    reasons = {each.description: each.reason for each in findings.rejections}
    assert reasons["Asset impairments"] == 'it is a part of "Restructuring charges"'


def test_equal_rows_of_one_statement_are_two_items():
    face = statement(("Restructuring charges", 1_860, 0), ("Litigation settlement", 1_860, 0))
    assert items(face, cash_flows(("Restructuring", 1_860, 0))) == [
        ("litigation", 1_860),
        ("restructuring", 1_860),
    ]


def test_goodwill_is_parted_from_a_total_as_it_bears_no_tax():
    filing = report(
        statement(("Impairment charges", 3_000, 0)),
        "In 2024 we recorded a goodwill impairment charge of $1.8 million.",
    )
    found = {(each.category, each.amount, each.basis) for each in find_items(filing, Reported()).adjustments}
    assert found == {("goodwill_impairment", 1.8e6, "disclosed"), ("asset_impairment", 1.2e6, "inferred")}


def test_a_sale_inside_discontinued_operations_is_not_counted_again():
    face = statement(below=[("Income from discontinued operations, net of tax", 3_000, 0)])
    assert items(face, cash_flows(("Gain on sale of business", -4_100, 0))) == [
        ("discontinued_operations", -3_000)
    ]


def test_a_small_discontinued_operation_does_not_swallow_a_large_sale():
    face = statement(below=[("Income from discontinued operations, net of tax", 100, 0)])
    assert ("business_sale", -4_100) in items(face, cash_flows(("Gain on sale of business", -4_100, 0)))


def test_a_fact_with_a_dimension_is_quoted_from_its_sentence():
    sentence = "The year 2024 includes charges for the glaze matter of $3.7 million."
    fact = ("us-gaap:LitigationSettlementExpense", 3.7e6, "Case=Glaze")
    assert items(statement(), sentence) == []
    [found] = find_items(report(statement(), sentence, facts=[fact]), Reported()).adjustments
    assert (found.category, found.amount, found.evidence) == ("litigation", 3.7e6, sentence)


def test_a_sentence_gives_its_own_tax():
    filing = report(
        statement(), "In 2024 we recorded a litigation charge of $1.0 million ($0.7 million after tax)."
    )
    [found] = find_items(filing, Reported()).adjustments
    assert (found.amount, found.stated_tax) == (1e6, 0.3e6)


@pytest.mark.parametrize(
    "sentence",
    [
        "In 2023 we recorded restructuring charges of $1.2 million.",
        "Costs fell in 2024 from 2023, due to litigation charges of $1.2 million in 2023.",
        "In 2024 we said that we expect to record restructuring charges of $1.2 million.",
        "In 2024 restructuring charges were $1.20 per share.",
        "In 2024 we recorded the settlement of $1.2 million of benefit liabilities of the pension plan.",
        "In 2024 restructuring payments were $1.2 million.",
        "As of December 31, 2024, accrued restructuring costs were $1.2 million.",
        "In 2024 there was an increase in restructuring costs of $1.2 million.",
        "In 2024 the division's losses were $1.2 million on sales of $30 million.",
    ],
)
def test_what_was_not_booked_this_year_is_no_item(sentence):
    assert items(
        statement(), "In 2024 we recorded a gain on the sale of land of $0.5 million.", sentence
    ) == [("asset_sale", -500)]


@pytest.mark.parametrize(
    ("trade", "mark", "gain"),
    [
        ("a bank", "Noninterest expense", "Gain on trading securities"),
        ("a fund manager", "Performance allocations compensation", "Net gains on investments"),
        ("an insurer", "Policyholder benefits", "Change in fair value of derivatives"),
    ],
)
def test_what_is_a_trades_business_stays_in(trade, mark, gain):
    assert [amount for _, amount in items(statement((gain, -2_000, 0)))] == [-2_000]
    findings = find_items(report(statement((gain, -2_000, 0), (mark, 500, 400))), Reported())
    assert not findings.adjustments
    assert [each.reason for each in findings.rejections] == [f"it is part of the business of {trade}"]


def test_a_utility_passes_its_hedges_on():
    face = statement(("Unrealized loss on derivatives", 2_000, 0))
    assert items(face) == [("derivatives", 2_000)]
    assert items(face, table("Balance Sheets", ("Regulatory assets", 5_000, 4_000))) == []


def test_a_share_of_the_tax_rate_is_inferred_and_a_yearly_row_is_left():
    text = f"""{PAUSE}
{YEARS}
Federal statutory rate | 21.0% | 21.0%
Change in enacted tax rates | 10.0 | —
Audit settlements | (2.0) | (2.5)
Effective tax rate | 29.0% | 18.5%"""
    [found] = find_items(report(statement(tax=2_610), text), Reported()).adjustments
    assert (found.category, found.amount, found.basis) == ("tax_law", 900_000, "inferred")


def test_a_loss_makers_allowance_is_no_item():
    rows = ("Tax at the statutory rate", -1_890, 100), ("Change in valuation allowance", 1_890, 0)
    assert items(statement(pretax=-9_000, tax=0), table("Income taxes", *rows, ("Total", 0, 100))) == []
    rows = ("Tax at the statutory rate", 1_890, 100), ("Change in valuation allowance", -5_000, 0)
    release = items(statement(tax=-3_110), table("Income taxes", *rows, ("Total", -3_110, 100)))
    assert release == [("valuation_allowance", -5_000)]


ADJUSTED = table(
    "Non-GAAP measures",
    ("Net income", 7_100, 8_000),
    ("Amortization of intangibles", 800, 800),
    ("Stock-based compensation", 650, 600),
    ("Move of headquarters", 1_450, 0),
    ("Income tax effect", -600, -300),
    ("Adjusted net income", 9_400, 9_100),
)


def test_the_companys_own_table_gives_items_and_its_adjusted_earnings():
    findings = find_items(report(statement(), ADJUSTED, "Adjusted diluted EPS | $1.88 | $1.82"), Reported())
    assert [(each.description, each.amount) for each in findings.adjustments] == [
        ("Move of headquarters", 1.45e6)
    ]
    assert findings.adjusted[:4] == (9.4e6, 1.88, 0.8e6, 0.65e6)


def test_adjusted_ebitda_and_a_segments_table_are_not_adjusted_earnings():
    for text in (
        ADJUSTED.replace("net income", "EBITDA"),
        ADJUSTED.replace("7,100", "4,100").replace("9,400", "6,400"),
    ):
        assert find_items(report(statement(), text), Reported()).adjusted is None


QUARTERS = """Condensed Consolidated Statements of Income
(In thousands)
| Six Months Ended June 30, | | Three Months Ended June 30,
| 2024 | 2023 | 2024 | 2023
Net sales | 9,000 | 8,000 | 5,000 | 4,000
Costs and expenses | 6,000 | 6,000 | 3,000 | 3,000
Restructuring charges | 1,100 | 50 | 400 | 20
Income before income taxes | 1,900 | 1,950 | 1,600 | 980
Net income | 1,500 | 1,500 | 1,200 | 700"""


def test_a_10q_gives_its_three_months_and_never_the_year_to_date():
    flows = cash_flows(("Goodwill impairment", 900, 0)).replace(YEARS, f"Six Months Ended June 30,\n{YEARS}")
    sentences = (
        "In the six months ended June 30, 2024 we recorded a gain on the sale of land of $0.3 million. "
        "In the three months ended June 30, 2024 we recorded a litigation charge of $0.2 million."
    )
    filing = report(QUARTERS, flows, sentences, form="10-Q", end=date(2024, 6, 30))
    findings = find_items(filing, Reported())
    assert findings.reported.net_income == 1.2e6
    assert [(each.category, each.amount) for each in findings.adjustments] == [
        ("restructuring", 4e5),
        ("litigation", 2e5),
    ]


EVENTS = {
    "restructuring": ("Restructuring charges", 1),
    "goodwill_impairment": ("Goodwill impairment", 1),
    "litigation": ("Litigation settlement charges", 1),
    "debt_extinguishment": ("Loss on extinguishment of debt", 1),
    "asset_sale": ("Gain on sale of land", -1),
}


@pytest.mark.parametrize("seed", range(25))
def test_planted_events_are_found_once_wherever_they_are_printed(seed):
    chance = random.Random(seed)
    kinds = chance.sample(sorted(EVENTS), chance.randint(1, len(EVENTS)))
    sizes = chance.sample([211, 347, 523, 819, 1_207, 1_733], len(kinds))
    face, flows, prose = [], [], []
    for kind, size in zip(kinds, sizes, strict=True):
        label, sign = EVENTS[kind]
        for place in chance.sample([face, flows, prose], chance.randint(1, 3)):
            place.append((label, sign * size, 0))
    sentences = [f"In 2024 we recorded {label.lower()} of ${abs(size):,},000." for label, size, _ in prose]
    expected = sorted((kind, EVENTS[kind][1] * size) for kind, size in zip(kinds, sizes, strict=True))
    assert items(statement(*face), cash_flows(*flows), *sentences) == expected


def test_a_cut_or_shuffled_text_never_raises():
    whole = report(statement(("Impairment charges", 3_000, 0)), cash_flows(), ADJUSTED, QUARTERS)
    chance = random.Random(0)
    for _ in range(60):
        lines = [
            line[: chance.choice([999, 999, 999, 25])]
            for line in whole.text.split("\n")
            if chance.random() > 0.1
        ]
        at = chance.randrange(len(lines))
        contents = Contents("\n".join(lines[at:] + lines[:at]), {}, {}, [])
        identity = replace(whole.identity, period_end=chance.choice([None, date(2024, 12, 31)]))
        found = find_items(Filing(identity, whole.facts, lambda each=contents: each), Reported())
        assert all(each.evidence.split("\n")[-1] in contents.text for each in found.adjustments)
