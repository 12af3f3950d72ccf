import subprocess
import sys
from datetime import date

import duckdb
import numpy as np
import polars as pl
import pytest

from corecast.export import selection
from corecast.export.identity import with_identity_columns
from corecast.home.tables import TABLES
from homes import command

EXAMPLES = {pl.String: "a", pl.Date: date(2021, 6, 30), pl.Boolean: False}


@pytest.fixture
def exported(tmp_path):
    def export(tables, name, **options):
        done = tables.export(name, tmp_path / "a.parquet", **options)
        rows = pl.read_parquet(done.path)
        assert rows.height == done.rows
        return rows

    return export


def test_every_company_table_keeps_its_rows_and_values_and_gains_its_identity(fill, exported):
    def row(table):
        return {name: EXAMPLES.get(column.kind, 7) for name, column in table.columns.items()}

    # The same filing and year in several tables, and several times over, must not multiply rows.
    fill(filings=[row(TABLES["filings"]) | {"accession": a, "form": "10-K"} for a in "bc"])
    tables = fill(**{name: [row(table)] for name, table in TABLES.items() if name != "companies"})
    for name, table in TABLES.items():
        if "cik" not in table.columns:
            continue
        rows, stored = exported(tables, name), tables[name]
        own = [new for new, (sql, _) in with_identity_columns(table)[0].items() if sql.startswith("t.")]
        assert (
            rows.select(own)
            .rename(lambda n: "name" if n in ("filer_name", "analyst_name") else n)
            .select(stored.columns)
            .equals(stored)
        ), name
        if name not in ("companies", "latest"):  # these have their own
            assert set(rows.select("ticker", "name").rows()) == {("BRK-B", "Nestlé & Söhne")}, name
            assert name == "fact_files" or rows["period_end"].null_count() == 0, name


def test_a_fact_keeps_its_own_period(fill, exported):
    tables = fill(document_facts=[{"cik": 7, "accession": "b", "period_end": date(2019, 3, 31)}])
    rows = exported(tables, "document_facts")
    assert rows.select("period_end", "report_end").row(0) == (date(2019, 3, 31), date(2021, 12, 25))


def test_a_month_gets_only_a_year_that_was_already_public(fill, exported):
    days = [date(2021, 1, 31), date(2021, 2, 28), date(2022, 1, 31), date(2022, 2, 28)]
    months = [{"cik": 7, "fiscal_year": 2021, "month": day, "known_at": day} for day in days]
    rows = exported(fill(return_predictions=months), "return_predictions")
    assert rows["datadate"].to_list() == [None, date(2020, 12, 31), date(2020, 12, 31), date(2021, 12, 31)]


@pytest.mark.parametrize("cells", [1, 100])
def test_batches_change_nothing(fill, exported, monkeypatch, cells):
    monkeypatch.setattr(selection, "CELLS_PER_BATCH", cells)
    random = np.random.default_rng(cells)
    grid = [(c, y, f) for c in range(1, 5) for y in (2020, 2021) for f in ("a", "b", "c", "us-gaap:D")]
    long = [
        dict(zip(("cik", "fiscal_year", "feature"), grid[n], strict=True), value=random.normal())
        for n in random.permutation(len(grid))[:22]
    ]
    tables = fill(xbrl_features=long, problems=[{"cik": cik, "reason": "r"} for cik in (None, 7, 3, None)])
    stored = tables["xbrl_features"]
    assert exported(tables, "xbrl_features").select(stored.columns).equals(stored)
    assert exported(tables, "problems")["cik"].to_list() == [3, 7, None, None]
    ratios = stored.filter(pl.col("feature") != "us-gaap:D").pivot(
        "feature", values="value", sort_columns=True
    )
    wide = exported(tables, "xbrl_features", wide=True)
    assert wide.drop("ticker", "name", "period_end", "datadate").select(ratios.columns).equals(ratios)
    assert "us-gaap:D" not in wide


def test_a_run_can_write_between_batches(fill, monkeypatch):
    monkeypatch.setattr(selection, "CELLS_PER_BATCH", 1)
    tables = fill()
    batches = selection.select(tables, "companies", None, None, {}, None, False).batches()
    assert next(batches)["cik"].to_list() == [3]
    with duckdb.connect(tables.path) as connection:
        connection.execute("UPDATE companies SET name = 'New'")
    assert next(batches)["name"].to_list() == ["New"]


