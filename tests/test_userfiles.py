import csv
import io
from contextlib import suppress
from datetime import date, datetime

import openpyxl
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from corecast.base.errors import CorecastError
from corecast.core_earnings.overrides import parse_overrides
from corecast.market import vendors
from corecast.returns.own import _read as _read_own
from corecast.sources.catalog import COMPANY_FIELDS
from corecast.sources.manifest import MANIFEST
from corecast.userfiles import Field, day, day_or_month, formats, number, read_table, whole_number

ROWS = [{"cik": 42, "name": "Café, Inc.", "ticker": "NA", "sic": None}]


def read(folder, content):
    (folder / "companies.csv").write_bytes(content)
    return read_table(folder / "companies.csv", COMPANY_FIELDS, "cik").to_dicts()


@pytest.mark.parametrize(
    "content",
    [
        'cik,name,ticker,sic\n42,"Café, Inc.",NA,\n'.encode(),
        "My list\r\n\r\nCIK;Company Name;Symbol;SIC code\r\n;;;\r\n0000000042;Café, Inc.;NA;n/a\r\n".encode(
            "cp1252"
        ),
        "ticker\tname\tcik\tsic\nNA\tCafé, Inc.\t42.0\n\n".encode("utf-16"),
        '```csv\ncik,name,ticker,sic\n42,"Café,\xa0Inc.",\u200bNA,.a\n```'.encode(),
        ' Cik , name , ticker, sic\r 42 , "Café, Inc.", NA'.encode("utf-8-sig"),
        '\n\nsep=;\ncik;name;ticker;sic\n# mine\ncik;name;ticker;sic\n="0042";Café, Inc.;NA\0;#N/A'.encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == ROWS


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.lists(st.sampled_from([(), ("",), ("My list",), ("a", "b", "c", "d", "e")]), max_size=3),
    st.lists(st.tuples(st.integers(1, 10**9), st.text("ab ,;|\"'é", max_size=8)) | st.just(())),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, separator, end, quoting, titles, rows):
    text, folder = io.StringIO(), tmp_path_factory.getbasetemp()
    writer = csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([*titles, ("cik", "name"), *rows])
    expected = [{"cik": cik, "name": name.strip() or None} for cik, name in filter(None, rows)]
    assert read(folder, text.getvalue().encode()) == expected
    with pytest.raises(CorecastError, match=f"line {len(titles) + len(rows) + 2}: the cik 'x'"):
        read(folder, text.getvalue().encode() + b"x")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"ticker\nAAPL", "no column named cik"),
        (b"cik\n42\n3.2E+05", r"line 3: the cik '3.2E\+05' is not a whole number"),
        (b"cik,ticker\n,AAPL", "line 2: the cik is empty"),
        (b"cik,name,ticker\n42,Kiln, Inc.,KLN", "line 2: it has more cells than the header"),
        (b'cik,name\n1,"Kiln\n2,Oven\n3,"Stove"', "line 2: a quote is not closed"),
        (b'cik,name\n1,"Two\nlines"\nx,Oven', "line 4: the cik 'x'"),
        (b"name,cik\nKiln,1\nOven,2\nTotal,3", "line 4: 'Total' seems to sum up"),
        (b"cik\n1\n2\ncik,name\n3,Kiln", "line 2: this row is above the header in line 4"),
        (b"My list\n1,Kiln\ncik,name\n3,Oven", "line 2: this row is above the header in line 3"),
        (b"cik,name,cik\n1,Kiln,2", "two columns named 'cik'"),
    ],
)
def test_a_fault_names_its_line(tmp_path, content, message):
    with pytest.raises(CorecastError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "typed", ["2024-02-13", "20240213", "2/13/2024", "13.02.2024", "Feb 13, 2024", "13-Feb-24"]
)
def test_dates_as_typed(typed):
    assert day(typed) == date(2024, 2, 13)


@pytest.mark.parametrize("typed", ["01/02/2024", "Feb 2024", "soon", "201201", "45293", "01021012"])
def test_an_unclear_date_is_never_guessed(typed):
    with pytest.raises(ValueError, match="date"):
        day(typed)


@pytest.mark.parametrize("typed", ["201202", "201,202", "2012-02", "2012m2", "02/2012", "Feb 2012", "Feb-12"])
def test_a_month_is_its_last_day(typed):
    assert day_or_month(typed) == date(2012, 2, 29)


def test_a_short_year_is_never_far_ahead():
    assert (day("7/31/62").year, day("7/31/30").year) == (1962, 2030)


