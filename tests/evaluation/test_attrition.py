from datetime import date

import numpy as np
import polars as pl
import pytest

from corecast.evaluation import attrition, direction, scores
from corecast.evaluation.tables import EVAL_ATTRITION
from corecast.forecasting.sample import company_years, split
from corecast.store.codes import Code
from corecast.store.problems import gather, problem
from corecast.xbrl.tables import FUNDAMENTALS

FIGURES = {"net_income": 10.0, "total_assets": 100.0, "eps_diluted": 1.0, "diluted_shares": 10.0}


def year(cik, t, **changes):
    dates = {"period_start": date(t, 1, 1), "period_end": date(t, 12, 31), "known_at": date(t + 1, 2, 20)}
    filing = {"cik": cik, "fiscal_year": t, "form": "10-K", "source": "companyfacts"}
    return filing | dates | FIGURES | {f"{name}_prior": value for name, value in FIGURES.items()} | changes


def account(rows, panel, bare=()):
    """The sample, its attrition and the scores, with forecasts from 2014 on. `bare` 10-Ks have no figures."""
    fundamentals = pl.DataFrame(rows, FUNDAMENTALS.schema)
    companies = pl.DataFrame({"cik": list(panel), "panel_from": panel.values(), "sic": 2000, "named": True})
    filings = pl.DataFrame([*rows, *bare], FUNDAMENTALS.schema)
    years = company_years(fundamentals, companies)
    made = pl.concat(split(years, t).present for t in range(2014, 2020)).select("cik", "fiscal_year")
    made = made.join(pl.DataFrame({"model": ["corecast", "random_walk"]}), how="cross")
    predictions = made.with_columns(target=pl.lit("eps_up"), probability=0.5)
    forecasts = made.with_columns(**{t + q: 1.0 for t in ("net_income", "eps") for q in ("", "_q10", "_q90")})
    problems = gather(
        problem(Code.UNREADABLE_FACTS, "corrupt", cik=9).with_columns(asset=pl.lit("xbrl_facts")),
        problem(Code.TOO_LITTLE_HISTORY, "too few", fiscal_year=2013, model="corecast").with_columns(
            asset=pl.lit("earnings_forecasts")
        ),
        problem(Code.TOO_LITTLE_HISTORY, "not this", fiscal_year=2013, model="hvz").with_columns(
            asset=pl.lit("earnings_forecasts")
        ),
    )
    sample = attrition.sample(companies, filings, years, predictions, forecasts, problems)
    scored = [direction.overall(scores.with_outcomes(years, predictions)), scores.levels(years, forecasts)[1]]
    n = {
        t: n for each in scored for t, n in each.filter(model="corecast", segment="all")["target", "n"].rows()
    }
    return sample, EVAL_ATTRITION.conform(attrition.attrition(sample)), n


def test_each_company_year_leaves_at_its_own_step():
    rows = [
        *(year(1, t) for t in range(2013, 2017)),
        year(1, 2017, eps_diluted=None),
        year(2, 2014),
        year(2, 2015, total_assets=0.0),
        year(2, 2016, form="10-K/A"),
    ]
    bare = [year(2, 2017), year(2, 2018, form="10-Q"), year(1, 2015, form="10-K/A")]
    sample, table, n = account(rows, {1: 2000, 2: 2015, 9: 2000}, bare)
    left = sample.filter(target="eps_up")
    assert {(cik, t): step for cik, t, step in left["cik", "fiscal_year", "step"].rows()} == {
        (9, None): 1,
        (2, 2017): 2,
        (2, 2016): 3,
        (2, 2014): 4,
        (2, 2015): 5,
        (1, 2013): 6,
        (1, 2017): 7,
        (1, 2016): 8,
        (1, 2014): 9,
        (1, 2015): None,
    }
    assert dict(sample.filter(target="net_income")["step", "detail"].drop_nulls().rows()) == {
        1: "corrupt",
        6: "too few",
    }
    overall = table.filter(pl.col("fiscal_year").is_null(), target="eps_up").sort("step")
    assert overall["remaining"].to_list() == [9, 9, 8, 7, 6, 5, 4, 3, 2, 1]
    assert overall["companies"].to_list() == [3, 2, 2, 2, 2, 1, 1, 1, 1, 1]
    assert n == {"eps_up": 1, "net_income": 2, "eps": 1}


@pytest.mark.parametrize("seed", range(3))
def test_it_ties_out_to_the_scores(seed):
    random = np.random.default_rng(seed)
    faults = [{}] * 12 + [{name: None} for name in (*FIGURES, "known_at")] + [{"source": "document"}]
    rows = [
        year(cik, t, **random.choice(faults))
        for cik in range(1, 40)
        for t in range(2012, 2020)
        if random.random() < 0.9
    ]
    _, table, n = account(rows, {cik: random.choice([None, 2000, 2000, 2016]) for cik in range(1, 45)})
    overall, yearly = table.filter(pl.col("fiscal_year").is_null()), table.drop_nulls("fiscal_year")
    assert set(overall.filter(step=0)["remaining"]) == {len(rows)}
    assert len(n) == 3 and n.items() <= set(overall.filter(step=9)["target", "remaining"].rows())
    fall = -pl.col("remaining").diff().over("target", "fiscal_year").fill_null(0)
    assert table.sort("step").select((fall == pl.col("dropped")).all()).item()
    sums = yearly.group_by("target", "step").agg(pl.sum("dropped", "remaining"))
    assert set(sums.rows()) == set(overall.select(sums.columns).rows())
