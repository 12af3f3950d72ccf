"""Quarters, trailing years, the best method and overrides, on an invented company."""

from datetime import date, timedelta
from itertools import accumulate

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from corecast.base.errors import CorecastError
from corecast.core_earnings.overrides import read_overrides
from invented import accession, core_tables, facts_of, filing

ENDS = [
    date(year, month, day) for year in (2021, 2022) for month, day in ((3, 31), (6, 30), (9, 30), (12, 31))
]
CHARGES = [0, 40, 0, 10, 20, 0, 30, 10]  # of goodwill, which bears no tax
COMPANIES = pl.DataFrame(
    {"cik": [42], "ticker": ["KLN"], "successor": None}, schema_overrides={"successor": pl.Int64}
)


def filed(quarter):
    return ENDS[quarter] + timedelta(days=40)


def reports():
    """Each quarter earns 100. Items are tagged only for the year to date, as in a cash flow statement."""
    for quarter, end in enumerate(ENDS):
        count = quarter % 4 + 1
        charge = list(accumulate(CHARGES[quarter - count + 1 : quarter + 1]))[-1]
        flows = {"NetIncomeLoss": 100 * count, "IncomeTaxExpenseBenefit": 27 * count}
        periods = {
            (f"{end.year}-01-01", str(end)): flows | {"GoodwillImpairmentLoss": charge, "Assets": 9000},
            (f"{end.year - 1}-01-01", str(end.replace(year=end.year - 1))): flows,
        }
        yield filing(str(filed(quarter)), periods, "10-K" if count == 4 else "10-Q")


FACTS = facts_of(*reports())


def read(quarter, method, amount):
    """A method's finding of one untaxed charge in a report, and that candidate."""
    end = ENDS[quarter]
    report = {
        "cik": 42,
        "accession": accession(str(filed(quarter))),
        "fiscal_year": end.year,
        "method": method,
    }
    head = report | {
        "span": "year" if end.month == 12 else "quarter",
        "period_end": end,
        "known_at": filed(quarter),
    }
    item = {
        "position": 1,
        "category": "goodwill_impairment",
        "description": "Kiln brand",
        "basis": "disclosed",
    }
    return head, report | item | {"amount": amount}


def tables_with(*found, overrides=()):
    return core_tables(FACTS, [head for head, _ in found], [item for _, item in found], overrides)


def gaps(tables, span, method="xbrl"):
    rows = tables["core_by_period"].filter(span=span, method=method).sort("period_end")
    return (rows["core_earnings"] - rows["net_income"]).to_list()


def test_quarters_add_up_to_years_and_trailing_years():
    tables = tables_with()
    assert gaps(tables, "quarter") == CHARGES
    assert gaps(tables, "year") == [50, 60]
    assert gaps(tables, "ttm") == [50, 70, 30, 60, 60]


def test_no_report_sees_a_later_one():
    early = core_tables(FACTS.filter(pl.col("filed") <= filed(5)))["core_by_period"]
    late = tables_with()["core_by_period"].filter(pl.col("known_at") <= filed(5))
    assert_frame_equal(early, late, check_row_order=False)


def test_a_trailing_year_is_completed_by_the_next_best_method_and_a_fourth_quarter_is_not():
    tables = tables_with(read(3, "filing", 90), read(5, "filing", 7))
    rows = tables["core_by_period"].filter(method="filing")
    assert gaps(tables, "ttm", "filing") == [90, 0 + 10 + 20 + 7]
    assert rows.filter(span="ttm", period_end=ENDS[5])["completed_by"].item() == "xbrl"
    fourth = rows.filter(span="quarter", period_end=ENDS[3]).row(0, named=True)
    assert fourth["core_earnings"] is None and fourth["reason"] and not fourth["is_best"]
    assert tables["core_earnings"].filter(method="filing")["core_earnings"].to_list() == [490]


def test_the_best_method_is_never_masked():
    def best(*methods):
        rows = tables_with(*(read(7, method, 5) for method in methods))["core_earnings"]
        return rows.filter("is_best", fiscal_year=2022)["method"].item()

    assert best("grounded_masked", "lazy") == "xbrl"
    assert best("filing", "grounded_masked") == "filing"
    assert best("filing", "grounded") == "grounded"


def overridden(tmp_path, text, *found):
    (tmp_path / "mine.csv").write_text(text)
    rows, _ = read_overrides(tmp_path / "mine.csv", COMPANIES)
    return tables_with(*found, overrides=rows.to_dicts())


