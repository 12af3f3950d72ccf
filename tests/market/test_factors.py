from datetime import date

import pytest

from corecast.base.errors import CorecastError
from corecast.market.factors import MACRO, read_series
from shared_data import DATA, needs_real_data

STACKED = """Invented returns of size portfolios.

  Average Value Weight Returns -- Monthly
,Lo 10,2-Dec
202001,   2.50, -99.99

  Average Equal Weighted Returns -- Monthly
,Lo 10,2-Dec
202001,   9.00,   9.00

  Annual
,Lo 10,2-Dec
  2020,  30.00,  30.00

  Average Firm Size
,Lo 10,2-Dec
202001, 100.00, 700.00

Copyright
"""


def values(folder, content):
    (folder / "factors.csv").write_text(content)
    return dict(read_series(folder, None).select("series", "value").rows())


def test_stacked_tables_give_monthly_returns_and_sizes(tmp_path):
    assert values(tmp_path, STACKED) == {"size_1": 0.025, "mean_size_1": 1e8, "mean_size_2": 7e8}


@pytest.mark.parametrize(
    "content",
    [
        ",Mkt-RF,RF\n202001, 2.0, 0.5",
        "date,mktrf,rf\n2020-01-31,0.02,0.005",
        "Date;Mkt-RF;RF\nJan-20;2,0;0,5",
    ],
)
def test_percent_and_decimals_read_alike(tmp_path, content):
    assert values(tmp_path, content) == {"mkt_rf": 0.02, "rf": 0.005}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",Mkt-RF\n20200102,1\n20200103,2", "one row a month"),
        (",X\n202001,1", "none of"),
        (",Mkt-RF\n202001,1.5\n######,2.5\n202003,1.5", "line 3.*not a date"),
    ],
)
def test_other_files_are_refused(tmp_path, content, message):
    with pytest.raises(CorecastError, match=message):
        values(tmp_path, content)


def test_a_gap_in_the_predictors_would_shift_their_lags(tmp_path):
    rows = "".join(f"{month}{',1' * 10}\n" for month in (202001, 202003))
    (tmp_path / "macro.csv").write_text("yyyymm,Index,D12,E12,b/m,tbl,AAA,BAA,lty,ntis,svar\n" + rows)
    with pytest.raises(CorecastError, match="one row a month"):
        read_series(None, tmp_path / "macro.csv")


@needs_real_data
def test_the_publishers_own_files():
    folder, last = DATA / "market" / "factors", date(2024, 12, 31)
    series = read_series(folder, folder / "PredictorData2024.csv", last)
    found = dict(series.filter(month=last).select("series", "value").rows())
    assert series["month"].max() == last
    assert set(found) >= {*MACRO, "mom", "cma", "size_5", "mean_size_10"}
    assert 0.003 < found["rf"] < 0.005 and -5 < found["dp"] < found["ep"] < -3


def test_the_months_may_be_in_the_last_column(tmp_path):
    (path := tmp_path / "f.csv").write_text("SMB,Date\n2.5,192607\n\n Annual Factors\nSMB,Date\n9.5,1927\n")
    assert read_series(path, None)["value"].to_list() == [0.025]
