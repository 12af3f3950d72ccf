import re
import subprocess
import sys
import time
from base64 import b64decode
from datetime import date
from importlib.metadata import version

import dagster as dg
import msgspec
import numpy as np
import pytest
from rich.console import Console

import corecast
from corecast.report import evaluation, topics, wording
from corecast.report.attention import attention
from corecast.report.changes import read_changes
from corecast.report.contents import Contents
from corecast_app.report import report as report_command
from corecast_app.summary import print_summary
from corecast_assets.report import report
from corecast_resources.io_manager import WarehouseIOManager
from homes import command

pytestmark = pytest.mark.xdist_group("report")


def summary(warehouse, ciks, started=0):
    console = Console(record=True, width=120)
    print_summary(console, warehouse, ciks, started)
    return console.export_text()


@pytest.mark.parametrize(("steps", "error"), [(10**6, 1e-8), (topics.ROC_STEPS, 1e-3)])
def test_the_area_under_each_curve_is_the_tables_auc(filled, steps, error):
    aucs = dict(filled["eval_direction_overall"].filter(segment="all").select("model", "pooled_auc").rows())
    curves = topics.roc_curves(filled, list(aucs), steps).partition_by("model")
    areas = {curve["model"][0]: np.trapezoid(curve["y"], curve["x"]) for curve in curves}
    assert areas == pytest.approx(aucs, abs=error) and aucs["corecast"] > 0.7


def test_the_same_warehouse_gives_the_same_bytes_without_dagster(filled, tmp_path):
    code = "import sys, corecast; corecast.write_report(*sys.argv[1:]); print('dagster' in sys.modules)"
    ours, theirs = corecast.write_report(filled.home), tmp_path / "new" / "other.html"
    assert subprocess.check_output([sys.executable, "-c", code, filled.home, theirs]).strip() == b"False"
    assert ours == filled.home / "report.html" and ours.read_bytes() == theirs.read_bytes()


def test_bad_requests_are_refused_and_lose_nothing(copy, tmp_path):
    before = copy.path.read_bytes()
    assert "ends in .html" in command("report", "--home", copy.home, "--to", copy.path, fails=True)
    assert "no warehouse" in command("report", "--home", tmp_path / "nowhere", fails=True)
    assert copy.path.read_bytes() == before and list(tmp_path.iterdir()) == [copy.path]


def test_only_a_report_is_overwritten(copy, tmp_path):
    filing = tmp_path / "10k.htm"
    filing.write_text("<p>Item 7</p>")
    assert "not a corecast report" in command("report", "--home", copy.home, "--to", filing, fails=True)
    assert filing.read_text() == "<p>Item 7</p>"
    filing.write_text("")
    assert corecast.write_report(copy.home, filing) == corecast.write_report(copy.home, filing)


def test_nothing_is_written_where_a_run_would_read_it_as_a_filing(copy):
    (folder := copy.home / "mine").mkdir()
    (copy.home / "corecast.toml").write_text(f"filings = '{folder}'")
    with pytest.raises(corecast.CorecastError, match="--filings"):
        corecast.write_report(copy.home, folder / "report.html")
    with pytest.raises(corecast.CorecastError, match="--filings"):
        copy.export("latest", folder / "manifest.csv")
    assert not list(folder.iterdir()) and copy.export("latest", folder / "screen.csv").rows


def test_a_years_name_does_not_depend_on_the_day_asked(copy, change):
    change("UPDATE fundamentals SET filer_year = fiscal_year WHERE cik = 5 AND fiscal_year < 2017")
    for since in (date(2010, 1, 1), date(2018, 1, 1)):
        assert "FY2017" in read_changes(copy, since, [5])[0].line.cells[1]


def test_a_kept_screen_notices_that_another_company_took_a_ticker(copy, change):
    change("UPDATE companies SET ticker = NULL WHERE cik = 7")
    change("UPDATE prices SET security = 'ABC' WHERE cik = 7")
    assert Contents(copy).latest.filter(ticker="ABC")["cik"].to_list() == [7]
    change("UPDATE companies SET ticker = 'ABC' WHERE cik = 8")
    assert Contents(copy).latest.filter(ticker="ABC")["cik"].to_list() == [8]