@pytest.mark.parametrize("typed", ["CIK 0000320190", "320.190", "320190.0", "3.20190E+05", "3,201900e5"])
def test_whole_numbers_as_typed(typed):
    assert whole_number(typed) == 320190


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("$1,234.50", 1234.5),
        ("1.234,5", 1234.5),
        ("(12)", -12),
        ("−0,125", -0.125),
        ("5%", 0.05),
        ("1e3", 1000),
    ],
)
def test_numbers_as_typed(typed, value):
    assert number(typed) == value


@pytest.mark.parametrize(("typed", "fault"), [("1,234", "more than one"), ("1.2.3", "not a"), ("$", "not a")])
def test_an_unclear_number_is_never_guessed(typed, fault):
    with pytest.raises(ValueError, match=fault):
        number(typed)


FIGURES = {"date": Field(day), "price": Field(number), "volume": Field(number)}


@pytest.mark.parametrize(
    "content",
    [
        'date,price,volume\n03/01/2024,$1.5,"1,234"\n02/29/2024,n/a,7',
        "date;price;volume\n01.03.2024;1,5;1.234\n29.02.2024;;7",
        "date\tprice\tvolume\n2024-03-01 00:00:00-05:00\t1.5\t1,234\n2024-02-29 00:00:00-05:00\tNaN\t7",
        'date,price,volume\n1 Mar 2024,"1,5",1.234\n20240229,–,7',
        None,
    ],
)
def test_the_file_settles_what_a_cell_cannot(tmp_path, content):
    expected = pl.DataFrame(
        {"date": [date(2024, 3, 1), date(2024, 2, 29)], "price": [1.5, None], "volume": [1234.0, 7.0]}
    )
    if content:
        (path := tmp_path / "figures.csv").write_text(content)
    else:
        expected.cast({"date": pl.Datetime}).write_parquet(path := tmp_path / "figures.parquet")
    assert read_table(path, FIGURES, "date").equals(expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("date;price\n2024-03-01;12.000", "line 2: the price '12.000' .* as 12000 or as 12.000000"),
        ("date;price\n2024-03-01;1,5\n2024-03-02;2,5\n2024-03-03;3.5", "line 4.*another decimal mark"),
        ("date,price\n45293,1", "line 2: the date '45293' .* format the column as dates"),
        ("date,price\n2024-02-30,1", "line 2: the date '2024-02-30' is not a date"),
    ],
)
def test_what_the_file_cannot_settle_is_refused(tmp_path, content, message):
    (tmp_path / "figures.csv").write_text(content)
    with pytest.raises(CorecastError, match=message):
        read_table(tmp_path / "figures.csv", FIGURES, "date")


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.integers(-(10**11), 10**11), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_cents_are_read_back_in_any_locale(tmp_path_factory, cents, marks):
    written = (f"{each / 100:,.2f}".translate(str.maketrans(",.", marks)) for each in cents)
    (path := tmp_path_factory.getbasetemp() / "cents.csv").write_text("price;\n" + ";\n".join(written))
    assert read_table(path, FIGURES, "price")["price"].to_list() == [each / 100 for each in cents]


def test_one_date_column_settles_another(tmp_path):
    (tmp_path / "links.csv").write_text("ticker,cik,start,end\nkln.,42,02/07/1999,31/10/2016")
    assert vendors.read_links(tmp_path / "links.csv").rows() == [
        (42, date(1999, 7, 2), date(2016, 10, 31), "KLN")
    ]


def test_a_manifest_that_a_spreadsheet_has_touched(tmp_path):
    (tmp_path / "manifest.csv").write_text("File,Accession,Form\na.htm,32019323000106,10k/a")
    found = read_table(tmp_path / "manifest.csv", MANIFEST, "file")
    assert found.rows() == [("a.htm", "0000320193-23-000106", "10-K/A")]


def test_characteristics_are_the_columns_of_numbers(tmp_path, caplog):
    (tmp_path / "own.csv").write_text("cik,yyyymm,name,b/m,bm\n42,201201,Kiln,1,2")
    found = _read_own(tmp_path / "own.csv").drop("cik", "security")
    assert found.to_dicts() == [{"date": date(2012, 1, 31), "own_b/m": 1, "own_bm": 2}]
    assert "'name' holds no numbers" in caplog.text


def workbook(path, **tabs):
    book = openpyxl.Workbook()
    for name, rows in tabs.items():
        tab = book.create_sheet(name)
        for row in rows:
            tab.append(row)
    book.save(path)
    return path


