"""A loopback server that answers at EDGAR's paths, from a simulated market and scripted faults."""

import gzip
import json
import threading
import time
import zlib
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from corecast.demo.edgar_files import annual_report, companyfacts
from corecast.demo.market import simulate
from corecast.demo.reports import reports
from inline_documents import document

RECENT = 12
CUT_AFTER = 10_000  # bytes of an archive
INDEX_HEADER = b"CIK|Company Name|Form Type|Date Filed|Filename\n-----\n"
CONTACT = "Test Suite tests@example.com"


def market(companies, first_year=2016, last_year=2021):
    """With small CIKs, which corecast takes for real ones."""
    return [
        replace(company, cik=n) for n, company in enumerate(simulate(companies, first_year, last_year), 1)
    ]


def _page(filed):
    return {
        "accessionNumber": [r.accession for r in filed],
        "form": [r.form for r in filed],
        "filingDate": [str(r.filed) for r in filed],
        "reportDate": [str(r.now[0].end) for r in filed],
        "primaryDocument": ["report.htm"] * len(filed),
    }


def site(companies, today=date.max):
    """Path -> reply. A company's public float is its equity."""
    files, frames, index = {}, defaultdict(list), defaultdict(list)
    for company in companies:
        filed = [report for report in reports(company) if report.filed <= today][::-1]
        name, older = f"CIK{company.cik:010d}", filed[RECENT:]
        overflow = []
        if older:
            overflow = [
                {"name": f"{name}-001.json", "filingCount": len(older), "filingTo": str(older[0].filed)}
            ]
            files[f"/submissions/{name}-001.json"] = _page(older)
        profile = {"name": company.name, "sic": str(company.sic), "tickers": [company.ticker]}
        files[f"/submissions/{name}.json"] = profile | {
            "filings": {"recent": _page(filed[:RECENT]), "files": overflow}
        }
        files[f"/api/xbrl/companyfacts/{name}.json"] = companyfacts(company, today)
        for report in filed:
            day = report.filed
            index[f"/Archives/edgar/full-index/{day.year}/QTR{(day.month + 2) // 3}/master.gz"].append(
                f"{company.cik}|{company.name}|{report.form}|{day}|edgar/data/{company.cik}/{report.accession}.txt\n"
            )
        for report in filed:
            path = f"/Archives/edgar/data/{company.cik}/{report.accession.replace('-', '')}/report.htm"
            if report.form == "10-Q":
                facts = [(fact.tag, fact.start, fact.end, fact.value, None) for fact in report.now]
                files[path] = document(company.cik, "10-Q", report.now[0].end, facts)
                continue
            files[path] = annual_report(company, report)
            middle = report.year.end - timedelta(days=185)
            entry = {"cik": company.cik, "end": str(middle), "val": report.year.equity}
            frames[f"CY{middle.year}Q{(middle.month + 2) // 3}I"].append(entry)
    files |= {
        f"/api/xbrl/frames/dei/EntityPublicFloat/USD/{q}.json": {"data": data} for q, data in frames.items()
    }
    files |= {path: gzip.compress(INDEX_HEADER + "".join(lines).encode()) for path, lines in index.items()}
    files["/files/company_tickers.json"] = {
        str(n): {"cik_str": company.cik, "ticker": company.ticker} for n, company in enumerate(companies)
    }
    return files


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or each reply waits 40 ms

    def do_GET(self):
        server = self.server
        server.requests.append((time.monotonic(), self.path, dict(self.headers)))
        status, body = 404, b"<Error><Code>NoSuchKey</Code></Error>"
        if server.faults[self.path]:
            status, body = server.faults[self.path].pop(0)
        elif (found := server.files.get(self.path)) is not None:
            status, body = 200, found if isinstance(found, bytes) else json.dumps(found).encode()
        if self.path.endswith(".zip") and status in (200, "cut"):
            self.send_archive(server.files[self.path], is_cut=status == "cut")
            return
        body = gzip.compress(body, 1)
        self.send_response(200 if status == "cut" else status)
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:15] if status == "cut" else body)
        self.close_connection = status == "cut"

    def send_archive(self, body, is_cut):
        """As RFC 9110 has it: the rest of the file if it is the same one, or else all of it."""
        tag, start = f'"{zlib.crc32(body)}"', 0
        if "Range" in self.headers and (self.headers["If-Range"] == tag or self.server.ignores_if_range):
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        self.send_response(416 if start >= len(body) else 206 if start else 200)
        self.send_header("ETag", tag)
        self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.send_header("Content-Length", str(len(body[start:])))
        self.end_headers()
        self.wfile.write(body[start : start + CUT_AFTER if is_cut else None])
        self.close_connection = is_cut

    def log_message(self, *_):
        pass


@contextmanager
def serve(files):
    """`faults[path]` holds (status, body) replies that come before the real one; "cut" breaks off."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.requests = files, defaultdict(list), []
        server.ignores_if_range = False
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
