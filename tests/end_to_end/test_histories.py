"""Which reports make up a company's history: its 10-Qs, its share of combined filings, its predecessor's."""

import json
import shutil
import zipfile
from datetime import date, timedelta

import polars as pl
import pytest

import corecast
import fake_edgar
import invented
from corecast.sources import pacing
from homes import assert_same, command
from inline_documents import document, statements, submission
from llm.scripted import serving
from shared_data import DATA, needs_real_data

UP_TO_LINES = ("--select", "*fundamentals,*filings")
NEW, MOVED = 77, "2020-07-01"


@pytest.fixture
def online(tmp_path, monkeypatch):
    """Runs `corecast run` against a fake EDGAR, whose `files` a test may change."""
    monkeypatch.setattr(pacing, "RATE", 10_000)
    with fake_edgar.serve(fake_edgar.site(fake_edgar.market(3, 2018))) as server:
        monkeypatch.setenv("CORECAST_CONTACT", fake_edgar.CONTACT)
        monkeypatch.setenv("CORECAST_EDGAR_URL", server.url)
        monkeypatch.setenv("CORECAST_HOME", str(tmp_path / "home"))
        yield server


def page(files, cik):
    return files[f"/submissions/CIK{cik:010d}.json"]["filings"]["recent"]


def reorganise(files, is_joint=True):
    """Move company 1 to a new CIK, with its ticker. Its first report there may be listed under both."""
    old, profile = page(files, 1), files["/submissions/CIK0000000001.json"]
    rows = [dict(zip(old, row, strict=True)) for row in zip(*old.values(), strict=True)]
    later, earlier = ([row for row in rows if (row["filingDate"] > MOVED) == side] for side in (True, False))
    notice = dict(zip(old, ("0000000999-20-000001", "8-K12B", MOVED, MOVED, "notice.htm"), strict=True))

    def listing(rows):
        return {name: [row[name] for row in rows] for name in old}

    files[f"/submissions/CIK{NEW:010d}.json"] = profile | {"filings": {"recent": listing([*later, notice])}}
    old |= listing(later[-1:] * is_joint + earlier)
    profile["tickers"] = []
    files["/files/company_tickers.json"]["0"]["cik_str"] = NEW
    whole = files["/api/xbrl/companyfacts/CIK0000000001.json"]
    for cik, side in ((1, False), (NEW, True)):
        facts = json.loads(whole) | {"cik": cik}
        for units in (concept["units"] for concept in facts["facts"]["us-gaap"].values()):
            for unit, found in units.items():
                units[unit] = [fact for fact in found if (fact["filed"] > MOVED) == side]
        files[f"/api/xbrl/companyfacts/CIK{cik:010d}.json"] = facts
    for row in later:
        path = f"/Archives/edgar/data/{{}}/{row['accessionNumber'].replace('-', '')}/report.htm"
        body = files.pop(path.format(1))
        files[path.format(NEW)] = body if row is later[-1] and is_joint else body.replace(b'">1<', b'">77<')


def test_recent_10qs_are_read_and_fill_what_companyfacts_lacks(online, tmp_path):
    listed = page(online.files, 1)
    newest, last_10q = listed["accessionNumber"][:2]
    for column in listed.values():
        del column[0]  # the last 10-K is still to come
    facts = json.loads(online.files[path := "/api/xbrl/companyfacts/CIK0000000001.json"])
    for units in (concept["units"] for concept in facts["facts"]["us-gaap"].values()):
        for unit, found in units.items():
            units[unit] = [fact for fact in found if fact["accn"] not in (newest, last_10q)]
    online.files[path] = facts
    with serving() as llm:
        command("run", 1, "--panel", "none", "--llm", "lazy", "--select", "*core_readings,*filings")
    tables = corecast.open(tmp_path / "home")
    last = tables["documents"].filter(form="10-K")["fiscal_year"].max()
    quarterly = tables["documents"].filter(form="10-Q")
    assert sorted(quarterly.drop_nulls("path")["fiscal_year"]) == [last] * 3 + [last + 1] * 3
    assert set(tables["filing_sections"].join(quarterly, on="accession")["item"]) == {"I-1", "I-2"}
    arrived = tables["xbrl_facts"].filter(accession=last_10q).select("source", "fiscal_year").unique()
    assert arrived.rows() == [("document", last + 1)] and last_10q in tables["filings"]["accession"]
    assert len(llm.paths) == 1 and tables["core_readings"]["fiscal_year"].to_list() == [last]

    del online.requests[:]
    command("run", "--years", last - 1, "--select", "documents")
    assert sum(path.endswith(".htm") for _, path, _ in online.requests) == 3
    assert tables["documents"].filter(form="10-Q").drop_nulls("path").height == 9


