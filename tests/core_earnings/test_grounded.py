import pytest
from hypothesis import given
from hypothesis import strategies as st

from core_earnings.kiln import STATEMENT, TEXT, answer, claim, filing, item, tagged
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.grounded.answer import SCHEMA
from corecast.core_earnings.grounded.replies import read_grounded
from corecast.llm.messages import NoReply

XBRL = Reported(-20e6, -0.5, 40e6, 910e6)
ROW = item("Restructuring charges | 12,480", "12,480", "restructuring")
PROSE = item("recorded restructuring charges of $12.5 million", "12.5", "restructuring")
PARTS = [
    item("Severance | $5.00 | $9.00", "9.00", "restructuring"),
    item("Lease exits | 2.15 | 3.48", "3.48", "restructuring"),
]
LEGAL = item("Legal settlements were $6.0 million and $1.9 million", "6.0", "litigation")


def read(*items, reported=XBRL, text=TEXT, **more):
    return read_grounded(answer(*items, **more), filing(text), reported)


@pytest.mark.parametrize(
    ("claimed", "dollars"),
    [
        (ROW, 12_480_000),
        (item("restructuring  charges 12,480  7,150", 12480), 12_480_000),
        (item("Restructuring charges | 12,480", "$12.48 million"), 12_480_000),
        (item("Gain on sale of plant | (4,200)", "(4,200)", effect="gain"), -4_200_000),
        (item("restructuring charges of $12.5", "12.5 billion"), 12_500_000),
        (PARTS[0], 9_000_000),
        (LEGAL, 6_000_000),
        (item("A fire this year cost $750,000", "750,000"), 750_000),
        (item("we wrote off $1.1 million of tools", "1.1"), 1_100_000),
    ],
)
def test_the_filing_settles_the_unit(claimed, dollars):
    assert [each.amount for each in read(claimed).adjustments] == [dollars]


@pytest.mark.parametrize(
    ("claimed", "reason"),
    [
        (item("We paid a fine of $9.9 million", "9.9"), "not in the filing"),
        (item("Restructuring charges | 12,48", "12,48"), "not in the filing"),
        (item("Restructuring charges | 12,480", "2,480"), "not in the quote"),
        (item("Restructuring charges", "12,480"), "not in the quote"),
        (item("Restructuring charges | 12,480", "a lot"), "not in the quote"),
        (item("12,480", "12,480"), "no words"),
        (item("Restructuring charges | 12,480 | 7,150", "7,150"), "belongs to 2003"),
        (item("Severance | $5.00", "5.00"), "belongs to 2003"),
        (LEGAL | {"amount": "1.9"}, "belongs to 2003"),
        (item("southern warehouse cost $3.3 million", "3.3"), "belongs to 2003"),
        (item("after tax), or $0.20", "0.20"), "per-share"),
        (item("out of service for 12%", "12"), "percentage"),
        (item("In 2004 Kiln recorded", "2004"), "a year"),
        (item("Goodwill impairment | 30,000", "30,000", "goodwill_impairment", "gain"), "cannot be a gain"),
        (ROW | {"in_discontinued_operations": True}, "part of discontinued"),
    ],
)
def test_what_the_filing_does_not_bear_out_is_kept_with_its_reason(claimed, reason):
    findings = read(claimed, item("Goodwill impairment | 30,000", "30,000"))
    assert [each.amount for each in findings.adjustments] == [30e6]
    assert [(each.evidence, reason in each.reason) for each in findings.rejections] == [
        (claimed["quote"], True)
    ]


@given(st.permutations([ROW, PROSE, *PARTS, item("Total charges | $7.15 | $12.48", "12.48"), LEGAL, LEGAL]))
def test_in_any_order_each_dollar_counts_once(items):
    assert sorted(each.amount for each in read(*items).adjustments) == [3.48e6, 6e6, 9e6]


def test_an_items_after_tax_amount_is_no_second_item():
    net = claim("($8.1 million after tax)", "8.1")
    findings = read(
        item(**net, category="restructuring", is_after_tax=True), PROSE | {"after_tax_amount": net}
    )
    assert [(each.amount, each.stated_tax) for each in findings.adjustments] == [(12.5e6, 4.4e6)]


