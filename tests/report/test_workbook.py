import openpyxl
import pytest

from corecast import CorecastError
from homes import command
from spreadsheets import assert_as_in_warehouse, columns, needs_libreoffice, recalculated

KILN, EVIL = 1, 2


def switch_off(book, sheet, label):
    """Switch off the first row that has this label."""
    next(row for row in book[sheet].rows if row[0].value == label)[1].value = 0
    return book


@needs_libreoffice
def test_libreoffice_gets_the_warehouses_figures_and_a_switch_flows_through(copy, change, tmp_path):
    # The year's items are then those of its four quarters. A minority bears a quarter of the year before's.
    change(
        """UPDATE core_adjustments SET amount = 4e7, tax_effect = 8.4e6 WHERE cik = 1 AND fiscal_year = 2017;
        UPDATE core_earnings SET core_earnings = 151.6e6, core_eps = 151.6
        WHERE cik = 1 AND fiscal_year = 2017;
        UPDATE core_by_period SET core_earnings = net_income + 31.6e6, core_eps = net_income / 1e6 + 31.6
        WHERE cik = 1 AND span = 'ttm';
        INSERT INTO core_adjustments SELECT * REPLACE (2 AS position, 'minority_interest' AS category,
            'inferred' AS basis, -1.975e6 AS amount, 0 AS tax_effect)
        FROM core_adjustments WHERE cik = 1 AND fiscal_year = 2016;
        UPDATE core_earnings SET core_earnings = core_earnings - 1.975e6, core_eps = core_eps - 1.975
        WHERE cik = 1 AND fiscal_year = 2016;
        UPDATE fundamentals SET gross_profit = 3e8, gross_profit_concept = 'us-gaap:GrossProfit',
            cost_of_revenue = revenue - 3e8, research = 5e7, operating_income = 2e8, income_tax = 3e7"""
    )
    path = copy.workbook("KILN", tmp_path / "kiln.xlsx")
    plain, no_item, no_kind, dearer = (openpyxl.load_workbook(path) for _ in range(4))
    switch_off(switch_off(no_item, "Items", "Q1 FY2018"), "Items", "FY2016")
    columns(dearer["Years"])["FY2017"]["Research and development"].value += 20
    plain, no_item, no_kind, dearer = recalculated(
        tmp_path, a=plain, b=no_item, c=switch_off(no_kind, "Kinds", "Restructuring"), d=dearer
    )

    def figures(book, sheet, period, *labels):
        return pytest.approx([columns(book[sheet])[period][label].value for label in labels])

    assert assert_as_in_warehouse(plain, copy, KILN) == 5 + 5 + 1
    for sheet, stored in zip(plain, openpyxl.load_workbook(path, data_only=True), strict=True):
        for ours, theirs in zip(stored.values, sheet.values, strict=True):  # what a mere viewer shows
            assert [v or 0 for v in ours] == [
                pytest.approx(v) if isinstance(v, float) else v or 0 for v in theirs
            ]
    core = "Core earnings", "Core EPS", "Core EPS, in today's shares", "Core margin"
    assert figures(plain, "Quarters", "Q1 FY2018", *core) == [51.9, 51.9, 51.9 / 4, 51.9 / 420]
    assert figures(no_item, "Quarters", "Q1 FY2018", *core) == [44, 44, 11, 44 / 420]
    assert figures(no_item, "Years", "12 months", "Core earnings") == [140 + 3 * 7.9]
    assert figures(no_item, "Years", "FY2016", "All items, after tax") == [0]
    assert figures(no_item, "Years", "FY2017", "Core earnings") == [151.6]
    assert figures(no_kind, "Years", "FY2017", "Core earnings") == [120]
    assert figures(no_kind, "Quarters", "Q4 FY2017", "Core earnings") == [36 - 3 * 7.9]
    totals = "Gross profit", "Operating income", "Operating margin", "Net income", "Core earnings"
    assert figures(dearer, "Years", "FY2017", *totals) == [300, 180, 180 / 800, 100, 131.6]


