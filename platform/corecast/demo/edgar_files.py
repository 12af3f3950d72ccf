"""Write a simulated market in EDGAR's formats: a companyfacts archive, and inline-XBRL 10-Ks."""

import io
import zipfile
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from corecast.base.files import write_whole
from corecast.demo.analysts import forecasts_csv
from corecast.demo.market import SimulatedCompany
from corecast.demo.prices import price_files
from corecast.demo.reports import SimulatedReport, reports

DOCUMENTS_EACH = 3
TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("corecast.demo", "."), autoescape=True)


def companyfacts(company: SimulatedCompany, until: date = date.max) -> bytes:
    """A company's companyfacts JSON, with the reports filed by `until`."""
    concepts: dict[str, Any] = {}
    for report in reports(company):
        filing = {
            "accn": report.accession,
            "fy": report.year.end.year,
            "fp": report.period,
            "form": report.form,
        }
        for fact in (*report.comparatives, *report.now) if report.filed <= until else ():
            period = ({"start": fact.start} if fact.start else {}) | {"end": fact.end}
            units = concepts.setdefault(fact.tag, {"label": fact.label, "units": {}})["units"]
            units.setdefault(fact.unit, []).append(
                period | {"val": fact.value} | filing | {"filed": report.filed}
            )
    return msgspec.json.encode(
        {"cik": company.cik, "entityName": company.name, "facts": {"us-gaap": concepts}}
    )


def annual_report(company: SimulatedCompany, report: SimulatedReport) -> bytes:
    """A 10-K's main document, in inline XBRL."""
    return (
        TEMPLATES.get_template("10-K.html").render(company=company, report=report, year=report.year).encode()
    )


def write_market(
    market: Sequence[SimulatedCompany], with_documents: Sequence[SimulatedCompany], folder: Path
) -> dict[str, Path]:
    """Write the market's files, and give the settings that name them."""
    paths = {
        "facts": folder / "companyfacts.zip",
        "companies": folder / "companies.csv",
        "filings": folder / "filings",
        "labels": folder / "labels.csv",
    }
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        for company in market:
            members.writestr(
                zipfile.ZipInfo(f"CIK{company.cik:010d}.json"), companyfacts(company), zipfile.ZIP_DEFLATED
            )
    _write(paths["facts"], archive.getvalue())
    rows = "".join(f"{company.cik},{company.name},{company.ticker},{company.sic}\n" for company in market)
    _write(paths["companies"], f"cik,name,ticker,sic\n{rows}".encode())
    planted = "".join(
        f"{company.cik},{year.end},{amount}\n"
        for company in with_documents
        for year in company.years[1:]
        for amount in (year.restructuring, year.goodwill_impairment, -year.gain_on_sale)
    )
    _write(paths["labels"], f"cik,period_end,amount\n{planted}".encode())
    for company in with_documents:
        for report in [report for report in reports(company) if report.form == "10-K"][-DOCUMENTS_EACH:]:
            _write(
                paths["filings"] / company.ticker / f"{report.accession}.htm", annual_report(company, report)
            )
    return paths


def write_prices(market: Sequence[SimulatedCompany], folder: Path) -> dict[str, Path]:
    """Write the `prices`, `splits` and `factors` files, and give the settings that name them."""
    paths = {}
    for name, body in price_files(market).items():
        paths[name] = folder / f"simulated-{name}.csv"
        _write(paths[name], body)
    return paths


def write_analysts(market: Sequence[SimulatedCompany], folder: Path) -> dict[str, Path]:
    _write(path := folder / "simulated-analysts.csv", forecasts_csv(market))
    return {"analysts": path}


def _write(path: Path, body: bytes) -> None:
    """Write a file unless it is unchanged. It then keeps its time stamp, so a second demo redoes nothing."""
    if not path.exists() or path.read_bytes() != body:
        write_whole(path, body)