def test_a_report_date_that_is_the_filing_day_gives_way_to_the_document(online, tmp_path):
    command("run", 1, "--panel", "none", *UP_TO_LINES, "--home", tmp_path / "right")
    listed = page(online.files, 1)
    listed["reportDate"] = listed["filingDate"]
    command("run", 1, "--panel", "none", *UP_TO_LINES)
    assert_same(tmp_path / "home", tmp_path / "right", ["filings", "xbrl_facts", "document_facts"])


def test_the_predecessor_that_edgar_shows_is_joined_and_the_panel_stays(online, tmp_path):
    command("run", 1, "--panel", "none", *UP_TO_LINES, "--home", tmp_path / "unmoved")
    reorganise(online.files)
    command("run", "--panel", 3, *UP_TO_LINES)
    tables = corecast.open(tmp_path / "home")
    panel, before = tables["companies"].select("cik", "panel_from"), tables["fundamentals"]
    assert "goes on from that of its predecessor, CIK 1." in command("run", "SIM1", *UP_TO_LINES)
    assert tables["companies"].drop_nulls("panel_from").select("cik", "panel_from").equals(panel)
    assert tables["fundamentals"].filter(pl.col("cik") != NEW).equals(before)
    unmoved = corecast.open(tmp_path / "unmoved")
    for name in ("fundamentals", "xbrl_facts"):
        assert tables[name].filter(cik=NEW).drop("cik").equals(unmoved[name].drop("cik"))
    for filed, url in tables["filings"].filter(cik=NEW).select("filed", "url").rows():
        assert f"/data/{NEW if str(filed) > MOVED else 1}/" in url

    assert "--predecessor" not in command("run", "--predecessor", "SIM1=none", *UP_TO_LINES)
    assert tables["filings"].filter(cik=NEW)["filed"].min() > date.fromisoformat(MOVED)


def test_a_named_predecessor_brings_its_facts_documents_readings_and_prices(online, tmp_path):
    reorganise(online.files, is_joint=False)
    (prices := tmp_path / "p.csv").write_text(
        "cik,date,adj_close\n1,2020-05-29,10\n1,2020-06-30,11\n77,2020-07-31,12\n77,2020-08-31,15\n"
    )
    tables, select = corecast.open(tmp_path / "home"), ("--select", "*core_readings,*filings,prices")
    with serving() as llm:
        command("run", 1, "--panel", "none", "--prices", prices, "--llm", "lazy", *select)
        said = command("run", "SIM1", *select)
        assert "EDGAR does not show which" in said and "--predecessor SIM1=CIK" in said
        assert said.count("--predecessor") == 1
        apart, read = tables["fundamentals"], tables["core_readings"]
        command("run", "--predecessor", "SIM1=1", *select)
    assert len(llm.paths) == 1 and tables["core_readings"].drop("cik").equals(read.drop("cik"))
    assert tables["fundamentals"].drop("cik").equals(apart.drop("cik"))
    for name in ("documents", "filings", "filing_sections", "core_earnings", "core_readings", "prices"):
        assert set(tables[name]["cik"]) == {NEW}, name
    assert tables["prices"].height == 4 and tables["problems"].filter(cik=1).is_empty()
    assert f"· CIK {NEW}" in command("show", 1)
    assert tables["companies"]["name"].null_count() == 0
    assert "predecessors = {77 = 1}" in (tmp_path / "home/corecast.toml").read_text()

    command("run", "--predecessor", "SIM1=none", *select)
    assert tables["core_readings"].equals(read)


def test_a_local_panel_has_each_year_once_and_refuses_wrong_links(tmp_path):
    (facts := tmp_path / "facts").mkdir()
    for cik, span in {1: range(2015, 2018), 2: range(2018, 2023), 3: range(2021, 2023)}.items():
        reports = (
            invented.annual(year, NetIncomeLoss=cik, filed=f"{year + 1}-02-2{cik % 3}") for year in span
        )
        (facts / f"CIK{cik}.json").write_bytes(invented.body(*reports, cik=cik))

    def run(*links, fails=False):
        given = [part for link in links for part in ("--predecessor", link)]
        return command("run", "--facts", facts, *given, *UP_TO_LINES, "--home", tmp_path, fails=fails)

    assert "has CIK 9. Check the number" in run("3=9", fails=True)
    assert "has CIK 9. Check the number" in run("9=1", fails=True)
    assert "the order NEW=OLD" in run("1=3", fails=True)
    assert "would come after itself" in run("3=2", "2=3", fails=True)
    assert "the predecessor of two companies" in run("3=1", "2=1", fails=True)
    assert "both are CIK 3" in run("3=3", fails=True)
    assert "Unknown ticker: KILN" in run("KILN=1", fails=True)
    for wrong in ("3", "=1", "3=", "none=1", "3=1,2"):
        assert "Give NEW=OLD" in run(wrong, fails=True)
    assert not (tmp_path / "corecast.toml").exists()
    run()
    run("3=2,2=1")
    tables = corecast.open(tmp_path)
    found = tables["fundamentals"].select("cik", "net_income").rows()
    assert found == [(3, income) for income in (1, 1, 1, 2, 2, 2, 3, 3)]
    assert [url.split("/")[-3] for url in tables["filings"].sort("filed")["url"]] == list("11122233")
    assert tables["companies"].drop_nulls("panel_from")["cik"].to_list() == [3]


