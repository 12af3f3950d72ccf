import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import duckdb
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import corecast
from corecast.base.errors import CorecastError
from corecast.home.tables import TABLES
from corecast.home.warehouse import HomeWarehouse
from corecast.store import checks
from corecast.store.codes import Code
from corecast.store.columns import integer
from corecast.store.ledger import Ledger, RunLedger
from corecast.store.problems import gather, problem
from corecast.store.update import Update
from corecast.store.warehouse import MIGRATIONS, current_format
from corecast.xbrl.tables import FILINGS


def update(year, accessions, fingerprint="1", **more):
    units = pl.DataFrame({"cik": [42], "fiscal_year": [year], "fingerprint": [fingerprint]})
    rows = pl.DataFrame(
        [{"cik": 42, "fiscal_year": year, "accession": a} for a in accessions], FILINGS.schema
    )
    return Update(FILINGS, units, rows, **more)


def stored(warehouse):
    return warehouse["filings"].select("fiscal_year", "accession").rows()


@pytest.fixture
def warehouse(tmp_path):
    warehouse = HomeWarehouse(tmp_path).create()
    warehouse.write(update(2022, "ab"))
    warehouse.write(update(2023, "xyz"))
    return warehouse


OTHER_YEAR = [(2023, "x"), (2023, "y"), (2023, "z")]


def test_a_write_replaces_its_own_units_alone(warehouse):
    for _ in range(2):
        warehouse.write(update(2022, "c"))
        assert stored(warehouse) == [(2022, "c"), *OTHER_YEAR]
    warehouse.write(update(2022, ""))
    assert stored(warehouse) == OTHER_YEAR


@pytest.mark.parametrize(
    "bad",
    [
        update(2022, "cc"),
        update(2022, ["c", None]),
        Update(FILINGS, update(2022, "").units, update(2023, "c").rows),
        update(
            2022, "c", problems=pl.DataFrame({"cik": ["fails after the rows went in"], "code": "no_facts"})
        ),
    ],
)
def test_a_write_that_fails_changes_nothing(warehouse, bad):
    with pytest.raises((ValueError, duckdb.Error)):
        warehouse.write(bad)
    assert stored(warehouse) == [(2022, "a"), (2022, "b"), *OTHER_YEAR]


def test_the_ledger_knows_what_is_done(warehouse):
    units = pl.concat(u.units for u in (update(2022, ""), update(2023, "", "changed"), update(2024, "")))
    assert Ledger(warehouse, FILINGS).stale(units)["fiscal_year"].to_list() == [2023, 2024]


def test_a_failed_unit_keeps_its_rows_and_is_tried_again(warehouse):
    good = update(2022, "ab")
    warehouse.write(
        update(
            2022,
            "",
            "2",
            problems=gather(problem(Code.UNREADABLE_FACTS, "corrupt", cik=42)),
            failed=good.units,
        )
    )
    assert len(stored(warehouse)) == 5
    assert warehouse["problems"].select("asset", "cik", "code", "severity").rows() == [
        ("filings", 42, "unreadable_facts", "error")
    ]
    assert Ledger(warehouse, FILINGS).stale(good.units).height == 1
    warehouse.write(good)
    assert warehouse["problems"].is_empty()


def test_processes_write_and_read_at_once(warehouse):
    script = """
import sys, pathlib, polars as pl
from corecast.xbrl.tables import FILINGS
from corecast.home.warehouse import HomeWarehouse
from corecast.store.update import Update
for cik in range(10):
    year = sys.argv[2]
    rows = pl.DataFrame([{"cik": cik, "fiscal_year": int(year), "accession": year}], FILINGS.schema)
    HomeWarehouse(pathlib.Path(sys.argv[1])).write(Update(FILINGS, rows, rows))
"""
    with ThreadPoolExecutor() as pool:
        writers = [
            pool.submit(subprocess.run, [sys.executable, "-c", script, warehouse.home, year], check=True)
            for year in ("2010", "2011")
        ]
        for _ in range(30):
            assert corecast.open(warehouse.home)["filings"].height >= 5
        for writer in writers:
            writer.result()
    assert len(stored(warehouse)) == 25


def test_readers_that_overlap_do_not_keep_a_writer_out(warehouse):
    done = threading.Event()

    def read():
        while not done.is_set():
            warehouse.query("SELECT sleep_ms(200)")

    with ThreadPoolExecutor() as pool:
        readers = []
        for _ in range(3):
            readers.append(pool.submit(read))
            time.sleep(0.07)
        try:
            HomeWarehouse(warehouse.home, patience=5).write(update(2022, "c"))
        finally:
            done.set()
    assert [reader.result() for reader in readers] and stored(warehouse) == [(2022, "c"), *OTHER_YEAR]


def test_a_holder_that_stays_is_named(warehouse):
    script = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, warehouse.path], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(CorecastError, match=f"PID {holder.pid}.*Close that program"):
            HomeWarehouse(warehouse.home, patience=0.3).write(update(2022, "c"))
        holder.communicate(b"\n")
    assert len(stored(warehouse)) == 5


def test_a_newer_format_is_refused_untouched(warehouse):
    with duckdb.connect(warehouse.path) as connection:
        connection.execute(f"UPDATE format SET version = {current_format() + 1}")
    before = warehouse.path.read_bytes()
    with pytest.raises(CorecastError, match="newer corecast"):
        warehouse.create()
    assert warehouse.path.read_bytes() == before


