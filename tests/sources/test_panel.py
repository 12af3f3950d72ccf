import json
import shutil
from datetime import date

import pytest

import fake_edgar
from corecast.demo.reports import reports
from corecast.sources.panel import choose_panel


def test_a_company_joins_after_it_ranks_and_stays(new_edgar, market):
    expected = {}
    for year in range(2022, 2015, -1):
        floats = [
            (report.year.equity, company.cik)
            for company in market
            for report in reports(company)
            if report.form == "10-K" and date(year - 1, 6, 30) < report.filed <= date(year, 6, 30)
        ]
        expected |= {cik: year for _, cik in sorted(floats)[-5:]}
    assert choose_panel(new_edgar(), 5) == (expected, {})
    assert 5 < len(expected) < len(market)


@pytest.mark.parametrize("day", [date(2018, 6, 30), date(2020, 3, 1)])
def test_later_filings_change_nobodys_year(server, new_edgar, market, day):
    full, _ = choose_panel(new_edgar(), 5)
    server.files = fake_edgar.site(market, day)
    assert choose_panel(new_edgar(today=day), 5)[0] == {
        cik: year for cik, year in full.items() if date(year, 6, 30) <= day
    }


def test_a_filer_that_cannot_be_looked_up_is_reported(server, new_edgar):
    server.files["/api/xbrl/frames/dei/EntityPublicFloat/USD/CY2018Q1I.json"] = {
        "data": [{"cik": 99, "end": "2018-03-31", "val": 1e12}]
    }
    panel, failed = choose_panel(new_edgar(), 5)
    assert list(failed) == [99] and 99 not in panel


def overstate(server, cik, factor):
    for path, reply in server.files.items():
        if "/frames/" in path:
            rows = [row | {"val": row["val"] * factor} if row["cik"] == cik else row for row in reply["data"]]
            server.files[path] = {"data": rows}


@pytest.mark.parametrize("factor", [1e3, 1e6])
def test_overstated_floats_change_nothing(server, new_edgar, market, tmp_path, factor):
    expected = choose_panel(new_edgar(), 5)
    small = next(company.cik for company in market if company.cik not in expected[0])
    for cik in (small, min(expected[0])):
        overstate(server, cik, factor)
    shutil.rmtree(tmp_path / "downloads")
    server.requests.clear()
    assert choose_panel(new_edgar(), 5) == expected
    asked = [int(path[-15:-5]) for _, path, _ in server.requests if "/companyfacts/" in path]
    assert sorted(asked) == sorted([small, *expected[0]])


def test_assets_filed_after_the_ranking_vouch_for_no_float(server, new_edgar, market):
    small = min(market, key=lambda company: company.years[-1].equity).cik
    overstate(server, small, 1e3)
    facts = json.loads(server.files[path := f"/api/xbrl/companyfacts/CIK{small:010d}.json"])
    totals = facts["facts"]["us-gaap"]["Assets"]["units"]["USD"]
    totals.append(totals[-1] | {"val": 1e13, "filed": "2022-07-01"})
    server.files[path] = facts
    assert small not in choose_panel(new_edgar(), 5)[0]
