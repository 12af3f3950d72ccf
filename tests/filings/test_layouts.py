"""One invented report, laid out in the many ways that filers do."""

import pytest


def prose(word):
    return f"{word} held up through a wet spring, and the second oven ran near its capacity all year. " * 20


def rows(*labels):
    cells = (f"<tr><td>{label}</td><td>1,200</td><td>1,100</td></tr>" for label in labels)
    return f"<table>{''.join(cells)}</table>"


def statements(
    opinion="Report of Independent Auditors",
    balance="Balance Sheets",
    income="Statements of Income",
    cash="Statements of Cash Flows",
    notes="Notes to Financial Statements",
):
    return [
        *(opinion, prose("Audits")),
        *(balance, rows("Cash", "Ovens", "Total assets")),
        *(income, rows("Sales", "Costs", "Net income")),
        *(cash, rows("Operating", "Investing", "Financing")),
        *(notes, "Policies", prose("Estimates"), "Debt", prose("Loans")),
    ]


HEADINGS = {
    "1": "Item 1. Business",
    "1A": "Item 1A. Risk Factors",
    "2": "Item 2. Properties",
    "5": "Item 5. Market for Common Equity",
    "6": "Item 6. Selected Financial Data",
    "7": "Item 7. Management's Discussion and Analysis",
    "7A": "Item 7A. Quantitative and Qualitative Disclosures",
    "8": "Item 8. Financial Statements",
    "9": "Item 9. Changes in and Disagreements with Accountants",
    "10": "Item 10. Directors",
    "15": "Item 15. Exhibits",
}
BODIES = {"1": [prose("Bricks")], "1A": [prose("Floods")], "7": [prose("Margins")], "8": statements()}
WORDS = {"1": ["Bricks"], "1A": ["Floods"], "7": ["Margins"], "8": ["Total assets", "Net income", "Loans"]}
SIGNED = ["SIGNATURES", "Pursuant to the Act, the undersigned signs."]


def report(headings=None, bodies=None):
    headings, bodies = HEADINGS | (headings or {}), BODIES | (bodies or {})
    return [
        block
        for item, heading in headings.items()
        if heading
        for block in (*heading.split("\n"), *bodies.get(item, ["Nothing."]))
    ] + SIGNED


def assert_right(filing):
    everything = [*(word for words in WORDS.values() for word in words), "Nothing."]
    found = {item: [word for word in everything if word in filing.sections.get(item, "")] for item in WORDS}
    assert found == WORDS


