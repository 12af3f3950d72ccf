import csv
import io
from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.errors import CorecastError
from corecast.sources.catalog import COMPANY_FIELDS
from corecast.userfiles import Field, day, number, read_rows, read_table

ROWS = [{"cik": 42, "name": "Café, Inc.", "ticker": "NA", "sic": None}]


def read(folder, content):
    (folder / "companies.csv").write_bytes(content)
    return read_rows(folder / "companies.csv", COMPANY_FIELDS, "cik")


@pytest.mark.parametrize(
    "content",
    [
        'cik,name,ticker,sic\n42,"Café, Inc.",NA,\n'.encode(),
        "My list\r\n\r\nCIK;Company Name;Symbol;SIC code\r\n;;;\r\n0000000042;Café, Inc.;NA;n/a\r\n".encode(
            "cp1252"
        ),
        "ticker\tname\tcik\nNA\tCafé, Inc.\t42.0\n\n".encode("utf-16"),
        ' Cik , name , ticker\r 42 , "Café, Inc.", NA'.encode("utf-8-sig"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == ROWS


@given(
    st.sampled_from(",;\t|"),
    st.lists(st.tuples(st.integers(1, 10**9), st.text("ab ,;|\"'é", max_size=8)), min_size=1),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, separator, rows):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("cik", "name"), *rows])
    found = read(tmp_path_factory.getbasetemp(), text.getvalue().encode())
    assert [(row["cik"], row["name"]) for row in found] == [(cik, name.strip() or None) for cik, name in rows]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"ticker\nAAPL", "no column named cik"),
        (b"cik\n42\n3.2E+05", r"line 3: the cik '3.2E\+05' is not a whole number"),
        (b"cik,ticker\n,AAPL", "line 2: the cik is empty"),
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


@pytest.mark.parametrize("typed", ["01/02/2024", "Feb 2024", "soon"])
def test_an_unclear_date_is_never_guessed(typed):
    with pytest.raises(ValueError, match="date"):
        day(typed)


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