def test_a_failed_report_fails_no_run_and_is_not_passed_off_as_new(copy, caplog):
    (copy.home / "report.html").write_text("My notes")
    done = dg.materialize([report], resources={"tables": WarehouseIOManager(copy)})
    assert done.success and not done.get_asset_materialization_events()
    assert "is not a corecast report" in caplog.text
    assert (copy.home / "report.html").read_text() == "My notes"
    assert "For the report: corecast report --home" in summary(copy, [1], time.time())


def test_the_summary_gives_errors_and_the_latest_warnings_of_named_companies(copy, change):
    change(
        """INSERT INTO problems (cik, fiscal_year, severity, code, reason) VALUES
        (1, 2017, 'warning', 'missing_line', 'shown'), (1, 2014, 'warning', 'missing_line', 'too old'),
        (1, 2017, 'info', 'repaired_figure', 'routine'), (30, 2017, 'warning', 'missing_line', 'not named');
        INSERT INTO problems (cik, severity, code, reason)
        SELECT range, 'error', 'unreadable_facts', 'corrupt' FROM range(30, 38)""",
    )
    assert list(attention(copy, [1])) == [
        *(f"T{cik}: corrupt." for cik in range(30, 35)),
        "The `problems` table has 3 more like that, with the code unreadable_facts.",
        "KILN, fiscal 2017: shown.",
    ]


def test_the_evaluation_defines_its_terms_and_the_portfolios_table_ends_where_its_chart_does(filled):
    page, charts = evaluation.evaluate(filled)
    text = msgspec.json.encode(page).decode()
    assert not re.search(r"[a-z]_[a-z]", text) and '["AUC","The chance that' in text
    assert page.blocks[1].blocks[1].left[0].lines[0].cells == [
        *("Net income, next quarter", "1,200", "1.00%", "+25.0%", "79.0%", "0.800")
    ]
    title = "Would trading on it have paid?"
    assert charts[title]["datasets"]["rows"][-1]["wealth"] == 1.188  # 1.1 x 0.9 x 1.2, in half a year
    assert '["corecast","6","1.19","+41.1%"]' in text


def test_the_version():
    assert command("--version") == f"corecast {version('corecast')}\n"


@pytest.mark.parametrize(("terminal", "asked"), [(True, True), (True, False), (False, True)])
def test_only_a_person_at_a_terminal_gets_a_browser(tmp_path, monkeypatch, capsys, terminal, asked):
    opened, path = [], tmp_path / "a.html"
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr("corecast.report.page.write", lambda _, to, filings: to)
    monkeypatch.setattr("webbrowser.open", opened.append)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    report_command(path, asked, tmp_path)
    assert capsys.readouterr().out == f"{path}\n" and opened == [path.as_uri()] * (terminal and asked)


def test_an_empty_home_says_what_each_section_needs(tmp_path):
    html = corecast.write_report(corecast.open(tmp_path).create().home).read_text("utf-8")
    assert "no companies yet" in html and '"kind":"Chart"' not in html
    assert (html.count("--panel 100"), html.count("--prices")) == (7, 2)


def test_the_asset_writes_the_report_and_labels_simulated_plots(copy, change):
    change("UPDATE companies SET simulated = true")
    assert "For the report: corecast report --home" in summary(copy, [1])
    done = dg.materialize([report], resources={"tables": WarehouseIOManager(copy)})
    metadata = done.asset_materializations_for_node("report")[0].metadata
    images = [
        re.fullmatch(r"!\[chart\]\(data:.*;base64,(.*)\)", str(each.value)) for each in metadata.values()
    ]
    drawings = [b64decode(image[1]).decode() for image in images if image]
    assert len(drawings) == 4 and all("SIMULATED DATA" in each and "corecast" in each for each in drawings)
    html = (copy.home / "report.html").read_text("utf-8")
    assert "<title>SIMULATED DATA" in html and html.count('"title":"SIMULATED DATA"') == 5
    assert "sec.gov" not in html
    printed = summary(copy, [1])
    assert f"The report: {copy.home / 'report.html'}" in printed and "corecast show KILN --home" in printed


def test_small_and_unknown_figures_never_read_as_zero():
    written = [wording.money(each) for each in (None, 0, -12_000, 5.25e7, 1.2344e9, 4.905e12)]
    assert written == ["unknown", "$0m", "-$0.012m", "$52.5m", "$1.23bn", "$4,905.0bn"]
    assert wording.per_share(-1.2) == "-$1.20"