@pytest.mark.parametrize(
    ("item", "heading"),
    [
        ("7", "Item 7: Management's Discussion"),
        ("7", "ITEM VII. MANAGEMENT'S DISCUSSION"),
        ("1", "ITEM I - BUSINESS"),
        ("1", "ITEM I BUSINESS"),
        ("1", "ITEM ONE - BUSINESS"),
        ("7", "Item Seven. Management's Discussion"),
        ("7", "Item No. 7 Management's Discussion"),
        ("7", "Item No.7 - Management's Discussion"),
        ("7", "Item #7 Management's Discussion"),
        ("7", "ITEM\n7.\nMANAGEMENT'S DISCUSSION"),
        ("7", "ITEM\n7. MANAGEMENT'S DISCUSSION"),
        ("7", "Item 7\n.\nManagement's Discussion"),
        ("7", "Item 7 ― Management's Discussion"),
        ("7", "Item 7‑Management's Discussion"),
        ("7", "Item 7 • Management's Discussion"),
        ("7", "Item 7, Management's Discussion"),
        ("7", "Item 7) Management's Discussion"),
        ("7", "Item 7.0 Management's Discussion"),
        ("1", "Item 1.01 Business"),
        ("7", "Item 7. “Management's Discussion and Analysis”"),
        ("7", "7. Management's Discussion and Analysis of Financial Condition and Results of Operations"),
        ("7", "MANAGEMENT'S DISCUSSION AND ANALYSIS OF FINANCIAL CONDITION"),
        ("7", "Management's Discussion and Analysis (Item 7)"),
        ("7", "Item 6. Management's Discussion and Analysis or Plan of Operation"),
        ("8", "Item 7. Financial Statements"),
        ("7", "Item 7. Trustee's Discussion and Analysis"),
        ("7", "Item 7. Management's Narrative Analysis of Results of Operations"),
        ("7", "Items 7 and 7A. Management's Discussion and Analysis"),
        ("7", "Items 7./7A. Management's Discussion and Analysis"),
        ("7", "Item 7 & 7(A). Management's Discussion and Analysis"),
        ("7", "Table of Contents Item 7. Management's Discussion"),
        ("7", "PART II, ITEM 7 - MD&amp;A"),
        ("1", "Part 1. Item 1. Business"),
        ("1", "Items 1. and 2. Business and Properties"),
        ("1", "Item 1. Business and Item 2. Properties"),
        ("1", "Item 1(a). General Development of Business"),
        ("1", "Item 1. A Brief History"),
        ("1", "Item 1. 3M's Business"),
        ("1", "PART I\nBUSINESS"),
        ("1A", "Item 1.A. Risk Factors"),
        ("1A", "Item 1. A. Risk Factors"),
        ("1A", "Item 1(A) Risk Factors"),
        ("1A", "ITEM 1ARISK FACTORS"),
        ("1A", "Item IA. Risk Factors"),
        ("7A", "ITEM 7AQUANTITATIVE AND QUALITATIVE DISCLOSURES"),
        ("8", "ITEM VIII FINANCIAL STATEMENTS"),
        ("8", "Item 8. Financial Statements and Supplementary Data, Fiscal 2019"),
    ],
)
def test_forms_of_a_heading(make, item, heading):
    assert_right(make.read(make.html(*report({item: heading}))))


@pytest.mark.parametrize("inside", ["1", "1A", "7"])
@pytest.mark.parametrize(
    "citation",
    [
        "For more on this, see\nItem 7. Management's Discussion and Analysis\nbelow.",
        "These are described in\nItem 1A. Risk Factors\n, which you should read.",
        "These are described under\nItem 8. Financial Statements and Supplementary Data.",
        "Item 7. Management's Discussion and Analysis contains more on this.",
        "Item 8, Financial Statements, Note 4, has the details.",
        "Item 1A. Risk Factors describes these.",
    ],
)
def test_a_citation_on_a_line_of_its_own_is_no_heading(make, inside, citation):
    body = [*BODIES[inside], *citation.split("\n"), prose("Tiles")]
    filing = make.read(make.html(*report(bodies={inside: body})))
    assert_right(filing)
    assert "Tiles" in filing.sections[inside]


@pytest.mark.parametrize(
    "titles",
    [
        {"notes": "Notes to the Consolidated Financial Statements - December 31"},
        {"notes": "Notes to Consolidated Financial Statements December 31, 2023 and 2022"},
        {"notes": "Notes to Financial Statements | Kiln Co"},
        {"notes": "Consolidated Notes to Financial Statements"},
        {"notes": "Combined Notes to Consolidated Financial Statements"},
        {"notes": "Summary of Significant Accounting Policies"},
        {"notes": "Notes to Consolidated and Combined Financial Statements"},
        {"notes": "Footnotes to Financial Statements"},
        {"notes": "Notes to Carve-Out Financial Statements"},
        {"notes": "Kiln Realty Trust Notes to Financial Statements"},
        {"notes": "Kiln Bancorp, Inc. and Subsidiary Notes to Financial Statements"},
        {"notes": "U.S. Kiln Co. Notes to Financial Statements"},
        {"notes": "KILN LTD. NOTES TO FINANCIAL STATEMENTS"},
        {"balance": "Consolidated Statements of Condition"},
        {"balance": "Statements of Assets and Liabilities"},
        {"balance": "Comparative Balance Sheets"},
        {"balance": "Consolidated Financial Position", "income": "Consolidated Results of Operations"},
        {"opinion": "Auditors' Report"},
    ],
)
def test_titles_of_statements_on_f_pages(make, titles):
    assert_right(make.read(make.html(*report(bodies={"8": ["See page F-1."]}), *statements(**titles))))


