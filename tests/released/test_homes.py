"""A home that a release made opens whole, and asks for nothing again. 0.2.0.zip is from commit 38acf98."""

import shutil
from pathlib import Path

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import corecast
from homes import command
from llm.scripted import serving

KEPT = [
    "documents",
    "filing_sections",
    "xbrl_facts",
    "fundamentals",
    "core_readings",
    "core_earnings",
    "core_adjustments",
    "core_rejections",
]


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.zip")), ids=lambda path: path.stem)
def home(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def as_stored(home):
    with duckdb.connect(home / "corecast.duckdb", read_only=True) as connection:
        names = [name for (name,) in connection.sql("SHOW TABLES").fetchall() if name != "format"]
        return {name: connection.table(name).pl() for name in names}


def assert_holds(home, stored, names, exactly=True):
    for name in names:
        rows = corecast.open(home)[name].select(stored[name].columns)
        if name.startswith("core_"):
            rows = rows.filter(pl.col("method") != "filing")
        assert_frame_equal(rows, stored[name], check_row_order=False, check_exact=exactly)


def what_a_run_keeps(stored):
    """A run moves each 10-Q to the year of its 10-K, and fills the lines that others imply."""
    years = stored["fundamentals"]
    return stored | {
        "xbrl_facts": stored["xbrl_facts"].drop("fiscal_year"),
        "fundamentals": years.select(column for column in years if not column.has_nulls()),
    }


def test_every_table_reads_as_it_was_and_the_file_is_untouched(home):
    stored, before = as_stored(home), (home / "corecast.duckdb").read_bytes()
    assert_holds(home, stored, stored)
    printed = command("show", 1, "--home", home)
    assert "grounded method" in printed and "no run has made one" in printed
    command("report", "--home", home)
    command("export", "problems", "--to", home / "problems.csv", "--home", home)
    assert (home / "corecast.duckdb").read_bytes() == before


def test_a_run_asks_for_nothing_again_and_loses_nothing(home):
    stored, paid = as_stored(home), {path: path.read_bytes() for path in home.glob("llm/**/*.json")}
    assert stored["core_readings"].height == 6 and stored["fundamentals"].filter(cik=3).height
    with serving() as llm:  # Offline, a download that it lacked would be a problem.
        command("run", 1, 2, "--llm", "grounded,sequential,lazy", "--home", home, CORECAST_OFFLINE=1)
    assert not llm.paths and all(path.read_bytes() == saved for path, saved in paid.items())
    assert_holds(home, what_a_run_keeps(stored), KEPT)
    assert_holds(home, stored, ["pooled_forecasts"], exactly=False)  # `filing` reads the rounded amounts.
    problems = corecast.open(home)["problems"]
    assert problems["code"].null_count() == 0
    # The home dropped company 3's download before it was zipped: nothing else is lacking.
    assert (
        set(problems.filter(severity="error")["cik"])
        == set(problems.filter(code="missing_file")["cik"])
        == {3}
    )


def test_a_bridge_whose_replies_are_lost_stays(home):
    stored = as_stored(home)
    shutil.rmtree(home / "llm/replies")
    run = ["run", "--home", home, "--select"]
    assert "statements" in command(*run, "core_earnings", fails=True, CORECAST_OFFLINE=1)
    command(*run, "statements,core_earnings", CORECAST_OFFLINE=1)
    assert_holds(home, stored, ["core_readings", "core_earnings", "core_adjustments", "core_rejections"])