def test_a_successor_s_reports_as_an_empty_shell_give_way_to_its_predecessor_s(tmp_path):
    (facts := tmp_path / "facts").mkdir()
    assets = {1: {2016: 2e10, 2017: 2e10, 2018: 2e10, 2019: 2e10}, 2: {2017: 9e6, 2019: 9e10}}
    for cik, years in assets.items():
        reports = (
            invented.annual(year, Assets=total, NetIncomeLoss=cik, filed=f"{year + 1}-02-2{3 - cik}")
            for year, total in years.items()
        )
        (facts / f"{cik}.json").write_bytes(invented.body(*reports, cik=cik))
    (folder := tmp_path / "filings").mkdir()
    year, filed = invented.calendar(2017), "2018-02-21"
    body = document(2, "10-K", year[1], statements(*year, 2))
    (folder / "k.txt").write_bytes(submission(body, invented.accession(filed), filed, year[1], [(2, "NEW")]))
    tables = corecast.open(tmp_path)

    def filers(*options):
        command("run", "--facts", facts, "--filings", folder, *options, *UP_TO_LINES, "--home", tmp_path)
        return dict(tables["fundamentals"].filter(cik=2).select("fiscal_year", "net_income").rows())

    assert filers("--as-of", "2018-06-01") == {2017: 2}
    assert filers("--as-of", "2019-06-01", "--predecessor", "2=1") == {2016: 1, 2017: 1, 2018: 1}
    assert (
        filers("--as-of", "none") == {2016: 1, 2017: 1, 2018: 1, 2019: 2} and tables["documents"].is_empty()
    )
    assert "empty shell" in tables["problems"].filter(code="superseded_filer")["reason"].item()


def test_a_company_that_was_yet_to_move_is_told_how_to_name_its_predecessor(online):
    reorganise(online.files)
    said = command("run", "SIM1", "--panel", "none", "--as-of", "2020-01-01", fails=True)
    assert "had filed no 10-K by 2020-01-01" in said and "--predecessor SIM1=CIK" in said


def test_a_bulk_panel_is_told_of_a_predecessor_and_left_as_it_is(online, tmp_path):
    reorganise(online.files)
    (facts := tmp_path / "facts").mkdir()
    for cik in (1, NEW):
        (facts / f"{cik}.json").write_text(
            json.dumps(online.files[f"/api/xbrl/companyfacts/CIK{cik:010d}.json"])
        )
    assert "give --predecessor SIM1=1" in command("run", "SIM1", "--facts", facts, "--select", "*companies")
    assert corecast.open(tmp_path / "home")["companies"]["successor"].count() == 0


def test_no_registrant_gets_another_s_figures(tmp_path):
    year, accession = invented.calendar(2022), invented.accession("2023-02-20")
    others = [(cik, f"Part {cik}", f"dei:LegalEntityAxis=kiln:Part{cik}Member") for cik in (2, 3)]
    body = document(
        1, "10-K", year[1], statements(*year, 400) + statements(*year, 90, others[0][2]), others=others
    )
    (folder := tmp_path / "filings").mkdir()
    (folder / "k.txt").write_bytes(
        submission(body, accession, "2023-02-20", year[1], [(3, "C"), (2, "B"), (1, "A")])
    )
    (facts := tmp_path / "facts").mkdir()
    for cik in (2, 3):  # which have the parent's figures
        (facts / f"{cik}.json").write_bytes(invented.body(invented.annual(2022, NetIncomeLoss=400), cik=cik))
    with serving() as llm:
        said = command(
            "run",
            "--facts",
            facts,
            "--filings",
            folder,
            "--llm",
            "lazy",
            "--select",
            "*core_readings,fundamentals",
            "--home",
            tmp_path,
        )
    tables = corecast.open(tmp_path)
    assert tables["fundamentals"].select("cik", "net_income").rows() == [(1, 400), (2, 90)]
    assert "those of CIK 1" in tables["problems"].filter(cik=3, code="other_registrant")["reason"].item()
    assert len(llm.paths) == 1 and "leaves out the reports that CIK 2 files within those of CIK 1" in said


