import json
import runpy
from collections import defaultdict
from datetime import date

import pytest

import fake_edgar
from corecast import CorecastError
from corecast.demo.reports import reports
from corecast.sources.panel import choose_panel
from shared_data import SHARED, needs_real_data

ASSETS_FRAME = "/api/xbrl/frames/us-gaap/Assets/USD/CY{}Q1I.json"
TSN, FOXA, REG, CMCSA, GOOGL = 100493, 1754301, 910606, 1166691, 1652044


def facts_path(cik):
    return f"/api/xbrl/companyfacts/CIK{cik:010d}.json"


def ten_ks(company, today=date.max):
    return [report for report in reports(company) if report.form == "10-K" and report.filed <= today]


def site(market, today=date.max, factors=None, assets_frames=True):
    """EDGAR, where a float is the company's equity times its factor. A factor of None leaves it out."""
    files, assets = fake_edgar.site(market, today), defaultdict(list)
    factors = {company.cik: 1 for company in market} | (factors or {})
    for path, frame in files.items():
        if "/EntityPublicFloat/" in path:
            given = (row for row in frame["data"] if factors[row["cik"]] is not None)
            files[path] = {"data": [row | {"val": row["val"] * factors[row["cik"]]} for row in given]}
    for company in market:
        body, floats = json.loads(files[facts_path(company.cik)]), []
        for report in ten_ks(company, today):
            fact = {"cik": company.cik, "end": str(report.year.end), "filed": str(report.filed)}
            year = report.filed.year + (report.filed.month > 6)
            assets[ASSETS_FRAME.format(year)].append(fact | {"val": report.year.assets})
            if (factor := factors[company.cik]) is not None:
                floats.append(fact | {"form": "10-K", "val": report.year.equity * factor})
        body["facts"].setdefault("dei", {})["EntityPublicFloat"] = {"units": {"USD": floats}}
        files[facts_path(company.cik)] = body
    return files | {path: {"data": data} for path, data in assets.items() if assets_frames}


@pytest.fixture
def expected(market):
    """The year in which each company is first among the five with the most equity."""
    joined = {}
    for year in range(2022, 2015, -1):
        floats = [
            (report.year.equity, company.cik)
            for company in market
            for report in ten_ks(company)
            if date(year - 1, 6, 30) < report.filed <= date(year, 6, 30)
        ]
        joined |= {cik: year for _, cik in sorted(floats)[-5:]}
    assert 5 < len(joined) < len(market)
    return joined


@pytest.fixture
def largest(market):
    return max(market, key=lambda company: company.years[0].equity).cik


def looked_up(server):
    return sorted(int(path[-15:-5]) for _, path, _ in server.requests if "/companyfacts/" in path)


def test_a_company_joins_after_it_ranks_and_stays(server, new_edgar, market, expected):
    server.files = site(market)
    assert choose_panel(new_edgar(), 5) == (expected, {})
    assert looked_up(server) == sorted(expected)


@pytest.mark.parametrize("day", [date(2018, 6, 30), date(2020, 3, 1)])
def test_later_filings_change_nobodys_year(server, new_edgar, market, largest, tmp_path, day):
    server.files = site(market, day, {largest: None})
    early, _ = choose_panel(new_edgar(today=day), 5)
    (tmp_path / "downloads").rename(tmp_path / "early")
    server.files = site(market, factors={largest: None})
    full, _ = choose_panel(new_edgar(), 5)
    assert early == {cik: year for cik, year in full.items() if date(year, 6, 30) <= day}


def test_a_filer_that_cannot_be_looked_up_is_reported(server, new_edgar):
    server.files["/api/xbrl/frames/dei/EntityPublicFloat/USD/CY2018Q1I.json"] = {
        "data": [{"cik": 99, "end": "2018-03-31", "val": 1e12}]
    }
    panel, failed = choose_panel(new_edgar(), 5)
    assert list(failed) == [99] and 99 not in panel


@pytest.mark.parametrize("body", [None, b"<html>"])
def test_a_company_without_facts_ranks_by_its_frames(server, new_edgar, market, expected, largest, body):
    server.files = site(market) | {facts_path(largest): body}
    assert choose_panel(new_edgar(), 5) == (expected, {})


@pytest.mark.parametrize("factor", [1e-6, 1e-3, 1e3, 1e6])
def test_slips_of_scale_change_nothing(server, new_edgar, market, expected, largest, factor):
    small = next(company.cik for company in market if company.cik not in expected)
    server.files = site(market, factors={small: factor, largest: factor})
    assert choose_panel(new_edgar(), 5) == (expected, {})
    assert set(looked_up(server)) <= {small, *expected}


@pytest.mark.parametrize("assets_frames", [True, False])
@pytest.mark.parametrize("factor", [None, 0])
def test_a_float_by_share_class_keeps_nobody_out(
    server, new_edgar, market, expected, largest, factor, assets_frames
):
    server.files = site(market, factors={largest: factor}, assets_frames=assets_frames)
    assert choose_panel(new_edgar(), 5)[0][largest] == expected[largest]


def test_a_server_with_neither_assets_nor_index_is_named(server, new_edgar, market, largest, caplog):
    files = site(market, factors={largest: None}, assets_frames=False)
    server.files = {path: reply for path, reply in files.items() if not path.endswith("master.gz")}
    assert largest not in choose_panel(new_edgar(), 5)[0]
    assert "no frame of total assets and no index for 2020" in caplog.text


def test_a_damaged_frame_stops_the_choice(server, new_edgar):
    server.files[ASSETS_FRAME.format(2020)] = b"<html>"
    with pytest.raises(CorecastError, match="The panel cannot be chosen"):
        choose_panel(new_edgar(), 5)


@needs_real_data
@pytest.mark.slow
def test_the_real_panel(server, new_edgar):
    server.files = runpy.run_path(str(SHARED / "tools/edgar_replay.py"))["Edgar"](None)
    panel, failed = choose_panel(new_edgar(today=date(2020, 6, 30)), 100)
    assert not failed
    assert [panel.get(cik) for cik in (TSN, CMCSA, GOOGL, FOXA, REG)] == [2011, 2010, 2016, 2020, None]