def test_unrelated_items_that_agree_or_add_up_by_chance_all_stay():
    text = "We paid a fine of $25 million.\nA flood cost $25 million.\nA plant closure cost $50 million."
    kinds = ["litigation", "casualty", "restructuring"]
    items = [item(line, line.split("$")[1], kind) for line, kind in zip(text.split("\n"), kinds, strict=True)]
    assert len(read(*items, text=text).adjustments) == 3


@given(st.integers(1, 10**6), st.sampled_from([("thousands", 1e3), ("millions", 1e6)]), st.booleans())
def test_any_amount_is_read_in_its_tables_unit(number, unit, in_brackets):
    cell = f"$({number:,})" if in_brackets else f"${number:,}"
    text = f"(In {unit[0]})\n| 2004 | 2003\nPlant closure | {cell} | —\n{TEXT}"
    findings = read(item(f"Plant closure {cell}", cell), text=text, reported=XBRL._replace(size=None))
    assert findings.adjustments[0].amount == number * unit[1]


def test_stated_tax_and_minority_share_are_checked_like_items():
    stated = {
        "tax_effect": claim("The tax benefit of the settlements was $1.5 million", "1.5"),
        "minority_share": claim("Minority partners bore $0.9 million", "0.9"),
    }
    legal, minority = read(LEGAL | stated).adjustments
    assert (legal.stated_tax, minority.category, minority.amount) == (1.5e6, "minority_interest", -0.9e6)
    for wrong in (claim("The tax benefit was $2.0 million", "2.0"), claim("Net sales | $910,000", "910,000")):
        findings = read(LEGAL | {"tax_effect": wrong})
        assert findings.adjustments[0].stated_tax is None and "is not used" in findings.notes[0]


@pytest.mark.parametrize(
    ("quote", "holds"),
    [
        ("We maintain a full valuation allowance", True),
        ("We are a REIT", False),
        ("Our offices are leased", False),
    ],
)
def test_a_claim_of_no_tax_needs_its_quote(quote, holds):
    assert bool(read(ROW, no_tax_quote=quote).adjustments[0].untaxed) == holds


def test_without_xbrl_the_reported_figures_come_from_the_income_statement():
    assert read(reported=Reported(), text=STATEMENT).reported[:3] == (-20e6, -0.5, 40e6)


def test_or_else_from_checked_quotes():
    text = "(In thousands)\n| 2004 | 2003\n" + TEXT[TEXT.index("Net loss") :]  # which is no statement
    figures = {
        "net_income": claim("Net loss | $(20,000)", "20,000"),
        "diluted_eps": claim("Diluted loss per share | $(0.50)", "0.50"),
        "diluted_shares": claim("Diluted shares | 40,000", "40,000"),
    }
    assert read(text=text, reported=Reported(), **figures).reported[:3] == (-20e6, -0.5, 40e6)
    assert read(text=text, reported=XBRL._replace(net_income=7.0), **figures).reported.net_income == 7
    untied = figures | {"diluted_shares": claim("Severance | $5.00 | $9.00", "9.00")}
    assert read(text=text, reported=Reported(), **untied).reported.diluted_shares is None
    for wrong in (
        None,
        claim("Net loss | $(20,000) | $31,000", "31,000"),
        claim("Net loss | $(21,000)", "21,000"),
    ):
        with pytest.raises(NoReply, match="net income"):
            read(text=text, reported=Reported(), **figures | {"net_income": wrong})


@pytest.mark.parametrize(
    "reply", ["", "No items.", '{"items": [', '{"items": 3}', "{}", answer({"quote": "x"})]
)
def test_bad_json_is_never_a_number(reply):
    with pytest.raises(NoReply, match="not the JSON"):
        read_grounded(reply, filing(), XBRL)


def test_json_is_found_inside_reasoning_and_a_fence():
    reply = f"<think>{{maybe}}</think>Here:\n```json\n{answer(ROW)}\n```"
    assert len(read_grounded(reply, filing(), XBRL).adjustments) == 1


def test_the_schema_is_strict():
    for shape in (SCHEMA, *SCHEMA["$defs"].values()):
        assert shape["required"] == list(shape["properties"]) and shape["additionalProperties"] is False
    assert "description" in SCHEMA["$defs"]["Item"]["required"] and "'default'" not in str(SCHEMA)


