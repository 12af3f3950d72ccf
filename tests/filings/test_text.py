import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def test_inline_tags_neither_add_nor_remove_a_space(make):
    page = make.html(
        "<p><span>RISK FAC</span><span>TORS</span></p>",
        "<p><b>Clay</b> <i>prices</i></p>",
        '<div><div style="display: inline">Gla</div>ze<br>Kiln</div>',
    )
    assert make.read(page).text == "RISK FACTORS\nClay prices\nGlaze\nKiln"


def test_the_hidden_header_goes_but_its_neighbours_and_facts_stay(make):
    filing = make.read(make.inline("<p>Yearly review</p>", hidden=make.number("5")))
    assert filing.text == "Yearly review"
    assert filing.facts["value"].to_list() == [5]


def test_a_self_closed_element_swallows_nothing(make):
    assert make.read(make.inline('<div style="display:none"/><p>Seen</p>')).text == "Seen"


def test_signs_and_brackets_join_their_numbers(make):
    table = make.table(["Flood repairs", "$", "(2,640", ")", "$", "318", "", "(4.5", ")%"])
    assert make.read(make.html(table)).text == "Flood repairs | $(2,640) | $318 | (4.5)%"


def test_amounts_stay_under_their_headings(make):
    table = (
        '<table><tr><td rowspan="2">(in millions)</td><td colspan="4">Year</td></tr><!-- note -->'
        '<tr><td colspan="2"><p>Fiscal</p><p>2023</p></td><td colspan="2">2022</td></tr>'
        "<tr><td>Sales</td><td>$</td><td>90</td><td>$</td><td>80</td></tr>"
        "<tr><td>Closure</td><td></td><td></td><td></td><td>7<sup>1</sup></td></tr></table>"
    )
    assert make.read(make.html(table)).text.split("\n") == [
        "(in millions) | Year",
        "| Fiscal 2023 | 2022",
        "Sales | $90 | $80",
        "Closure | | 7 1",
    ]


@pytest.mark.parametrize(
    "raw",
    [
        b"potter\x92s d\xe9cor \x97 gain",
        b"potter&#146;s d&eacute;cor &#151; gain",
        "potter’s décor — gain".encode(),
        b"potter\x92s d\xe9cor \x97 gain</p><p>\x81",
    ],
)
def test_both_encodings_read_alike(make, raw):
    assert make.read(b"<p>" + raw + b"</p>").text.split("\n")[0] == "potter’s décor — gain"


def test_running_headers_and_page_numbers_go(make):
    blocks = ["Item 7. Management's Discussion", "Sales rose."]
    for page in (51, 52, 53):
        blocks += [
            str(page),
            "<hr>",
            "Table of Contents",
            "PART II",
            "Item 7",
            f"Oven {'abc'[page - 51]} ran.",
        ]
    filing = make.read(make.html(*blocks, "Item 8. Financial Statements", "Cash is fine."))
    assert filing.sections["7"].split("\n")[1:] == [
        "Sales rose.",
        "Oven a ran.",
        "Oven b ran.",
        "Oven c ran.",
    ]


def test_a_sentence_runs_on_over_a_page_break(make):
    start = "The company fires bricks in three ovens and sells them to builders in the"
    assert make.read(make.html(start, "4", "<hr>", "north.")).text == f"{start} north."


def test_plain_text_unwraps_prose_and_keeps_columns(make):
    source = (
        "     The company fires bricks in three ovens and sells them to\nbuilders.\n\n"
        "<TABLE>\n<S>        <C>\nSales       $  90\n-----------------\n</TABLE>\n\n      2\n<PAGE>\nThe end."
    )
    assert make.read(gzip.compress(source.encode())).text.split("\n") == [
        "The company fires bricks in three ovens and sells them to builders.",
        "Sales         $90",
        "The end.",
    ]


@quick
@given(
    st.lists(st.tuples(st.text("ABC ", max_size=5), st.sampled_from(["span", "b", "font", "a"])), max_size=8)
)
def test_no_inline_markup_changes_the_words(make, pieces):
    marked = "".join(f"<{tag}>{text}</{tag}>" for text, tag in pieces)
    assert make.read(f"<p>{marked}</p>").text == " ".join("".join(text for text, _ in pieces).split())


@quick
@given(st.lists(st.lists(st.integers(-9999, 9999), min_size=2, max_size=2), min_size=1, max_size=4))
def test_a_table_gives_back_its_amounts(make, amounts):
    rows = [
        ["Line", *(c for n in row for c in ("$", f"({-n:,}" if n < 0 else f"{n:,}", ")" * (n < 0)))]
        for row in amounts
    ]
    lines = make.read(make.html(make.table(*rows))).text.split("\n")
    plain = str.maketrans("(", "-", "$,)")
    assert [[int(cell.translate(plain)) for cell in line.split(" | ")[1:]] for line in lines] == amounts


ALIGNED = [
    "                  2023      2022",
    "Sales          $ 1,200   $ 1,100",
    "  Closure          9.0",
    "Flood                -       (7)",
]


@pytest.mark.parametrize("around", ["<p>{}</p>", "<font>{}</font><br>", "<pre>{}</pre>"])
def test_no_break_spaces_keep_their_columns(make, around):
    page = make.html(*(around.format(row.replace(" ", "&nbsp;")) for row in ALIGNED))
    assert make.read(page).text.split("\n") == [row.replace("$ ", " $") for row in ALIGNED]


def test_no_break_spaces_part_two_numbers_in_a_cell(make):
    table = make.table(["Sales", "$&nbsp;&nbsp;&nbsp;5", "12&nbsp;&nbsp;&nbsp;345"])
    assert make.read(make.html(table)).text == "Sales | $5 | 12   345"


def test_no_break_spaces_in_prose_are_one_space(make):
    words = ["", "(1)", "Sales rose.", "They fell in", "2022"]
    assert make.read(make.html(("&nbsp;" * 5).join(words))).text == " ".join(words[1:])


def test_hidden_rows_and_cells_take_no_place(make):
    table = (
        "<table><caption>Ovens</caption><tr><td>Year</td><td>2023</td><td>2022</td></tr>"
        '<tr style="display:none"><td>Draft</td><td>1</td><td>2</td></tr>'
        '<tr><td>Sales</td><td style="DISPLAY: NONE">3</td><td>90</td><td>80</td></tr></table>'
    )
    assert make.read(make.html(table)).text.split("\n") == ["Ovens", "Year | 2023 | 2022", "Sales | 90 | 80"]


def test_a_table_that_lays_the_page_out_keeps_its_paragraphs_and_inner_tables(make):
    prose = "Clay is dear. " * 30 + "So is glaze."
    cell = f"<p>{prose}</p>{make.table(['Sales', '90'])}"
    page = make.html(f"<table><tr><td>Review</td><td>{cell}</td><td>End</td></tr></table>")
    assert make.read(page).text.split("\n") == ["Review", prose, "Sales | 90", "End"]


@pytest.mark.parametrize(
    ("opening", "count"), [("<table><tr><td>", 200), ("<pre>", 1_500), ("<font>", 5_000)]
)
def test_elements_left_open_lose_no_text(make, opening, count):
    assert make.read(make.html(f"{opening}Clay " * count)).text.count("Clay") == count