def test_a_workbook_gives_the_sheet_that_has_the_table(tmp_path):
    rows = [["Prices"], [], ["Date", "Price", "Volume"], [datetime(2024, 3, 1), 1.234, "7,5", "a note"]]
    path = workbook(tmp_path / "figures.xlsx", Notes=[["Date", "today"]], Data=rows)
    assert read_table(path, FIGURES, "date").rows() == [(date(2024, 3, 1), 1.234, 7.5)]
    with pytest.raises(CorecastError, match=r"line 5: the Price '#DIV/0!'"):
        read_table(workbook(path, Data=[*rows, ["2024-03-04", "#DIV/0!"]]), FIGURES, "date")
    with pytest.raises(CorecastError, match="in 'Old' and 'New'"):
        read_table(workbook(path, Old=rows, New=rows), FIGURES, "date")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.xls", "save it as CSV"),
        ("a.xlsx", "as a workbook"),
        ("a.parquet", "as Parquet"),
        ("a.csv", "limit"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, monkeypatch, name, message):
    monkeypatch.setattr(formats, "MAX_MB", 0)
    (tmp_path / name).write_text("date\n2024-03-01")
    with pytest.raises(CorecastError, match=f"{name}.*{message}"):
        read_table(tmp_path / name, FIGURES, "date")


def test_text_that_an_export_guarded_is_read_as_it_was(tmp_path):
    assert [row["name"] for row in read(tmp_path, b"cik,name\n1,'@Road\n2,'Tis")] == ["@Road", "'Tis"]


def test_a_heading_with_a_sign_does_not_hide_the_plain_one(tmp_path):
    (path := tmp_path / "a.csv").write_text("Close %,Close\n0.3,15")
    assert read_table(path, {"close": Field(number)}, "close").item() == 15


@pytest.mark.parametrize("content", ["ticker|close\nA|185,125", "ticker,close\nA,15 3"])
def test_a_mark_that_may_not_part_thousands_is_refused(tmp_path, content):
    (path := tmp_path / "a.csv").write_text(content)
    with pytest.raises(CorecastError, match="line 2: the close"):
        read_table(path, {"close": Field(number)}, "close")


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.permutations(["date,price,volume", "date,price", "Exported,2024-01-15", "", *["2024-03-01,1,2"] * 3])
)
def test_no_row_vanishes_wherever_the_headers_are(tmp_path_factory, lines):
    (path := tmp_path_factory.getbasetemp() / "shuffled.csv").write_text("\n".join(lines))
    with suppress(CorecastError):
        assert read_table(path, FIGURES, "date").height == 3


def test_a_title_may_hold_a_date_and_a_last_row_may_be_about_total(tmp_path):
    (path := tmp_path / "a.csv").write_text("Exported,2024-01-15\nticker,date,price\nTOTAL,2024-01-12,55")
    assert read_table(path, FIGURES, "date").rows() == [(date(2024, 1, 12), 55)]


def test_a_sheet_that_is_not_read_is_named(tmp_path, caplog):
    path = workbook(tmp_path / "a.xlsx", Old=[["date", "price"], ["2024-03-01", 1]], New=[list(FIGURES)])
    assert read_table(path, FIGURES, "date").is_empty() and "not the table in 'Old'" in caplog.text


def test_a_formula_counts_only_with_a_saved_value(tmp_path):
    def calculated(value):
        with xlsxwriter.Workbook(tmp_path / "b.xlsx") as book:
            tab = book.add_worksheet()
            tab.write_row(0, 0, ["date", "price", "unused"])
            tab.write_row(1, 0, ["2024-03-01", None, "=1+1"])
            tab.write_formula(1, 1, "=2*3", None, value)
        return tmp_path / "b.xlsx"

    assert read_table(calculated(6), FIGURES, "date")["price"].item() == 6
    for path in (calculated(0), workbook(tmp_path / "a.xlsx", A=[["date", "price"], ["2024-03-01", "=2*3"]])):
        with pytest.raises(CorecastError, match="line 2: the price is a formula with no saved value"):
            read_table(path, FIGURES, "date")


def test_overrides_name_an_unused_column_and_a_faulty_line(tmp_path, caplog):
    (path := tmp_path / "a.csv").write_text("Mine\nticker,year,action,item,amount ($m)\nKLN,2020,add,Fire,25")
    with pytest.raises(CorecastError, match=r"line 3 \(KLN, add\): give its amount in dollars"):
        parse_overrides(path)
    assert "'amount ($m)' is not used" in caplog.text


def test_an_override_is_read_without_colour_codes_and_with_whole_accents(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "cik,year,action,item\n7,2020,drop,\x1b[32mCafe\u0301\x1b[0m", "utf-8"
    )
    assert parse_overrides(path)[0]["item"] == "Caf\xe9"
