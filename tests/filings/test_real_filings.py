import csv
import zipfile

import polars as pl
import pytest

from corecast.base.errors import CorecastError
from corecast.filings import audit, find_documents, identify, read_facts, read_filing
from shared_data import DATA, needs_real_data

pytestmark = needs_real_data
FILINGS = DATA / "filings"
RECENT = DATA / "recent_filings"
TAXONOMY = DATA / "taxonomy" / "web-cache.zip"


@pytest.fixture(scope="module")
def manifest():
    with (FILINGS / "manifest.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_every_filing_is_found_read_and_identified(manifest):
    assert {path.name for path in find_documents(FILINGS)} == {row["file"] for row in manifest}
    for row in manifest:
        filing = read_filing(FILINGS / row["file"])
        who = filing.identity
        assert (str(who.cik), who.form, str(who.period_end)) == (row["cik"], row["form"], row["period_end"])
        assert not filing.problems, row["file"]
        if row["form"] != "10-K/A" and row["kind"] != "instance" and "1" in filing.sections:
            assert all(item in filing.sections or "only points" in filing.missing[item] for item in "78"), (
                row["file"]
            )
        assert bool(filing.notes) == ("8" in filing.sections), row["file"]
        # The tagged total assets are an outside check that Item 8 holds the real statements.
        assets = filing.facts.filter(concept="us-gaap:Assets").to_dicts()
        if row["kind"] == "inline" and "8" in filing.sections:
            total = max(fact["value"] for fact in assets if not fact["dimensions"])
            printed = [
                f"{total / scale:,.{places}f}" for scale, places in ((1, 0), (1e3, 0), (1e6, 0), (1e6, 1))
            ]
            assert any(f" {figure}" in filing.sections["8"].replace("$", "") for figure in printed), row[
                "file"
            ]


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("320193-2026-06-27", "the usual"),
        ("1065280-2025-06-30", "no Item 1"),
        ("40545-2023-06-30", "MD&A first, with an index"),
        ("1126956-2023-12-31", "three registrants"),
        ("1141391-2023-06-30", "contents for each Part"),
    ],
)
def test_a_10q_gives_its_statements_and_discussion(name, layout):
    if not (path := RECENT / f"{name}.htm.gz").exists():
        pytest.skip("the real 10-Qs are absent")
    filing = read_filing(path)
    who = identify(path)
    assert (who, who.form, f"{who.cik}-{who.period_end}") == (filing.identity, "10-Q", name)
    assert not filing.missing and not filing.problems and len(filing.notes) >= 10
    totals = filing.facts.filter(pl.col("dimensions").is_null(), period_end=who.period_end)
    for concept in ("^us-gaap:Assets$", "^us-gaap:(NetIncomeLoss|ProfitLoss)$"):
        value = abs(totals.filter(pl.col("concept").str.contains(concept))["value"][0])
        printed = (f"{value / 1e3:,.0f}", f"{value / 1e6:,.0f}", f"{value / 1e6:,.1f}")
        assert any(figure in filing.statements for figure in printed), concept
    assert "liquidity" in filing.discussion.lower() and filing.notes[0][1] not in filing.discussion
    assert all("\n" in filing.sections[item] for item in ("I-4", "II-1", "II-6"))


def test_the_short_cuts_agree_with_the_full_read(manifest):
    for path in [FILINGS / row["file"] for row in manifest[::8]]:
        filing = read_filing(path)
        assert read_facts(path).equals(filing.facts)
        assert identify(path) == filing.identity


@pytest.mark.parametrize("name", ["320193-2009-09-26.txt.gz", "1725516-2021-11-30.htm.gz"])
def test_arelle_finds_no_fault(name):
    assert all("not at hand" in line for line in audit(FILINGS / name, TAXONOMY))


def test_arelle_reads_and_validates_an_instance(tmp_path):
    zipfile.ZipFile(FILINGS / "xbrl" / "1065280-2009-12-31" / "xbrl.zip").extractall(tmp_path)
    path = tmp_path / "nflx-20091231.xml"
    assert read_filing(path, TAXONOMY).facts.equals(read_facts(path))
    path.write_text(path.read_text().replace("iso4217:USD", "xbrli:pure"))
    assert any(line.startswith("Arelle: [xbrl.4.8.2") for line in audit(path, TAXONOMY))


def test_edgars_error_pages_are_refused():
    replies = DATA / "edgar_replies"
    for path in [*replies.glob("*.html"), *replies.glob("error-*.xml")]:
        with pytest.raises(CorecastError):
            read_filing(path)
