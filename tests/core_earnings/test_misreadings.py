"""Quotes that are in the filing, but do not mean what a model says they do."""

from datetime import date

import pytest

from core_earnings.kiln import answer, claim, filing, item, tagged
from corecast import read_filing
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.grounded.evidence import select_evidence
from corecast.core_earnings.grounded.replies import read_grounded
from corecast.core_earnings.printed.amounts import figures
from corecast.core_earnings.printed.layout import Layout
from corecast.llm.messages import NoReply
from shared_data import DATA, needs_real_data

HEAD = "(In millions)\n| 2004 | 2003\n"
XBRL = Reported(1.0, 1.0, 1.0)
FLOOD = item("Flood 40", "40")


def read(text, *items, reported=XBRL, **more):
    return read_grounded(answer(*items, **more), filing(text), reported)


@pytest.mark.parametrize(
    ("text", "dollars"),
    [
        (HEAD + "Shares (in thousands) | 5 | 4\nFlood | 40 | 3", 40e6),
        (HEAD * 2 + "(In thousands) Sales | 5 | 4\nFlood | 40 | 3", 40e3),
        ("(Dollars in 000's)\n| 2004 | 2003\nFlood | 40 | 3", 40e3),
        ("(In millions)\n           2003     2004\nFlood......          40", 40e6),
        ("(In millions)\n2004 2003\nFlood $ 40 $ 3", 40e6),
    ],
)
def test_a_row_has_its_own_tables_unit_and_year(text, dollars):
    assert [each.amount for each in read(text, FLOOD).adjustments] == [dollars]


@pytest.mark.parametrize(
    ("text", "amount", "reason"),
    [
        ("           2004     2003\nFlood......           40", "40", "belongs to 2003"),
        ("2004 2003\nFlood $ 3 $ 40", "40", "belongs to 2003"),
        ("           2004     2003\nFlood     3   1%   40   2%", "40", "belongs to 2003"),
        ("Year ended June 30, 2004 | 2003\nFlood | 3 | 40", "40", "belongs to 2003"),
        (f"Adjustments to reconcile {'net income ' * 15}:\nFlood | 3 | 40", "40", "belongs to 2003"),
        ("Fines were $4 million in 2004, against $3 million in the prior year.", "3", "belongs to 2003"),
        ("Fines were $4 million in 2004 and $3 million in 2003, of which $1 million is due.", "3", "to 2003"),
        (f"Flood | 3 | 40\n{'Words. ' * 30}\nFlood | 3 | 40", "40", "belongs to 2003"),
        ("Flood (Note 12) | 40 | 3", "12", "a count"),
        ("We closed 12 plants.", "12", "a count"),
        ("Flood, per diluted share | $0.20 | $0.10", "0.20", "per-share"),
        ("Effect per share:\nDiluted\nFlood | 0.20 | 0.10", "0.20", "per-share"),
        ("Sales | 100.0% | 100.0%\nFlood | 5.0 | 1.0", "5.0", "a percentage"),
        ("We paid a fine of €4 million.", "4", "not in dollars"),
        ("We recorded a pre-tax gain of $4 million on the sale.", "4", "calls it a gain"),
    ],
)
def test_a_misread_number_is_rejected(text, amount, reason):
    findings = read(HEAD + text, item(text.split("\n")[-1], amount))
    assert not findings.adjustments and reason in findings.rejections[0].reason


@pytest.mark.parametrize(
    ("text", "is_net"),
    [
        ("A flood cost $4 million, net of tax.", True),
        ("A flood led to an after-tax charge of $4 million.", True),
        ("Flood, net of tax | 4 | 3", True),
        ("A flood led to a pre-tax charge of $4 million ($3 million after tax).", False),
        ("A flood cost $4 million before taxes.", False),
    ],
)
def test_the_filing_settles_whether_an_amount_is_after_tax(text, is_net):
    (adjustment,) = read(HEAD + text, item(text, "4", is_after_tax=not is_net)).adjustments
    assert bool(adjustment.untaxed) == is_net