@pytest.mark.parametrize(
    "pointer",
    [
        "The information required by this Item is in our 2023 Annual Report.",
        "Incorporated by reference.",
        "The response to this item is submitted as a separate section of this report.",
        "The financial statements follow Item 15.",
        "Our financial statements begin after the signature page.",
        "See Appendix A.",
        "See the attached Financial Supplement.",
        "This information is set forth in Exhibit 13.1.",
        "Refer to the Proxy Statement, Appendix B.",
    ],
)
def test_pointers_to_absent_text(make, pointer):
    filing = make.read(make.html(*report(bodies={"7": [pointer], "8": [pointer]})))
    assert set(filing.missing) == {"7", "8"}


@pytest.mark.parametrize(
    "text",
    [
        "We are a shell and had no sales. See Item 1 for our plan. " + prose("Margins"),
        "Please read the statements that begin on page F-1. Our loss was $4,000. " + prose("Margins"),
        "Our annual report to the state was late. " + prose("Margins"),
        "The statements on page F-1 are part of this discussion. " + prose("Margins") * 3,
    ],
)
def test_a_brief_discussion_is_no_pointer(make, text):
    assert_right(make.read(make.html(*report(bodies={"7": [text]}))))


@pytest.mark.parametrize(
    "title",
    [
        "Management's Discussion and Analysis",
        "Management Discussion &amp; Analysis",
        "Management's Financial Review",
        "Management's Review and Analysis",
        "Financial Discussion",
        "Discussion and Analysis of Financial Condition",
        "Combined Management's Discussion and Analysis",
        "Management's Narrative Analysis",
        "Operating and Financial Review",
        "Item 7. Management's Discussion and Analysis",
        "2023 Financial Review",
        "MANAGEMENT'S\nDISCUSSION AND ANALYSIS",
    ],
)
def test_titles_of_the_discussion_in_an_exhibit(make, title):
    pointer = ["Incorporated by reference to the annual report."]
    main = make.html(*report(bodies={"7": pointer, "8": pointer}))
    exhibit = make.html("Dear owners", "Nothing.", *title.split("\n"), prose("Margins"), *statements())
    assert_right(make.read(make.submission(("10-K", main), ("EX-13", exhibit))))


@pytest.mark.parametrize("page", ["", " 12", " | 12"])
def test_contents_that_describe_each_item(make, page):
    contents = [block for heading in HEADINGS.values() for block in (heading + page, "Overview" + page)]
    filing = make.read(make.html(*contents, prose("Nothing."), *report()))
    assert_right(filing)
    assert "Overview" not in "".join(filing.sections.values())


def test_a_running_header_names_the_item(make):
    pages = [
        b for n in range(5) for b in (str(n + 1), "<hr>", HEADINGS["7"] + " (continued)", prose("Tiles"))
    ]
    filing = make.read(make.html(*report(bodies={"7": [*BODIES["7"], *pages]})))
    assert_right(filing)


def test_a_heading_is_repeated_for_each_registrant(make):
    body = ["Kiln Co", *BODIES["7"], HEADINGS["7"], "Kiln Power", prose("Tiles")]
    filing = make.read(make.html(*report(bodies={"7": body})))
    assert_right(filing)


def test_text_runs_on_from_the_headings(make):
    headings = {item: f"{HEADINGS[item]}. {BODIES[item][0]}" for item in ("1", "1A", "7")}
    assert_right(make.read(make.html(*report(headings, {item: [] for item in headings}))))


def test_a_heading_runs_into_a_pointer(make):
    heading = "Item 8. Financial Statements - The statements are listed in Item 15 of this report"
    filing = make.read(make.html(*report({"8": heading}, {"8": []}), *statements()))
    assert_right(filing)
    assert filing.sections["8"].startswith(heading)


def test_headings_are_cells_beside_their_text(make):
    table = make.table(*([HEADINGS[item], BODIES[item][0]] for item in ("1", "1A", "7")))
    assert_right(make.read(make.html(table, HEADINGS["8"], *statements())))


