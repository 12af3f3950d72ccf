"""Have LibreOffice calculate workbooks afresh, and compare them with the warehouse."""

import shutil
import subprocess

import openpyxl
import pytest

from corecast.workbook.statements import LABELS

needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
TOTALS = {
    "revenue": LABELS["revenue"],
    "operating_income": "Operating income",
    "pretax_income": LABELS["pretax_income"],
    "net_income": LABELS["net_income"],
    "total_assets": "Total assets",
    "total_liabilities": "Total liabilities",
    "free_cash_flow": LABELS["free_cash_flow"],
    "core_earnings": "Core earnings",
}
FIGURES = """
    FROM (FROM statements WHERE span <> 'year' UNION ALL BY NAME SELECT *, 'year' AS span FROM fundamentals)
    LEFT JOIN (
        SELECT DISTINCT cik, period_end, span, core_earnings, core_eps FROM (
            FROM core_by_period WHERE span <> 'year'
            UNION ALL BY NAME SELECT *, 'year' AS span FROM core_earnings
        ) WHERE is_best IS NOT false AND core_earnings NOTNULL
    ) USING (cik, period_end, span)
    WHERE cik = ? AND net_income NOTNULL"""


def recalculated(folder, **books):
    """Each openpyxl workbook's values. openpyxl saves no formula's result, so none can be reused."""
    for name, book in books.items():
        book.save(folder / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "calculated"]
    subprocess.run(
        [*convert, *(f"{name}.xlsx" for name in books)], cwd=folder, check=True, capture_output=True
    )
    return [openpyxl.load_workbook(folder / "calculated" / f"{name}.xlsx", data_only=True) for name in books]


def columns(sheet):
    """Each period's cells by the label of their line, under the period's heading."""
    labels, *periods = sheet.iter_cols(min_row=3)
    return {
        cells[0].value: {label.value: cell for label, cell in reversed(list(zip(labels, cells, strict=True)))}
        for cells in periods
    }


def assert_as_in_warehouse(book, warehouse, cik):
    """Check each period's totals, margin and core figures, and give how many periods there are."""
    shown = {}
    for sheet, span in (("Years", "year"), ("Quarters", "quarter")):
        labels, *periods = book[sheet].iter_cols(min_row=3, values_only=True) if sheet in book else [()]
        for values in periods:
            key = "ttm" if values[0] == "12 months" else span, values[1].date()
            shown[key] = dict(reversed(list(zip(labels, values, strict=True))))
    rows = [r for r in warehouse.query(FIGURES, [cik]).to_dicts() if (r["span"], r["period_end"]) in shown]
    for row in rows:
        lines = shown[row["span"], row["period_end"]]
        expected = {label: row[name] and row[name] / 1e6 for name, label in TOTALS.items() if label in lines}
        expected["Core EPS"] = row["core_eps"]
        if (row["revenue"] or 0) > 0:
            expected["Net margin"] = row["net_income"] / row["revenue"]
        assert {label: lines.get(label) for label in expected} == pytest.approx(expected, abs=1e-5), row
    return len(rows)