def test_statements_that_companyfacts_omits_for_their_member_come_from_the_document(tmp_path):
    year, filed = invented.calendar(2022), "2023-02-20"
    (facts := tmp_path / "facts").mkdir()
    (facts / "1.json").write_bytes(invented.body(invented.filing(filed, {year: {"LeaseCost": 7}}), cik=1))
    own = statements(*year, 400, "dei:LegalEntityAxis=kiln:KilnWorksIncMember")
    body = document(1, "10-K", year[1], [*own, ("LeaseCost", *year, 7, None)])
    (folder := tmp_path / "filings").mkdir()
    (folder / "k.txt").write_bytes(
        submission(body, invented.accession(filed), filed, year[1], [(1, "KILN WORKS INC")])
    )
    command("run", "--facts", facts, "--filings", folder, *UP_TO_LINES, "--home", tmp_path)
    found = corecast.open(tmp_path)["fundamentals"].select("net_income", "total_assets", "source")
    assert found.rows() == [(400, 8000, "document")]


def test_a_document_dates_a_filing_of_which_companyfacts_has_only_the_cover(tmp_path):
    """As for Tanger, whose statements are all under a member."""
    year = (date.today() - timedelta(days=310)).year  # of the latest 5 November
    start, end, filed = f"{year}-07-01", f"{year}-09-30", f"{year}-11-05"
    cover = {"end": filed, "val": 9, "accn": invented.accession(filed), "form": "10-Q", "filed": filed}
    tags = {"dei": {"EntityCommonStockSharesOutstanding": {"units": {"shares": [cover]}}}}
    (facts := tmp_path / "facts").mkdir()
    (facts / "1.json").write_text(json.dumps({"facts": tags}))
    command("run", "--facts", facts, *UP_TO_LINES, "--home", tmp_path)
    (folder := tmp_path / "filings").mkdir()
    own = statements(start, end, 4, "dei:LegalEntityAxis=kiln:KilnWorksIncMember")
    (folder / "q.htm").write_bytes(document(1, "10-Q", end, own))
    (folder / "manifest.csv").write_text(f"file,accession,filed\nq.htm,{cover['accn']},{filed}\n")
    command("run", "--filings", folder, *UP_TO_LINES, "--home", tmp_path)
    tables = corecast.open(tmp_path)
    assert tables["filings"]["fiscal_year"].to_list() == [year + 1]
    assert tables["xbrl_facts"].select("fiscal_year", "dimensions").rows() == [(year + 1, None)] * 4


def test_a_combined_filing_with_separate_facts_is_downloaded_whole(online, tmp_path):
    accession, _, filed, end, _ = (column[0] for column in page(online.files, 1).values())
    folder = f"/Archives/edgar/data/1/{accession.replace('-', '')}"
    tagged = document(1, "10-K", end, [])
    text = b"<html><body><p>FORM 10-K</p><p>This report combines the annual reports of two.</p>"
    online.files[f"{folder}/report.htm"] = text + tagged.partition(b"</ix:header></div>")[2]
    online.files[f"{folder}/{accession}.txt"] = submission(
        tagged, accession, filed, end, [(1, "A"), (2, "B")]
    )
    command("run", 1, "--panel", "none", "--select", "documents")
    paths = corecast.open(tmp_path / "home")["documents"]["path"]
    assert [path.endswith(".txt.gz") for path in paths].count(True) == 1


@needs_real_data
@pytest.mark.slow
def test_the_real_histories_of_blackrock_and_exxon(tmp_path):
    with zipfile.ZipFile(DATA / "sec/companyfacts.zip") as archive:
        archive.extractall(tmp_path / "facts", [f"CIK{cik:010d}.json" for cik in (34088, 1364742, 2012383)])
    (folder := tmp_path / "filings").mkdir()
    shutil.copy(DATA / "recent_filings/34088-2026-06-30.htm.gz", folder / "q.htm.gz")
    (folder / "manifest.csv").write_text("file,accession,filed\nq.htm.gz,0000034088-26-000093,2026-08-03\n")
    sources = ("--facts", tmp_path / "facts", "--filings", folder, "--home", tmp_path)
    assert "--predecessor 2115436=34088" in command("run", 2115436, *sources, *UP_TO_LINES)
    command("run", *sources, "--predecessor", "2115436=34088,2012383=1364742", *UP_TO_LINES)
    tables = corecast.open(tmp_path)
    assert tables["fundamentals"].filter(cik=2012383)["fiscal_year"].to_list() == list(range(2009, 2026))
    assert set(tables["fundamentals"]["cik"]) == {2012383, 2115436}
    quarter = tables.query(
        """SELECT value FROM xbrl_facts WHERE cik = 2115436 AND concept = 'us-gaap:NetIncomeLoss'
        AND period_start = '2026-04-01' AND dimensions IS NULL"""
    )
    assert quarter.item() == 14_525e6