def test_a_plain_text_table_has_its_units_and_years_too():
    text = f"""(In millions)
                              2003       2004
Plant closure ...........    $  41      $(9.5)
Flood. . . . . . . . . . .      17         --
{TEXT}""".replace("$  ", "  $")
    claims = [item("Plant closure | $41 | $(9.5)", each) for each in ("41", "9.5")]
    findings = read(*claims, item("Flood 17", "17"), text=text)
    assert [each.amount for each in findings.adjustments] == [9.5e6]
    assert [each.reason for each in findings.rejections] == ["the amount belongs to 2003"] * 2


@given(st.lists(st.integers(1, 999), min_size=1, max_size=4, unique=True), st.integers(1, 999), st.randoms())
def test_a_total_and_its_stated_parts_sum_to_the_total(parts, rest, random):
    total, kinds = sum(parts) + rest, ["casualty", "litigation", "asset_sale", "derivatives"]
    lines = [f"{'abcd'[at]} cost ${part} million" for at, part in enumerate(parts)]
    items = [
        item(line, part, kind, part_of="ALL") for line, part, kind in zip(lines, parts, kinds, strict=False)
    ]
    items.append(item(f"Charges were ${total} million", total, "restructuring") | {"description": "All"})
    random.shuffle(items)
    found = read(*items, text="\n".join(each["quote"] for each in items), reported=Reported(1.0)).adjustments
    assert sum(each.amount for each in found) == total * 1e6
    assert [each.amount for each in found if each.basis == "inferred"] == [rest * 1e6]


def test_items_that_are_said_to_be_parts_of_each_other_still_count_once():
    total = ROW | {"description": "a", "part_of": "b"}
    found = read(PARTS[0] | {"description": "b", "part_of": "a"}, total).adjustments
    assert [each.amount for each in found] == [9e6, 3.48e6]


def test_a_totals_stated_tax_falls_on_what_is_deductible():
    total = PROSE | {"description": "All", "after_tax_amount": claim("$8.1 million after tax", "8.1")}
    fine = item("wrote off $1.1 million", "1.1", part_of="All", is_untaxed=True)
    rest, part = read(total, fine).adjustments
    assert (rest.amount, rest.stated_tax, part.amount, part.stated_tax) == (11.4e6, 4.4e6, 1.1e6, None)
    assert "not deductible" in part.untaxed and not rest.untaxed


def test_a_tax_effect_that_is_stated_for_a_group_is_shared_out():
    tax = {"tax_effect": claim("tax benefit of the settlements was $1.5 million", "1.5")}
    assert [each.stated_tax for each in read(LEGAL | tax, PARTS[0] | tax).adjustments] == [0.6e6, 0.9e6]


@pytest.mark.parametrize(
    ("text", "amount", "printed_as", "dollars"),
    [
        ("A flood cost $0.20 per share.", "0.20", "per_share", 8e6),
        ("Statutory rate | 35.0% | 35.0%\nAudit | 2.5 | —", "2.5", "tax_rate", 750e3),
        ("We owe €10 million ($12 million).\nA fine cost €5 million.", "5", "foreign_currency", 6e6),
        ("A fine cost €5 million.", "5", "foreign_currency", None),
        ("Sales | 100.0% | 100.0%\nFlood | 2.5 | —", "2.5", "tax_rate", None),
        ("A flood cost $2 million.", "2", "per_share", None),
    ],
)
def test_an_amount_that_is_not_printed_in_dollars_is_inferred(text, amount, printed_as, dollars):
    claimed = item(text.split("\n")[-1], amount, printed_as=printed_as)
    found = read(claimed, text=text, reported=XBRL._replace(pretax_income=-30e6)).adjustments
    assert [(each.amount, each.basis) for each in found] == ([(dollars, "inferred")] if dollars else [])


def test_an_amount_may_be_quoted_by_its_tag():
    report = tagged(TEXT, ("us-gaap:SeveranceCosts1", 777e3, 2004, "x:Axis=x:EastMember"))
    claims = [item(f"SeveranceCosts1 East: {each}", each) for each in ("777,000", "778,000")]
    assert [each.amount for each in read_grounded(answer(*claims), report, XBRL).adjustments] == [777e3]
