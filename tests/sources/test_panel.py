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
