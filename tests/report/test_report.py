import json
import re
import shutil
import subprocess
import sys
import time
from base64 import b64decode
from calendar import timegm
from importlib.metadata import version

import dagster as dg
import duckdb
import numpy as np
import pytest
from rich.console import Console

import corecast
from corecast.report import evaluation, page, wording, years
from corecast.report.attention import attention
from corecast_app.report import report as report_command
from corecast_app.summary import print_summary
from corecast_assets.report import report
from corecast_resources.io_manager import WarehouseIOManager
from homes import command

pytestmark = pytest.mark.xdist_group("report")


@pytest.fixture
def copy(filled, tmp_path):
    shutil.copy(filled.path, tmp_path)
    return corecast.open(tmp_path)


def summary(warehouse, ciks, started=0):
    console = Console(record=True, width=120)
    print_summary(console, warehouse, ciks, started)
    return console.export_text()


def change(warehouse, sql):
    with duckdb.connect(warehouse.path) as connection:
        connection.execute(sql)


@pytest.mark.parametrize(("steps", "error"), [(10**6, 1e-8), (evaluation.ROC_STEPS, 1e-3)])
def test_the_area_under_each_curve_is_the_tables_auc(filled, steps, error):
    aucs = dict(filled["eval_direction_overall"].filter(segment="all").select("model", "pooled_auc").rows())
    curves = evaluation.roc_curves(filled, list(aucs), steps).partition_by("model")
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


def test_a_failed_report_fails_no_run_and_is_not_passed_off_as_new(copy, caplog):
    (copy.home / "report.html").write_text("My notes")
    done = dg.materialize([report], resources={"tables": WarehouseIOManager(copy)})
    assert done.success and not done.get_asset_materialization_events()
    assert "is not a corecast report" in caplog.text
    assert (copy.home / "report.html").read_text() == "My notes"
    assert "For the report: corecast report --home" in summary(copy, [1], time.time())


def test_a_forecast_without_the_corecast_model_says_why(copy):
    change(copy, "DELETE FROM direction_predictions WHERE model = 'corecast'")
    printed = command("show", "kiln", "--home", copy.home)
    assert "EPS rises: unknown" in printed and "left out the corecast model" in printed
    change(
        copy,
        "INSERT INTO problems (asset, fiscal_year, model) VALUES ('earnings_forecasts', 2017, 'corecast')",
    )
    assert "too few companies to train on" in command("show", "kiln", "--home", copy.home)


def test_an_unknown_figure_gives_its_reason_whatever_the_problems_words(copy):
    change(
        copy,
        """UPDATE pooled_forecasts SET lo80 = NULL WHERE cik = 1;
        INSERT INTO problems (asset, cik, fiscal_year, target, code, reason) VALUES
        ('pooled_forecasts', 1, 2017, 'net_income', 'no_error_scale', 'words'),
        ('pooled_forecasts', 1, 2017, 'eps', 'no_track_record', 'words'),
        ('earnings_forecasts', 1, 2017, NULL, 'no_per_share_forecast', 'words'),
        ('earnings_forecasts', 2, 2017, NULL, 'unknown_input', 'words'),
        ('earnings_forecasts', 2, 2017, NULL, 'cannot_forecast', 'words'),
        ('documents', 2, 2017, NULL, 'undated_document', 'words'),
        ('xbrl_facts', 4, NULL, NULL, 'no_10k', 'it files 20-Fs')""",
    )
    printed = command("show", 1, "--home", copy.home)
    assert "(no interval: the share count is unknown)" in printed
    assert "Diluted EPS: unknown (reported EPS or the share count is unknown)" in printed
    assert "No forecast from this year: its filing date is unknown" in command("show", 2, "--home", copy.home)
    assert "it files 20-Fs" in command("show", 4, "--home", copy.home, fails=True)


def test_the_summary_gives_errors_and_the_latest_warnings_of_named_companies(copy):
    change(
        copy,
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


def test_the_fan_starts_at_the_last_year_and_earlier_ranges_are_bars(filled):
    fans = dict(page._fans(years.read_years(filled, [1, 2, 4])).select("cik", "fan").rows())
    kiln, unforecast = (json.loads(fans[cik])["datasets"] for cik in (1, 2))
    ends = [1000 * timegm((year, 12, 31, 0, 0, 0)) for year in range(2014, 2019)]
    assert [row["end"] for row in kiln["past"]] == ends[:-1]
    band = [(row["end"], row["low"], row["high"]) for row in kiln["bands"] if row["level"] == 80]
    assert band == [(ends[-2], 120, 120), (ends[-1], 112, 128)]
    assert {"end": ends[-2], "series": "core earnings", "value": 127.9} in kiln["rows"]
    assert unforecast["past"] == unforecast["bands"] == [] and 4 not in fans


def test_the_version():
    assert command("--version") == f"corecast {version('corecast')}\n"


@pytest.mark.parametrize(("terminal", "asked"), [(True, True), (True, False), (False, True)])
def test_only_a_person_at_a_terminal_gets_a_browser(tmp_path, monkeypatch, capsys, terminal, asked):
    opened, path = [], tmp_path / "a.html"
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr("corecast.report.page.write", lambda _, to: to)
    monkeypatch.setattr("webbrowser.open", opened.append)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    report_command(path, asked, tmp_path)
    assert capsys.readouterr().out == f"{path}\n" and opened == [path.as_uri()] * (terminal and asked)


def test_an_empty_home_says_what_each_section_needs(tmp_path):
    html = corecast.write_report(corecast.open(tmp_path).create().home).read_text("utf-8")
    assert "no companies yet" in html and "<figure" not in html
    assert (html.count("--panel 100"), html.count("--prices")) == (5, 2)


def test_the_asset_writes_the_report_and_labels_simulated_plots(copy):
    change(copy, "UPDATE companies SET simulated = true")
    assert "For the report: corecast report --home" in summary(copy, [1])
    done = dg.materialize([report], resources={"tables": WarehouseIOManager(copy)})
    metadata = done.asset_materializations_for_node("report")[0].metadata
    images = [
        re.fullmatch(r"!\[chart\]\(data:.*;base64,(.*)\)", str(each.value)) for each in metadata.values()
    ]
    drawings = [b64decode(image[1]).decode() for image in images if image]
    assert len(drawings) == 3 and all("SIMULATED DATA" in each and "corecast" in each for each in drawings)
    html = (copy.home / "report.html").read_text("utf-8")
    assert "<title>SIMULATED DATA" in html and html.count('"title":"SIMULATED DATA"') == 5
    assert "sec.gov" not in html
    printed = summary(copy, [1])
    assert f"The report: {copy.home / 'report.html'}" in printed and "corecast show KILN --home" in printed


def test_the_terminal_marks_a_dead_filer_too(filled):
    assert "Stale. A later 10-K was due by 2016-04-14" in command("show", "dead", "--home", filled.home)
    assert "Stale" not in command("show", "kiln", "--year", 2014, "--home", filled.home)
    assert re.findall(r"(\w+) \(stale\)", summary(filled, [1, 3])) == ["DEAD"]


def test_small_and_unknown_figures_never_read_as_zero():
    written = [wording.money(each) for each in (None, 0, -12_000, 5.25e7, 1.2344e9)]
    assert written == ["unknown", "$0m", "-$0.012m", "$52.5m", "$1,234m"]
    assert wording.per_share(-1.2) == "-$1.20"
