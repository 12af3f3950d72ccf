"""One invented 10-Q, laid out in the many ways that filers do."""

import re
import textwrap
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corecast.base.errors import CorecastError
from corecast.filings import identify
from corecast_app.read import render


def prose(word):
    return f"{word} held up through a wet spring, and the second oven ran near its capacity all year. " * 20


def table(*rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def amounts(*labels):
    return table(*((label, "1,200", "1,100") for label in labels))


def tables(cash="Cash"):
    return [
        *("Condensed Consolidated Balance Sheets (Unaudited)", amounts(cash, "Ovens", "Total assets")),
        *("Unaudited condensed statements of income", amounts("Sales", "Costs", "Net income")),
        *("Consolidated Condensed Statements of Cash Flows", amounts("Operating", "Investing", "Financing")),
    ]


COVER = ["FORM 10-Q", "For the quarterly period ended June 30, 2023"]
NOTES = [
    "Notes to Unaudited Interim Condensed Financial Statements",
    *("1. Basis of Presentation", prose("Estimates"), "2. Contingencies", "Legal Proceedings"),
    *(prose("Claims"), "3. Debt", prose("Loans"), amounts("Bonds")),
]
MDA = "Management's Discussion and Analysis of Financial Condition and Results of Operations"
TITLES = {
    "I-1": "Financial Statements",
    "I-2": MDA,
    "I-3": "Quantitative and Qualitative Disclosures About Market Risk",
    "I-4": "Controls and Procedures",
    "II-1": "Legal Proceedings",
    "II-1A": "Risk Factors",
    "II-2": "Unregistered Sales of Equity Securities",
    "II-6": "Exhibits",
}
WORDS = {
    "I-1": ["Total assets", "Net income", "Claims", "Loans"],
    "I-2": ["Margins"],
    "I-3": ["Rates"],
    "I-4": ["Checks"],
    "II-1": ["Suits"],
    "II-1A": ["Floods"],
    "II-2": ["Buybacks"],
    "II-6": ["Lists"],
}
LABELS = {item: f"Item {item.split('-')[1]}. {title}" for item, title in TITLES.items()}
BODIES = {item: [prose(words[0])] for item, words in WORDS.items()} | {"I-1": tables() + NOTES}
PARTS = {"I-1": "PART I - FINANCIAL INFORMATION", "II-1": "PART II - OTHER INFORMATION"}
SIGNED = ["SIGNATURES", "Pursuant to the Act, this is signed on its behalf by the undersigned."]
MDA_FIRST = ["I-2", "I-3", "I-4", "I-1", "II-1", "II-1A", "II-2", "II-6"]


def report(headings=None, bodies=None, parts=PARTS, order=TITLES, front=()):
    headings, bodies = LABELS | (headings or {}), BODIES | (bodies or {})
    blocks = (block for item in order for block in (parts.get(item), headings[item], *bodies[item]))
    return [*COVER, *front, *filter(None, blocks), *SIGNED]


def contents(pages):
    rows = [(LABELS[item], cited) for item, cited in pages.items()]
    return ["Part I", table(*rows[:4]), "Part II", table(*rows[4:])]


def paged(*pages):
    ends = '<p>{}</p><hr style="page-break-after:always"/>'
    return [block for number, page in enumerate(pages, 1) for block in (*page, ends.format(number))]


def assert_right(filing, items=WORDS):
    everything = [word for words in WORDS.values() for word in words]
    for item in items:
        assert [word for word in everything if word in filing.sections[item]] == WORDS[item], item
        assert not re.search(r"(?i)signatures|part i|item \d.*$", filing.sections[item].partition("\n")[2]), (
            item
        )
    assert (filing.statements, filing.discussion) == (filing.sections["I-1"], filing.sections["I-2"])
    assert [title for title, _ in filing.notes] == ["1. Basis of Presentation", "2. Contingencies", "3. Debt"]
    assert not filing.missing and not filing.problems


CONTENTS = contents(dict.fromkeys(TITLES, 9))
UNTITLED = {"II-1": "Item 1. Litigation", "II-2": "Item 2. Our Share Buying", "I-3": "Item 3. Market Risk"}
LAYOUTS = {
    "the usual": report(front=CONTENTS),
    "no Parts": report(parts={}),
    "Parts only in the contents": report(parts={}, front=CONTENTS),
    "contents without pages": report(front=LABELS.values()),
    "contents that list every note": report(
        front=[
            LABELS["I-1"],
            table(*[("A note with a long title", 9)] * 70),
            *contents(dict.fromkeys(list(TITLES)[1:], 9)),
        ]
    ),
    "unusual titles": report(UNTITLED),
    "unusual titles and no Parts": report(UNTITLED, parts={}),
    "Parts in the labels": report(
        {"I-2": f"Part I, Item 2. {MDA}", "II-1": "Part II, Item 1. Suing"}, parts={}
    ),
    "Item 4T": report({"I-4": "Item 4T. Controls and Procedures"}),
    "wrong numbers": report({"I-2": f"Item 7. {MDA}", "II-6": "Item 5. Exhibits"}),
    "no Item 1": report({"I-1": None}, front=CONTENTS),
    "no Item 1 and no Parts": report({"I-1": None}, parts={}),
    "no Item 1, and a list of the notes": report(
        {"I-1": None}, {"I-1": [*tables(), NOTES[0], table(*[("Note", 7)] * 9), "Our Business", *NOTES[1:]]}
    ),
    "Item 1 above the notes": report({"I-1": None}, {"I-1": [*tables(), LABELS["I-1"], *NOTES]}),
    "a bare title for MD&A": report({"I-2": MDA}, front=CONTENTS),
    "labels only in Part II": report({item: TITLES[item] for item in list(TITLES)[:4]}),
    "no labels": report(TITLES),
    "no word Item": report({item: label[5:] for item, label in LABELS.items()}),
    "MD&A first": report(order=MDA_FIRST),
    "MD&A first, with no labels": report(TITLES, order=MDA_FIRST, parts={}),
    "MD&A first, with no Item 1": report({"I-1": None}, order=MDA_FIRST),
    "statements after the signatures": report(bodies={"I-1": ["See page F-1."]}) + BODIES["I-1"],
    "notes after MD&A": report(bodies={"I-1": tables(), "I-2": [prose("Margins"), *NOTES]}),
    "a citation of the 10-K": report(
        {"I-1": None},
        {"I-2": [prose("Margins"), "Item 8. Financial Statements of our Form 10-K has more.", prose("Sand")]},
    ),
    "running headers": report(bodies={"I-2": [prose("Margins"), "Part I", "Item 3, 4"]}),
    "a heading in the running header": report(bodies={"I-1": [*BODIES["I-1"], LABELS["I-2"].upper()]}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_items(make, layout):
    filing = make.read(make.html(*LAYOUTS[layout]))
    assert list(filing.sections) == list(TITLES)
    assert_right(filing)


def test_a_part_with_its_own_contents_keeps_its_short_items(make):
    listed = [LABELS[item] for item in list(TITLES)[4:]]
    bodies = {"I-4": [prose("Checks"), "Part II", *listed], "II-1": ["Suits."], "II-1A": ["Floods."]}
    assert_right(make.read(make.html(*report(bodies=bodies))))


def own_pages(heading):
    return [
        [*heading, *BODIES["I-2"]],
        [prose("Sand")],
        [TITLES["I-3"], *BODIES["I-3"], TITLES["I-4"], *BODIES["I-4"]],
        tables(),
        NOTES,
    ]


def test_a_cross_reference_index_gives_the_items(make):
    last = [block for item in list(TITLES)[4:] for block in (TITLES[item], *BODIES[item])]
    index = contents(dict(zip(TITLES, ["5-6", "2-3", 4, 4, 7, 7, 7, 7], strict=True)))
    filing = make.read(make.html(*paged(COVER, *own_pages(["The Quarter"]), last, index + SIGNED)))
    assert_right(filing)
    assert "Sand" in filing.discussion


def test_the_contents_place_a_discussion_that_has_no_heading(make):
    last = report(order=list(TITLES)[4:])[len(COVER) :]
    index = contents(dict(zip(TITLES, ["5-6", 2, 4, 4, 7, 7, 7, 7], strict=True)))
    filing = make.read(make.html(*paged(COVER + index, *own_pages(["Introduction"]), last)))
    assert_right(filing)
    assert filing.discussion.startswith("Introduction") and "Sand" in filing.discussion


FIRST, SECOND = [MDA, prose("Margins")], [MDA, prose("Tariffs")]
COMBINED = {
    "shared notes": report(bodies={"I-1": tables() + tables("Meters") + NOTES, "I-2": FIRST + SECOND}),
    "Items repeated": report(
        bodies={"I-2": [*FIRST, LABELS["I-1"], *tables("Meters"), *NOTES, LABELS["I-2"], prose("Tariffs")]}
    ),
    "a chapter each": report(
        {"I-1": None, "I-2": None}, {"I-1": FIRST + tables() + NOTES, "I-2": SECOND + tables("Meters")}
    ),
}


@pytest.mark.parametrize("layout", COMBINED)
def test_a_combined_report_gives_every_registrants_part(make, layout):
    filing = make.read(make.html(*COMBINED[layout]))
    assert_right(filing)
    assert "Meters" in filing.statements and "Tariffs" in filing.discussion


def as_plain_text(block):
    rows = re.findall("<tr><td>(.*?)</td><td>(.*?)</td><td>(.*?)</td>", block)
    return "\n".join("{:40}{:>10}{:>10}".format(*row) for row in rows) or textwrap.fill(block, 72)


@pytest.mark.parametrize("first", [LABELS["I-1"], None])
def test_plain_text_of_the_1990s(make, first):
    old = {"I-1": first, "II-2": "ITEM 2.  CHANGES IN SECURITIES", "II-6": "ITEM 6 - EXHIBITS AND REPORTS"}
    items = ["I-1", "I-2", "II-1", "II-2", "II-6"]
    text = "\n\n".join(map(as_plain_text, report(old, order=items)))
    for content in (text, make.submission(("10-Q", text), ("EX-27", "1,200"), form="10-Q")):
        assert_right(make.read(content), items)


def test_a_small_business_numbers_its_controls_3(make):
    blocks = report({"I-4": "Item 3. Controls and Procedures"}, order=["I-1", "I-2", "I-4", "II-6"])
    assert_right(make.read(make.submission(("10QSB", make.html(*blocks)), form="10QSB")), ["I-2", "I-4"])


def test_two_items_share_a_heading(make):
    filing = make.read(make.html(*report({"I-2": f"Items 2 and 3. {MDA}"}, order=["I-1", "I-2", "I-4"])))
    assert filing.sections["I-3"] == filing.discussion


def test_pointers_are_followed_into_the_quarterly_report_or_called_missing(make):
    pointer = ["It is incorporated by reference to Exhibit 19."]
    main = make.html(*report(bodies={"I-1": pointer, "I-2": pointer}))
    alone = make.read(main)
    assert (alone.statements, alone.discussion) == (None, None)
    assert all("only points" in alone.missing[item] for item in ("I-1", "I-2"))
    exhibit = make.html(*FIRST, *BODIES["I-1"])
    assert_right(make.read(make.submission(("10-Q", main), ("EX-19", exhibit), form="10-Q")))


def test_a_brief_discussion_that_cites_the_annual_report_is_no_pointer(make):
    brief = ["Reference is made to our annual report. Margins did not change."]
    assert_right(make.read(make.html(*report(bodies={"I-2": brief}))))


def test_what_is_missing_has_a_reason(make):
    amendment = make.read(make.html("FORM 10-Q/A", LABELS["II-6"], prose("Lists")))
    assert amendment.missing == dict.fromkeys(("I-1", "I-2"), "no heading for it was found")
    assert (list(amendment.sections), amendment.notes) == (["II-6"], [])
    instance = make.read(make.instance('<dei:DocumentType contextRef="year">10-Q</dei:DocumentType>'))
    assert instance.missing == dict.fromkeys(("I-1", "I-2"), "an XBRL instance holds facts only")


@pytest.mark.parametrize(
    ("form", "period"),
    [
        ("10-Q", "For the quarterly period ended June 30, 2023"),
        ("10-Q/A", "For Quarter Ended: June 30, 2023"),
        ("10-QSB", "For the 13 weeks ended June 30, 2023"),
        ("10-QT", "For the transition period from May 1, 2023 to June 30, 2023"),
    ],
)
def test_identity_from_the_cover(make, form, period):
    who = identify(make.write(make.html(f"FORM {form}", "The year ended May 1, 2022 is past.", period)))
    assert (who.form, who.period_end) == (form, date(2023, 6, 30))


NAMES = {
    "I-1": ["I-1", "Part 1 Item 1", "statements"],
    "I-2": ["i-2", "I.2", "I2", "Part I, Item 2", "Item 2 of Part I", "1-2", "MD&A", "mda"],
    "I-3": ["3"],
    "II-1A": ["II-1A", "ii 1a", "1A", "Item 1(a).", "part2item1a", "2-1A"],
    "II-6": ["6", "Item 6."],
}


def test_an_item_is_named_as_people_type_it(make):
    filing = make.read(make.html(*report()))
    for item, names in NAMES.items():
        assert [name for name in names if filing.item(name) != filing.sections[item]] == []


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("2", "Item 2 in Part I and in Part II. Give I-2 or II-2"),
        ("7", "10-Q has no Item 7.*MD&A is I-2"),
        ("I-6", "has no Item I-6"),
        ("5", "Item II-5 is missing: the filing has no such heading. Found: I-1, I-2"),
    ],
)
def test_a_name_that_gives_no_one_item_is_explained(make, name, message):
    with pytest.raises(CorecastError, match=message):
        render(make.write(make.html(*report())), name, facts=False)


def test_a_bare_1_never_gives_legal_proceedings_for_missing_statements(make):
    with pytest.raises(CorecastError, match="Give I-1 or II-1"):
        make.read(make.html(*report(order=["I-2", "II-1"]))).item("1")


def test_a_10k_has_the_same_accessors(make):
    blocks = ["FORM 10-K", f"Item 7. {MDA}", prose("Margins"), "Item 8. Financial Statements", *BODIES["I-1"]]
    filing = make.read(make.html(*blocks))
    assert filing.discussion == filing.item("Part II, Item 7") == filing.item("mda") == filing.sections["7"]
    assert filing.statements == filing.item("statements") == filing.sections["8"]


def test_a_10q_has_evidence_too(make):
    path = make.write(make.html(*report()))
    assert (
        0 < len(render(path, None, facts=False, evidence=True).strip()) < len(render(path, None, facts=False))
    )


PIECES = [*LABELS.values(), *TITLES.values(), *PARTS.values(), *tables(), *NOTES, *SIGNED, *CONTENTS]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from([*PIECES, "See page 3", "Item 2."]), max_size=6), max_size=10))
def test_any_jumble_is_read_or_refused(make, pages):
    with suppress(CorecastError):
        filing = make.read(make.html(*paged(COVER, *pages)))
        assert all((item in filing.sections) != (item in filing.missing) for item in ("I-1", "I-2"))
        assert isinstance(filing.notes, list)
