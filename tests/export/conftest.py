import shutil
from datetime import date
from functools import partial

import duckdb
import polars as pl
import pytest

import corecast
from corecast.home.tables import TABLES


def add(tables, **contents):
    with duckdb.connect(tables.path) as connection:
        for name, rows in contents.items():
            connection.register("given", pl.DataFrame(rows, schema=TABLES[name].schema))
            connection.execute(f"INSERT INTO {name} SELECT * FROM given")
    return tables


@pytest.fixture(scope="session")
def two_companies(tmp_path_factory):
    return add(
        corecast.open(tmp_path_factory.mktemp("two")).create(),
        companies=[
            {"cik": 7, "ticker": "BRK-B", "name": "Nestlé & Söhne", "simulated": False},
            {"cik": 3, "name": "Kiln Works", "simulated": False},
        ],
        fundamentals=[
            {"cik": 7, "accession": a, "fiscal_year": year, "period_end": end, "known_at": known}
            for a, year, end, known in [
                ("a", 2020, date(2021, 1, 2), date(2021, 2, 20)),
                ("b", 2021, date(2021, 12, 25), date(2022, 2, 20)),
            ]
        ],
    )


@pytest.fixture
def fill(two_companies, tmp_path):
    """`fill(table=rows)` gives a home of two companies with these rows. Unstated columns are null."""
    return partial(add, corecast.open(shutil.copytree(two_companies.home, tmp_path / "home")))