def test_a_gross_amount_of_a_kind_that_is_usually_net_takes_its_stated_tax():
    text = "The new rule led to a pre-tax charge of $10 million ($6 million after tax)."
    claimed = item(text, "10", "accounting_change", after_tax_amount=claim(text, "6"))
    assert read(text, claimed).adjustments[0].stated_tax == 4e6


def test_an_amount_repeated_as_its_own_after_tax_amount_states_no_tax():
    claimed = FLOOD | {"after_tax_amount": claim("Flood 40", "40")}
    assert read(HEAD + "Flood | 40 | 3", claimed).adjustments[0].stated_tax is None


@pytest.mark.parametrize(
    ("sentence", "quote", "holds"),
    [
        ("We have elected to be taxed as a REIT.", "taxed as a REIT", True),
        ("Our deferred tax assets are fully offset by a valuation allowance.", "valuation allowance", True),
        ("We lease our stores from a REIT.", "a REIT", False),
        ("We released our full valuation allowance.", "full valuation allowance", False),
        ("We keep a full valuation allowance on state losses.", "full valuation allowance", False),
        ("The valuation allowance rose.", "valuation allowance", False),
    ],
)
def test_a_claim_of_no_tax_is_judged_by_its_whole_sentence(sentence, quote, holds):
    findings = read(f"{HEAD}Flood | 40 | 3\n{sentence}", FLOOD, no_tax_quote=quote)
    assert bool(findings.adjustments[0].untaxed) == holds


@pytest.mark.parametrize("label", ["Income before taxes", "Operating income", "Net income per share"])
def test_another_line_is_not_net_income(label):
    with pytest.raises(NoReply, match="net income"):
        read(f"{HEAD}{label} | 4.10 | 3.00", reported=Reported(), net_income=claim(f"{label} 4.10", "4.10"))


def test_a_statement_with_single_spaces_between_its_columns_is_evidence():
    text = """STATEMENTS OF OPERATIONS
2004 2003
REVENUES $ 1,200 $ -
RENT 3,100 2,000
NET LOSS $ (1,900) ($2,000)"""
    assert "NET LOSS | $(1,900) | ($2,000)" in select_evidence(filing(text), 4000)


def test_a_note_that_opens_with_a_statements_name_is_not_the_statement():
    prose = "We make kilns, and sell them to potters. " * 4
    cash = "\n".join(["Cash | $5 | $4"] * 20)
    text = f"""Consolidated Statements of Income
{HEAD}Revenue | $900 | $800
Wages | 7,000 | 6,000
Net income | $90 | $80
Diluted | $0.90 | $0.80
Consolidated Balance Sheets
{cash}
Notes to Consolidated Financial Statements
{prose}
Consolidated Statements of Income include pay in stock:
{HEAD}Cost of revenue | $9 | $8
Research | $7 | $6
Value per share | $1.50 | $1.40
{prose}
Net income | $90 | $80"""
    assert "Wages | 7,000" in select_evidence(filing(text), 4000)


def test_a_table_with_no_unit_is_in_dollars_if_the_prose_says_so():
    prose = "Sales were $65.1 million and wages were $23.6 million. " + "We make kilns for potters. " * 5
    text = f"(In thousands)\nRent | 5 | 4\n{prose}\nSales | 65,137,624\nWages | 23,551,180\nFlood | 1,199,470"
    assert read(text, item("Flood 1,199,470", "1,199,470")).adjustments[0].amount == 1_199_470


QUARTERS = """(In millions)
| Three Months Ended | | | Six Months Ended
| June 30, | March 31, | June 30, | June 30, | June 30,
| 2004 | 2004 | 2003 | 2004 | 2003
Flood | 11 | 12 | 13 | 14 | 15"""


