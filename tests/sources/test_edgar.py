import gzip
import io
import random
import re
import subprocess
import sys
import time
import zipfile
from datetime import date

import pytest

import fake_edgar
from corecast import settings
from corecast.base.errors import CorecastError
from corecast.sources.catalog import Sources
from corecast.sources.client import ATTEMPTS, THREADS, Unavailable
from shared_data import DATA, needs_real_data

BULK = "/Archives/edgar/daily-index/xbrl/companyfacts.zip"
TICKERS = "/files/company_tickers.json"
BLOCK_PAGE = b"<html><head><title>SEC.gov | Request Rate Threshold Exceeded</title></head></html>"


def paths(server):
    asked = [path for _, path, _ in server.requests if "full-index" not in path]
    server.requests.clear()
    return asked


def first_10k(edgar):
    report = next(report for report in edgar.listing(1).reports if report.form == "10-K")
    return report, report.url.removeprefix("https://www.sec.gov")


def test_requests_declare_the_contact_and_take_gzip(server, new_edgar):
    assert new_edgar(contact="Zoë  Doe\nzoe@example.com").tickers()["SIM1"] == 1
    headers = server.requests[0][2]
    assert (headers["User-Agent"], headers["Accept-Encoding"]) == ("Zoe Doe zoe@example.com", "gzip, deflate")


@pytest.mark.parametrize("contact", [None, "", "No Address"])
def test_nothing_is_sent_without_a_contact(new_edgar, contact):
    with pytest.raises(CorecastError, match="CORECAST_CONTACT"):
        new_edgar(contact=contact)


