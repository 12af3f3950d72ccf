from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corecast.filings import audit, read_facts
from corecast.filings.transforms import SEC_TRANSFORMS

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
COMMAS = "ixt:num-dot-decimal"


def values(make, *facts):
    filing = make.read(make.inline("".join(facts), make.words("10-K", "dei:DocumentType")))
    return filing.facts.drop_nulls("unit")["value"].to_list(), filing.problems


def test_scale_is_exact_and_only_sign_negates(make):
    assert values(make, "(", make.number("4.1", scale=6, decimals=-5, sign="-"), ")") == ([-4_100_000], [])
    assert values(make, "(", make.number("75", scale=3), ")") == ([75_000], [])


@quick
@given(st.decimals(0, 10**7, places=2), st.integers(-4, 9), st.booleans())
def test_a_number_is_rounded_once(make, shown, scale, negative):
    fact = make.number(f"{shown:,}", scale=scale, format=COMMAS, **({"sign": "-"} if negative else {}))
    assert values(make, fact)[0] == [float(shown * Decimal(10) ** scale * (-1 if negative else 1))]


@pytest.mark.parametrize(
    ("shown", "attributes", "value"),
    [
        ("", {"xsi:nil": "true"}, None),
        ("—", {"format": "ixt:fixed-zero"}, 0),
        ("—", {"format": "ixt3:zerodash"}, 0),
        ("no", {"format": "ixt-sec:numwordsen"}, 0),
        ("Twenty-one", {"format": "ixt-sec:numwordsen"}, 21),
    ],
)
def test_nil_is_not_zero(make, shown, attributes, value):
    assert values(make, make.number(shown, **attributes)) == ([value], [])


@pytest.mark.parametrize(
    ("attributes", "reason"),
    [({"format": "ixt:runes"}, "unknown format"), ({"format": COMMAS}, "does not fit"), ({}, "not a number")],
)
def test_an_unreadable_fact_is_null_with_a_reason(make, attributes, reason):
    found, (problem,) = values(make, make.number("many", **attributes))
    assert found == [None]
    assert reason in problem


@quick
@given(st.permutations([(8_164_000, -3), (8_164_000, -3), (8_200_000, -5)]), st.booleans())
def test_duplicates_give_the_most_precise_in_any_order(make, tagged, conflict):
    tagged = [(8_171_000, -3)] * conflict + tagged
    found, problems = values(make, *(make.number(value, decimals=decimals) for value, decimals in tagged))
    assert found == [8_164_000]
    assert ["conflicting" in problem for problem in problems] == [True] * conflict


def test_an_even_conflict_has_no_value(make):
    found, problems = values(make, make.number(5), make.number(6))
    assert (found, len(problems)) == ([None], 1)


def test_a_segment_is_never_the_total(make):
    facts = make.read(make.inline(make.number(60, context="bricks") + make.number(150))).facts
    assert facts.select("dimensions", "value").rows() == [
        ("kiln:OvenAxis=7;us-gaap:SegmentAxis=kiln:BricksMember", 60),
        (None, 150),
    ]


def test_an_instance_and_an_inline_document_give_the_same_rows(make):
    inline = make.number("1.5", "gaap:EarningsPerShareBasic", unit="eps") + make.number(
        9, "kiln:Ovens", "end"
    )
    instance = (
        '<gaap:EarningsPerShareBasic contextRef="year" unitRef="eps" decimals="0"> 1.5 '
        "</gaap:EarningsPerShareBasic>"
        '<kiln:Ovens contextRef="end" unitRef="usd" decimals="0">9</kiln:Ovens>'
    )
    for source in (make.inline(inline), make.instance(instance)):
        assert read_facts(make.write(source)).rows() == [
            (
                "us-gaap:EarningsPerShareBasic",
                "USD/shares",
                date(2023, 1, 1),
                date(2023, 12, 31),
                None,
                1.5,
                0,
                None,
            ),
            ("kiln:Ovens", "USD", None, date(2023, 12, 31), None, 9, 0, None),
        ]


def test_text_follows_its_continuations_and_a_loop_ends(make):
    body = make.words("Ovens <ix:exclude>12</ix:exclude>", "kiln:Policy", 'continuedAt="a"')
    body += '<p>Footer</p><ix:continuation id="a" continuedAt="a">wear out.</ix:continuation>'
    assert make.read(make.inline(body)).facts["text"].to_list() == ["Ovens wear out."]


def test_an_exhibit_uses_the_contexts_of_the_main_document(make):
    exhibit = f'<html xmlns:ix="http://www.xbrl.org/2013/inlineXBRL"><body>{make.number(3)}</body></html>'
    documents = [
        (kind, f"<XBRL>\n{text}\n</XBRL>") for kind, text in (("10-K", make.inline("")), ("EX-13", exhibit))
    ]
    assert make.read(make.submission(*documents)).facts["value"].to_list() == [3]


def test_a_fact_without_its_context_is_reported(make):
    found, (problem,) = values(make, make.number(1, context="lost"))
    assert not found
    assert "context lost" in problem


@pytest.mark.parametrize(
    ("name", "shown", "value"),
    [
        ("duryear", "2.5", "P2Y6M"),
        ("durday", "30", "P30D"),
        ("durwordsen", "three years and six months", "P3Y6M"),
        ("durwordsen", "twenty-four-month", "P24M"),
        ("stateprovnameen", "New Mexico", "NM"),
        ("exchnameen", "The Nasdaq Global Select Market", "NASDAQ"),
        ("entityfilercategoryen", "non-accelerated filer", "Non-accelerated Filer"),
        ("boolballotbox", "☒", "true"),
        ("datequarterend", "third quarter of 2021", "2021-09-30"),
    ],
)
def test_the_secs_transforms(name, shown, value):
    assert SEC_TRANSFORMS[name](shown) == value


def test_arelle_agrees_and_has_the_secs_transforms(make):
    body = make.number("three", format="ixt-sec:numwordsen") + make.number(
        "1,250.5", context="bricks", format=COMMAS
    )
    (line,) = audit(make.write(make.inline(f"<p>{body}</p>")), None)
    assert "taxonomy is not at hand" in line


def test_arelle_reads_a_submission_of_two_inline_documents(make):
    main = make.inline(f"<p>{make.number(2)}</p>")
    exhibit = main[: main.index("<div>")] + f"<p>{make.number(3, context='bricks')}</p></body></html>"
    assert len(audit(make.write(make.submission(("10-K", main), ("EX-13", exhibit))), None)) == 1


def test_the_audit_reports_a_disagreement(make, monkeypatch):
    path = make.write(make.inline(f"<p>{make.number(7)}</p>"))
    monkeypatch.setattr("corecast.filings.arelle_audit.read_facts", lambda _: read_facts(path).clear())
    assert audit(path, None)[-1].endswith("we read nothing, Arelle reads 7.0.")