@pytest.mark.parametrize(
    "text",
    [
        QUARTERS,
        "Fines were $11 million and $14 million in the three and six months ended June 30, 2004.",
        "Fines for the three and six months ended June 30, 2004 and 2003 were $11, $13, $14 and $15.",
        "We paid $11 million in the second quarter of 2004 and $12 million in the first quarter of 2004.",
        "We closed a plant in the first quarter. It cost $12 million.\nThis quarter we paid $11 million.",
        "In the second quarter of 2003 we paid $13 million. This quarter we paid $11 million.",
    ],
)
def test_a_10q_counts_only_its_latest_three_months(text):
    layout = Layout(f"For the six months ended\n{'Words. ' * 30}\n{text}", date(2004, 6, 30), is_quarter=True)
    printed = [(index, each) for index, line in enumerate(layout.lines) for each in figures(line)]
    own = [each.digits for at, each in printed if 10 < each.number < 16 and not layout.other_period(at, each)]
    assert own == ["11"]


def test_a_fiscal_year_holds_months_of_the_calendar_year_before():
    text = "In July 2003 a fire cost $5 million.\nIn the year ended April 30, 2003 a flood cost $6 million."
    layout = Layout(text, date(2004, 4, 30))
    amounts = [(at, each) for at, line in enumerate(layout.lines) for each in figures(line) if each.scale]
    assert [layout.other_period(*each) for each in amounts] == [None, "2003"]


def test_tagged_cells_settle_the_unit_of_their_whole_table():
    text = (
        "(In thousands)\nRent | 5 | 4\n"
        + "Words. " * 30
        + "\n| 2004 | 2003\nSales | 9,127 | 8,000\nFlood | 40 | 3"
    )
    report = tagged(text, ("us-gaap:Revenues", 9127e6, 2004, "x:Axis=x:EastMember"))
    assert read_grounded(answer(FLOOD), report, XBRL).adjustments[0].amount == 40e6
    assert read(text, FLOOD).adjustments[0].amount == 40e3


@pytest.mark.parametrize(
    ("sentence", "year", "is_kept"),
    [
        ("We closed a plant for $412 million.", 2003, False),
        ("A move begun in 2002 cost $412 million.", 2004, True),
    ],
)
def test_a_tag_dates_an_amount_that_its_sentence_does_not(sentence, year, is_kept):
    facts = ("us-gaap:RestructuringCharges", 412e6, year, None), ("us-gaap:Revenues", 9e9, 2004, None)
    claimed = item(sentence, "412")
    assert bool(read_grounded(answer(claimed), tagged(sentence, *facts), XBRL).adjustments) == is_kept
    assert bool(read(sentence, claimed).adjustments) != is_kept


def test_two_rows_of_one_amount_are_two_items():
    items = [item(f"{label} | 186", "186", "restructuring") for label in ("Severance", "Lease exits")]
    assert len(read(HEAD + "Severance | 186 | 3\nLease exits | 186 | 9", *items).adjustments) == 2


@pytest.mark.parametrize(("label", "counted"), [("Total", 2), ("Litigation and other", 3)])
def test_items_of_other_categories_are_parts_only_of_what_is_called_their_total(label, counted):
    rows = {"Fire | 103": "casualty", "Swaps | 755": "derivatives", f"{label} | 858": "litigation"}
    items = [item(row, row[-3:], category) for row, category in rows.items()]
    assert len(read(HEAD + "\n".join(rows), *items).adjustments) == counted


def recorded(name, reply=None):
    reply = reply or (DATA / f"llm_replies/{name}.json").read_text("utf-8")
    return read_grounded(reply, read_filing(DATA / f"filings/{name}.htm.gz"), Reported())


@needs_real_data
@pytest.mark.parametrize(
    ("name", "millions"),
    [("1467858-2025-12-31", [657, 842, 7914]), ("50863-2024-12-28", [858]), ("2488-2024-12-28", [186, 186])],
)
def test_real_items_are_all_kept_in_their_own_unit(name, millions):
    findings = recorded(name)
    amounts = sorted(each.amount / 1e6 for each in findings.adjustments)
    assert not findings.rejections and [each for each in amounts if each in millions] == millions
    assert amounts[-1] < 10_000


@needs_real_data
def test_a_real_row_of_percentages_of_revenue_is_no_item():
    findings = recorded("1045810-2023-01-29", answer(item("termination cost 5.0", "5.0")))
    assert not findings.adjustments and "a percentage" in findings.rejections[0].reason