def test_the_command_filters(fill, tmp_path):
    grid = [(c, y, m) for c in (3, 7) for y in (2019, 2020, 2021) for m in ("corecast", "hvz", "it's")]
    rows = [dict(zip(("cik", "fiscal_year", "model"), each, strict=True), eps=1.5) for each in grid]
    home, to = fill(earnings_forecasts=rows).home, tmp_path / "a.csv"
    filters = (
        "--companies brk.b --years 2020-2030 --where Model=CORE*,it's --where drivers=null --columns eps"
    )
    assert "Wrote 4 rows" in command(
        "export", "earnings_forecasts", "--to", to, "--home", home, *filters.split()
    )
    found = pl.read_csv(to)
    assert found.columns == ["cik", "ticker", "name", "fiscal_year", "period_end", "datadate", "model", "eps"]
    assert found.select("cik", "fiscal_year", "model").rows() == [
        (7, year, model) for year in (2020, 2021) for model in ("corecast", "it's")
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fundamental --to a.csv", "Did you mean fundamentals?"),
        ("fundamentals --to a.xls", ".xlsx"),
        ("fundamentals --to home/corecast.duckdb", "names no format"),
        ("fundamentals --to link.csv", "not a corecast export"),
        ("fundamentals --to home/prices.csv", "input of this home (--prices)"),
        ("fundamentals --to none/a.csv", "There is no folder"),
        ("fundamentals --to folder.csv", "not a file"),
        ("fundamentals --to a.csv --companies 7,ZZ", "no company 'ZZ'"),
        ("fundamentals --to a.csv --years 1999", "No row"),
        ("fundamentals --to a.csv --where form", "has no value"),
        ("fundamentals --to a.csv --where accession=a,z", "no accession 'z'"),
        ("fundamentals --to a.csv --where fiscal_year=2020.5", "cannot be '2020.5'"),
        ("fundamentals --to a.csv --columns revenu", "Did you mean revenue?"),
        ("fundamentals --to a.csv --wide", "xbrl_features"),
        ("companies --to a.csv --years 2020", "no fiscal_year"),
        ("market_series --to a.csv", "no file is written. The last run said: no prices were given"),
        ("eval_levels --to a.csv", "No run has filled it"),
    ],
)
def test_slips_are_named_and_change_nothing(fill, tmp_path, monkeypatch, arguments, message):
    tables = fill(problems=[{"asset": "prices", "reason": "no prices were given"}])
    with duckdb.connect(tables.path) as connection:
        connection.execute("DROP TABLE eval_levels")  # as an older file lacks a newer table
    (tables.home / "corecast.toml").write_text('prices = "prices.csv"')
    (tables.home / "prices.csv").write_text("mine")
    (tmp_path / "link.csv").symlink_to(tables.path)
    (tmp_path / "folder.csv").mkdir()
    monkeypatch.chdir(tmp_path)

    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = files()
    assert message in command("export", *arguments.split(), "--home", "home", fails=True)
    assert files() == before


def test_an_export_imports_no_dagster(fill, tmp_path):
    arguments = ["export", "companies", "--to", str(tmp_path / "a.xlsx"), "--home", str(fill().home)]
    code = (
        f"import sys, corecast_app.cli as c; c.app({arguments}, standalone_mode=False); print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "xlsxwriter" in printed and not {"dagster", "sklearn", "httpx2"} & set(printed)


def test_an_export_of_several_models_names_them(fill, tmp_path):
    tables = fill(earnings_forecasts=[{"cik": 7, "fiscal_year": 2020, "model": m} for m in ("hvz", "ri")])
    assert tables.export("earnings_forecasts", tmp_path / "a.csv").notes == [
        "Each model has rows of its own: hvz, ri."
    ]
    assert tables.export("earnings_forecasts", tmp_path / "a.csv", where={"model": "ri"}).notes == [
        "Only model = ri."
    ]


def test_a_company_s_reports_are_in_order_of_time_whoever_submitted_them(fill, tmp_path):
    ends = {"agent": date(2021, 6, 30), "self": date(2021, 3, 31)}
    rows = [{"cik": 7, "accession": a, "span": "quarter", "period_end": end} for a, end in ends.items()]
    fill(statements=rows).export("statements", tmp_path / "s.csv")
    assert pl.read_csv(tmp_path / "s.csv")["accession"].to_list() == ["self", "agent"]
