import pytest

from corecast import settings
from corecast.base.errors import CorecastError
from corecast.sources.catalog import Sources
from corecast.sources.names import resolve


@pytest.fixture
def sources(tmp_path):
    (tmp_path / "companies.csv").write_text("cik,ticker\n1,BRK-B\n1,BRK-A\n2,AB\n3,A-B\n4,TIC\n")
    return Sources(settings.load(tmp_path, facts=tmp_path, companies=tmp_path / "companies.csv"))


@pytest.mark.parametrize(
    ("name", "cik"),
    [
        ("brk.b", 1),
        ("BRK-B", 1),
        ("BRK/A", 1),
        ("brkb", 1),
        ("ＡＢ.", 2),
        ("ab", 2),
        ("a.b", 3),
        ("0000000042", 42),
        ("CIK42", 42),
    ],
)
def test_names_as_typed(sources, name, cik):
    assert list(resolve([name], sources).values()) == [cik]


@pytest.mark.parametrize(
    "text",
    [
        "# mine\r\nbrk.b\r\n\r\nAB # and this\r\n",
        "brk.b, ab",
        "# CIKs\n1\n# Tickers\nAB",
        "BRK.B,100\nAB,1800,$5.20",
        "Holdings\nSymbol;Weight\nBRK.B;1\nAB;2",
        "ticker,cik\nBRK.B,\nOLD,2",
    ],
)
def test_lists_in_files(sources, tmp_path, text):
    (tmp_path / "list").write_text(text)
    assert sorted(resolve([f"@{tmp_path / 'list'}"], sources).values()) == [1, 2]


@pytest.mark.parametrize(
    ("text", "ciks"), [('"320,193"\rAB # mine\r7', [2, 7, 320193]), ("AB\nTIC\n7", [2, 4, 7])]
)
def test_a_bare_list_loses_no_name(sources, tmp_path, text, ciks):
    (tmp_path / "list").write_text(text)
    assert sorted(resolve([f"@{tmp_path / 'list'}"], sources).values()) == ciks


def test_every_unknown_ticker_is_named(sources):
    with pytest.raises(CorecastError, match=r"Unknown ticker: APPL, XX\. "):
        resolve(["appl", "AB", "xx"], sources)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("AB\nticker\nTIC", "line 1: this row is above the header"),
        ("1,50\n2,70", "a table with no header"),
        *((f"{above}\nticker\nAB", "above the header") for above in ("1\n2", "ko\nab", "AB # mine", "AB KO")),
        ("AB\ncik\n1", "'AB' is above the header"),
    ],
)
def test_a_list_that_could_lose_or_gain_a_name_is_refused(sources, tmp_path, text, message):
    (tmp_path / "list").write_text(text)
    with pytest.raises(CorecastError, match=message):
        resolve([f"@{tmp_path / 'list'}"], sources)


@pytest.mark.parametrize("title", ["My list", "Watchlist", "# AB KO", "Peers of 2024"])
def test_a_title_above_a_list_is_no_name(sources, tmp_path, title):
    (tmp_path / "list").write_text(f"{title}\nticker\nAB")
    assert list(resolve([f"@{tmp_path / 'list'}"], sources)) == ["AB"]