def test_an_amendment_with_only_part_iii(make):
    note = ["This amendment restates:", "Item 10. Directors", "Item 11. Executive Compensation"]
    body = ["PART III", note[1], prose("Owners"), note[2], prose("Wages"), HEADINGS["15"], "A list.", *SIGNED]
    filing = make.read(make.html("FORM 10-K/A", *note, *body))
    assert list(filing.sections) == ["10", "11", "15"]
    assert "Owners" in filing.sections["10"]


def test_a_10k_with_the_numbers_of_a_small_business_form(make):
    headings = {
        "6": "",
        "7": "Item 6. Management's Discussion",
        "7A": "",
        "8": "Item 7. Financial Statements",
    }
    headings |= {"9": "Item 8. Changes in and Disagreements", "10": "Item 9. Directors"}
    assert_right(make.read(make.html("FORM 10-K", *report(headings))))


def test_a_small_business_form_with_the_numbers_of_a_10k(make):
    assert_right(make.read(make.html("FORM 10-KSB", *report())))


def test_a_small_business_has_a_plan_of_operation(make):
    headings = {"6": "", "7": "Item 6. Plan of Operation", "7A": "", "8": "Item 7. Financial Statements"}
    headings |= {"9": "Item 8. Changes in and Disagreements", "10": "Item 9. Directors"}
    assert_right(make.read(make.html("FORM 10-KSB", *report(headings))))


def test_items_6_7_and_8_share_a_pointer(make):
    headings = {"6": "", "7": "Items 6, 7 and 8.", "7A": "", "8": ""}
    main = make.html(*report(headings, {"7": ["Incorporated by reference to the annual report."]}))
    exhibit = make.html("Management's Discussion", prose("Margins"), *statements())
    assert_right(make.read(make.submission(("10-K", main), ("EX-13", exhibit))))


def test_the_discussion_has_average_balance_sheets(make):
    tables = ["Balance Sheet Review", rows("A", "B", "C"), "Statement of Income Review", rows("A", "B", "C")]
    body = [*BODIES["7"], *tables]
    filing = make.read(make.html(*report(bodies={"7": body, "8": ["See the annual report to owners."]})))
    assert "8" in filing.missing


def test_an_acquired_company_has_longer_statements(make):
    other = [block.replace("Loans", "Nothing.") for block in statements()] + [prose("Leases")] * 30
    filing = make.read(make.html(*report(), *other))
    assert "Loans" in filing.sections["8"]


def test_statements_follow_a_later_item_without_an_end(make):
    bodies = {"8": ["See page F-1."], "15": ["A list.", *statements()]}
    assert_right(make.read(make.html(*report(bodies=bodies))))


def test_a_footnote_in_the_discussion_does_not_open_the_notes(make):
    pointer = ["Incorporated by reference to the annual report."]
    main = make.html(*report(bodies={"7": pointer, "8": pointer}))
    discussion = ["Financial Review", prose("Rates"), rows("Yield"), "Note 1: Before tax", prose("Margins")]
    exhibit = make.html(*discussion, *statements())
    assert_right(make.read(make.submission(("10-K", main), ("EX-13", exhibit))))


def test_a_listed_item_1a_has_only_its_title(make):
    contents = make.table(*([heading, "3"] for heading in HEADINGS.values()))
    assert_right(make.read(make.html(contents, *report({"1A": "RISK FACTORS"}))))


def test_risk_factors_were_once_a_part_of_item_1(make):
    assert "Floods" in make.read(make.html(*report({"1A": "RISK FACTORS"}))).sections["1"]


def test_a_listed_item_7a_has_only_its_title(make):
    contents = make.table(*([heading, "3"] for heading in HEADINGS.values()))
    blocks = report({"7A": "Quantitative and Qualitative Disclosures."}, {"7A": [prose("Nothing.")]})
    assert_right(make.read(make.html(contents, *blocks)))


def test_headings_have_numbers_without_the_word_item(make):
    headings = {item: heading.removeprefix("Item ") for item, heading in HEADINGS.items()}
    assert_right(make.read(make.html(*report(headings))))


def test_a_label_without_a_title_may_open_with_a_citation(make):
    blocks = report({"10": "Items 10, 11 and 12"}, {"10": ["Officers are named in Part I of this report."]})
    assert "Officers" in make.read(make.html(*blocks)).sections["11"]