def test_processes_with_different_homes_share_one_rate_limit(server, tmp_path):
    script = """
import sys, pathlib
from corecast.sources.client import Client
client = Client("Test Suite tests@example.com", sys.argv[1], pathlib.Path(sys.argv[2]))
print(flush=True); input()
client.each(lambda n: client.fetch(f"https://www.sec.gov/{n}", str(n), print, None), range(16))
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    runs = [
        subprocess.Popen([sys.executable, "-c", script, server.url, tmp_path / home], **pipes)
        for home in "ab"
    ]
    for run in runs:
        run.stdout.readline()
    for run in runs:
        run.stdin.write(b"\n")
        run.stdin.flush()
    assert [run.communicate() and run.returncode for run in runs] == [0, 0]
    times = sorted(moment for moment, *_ in server.requests)
    assert len(times) == 32
    assert times[-1] - times[0] > 3  # two separate limits would allow half of this


def test_passing_faults_are_retried(server, new_edgar):
    server.faults[TICKERS] = [(503, b"busy"), ("cut", b"{}" * 500), (500, b"")]
    assert new_edgar().tickers()
    assert len(server.requests) == 4


def test_a_file_that_keeps_failing_stops_no_other(server, new_edgar):
    server.faults["/submissions/CIK0000000002.json"] = [(503, b"busy")] * ATTEMPTS
    edgar = new_edgar()
    found = edgar.client.each(edgar.listing, [1, 2, 3, 99])
    assert [isinstance(each, Unavailable) for each in found] == [False, True, False, True]


@pytest.mark.parametrize("reply", [(429, b""), (403, BLOCK_PAGE), (200, BLOCK_PAGE)])
def test_a_block_stops_everything_at_once(server, new_edgar, reply):
    for cik in range(200):
        server.faults[f"/submissions/CIK{cik:010d}.json"] = [reply]
    edgar = new_edgar()
    with pytest.raises(CorecastError, match="wait ten minutes"):
        edgar.client.each(edgar.listing, range(200))
    assert len(paths(server)) <= THREADS


@needs_real_data
@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("rate-threshold-exceeded.html", "blocked"),
        ("rate-threshold-exceeded-2.html", "blocked"),
        ("undeclared-automated-tool.html", "CORECAST_CONTACT"),
        ("error-403-missing-index.xml", "no list of tickers"),
    ],
)
def test_the_secs_own_error_pages(server, new_edgar, page, message):
    server.faults[TICKERS] = [(403, (DATA / "edgar_replies" / page).read_bytes())]
    with pytest.raises(CorecastError, match=message):
        new_edgar().tickers()


def test_no_network_is_named(new_edgar):
    with pytest.raises(CorecastError, match=r"Cannot reach 127.0.0.1:1 .*Check the network"):
        new_edgar(url="http://127.0.0.1:1").tickers()


@pytest.mark.parametrize(
    "page",
    [b"<html><body>Please sign in to the hotel's network</body></html>", b"", b"%PDF-1.4", b"FORM 10-Q"],
)
def test_an_error_page_never_enters_the_cache(server, new_edgar, tmp_path, page):
    edgar = new_edgar()
    report, path = first_10k(edgar)
    server.faults[path] = [(200, page)]
    server.faults["/api/xbrl/companyfacts/CIK0000000001.json"] = [(200, page)]
    for fetch in (lambda: edgar.document(report), lambda: edgar.facts(1)):
        with pytest.raises(Unavailable, match="was refused"):
            fetch()
    assert {file.parent.name for file in tmp_path.rglob("*.gz")} == {"submissions"}
    assert b"FORM" in gzip.decompress(new_edgar().document(report).read_bytes())


def test_the_full_submission_stands_in_for_a_missing_document(server, new_edgar):
    edgar = new_edgar()
    report, path = first_10k(edgar)
    server.files[path.replace("report.htm", f"{report.accession}.txt")] = server.files.pop(path)
    assert edgar.document(report).name == f"{report.accession}.txt.gz"


def test_overflow_pages_are_read_and_a_missing_one_is_a_failure(server, new_edgar):
    server.faults["/submissions/CIK0000000001-001.json"] = [(503, b"")] * ATTEMPTS
    with pytest.raises(Unavailable):
        new_edgar().listing(1)
    assert len(new_edgar().listing(1).reports) == 24 > fake_edgar.RECENT
    del server.files["/submissions/CIK0000000002-001.json"]
    with pytest.raises(Unavailable, match="older filings"):
        new_edgar().listing(2)


@needs_real_data
def test_a_real_listing_reaches_back_to_the_first_10k(server, new_edgar):
    for name in ("CIK0000320193.json", "CIK0000320193-submissions-001.json"):
        server.files[f"/submissions/{name}"] = gzip.decompress(
            (DATA / f"edgar_replies/{name}.gz").read_bytes()
        )
    listing = new_edgar().listing(320193)
    assert listing.profile.row() == {"name": "Apple Inc.", "ticker": "AAPL", "sic": 3571}
    assert next(report.filed for report in listing.reports if report.form == "10-K") == date(1994, 12, 13)


def test_a_second_run_downloads_only_what_may_have_changed(server, new_edgar, market):
    def run():
        edgar = new_edgar()
        edgar.facts(1), edgar.document(first_10k(edgar)[0])
        return paths(server)

    server.files = fake_edgar.site(market[:1], today=date(2021, 1, 1))
    assert len(run()) == 4
    assert run() == []
    server.files = fake_edgar.site(market[:1])
    assert [path.rpartition("/")[0] for path in run()] == [
        "/submissions",
        "/submissions",
        "/api/xbrl/companyfacts",
    ]


def test_a_refresh_asks_only_about_companies_that_filed(server, new_edgar, market):
    def refresh():
        edgar = new_edgar()
        edgar.client.each(edgar.facts, [1, 2])
        return {int(re.search(r"CIK(\d+)", path)[1]) for path in paths(server)}

    server.files = fake_edgar.site(market[:2], today=date(2021, 12, 31))
    assert refresh() == {1, 2}
    server.files = fake_edgar.site(market[:2])  # the second company's last year ended in June
    assert refresh() == {1}
    server.files = {path: reply for path, reply in server.files.items() if "full-index" not in path}
    assert refresh() == {1, 2}  # with no index, every list may have changed


def test_a_service_that_is_down_stops_the_run_though_another_answers(server, new_edgar):
    listing = server.files["/submissions/CIK0000000001.json"]
    for cik in range(100, 200):
        server.files[f"/submissions/CIK{cik:010d}.json"] = listing
        server.faults[f"/api/xbrl/companyfacts/CIK{cik:010d}.json"] = [(503, b"")] * ATTEMPTS
    edgar = new_edgar()
    with pytest.raises(CorecastError, match=r"in a row have failed.*companyfacts.*status 503"):
        edgar.client.each(edgar.facts, range(100, 200))
    assert len({path for path in paths(server) if "companyfacts" in path}) <= 2 * THREADS


def test_the_pace_can_be_lowered_and_never_raised(server, tmp_path):
    online = {"contact": fake_edgar.CONTACT, "edgar_url": server.url}
    edgar, began = Sources(settings.load(tmp_path, edgar_rate="4", **online)).edgar, time.monotonic()
    edgar.client.each(edgar.listing, [97, 98, 99])
    assert len(server.requests) == 3 and time.monotonic() - began >= 0.5
    for rate in (10, -1):
        with pytest.raises(CorecastError, match="edgar_rate"):
            settings.load(tmp_path, edgar_rate=rate)


@pytest.mark.parametrize("suffix", ["master.gz", "master.idx"])
def test_the_index_is_fetched_once_and_only_when_a_list_is_held(server, new_edgar, suffix):
    def indexes_fetched():
        server.requests.clear()
        edgar = new_edgar()
        edgar.client.each(edgar.listing, [1, 2, 3])
        return edgar, [
            path for _, path, _ in server.requests if "full-index" in path and path in server.files
        ]

    if suffix == "master.idx":  # a mirror with no compressed copies
        for path in [path for path in server.files if path.endswith("master.gz")]:
            server.files[path.replace("master.gz", suffix)] = gzip.decompress(server.files.pop(path))
    assert indexes_fetched()[1] == []
    edgar, fetched = indexes_fetched()
    assert fetched == [max(path for path in server.files if path.endswith(suffix))]
    year, quarter = map(int, re.findall(r"\d+", fetched[0]))
    server.requests.clear()
    assert edgar.index.reports(4 * year + quarter - 1) and not server.requests


def archive(seed):
    with zipfile.ZipFile(body := io.BytesIO(), "w") as file:
        file.writestr("CIK0000000001.json", random.Random(seed).randbytes(95_000))
    return body.getvalue()


def test_a_bulk_download_resumes_after_breaks_and_in_the_next_run(server, new_edgar, tmp_path):
    server.files[BULK] = archive(0)
    server.faults[BULK] = [("cut", b""), (503, b"busy"), *[("cut", b"")] * ATTEMPTS]
    with pytest.raises(Unavailable):
        new_edgar().bulk("xbrl/companyfacts.zip")
    assert new_edgar().bulk("xbrl/companyfacts.zip").read_bytes() == server.files[BULK]
    starts = [f"bytes={n * fake_edgar.CUT_AFTER}-" for n in (1, 1, 2, 3, 4, 5, 6, 7)]
    assert [headers.get("Range") for *_, headers in server.requests] == [None, *starts]
    assert not list(tmp_path.rglob("*.partial"))


@pytest.mark.parametrize("ignores_if_range", [False, True])
def test_two_nights_archives_are_never_spliced(server, new_edgar, ignores_if_range):
    server.files[BULK], server.faults[BULK] = archive(0), [("cut", b"")] * ATTEMPTS
    with pytest.raises(Unavailable):
        new_edgar().bulk("xbrl/companyfacts.zip")
    server.files[BULK], server.ignores_if_range = archive(1), ignores_if_range
    assert new_edgar().bulk("xbrl/companyfacts.zip").read_bytes() == server.files[BULK]
