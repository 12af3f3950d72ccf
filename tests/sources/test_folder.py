"""What `documents` makes of a folder."""

from datetime import date
from types import SimpleNamespace

import polars as pl
import pytest

from corecast import settings
from corecast.sources.catalog import Sources
from corecast.sources.describing import describe, year_of
from corecast.sources.documents import documents
from corecast.sources.edgar import Report
from corecast.sources.tables import DOCUMENTS
from inline_documents import document, statements, submission
from shared_data import DATA, needs_real_data

MEMBER = "dei:LegalEntityAxis=kiln:SecondMember"


def listed(tmp_path, files, **options):
    (folder := tmp_path / "filings").mkdir()
    for name, body in files.items():
        (folder / name).write_bytes(body)
    sources = Sources(settings.load(tmp_path / "home", filings=folder, panel="none", **options))
    return documents(sources, SimpleNamespace(map=map), pl.DataFrame(schema=DOCUMENTS.schema), pl.DataFrame())


def annual(cik, year, **options):
    return document(cik, "10-K", f"{year}-12-31", statements(f"{year}-01-01", f"{year}-12-31", 5), **options)


def untagged(form, period):
    return f"<html><body><p>FORM {form}</p><p>For the {period}</p></body></html>".encode()


def test_a_10q_belongs_to_the_year_of_its_10k(tmp_path):
    update = listed(
        tmp_path,
        {
            "first.htm": document(1, "10-Q", "2023-03-31", statements("2023-01-01", "2023-03-31", 5)),
            "third.htm": document(2, "10-Q", "2023-09-30", statements("2023-01-01", "2023-09-30", 5)),
            "3-2003-09-30.htm": untagged("10-K", "fiscal year ended September 30, 2003"),
            "3-2003-12-31.htm": untagged("10-Q", "quarter ended December 31, 2003"),
            "manifest.csv": b"file,form,filed\nfirst.htm,10q,2023-05-01\n",
        },
    )
    assert update.rows.sort("cik", "form").select("cik", "form", "fiscal_year", "filed").rows() == [
        (1, "10-Q", 2023, date(2023, 5, 1)),
        (2, "10-Q", 2023, None),
        (3, "10-K", 2003, None),
        (3, "10-Q", 2004, None),
    ]


@pytest.mark.parametrize(
    ("year_ends", "end", "expected"),
    [
        ([], "2023-03-31", 2023),
        ([], "2023-09-30", 2023),
        (["2022-05-31"], "2022-08-31", 2022),
        (["2022-07-02"], "2022-10-01", 2023),
        (["2019-06-30"], "2023-03-31", 2023),
        (["2022-12-31", "2023-05-31"], "2023-03-31", 2023),  # the year end changed only later
        (["2022-12-31", "2023-05-31"], "2023-08-31", 2023),
    ],
)
def test_the_year_of_a_10q_by_earlier_10ks(year_ends, end, expected):
    def report(form, day):
        return Report(1, day, form, date.fromisoformat(day), date.fromisoformat(day))

    assert year_of(report("10-Q", end), [report("10-K", day) for day in year_ends]) == expected


@pytest.mark.parametrize("body", [annual(1, 2022), untagged("10-K", "fiscal year ended December 31, 2022")])
def test_a_header_that_gives_the_filing_day_as_the_period_is_overruled(tmp_path, body):
    late = submission(body, "0000000001-23-000001", "2023-07-14", "2023-07-14", [(1, "KILN")])
    rows = listed(tmp_path, {"late.txt": late}).rows
    assert rows.select("period_end", "fiscal_year").rows() == [(date(2022, 12, 31), 2022)]


def test_a_combined_filing_is_listed_for_each_registrant(tmp_path):
    body = annual(1, 2022, others=[(2, "Second LP", MEMBER)])
    whole = submission(body, "0000000001-23-000001", "2023-02-14", "2022-12-31", [(2, "SECOND"), (1, "KILN")])
    rows = listed(tmp_path, {"both.txt": whole}).rows.sort("cik")
    assert rows.select("cik", "main_cik", "name").rows() == [(1, 1, "KILN"), (2, 1, "SECOND")]


def test_a_predecessor_s_documents_go_to_its_successor_until_that_files_its_own(tmp_path):
    files = {
        "earlier.htm": annual(1, 2020),
        "joint.htm": annual(1, 2021, others=[(2, "Kiln Holdings", MEMBER)]),
        "own.htm": annual(2, 2022),
        "subsidiary.htm": annual(1, 2022),
    }
    update = listed(tmp_path, files, predecessors={2: 1})
    assert update.rows.sort("fiscal_year").select("cik", "filer_cik", "fiscal_year").rows() == [
        (2, 1, 2020),
        (2, 1, 2021),
        (2, 2, 2022),
    ]
    assert "subsidiary.htm is skipped" in update.problems.filter(code="superseded_filer")["reason"].item()


@needs_real_data
@pytest.mark.parametrize(("name", "year"), [("1126956-2023-12-31", 2024), ("34088-2026-06-30", 2026)])
def test_the_fiscal_year_of_real_10qs(name, year):
    assert describe(DATA / f"recent_filings/{name}.htm.gz")["fiscal_year"] == year