def test_overrides_make_a_bridge_of_their_own_from_the_best_one(tmp_path):
    tables = overridden(
        tmp_path,
        "My notes\nTicker;Year;Action;Item;Amount;Category;Tax rate;Note\n"
        "kln;2021;Drop;goodwill impairment;;;;yearly\n"
        "42;2022;change;brand;80;;;\n"
        "KLN;2022;add;Flood;100;Casualty;0,25;see note 9\n",
        read(7, "filing", 5),
    )
    assert gaps(tables, "year", "user") == [0, 80 + 75] and gaps(tables, "year") == [50, 60]
    assert tables["core_earnings"].filter("is_best")["method"].to_list() == ["user", "user"]
    assert tables["core_adjustments"].filter(method="user")["basis"].to_list() == ["user", "user"]
    assert tables["core_rejections"]["basis", "reason"].rows() == [("user", "you dropped it: yearly")]
    assert tables["problems"].is_empty()


def test_a_quarters_override_reaches_the_trailing_years_that_hold_it(tmp_path):
    tables = overridden(tmp_path, "company,period_end,action,item\nKLN,31 March 2022,drop,goodwill\n")
    assert gaps(tables, "ttm", "user") == [50, 10, 40]
    assert gaps(tables, "year", "user") == []


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("2022,drop,litigation,", "fits 0 items"),
        ("2015,drop,goodwill,", "no core earnings"),
        ("2022,add,Again,60", "already has that amount"),
        ("2022,add,Typo,5000000", "cannot be true"),
    ],
)
def test_an_override_that_cannot_apply_says_why_and_changes_nothing(tmp_path, row, words):
    tables = overridden(tmp_path, f"company,fiscal_year,action,item,amount\nKLN,{row}\n")
    assert words in tables["problems"]["reason"].item()
    assert set(tables["core_by_period"]["method"]) == {"xbrl"}


@pytest.mark.parametrize(
    ("row", "words"),
    [("2022,add,Flood,", "its amount"), ("2022,erase,Flood,", "drop"), (",drop,Flood,", "period_end")],
)
def test_an_incomplete_override_is_refused(tmp_path, row, words):
    with pytest.raises(CorecastError, match=words):
        overridden(tmp_path, f"company,fiscal_year,action,item,amount\nKLN,{row}\n")


def test_a_fourth_quarter_is_null_where_the_10k_lacks_an_earlier_quarters_item():
    is_last_charge = (pl.col("filed") == filed(3)) & pl.col("concept").str.contains("Goodwill")
    tables = core_tables(FACTS.filter(~is_last_charge))
    assert gaps(tables, "quarter")[:4] == [0, 40, 0, None]
    assert gaps(tables, "ttm")[:3] == [0, 40 + 20, 20]


def test_a_fourth_quarter_is_null_where_it_takes_back_a_charge_though_a_lost_gain_offsets_it():
    def with_tag(quarter, concept, value):
        income = FACTS.filter(filed=filed(quarter), period_end=ENDS[quarter], concept="us-gaap:NetIncomeLoss")
        return income.with_columns(concept=pl.lit(f"us-gaap:{concept}"), value=pl.lit(float(value)))

    is_last_charge = (pl.col("filed") == filed(3)) & pl.col("concept").str.contains("Goodwill")
    gain = "BusinessCombinationBargainPurchaseGainRecognizedAmount"
    # The 10-K has none of the second quarter's charge of 40, and 9 of the first quarter's gain of 33.
    tables = core_tables(
        pl.concat([FACTS.filter(~is_last_charge), with_tag(0, gain, 33), with_tag(3, gain, 9)])
    )
    assert gaps(tables, "quarter")[:4] == [-33, 40, 0, None]
    assert gaps(tables, "ttm")[:2] == [-9, 40 - 16 + 20]


def test_a_report_that_was_filed_late_reaches_none_that_came_before_it():
    is_late = pl.col("filed") == filed(4)
    facts = FACTS.with_columns(filed=pl.when(is_late).then(filed(6)).otherwise("filed"))
    early = core_tables(FACTS.filter(pl.col("filed") <= filed(5), ~is_late))["core_by_period"]
    late = core_tables(facts)["core_by_period"].filter(pl.col("known_at") <= filed(5))
    assert_frame_equal(early, late, check_row_order=False)


def test_an_override_of_a_year_reaches_the_next_trailing_years(tmp_path):
    tables = overridden(
        tmp_path, "company,year,action,item,amount,tax_rate\nKLN,2021,add,Fire,100,0\n", read(3, "filing", 50)
    )
    assert gaps(tables, "ttm", "user") == [150, 170, 130, 160]