def test_an_older_format_is_migrated_whole_or_not_at_all(warehouse, monkeypatch):
    migrations = [*MIGRATIONS, "UPDATE filings SET accession = accession || '!'", "UPDATE absent SET x = 1"]
    monkeypatch.setattr("corecast.store.warehouse.MIGRATIONS", migrations)
    with pytest.raises(duckdb.CatalogException):
        warehouse["filings"]
    migrations.pop()
    for _ in range(2):
        assert warehouse["filings"]["accession"].to_list() == ["a!", "b!", "x!", "y!", "z!"]


def test_a_missing_warehouse_or_table_is_named(warehouse, tmp_path):
    with pytest.raises(CorecastError, match="no warehouse"):
        corecast.open(tmp_path / "elsewhere")["filings"]
    with pytest.raises(CorecastError, match=r"no table 'filing'.*filings"):
        warehouse["filing"]


def test_released_columns_keep_their_names_and_types():
    """A format may gain tables and columns. Any other change needs a migration."""

    def columns(ddl):
        return set(
            duckdb.connect()
            .execute(ddl)
            .sql("SELECT table_name, column_name, data_type FROM information_schema.columns")
            .fetchall()
        )

    released = columns(Path(__file__).with_name(f"format-{current_format()}.sql").read_text())
    assert released and released <= columns(";".join(table.ddl for table in TABLES.values()))


def test_a_table_that_is_newer_than_the_file_reads_as_empty(warehouse):
    with duckdb.connect(warehouse.path) as connection:
        connection.execute("DROP TABLE eval_attrition")
    before = warehouse.path.read_bytes()
    assert warehouse["eval_attrition"].schema == TABLES["eval_attrition"].schema
    assert (
        warehouse.path.read_bytes() == before
        and "eval_attrition" not in warehouse.query("SHOW TABLES")["name"]
    )
    assert "eval_attrition" in warehouse.create().query("SHOW TABLES")["name"]


def test_a_column_that_is_newer_than_the_file_reads_as_null_and_is_added_with_no_row_lost(warehouse):
    with duckdb.connect(warehouse.path) as connection:
        connection.execute("ALTER TABLE filings DROP form; ALTER TABLE filings ADD mine INTEGER DEFAULT 7")
    before, read = warehouse.path.read_bytes(), warehouse["filings"]
    assert read.schema == FILINGS.schema and read.height == 5 and warehouse.path.read_bytes() == before
    assert warehouse.create()["filings"].equals(read)
    assert warehouse.query("FROM filings").select("form", "mine").unique().rows() == [(None, 7)]


def test_a_reading_opens_the_file_once_and_lets_go_of_it_after_an_error(warehouse, monkeypatch):
    with duckdb.connect(warehouse.path) as connection:
        connection.execute("DROP TABLE eval_attrition")
    with pytest.raises(KeyError), warehouse.reading(), monkeypatch.context() as patch:
        patch.delattr("corecast.store.warehouse.connect")
        assert warehouse["eval_attrition"].is_empty() and len(stored(warehouse)) == 5
        with pytest.raises(duckdb.CatalogException, match="no_such_table"):
            warehouse.query("FROM no_such_table")
        raise KeyError
    replace(warehouse, patience=0).write(update(2022, "c"))
    assert len(stored(warehouse)) == 4


def test_a_stored_problem_takes_its_codes_present_severity(warehouse):
    with warehouse.transaction() as connection:
        connection.execute("INSERT INTO problems (code, severity) VALUES ('download_failed', 'info')")
    assert warehouse.create()["problems"]["severity"].to_list() == ["error"]


def test_a_new_column_makes_every_unit_stale(warehouse):
    wider = replace(FILINGS, columns={**FILINGS.columns, "pages": integer("How long it is")})
    reworded = replace(FILINGS, description="Other words")
    first, *others = (Ledger(warehouse, table).fingerprint("inputs") for table in (FILINGS, reworded, wider))
    assert [first == other for other in others] == [True, False]


def test_a_run_is_recorded_only_if_nothing_else_has_written(warehouse):
    ledger = RunLedger(warehouse)
    for writer, is_stale in (("this run", False), ("another run", True)):
        ledger.begin("this run", "files")
        assert ledger.is_stale("inputs")
        warehouse.write(update(2022, "c"), writer)
        ledger.finish("this run", "inputs")
        assert (ledger.is_stale("inputs"), ledger.is_stale("other inputs")) == (is_stale, True)
    assert not ledger.have_changed("files") and ledger.have_changed("other files")


def test_any_folder_can_be_a_home_and_nothing_stays_held(tmp_path):
    with pytest.raises(CorecastError, match="Rename the folder"):
        HomeWarehouse(tmp_path / "why?").create()
    warehouse = HomeWarehouse(tmp_path / "O'Neil's data; é [1] 100%").create()
    warehouse.write(update(2022, "c"))
    with pytest.raises(duckdb.Error):
        warehouse.query("SELECT nothing FROM filings")
    assert stored(warehouse) == [(2022, "c")]
    script = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute('DELETE FROM filings')"
    subprocess.run([sys.executable, "-c", script, warehouse.path], check=True)
    assert stored(warehouse) == []


@given(st.lists(st.tuples(st.sampled_from([1, 2, 3, None]), st.sampled_from(["a", "b", None])), max_size=8))
def test_broken_keys_are_counted_by_their_hashes_as_by_grouping(tmp_path_factory, keys):
    warehouse = HomeWarehouse(tmp_path_factory.getbasetemp() / "keys").create()
    with warehouse.transaction() as connection:
        connection.execute("DELETE FROM filings")
        for key in keys:
            connection.execute("INSERT INTO filings (cik, accession) VALUES (?, ?)", key)
    with patch.object(checks, "HASHES_AT_A_TIME", 3):
        assert checks.broken_keys(warehouse, FILINGS) == len(
            {k for k in keys if None in k or keys.count(k) > 1}
        )