def test_a_date_atop_several_pages_is_no_running_header(make):
    pages = [block for n in "1234" for block in ("Year Ended December 31", rows("Sales"), n, "<hr>")]
    assert make.read(make.html(*pages)).text.count("Year Ended December 31") == 4


def test_selected_data_may_open_a_short_discussion(make):
    discussion = ["Financial Review", prose("Rates"), "Selected Financial Data", *BODIES["7"] * 2]
    blocks = report(bodies={"7": ["Incorporated by reference."]})
    assert_right(make.read(make.html(*blocks, *discussion)))


def test_a_continued_heading_does_not_displace_the_first(make):
    body = [HEADINGS["7"] + " (Continued)", prose("Tiles")]
    assert_right(make.read(make.html(*report({"7": f"{HEADINGS['7']}. {prose('Margins')}"}, {"7": body}))))


def test_a_discussion_without_sums_may_cite_a_note(make):
    assert_right(
        make.read(make.html(*report(bodies={"7": [prose("Margins"), "Reference is made to Note 3."]})))
    )


def test_plain_text_marks_only_some_of_its_pages(make):
    pages = "".join("Sales rose.\n\n" * 30 + f"{n:40}\n\n" for n in (2, 3, 4))
    assert set(make.read(f"Cover\n<PAGE>\n{pages}").text.split("\n")) == {"Cover", "Sales rose."}


PLAIN = """\
                                    PART I
{0}
     {filler}Bricks are what we make.

{1}

     {filler}Margins rose by $4 million.
{2}

     {filler}Cash is fine.
"""


@pytest.mark.parametrize(
    "layout",
    [
        "ITEM {}.        {}\n-------        --------",
        "Item {} -- {}",
        "                ITEM {}\n\n                {}",
        "ITEM {}.\t{}",
        "ITEM {}:  {}.",
        "Item {}.  {}\n_______________",
        "ITEM  {} .   {}",
    ],
)
def test_headings_in_plain_text(make, layout):
    titles = {
        "1": "BUSINESS",
        "7": "MANAGEMENT'S  DISCUSSION AND\n     ANALYSIS",
        "8": "FINANCIAL STATEMENTS",
    }
    filler = "The second oven ran near its capacity all through the wet spring of the year.\n" * 3
    sections = make.read(PLAIN.format(*(layout.format(*t) for t in titles.items()), filler=filler)).sections
    assert [text.split()[-1] for text in sections.values()] == ["make.", "million.", "fine."]


POINTERS = {item: ["Incorporated by reference to the annual report."] for item in "78"}
TOPICS = ["Overview", "Results of Operations", "Selected Financial Data", "Liquidity"]
OTHER_PARTS = ["Report of Independent Auditors", "Notes to Financial Statements"]


@pytest.mark.parametrize("in_exhibit", [True, False])
@pytest.mark.parametrize("entry", ["{} | 12", "{}......A-12", "{}"])
@pytest.mark.parametrize("entries", [TOPICS, TOPICS * 10, ["Risk Factors", *TOPICS], TOPICS + OTHER_PARTS])
def test_a_discussion_behind_a_pointer_opens_with_its_own_contents(make, in_exhibit, entry, entries):
    main = report(bodies=POINTERS)
    rest = [
        "Management's Discussion",
        *map(entry.format, entries),
        "Overview",
        prose("Margins"),
        *statements(),
    ]
    exhibit = make.submission(("10-K", make.html(*main)), ("EX-13", make.html("Nothing.", *rest)))
    assert_right(make.read(exhibit if in_exhibit else make.html(*main, *rest)))


def test_the_contents_of_a_whole_report_open_no_discussion(make):
    main = make.html(*report(bodies=POINTERS))
    contents = ["Financial Review", *(f"{entry} | 12" for entry in TOPICS + OTHER_PARTS)]
    rest = ["Dear owners", prose("Nothing."), "Financial Review", prose("Margins"), *statements()]
    assert_right(make.read(make.submission(("10-K", main), ("EX-13", make.html(*contents, *rest)))))