def test_figures_link_to_their_filings_and_forecasts_are_in_todays_shares(filled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "KILN.xlsx" in command("workbook", "kiln works", "--home", filled.home)
    book = openpyxl.load_workbook("KILN.xlsx", data_only=True)
    assert book.sheetnames == ["Years", "Quarters", "Items", "Kinds", "Forecasts", "About"]
    for sheet, period, accession in (
        ("Years", "FY2016", "16-000004"),
        ("Quarters", "Q2 FY2017", "17-000002"),
    ):
        for label in ("Revenue", "Net income", "Diluted EPS", "Total assets", "Core earnings"):
            assert accession in columns(book[sheet])[period][label].hyperlink.target
    # The 10-K's items less the 10-Qs' are not the fourth quarter's, which then has no switch.
    fourth = columns(book["Quarters"])["Q4 FY2017"]
    assert fourth["Items with no switch: see About"].value == pytest.approx(7.9)
    forecasts = [row[1:] for row in book["Forecasts"].values if row[0] in ("Forecast", "P/E")]
    assert forecasts == [(44, 176, 176), (11, 44, 44), (None, *[pytest.approx(700 / 44)] * 2)]


@pytest.mark.parametrize("text", [None, "=1+1", "{=1+1}", "<r>&</r>", "https://example.com"])
def test_a_filings_words_stay_text(copy, change, hostile, tmp_path, text):
    if text:
        change(f"UPDATE core_adjustments SET description = '{text}', evidence = '{text}'")
    book = openpyxl.load_workbook(copy.workbook(EVIL, tmp_path / "evil.xlsx"))
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    held = [cell for cell in cells if cell.value == (text or hostile)]
    assert len(held) == 10 and {cell.data_type for cell in held} == {"s"}
    assert not any(cell.hyperlink for cell in cells)  # its filings' addresses are scripts


def test_only_an_untouched_workbook_is_replaced(copy, tmp_path):
    path = copy.workbook("KILN", tmp_path / "model.xlsx")
    assert copy.workbook("BA", path) == path
    with pytest.raises(CorecastError, match="not a corecast export"):
        copy.export("latest", path)
    (tmp_path / "corecast.toml").write_text("labels = 'model.xlsx'")
    with pytest.raises(CorecastError, match=r"an input of this home \(--labels\)"):
        copy.workbook("KILN", path)
    (tmp_path / "corecast.toml").unlink()
    openpyxl.load_workbook(path).save(path)
    edited = path.read_bytes()
    with pytest.raises(CorecastError, match="has been saved since"):
        copy.workbook("KILN", path)
    assert path.read_bytes() == edited


@pytest.mark.parametrize(
    ("company", "to", "error"),
    [
        ("KILN", "kiln.csv", "ends in .xlsx"),
        ("KILN", "absent/kiln.xlsx", "no folder"),
        ("NOPE", "x.xlsx", "no company"),
        ("KILN,BA", "x.xlsx", "company"),
        (4, "x.xlsx", "no statements"),
    ],
)
def test_a_wrong_request_says_what_to_do(filled, tmp_path, company, to, error):
    with pytest.raises(CorecastError, match=error):
        filled.workbook(company, tmp_path / to)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("today", "warned"), [("2018-08-20", []), ("2018-08-21", ["Forecasts", "About"])])
def test_an_overdue_report_is_pointed_out(copy, tmp_path, today, warned):
    (tmp_path / "corecast.toml").write_text(f"as_of = {today}")
    book = openpyxl.load_workbook(copy.workbook("KILN", tmp_path / "kiln.xlsx"))
    assert [sheet.title for sheet in book for row in sheet.values if "corecast run" in str(row[0])] == warned


def test_an_insurers_claims_are_a_line_and_months_that_are_over_have_no_pe(copy, change, tmp_path):
    change(
        """UPDATE fundamentals SET claims_incurred = 5e8, pretax_income = 1.5e8;
        UPDATE statements SET claims_incurred = 1e8;
        UPDATE forecasts SET target_period_end = '2018-06-30' WHERE horizon = 'this_year'"""
    )
    book = openpyxl.load_workbook(copy.workbook("KILN", tmp_path / "kiln.xlsx"), data_only=True)
    year = columns(book["Years"])["FY2017"]
    labels = "Revenue", "Insurance claims and benefits", "All other costs, less other income"
    assert [year[label].value for label in labels] == [800, 500, 150]
    assert [row[2:] for row in book["Forecasts"].values if row[0] == "P/E"] == [
        (None, pytest.approx(700 / 44))
    ]
