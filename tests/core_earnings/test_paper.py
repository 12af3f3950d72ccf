import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.core_earnings.findings import Reported
from corecast.core_earnings.paper.replies import read_paper
from corecast.llm.messages import NoReply

XBRL = Reported(-126.1e6, -2.3, 54e6, 1.3e9)
TABLE = """Here it is.
| CIK | Company | Fiscal year-end | Item | Amount ($ millions) | Where disclosed | Description | Net of tax |
|---|---|---|---|---:|---|---|---|
| 7 | A | 2009-12-31 | **Net loss** | (126.1) | Income statement | | yes |
| 7 | A | 2009-12-31 | Unusual charges | +141.8 | Notes | Several | no |
| 7 | A | 2009-12-31 | Unusual gains | −5.9 | MD&A | One | no |
| 7 | A | 2009-12-31 | Total adjustments | 135.9 | | | |
"""


def core(reply, method="lazy", reported=XBRL):
    findings = read_paper(method, reply, reported)
    return findings.reported.net_income + sum(each.amount for each in findings.adjustments)


@pytest.mark.parametrize(
    ("line", "millions"),
    [
        ("CORE EARNINGS: 9.8 million", 9.8),
        ("**Core earnings:** $1.2 billion", 1200),
        ("### Core Earnings: $(9.8) million", -9.8),
        ("CORE EARNINGS: ($9.8 million)", -9.8),
        ("CORE EARNINGS: -$9.8M", -9.8),
        ("CORE EARNINGS: $-9.8", -9.8),
        ("CORE EARNINGS: − 9.8 million", -9.8),
        ("CORE EARNINGS: a loss of $9.8 million", -9.8),
        ("CORE EARNINGS: $9,800,000", 9.8),
        ("CORE EARNINGS: 2009", 2009),
        ("Core earnings for 2009 (in thousands): 9,800", 9.8),
        ("Core earnings = -126.1 + 141.8 - 5.9 = 9.8", 9.8),
        ("CORE EARNINGS:\n$9.8 million ($0.18 per share)", 9.8),
        ("CORE EARNINGS: 9.8 million\nCore earnings per share: $0.18", 9.8),
        ("Core earnings: 5\nOn reflection:\nCORE EARNINGS: 0 million", 0),
    ],
)
def test_the_last_figure_is_read_in_any_spelling(line, millions):
    assert core(f"I add back $141.8 million.\n{line}") == pytest.approx(millions * 1e6)


@pytest.mark.parametrize(
    "reply",
    [
        "I add back $141.8 million.",
        "CORE EARNINGS: <amount> million",
        "CORE EARNINGS: not determinable from the 2009 10-K",
        "CORE EARNINGS: 9 to 12 million",
        "CORE EARNINGS: -126.1 + 141.8",
        "CORE EARNINGS: $0.18 per share",
        "Core earnings:\n1. Start with net income",
        "CORE EARNINGS: 980 billion",
    ],
)
def test_a_missing_or_absurd_answer_is_no_number(reply):
    with pytest.raises(NoReply):
        core(reply)


@given(
    st.integers(-(10**4), 10**4), st.sampled_from(["{:,.1f} million", "${:,.1f}M", "{:.1f}"]), st.booleans()
)
def test_any_figure_survives_printing(tenths, form, brackets):
    size = form.format(abs(tenths) / 10)
    printed = size if tenths >= 0 else f"({size})" if brackets else f"-{size}"
    assert core(f"CORE EARNINGS: {printed}") == pytest.approx(tenths * 1e5, abs=1)


def test_the_table_gives_the_items_and_the_models_slip_shows():
    right = read_paper("sequential", TABLE + "CORE EARNINGS: 9.8 million", XBRL)
    assert [(each.description, each.amount) for each in right.adjustments] == [
        ("Unusual charges", 141.8e6),
        ("Unusual gains", -5.9e6),
    ]
    wrong = read_paper("sequential", TABLE + "| 7 | A | | Core earnings | 10.8 | | | |", XBRL)
    assert [each.amount for each in wrong.adjustments] == [141.8e6, -5.9e6, 1e6]


def test_a_unit_slip_is_undone_by_net_income():
    assert core("NET INCOME: -126,100 million\nCORE EARNINGS: 9,800 million") == pytest.approx(9.8e6)


def test_without_xbrl_net_income_is_the_models():
    assert core(TABLE + "CORE EARNINGS: 9.8", "sequential", Reported()) == pytest.approx(9.8e6)
    with pytest.raises(NoReply, match="net income"):
        core("CORE EARNINGS: 9.8", reported=Reported())
