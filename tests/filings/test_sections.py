import pytest

MDA = "Item 7. Management's Discussion and Analysis"
FS = "Item 8. Financial Statements"
PROSE = (
    "Demand for bricks held up through a wet spring, and the second oven ran near its capacity all year. "
    * 12
)
POINTER = "See pages 11-19 of the annual report to shareholders, which are incorporated by reference."


@pytest.fixture
def statements(make):
    def rows(*labels):
        return make.table(*([label, "1,200", "1,100"] for label in labels))

    return [
        *("Balance Sheets", rows("Cash", "Ovens", "Total assets")),
        *("Statements of Income", rows("Sales", "Costs", "Net income")),
        *("Statements of Cash Flows", rows("Operating", "Investing", "Financing")),
        *("Notes to Financial Statements", "Note 1. Policies", PROSE, "(1) Includes Clay"),
        *("Note 2. Flood", PROSE, "Note 3. Debt", PROSE),
    ]


def test_the_contents_table_is_not_the_section(make):
    contents = make.table([MDA, "27"], [FS, "39"])
    filing = make.read(make.html(contents, MDA, "Tile sales fell.", FS, "Cash is fine."))
    assert filing.sections["7"] == f"{MDA}\nTile sales fell."


@pytest.mark.parametrize("pages", [("2", "27", "39"), ("", "", "")])
def test_labels_only_in_an_index_are_missing(make, pages):
    filing = make.read(make.html(make.table(*zip(["Item 1. Business", MDA, FS], pages, strict=True)), PROSE))
    assert not filing.sections
    assert "no heading" in filing.missing["7"]


def test_a_citation_is_no_heading(make):
    citation = f"{FS} of this report has more."
    filing = make.read(make.html("Item 1. Business", citation, MDA, PROSE, FS, "Cash is fine."))
    assert citation in filing.sections["1"]
    assert filing.sections["8"] == f"{FS}\nCash is fine."


def test_one_heading_may_name_two_items(make):
    sections = make.read(make.html("Items 1 and 2. Business and Properties", PROSE, MDA, PROSE)).sections
    assert sections["1"] == sections["2"]


def test_a_pointer_leads_into_an_exhibit_without_headings(make):
    main = make.html(MDA, POINTER, "Item 9. Changes in and Disagreements", "None.")
    filing = make.read(make.submission(("10-K", main), ("EX-13", "A fire cost $4 million.")))
    assert filing.sections["7"].endswith("[EX-13]\nA fire cost $4 million.")
    assert "A fire cost" in filing.text


def test_a_pointer_leads_to_statements_without_tables(make):
    exhibit = "Dear owners.\n\nBalance Sheet\n\nAssets were $9 million."
    filing = make.read(make.submission(("10-K", make.html(FS, POINTER)), ("EX-13", exhibit)))
    assert filing.sections["8"].endswith("[EX-13]\nBalance Sheet\nAssets were $9 million.")
    assert "may hold more" in filing.problems[0]


def test_exhibit_13_is_split_between_items_7_and_8(make, statements):
    exhibit = make.html("Dear owners.", "Financial Review", PROSE, "A fire cost $4 million.", *statements)
    main = make.html(MDA, POINTER, FS, POINTER)
    sections = make.read(make.submission(("10-K", main), ("EX-10", "A lease."), ("EX-13", exhibit))).sections
    assert (
        sections["7"]
        == f"{MDA}\n{POINTER}\n[EX-13]\nFinancial Review\n{PROSE.strip()}\nA fire cost $4 million."
    )
    assert sections["8"].startswith(f"{FS}\n{POINTER}\n[EX-13]\nBalance Sheets")


def test_a_long_pointer_without_its_exhibit_is_missing(make):
    filing = make.read(make.html(MDA, POINTER, PROSE, PROSE, FS, POINTER))
    assert not filing.sections
    assert "only points" in filing.missing["7"]
    assert "only points" in filing.missing["8"]


def test_a_brief_discussion_that_cites_the_statements_is_real(make):
    advice = "This should be read together with the statements on page F-1. We had no sales."
    assert advice in make.read(make.html(MDA, advice)).sections["7"]


def test_statements_after_the_signatures_belong_to_item_8(make, statements):
    rest = ["Item 15. Exhibits", "A list.", "SIGNATURES", "A. Potter"]
    filing = make.read(make.html(FS, "See page F-1.", *rest, *statements))
    assert "Net income | 1,200 | 1,100" in filing.sections["8"]
    assert filing.sections["15"] == "Item 15. Exhibits\nA list."
    assert [title for title, _ in filing.notes] == ["Note 1. Policies", "Note 2. Flood", "Note 3. Debt"]


def test_a_parent_only_schedule_is_not_the_statements(make, statements):
    schedule = [
        block
        for title, table in zip(statements[:6:2], statements[1:6:2], strict=True)
        for block in ("Parent Company Only", title, table)
    ]
    assert "8" in make.read(make.html(FS, POINTER, "Item 15. Exhibits", *schedule)).missing


def test_a_cross_reference_index_maps_items_to_pages(make):
    pages = [
        block
        for n, words in enumerate(["Who", "What", "Sales", "Costs", "Cash"], 1)
        for block in (words, str(n), "<hr>")
    ]
    index = make.table(["Item 1.", "Business", "1-2"], ["Item 7.", "Management's Discussion", "3-4, 1"])
    sections = make.read(make.html(*pages, index)).sections
    assert sections == {"1": "Who\nWhat", "7": "Who\nSales\nCosts"}


def test_titles_without_labels_are_items(make):
    titles = [
        "Business",
        "Risk Factors",
        "Properties",
        "Legal Proceedings",
        "Management's Discussion",
        "Controls and Procedures",
    ]
    sections = make.read(make.html(*(block for title in titles for block in (title, PROSE)))).sections
    assert list(sections) == ["1", "1A", "2", "3", "7", "9A"]


def test_a_small_business_form_gets_the_numbers_of_form_10k(make):
    main = make.html(
        "Item 6. Management's Discussion", "Sales rose.", "Item 7. Financial Statements", "Cash."
    )
    assert list(make.read(make.submission(("10KSB", main), form="10KSB")).sections) == ["7", "8"]
