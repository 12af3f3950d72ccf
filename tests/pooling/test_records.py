from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import corecast
from corecast.pooling.model import record

SIZE = {"sharp": 0.3, "dull": 2.0, "sunny": 1.0, "plain": 1.0}


def history(months=48, groups=15):
    """Everyone shares an error of 1 and has their own. `sunny` is too high by 1.5."""
    random = np.random.default_rng(0)
    rows = []
    for month in range(months):
        day = date(2010 + month // 12, 1 + month % 12, 15)
        for group in range(groups):
            outcome, shared = random.normal(size=2)
            for name, size in SIZE.items():
                forecast = outcome + shared + random.normal(1.5 * (name == "sunny"), size)
                rows.append((group, name, forecast, day, outcome, day + timedelta(40)))
    return pl.DataFrame(
        rows, ["group", "forecaster", "forecast", "date", "outcome", "outcome_date"], orient="row"
    )


@pytest.fixture(scope="module")
def pooled():
    return corecast.pool(history())


def scores(pooled):
    return pooled.backtest.rows_by_key("method", named=True, unique=True)


def test_the_record_finds_skill_and_bias_and_the_intervals_hold(pooled):
    assert pooled.record["forecaster"][0] == "sharp"
    assert pooled.record.sort("bias")["forecaster"][-1] == "sunny"
    ours, plain = scores(pooled)["corecast"], scores(pooled)["mean"]
    assert ours["crps"] < 0.93 * plain["crps"]
    assert [ours["coverage80"], ours["coverage95"]] == pytest.approx([0.8, 0.95], abs=0.05)


@pytest.mark.parametrize("copied", ["sharp", "dull"])
def test_ten_copies_do_not_narrow_the_learned_interval(pooled, copied):
    rows = history()
    copies = [rows.filter(forecaster=copied).with_columns(forecaster=pl.lit(f"copy {n}")) for n in range(9)]
    herd = corecast.pool(pl.concat([rows, *copies]))
    assert scores(herd)["corecast"]["width80"] == pytest.approx(scores(pooled)["corecast"]["width80"])
    noise = pl.Series(np.random.default_rng(1).normal(0, 1e-3, 13 * rows.height // 4))
    herd = corecast.pool(pl.concat([rows, *copies]).with_columns(pl.col("forecast") + noise))
    assert scores(herd)["corecast"]["coverage80"] > 0.77  # nor can near copies make it too narrow


def test_later_rows_and_outcomes_change_nothing_earlier(pooled):
    day = date(2012, 8, 20)
    then = history().filter(pl.col("date") <= day)
    then = then.with_columns(pl.when(pl.col("outcome_date") <= day).then(pl.col("outcome", "outcome_date")))
    found, whole = corecast.pool(then).summary(), pooled.summary().filter(pl.col("date") <= day)
    assert found.height > 300
    assert_frame_equal(found, whole, abs_tol=1e-9, rel_tol=0)


def test_a_short_record_is_shrunk_to_everybody_s():
    errors = pl.DataFrame({"forecaster": ["new"] + ["old"] * 9, "kind": "", "error": [0.0] + [1.0] * 9})
    assert record.forecaster_errors(errors)["se"].to_list() == pytest.approx(
        [(9 / 11) ** 0.5, (18 / 19) ** 0.5]
    )


def test_a_few_outcomes_give_standard_errors():
    days = [date(2020, 1, 1)] * 2 + [date(2021, 1, 1)] * 2
    rows = {"forecaster": list("abab"), "date": days, "forecast": [1, 3, 5, 6], "outcome": [0, 0, None, None]}
    found = corecast.pool(pl.DataFrame(rows).with_columns(period="date"))
    assert found.forecasters["se"].to_list() == pytest.approx([(51 / 11) ** 0.5, (59 / 11) ** 0.5])
    assert "only train: 1" in " ".join(found.notes)


@pytest.mark.slow
def test_pymc_recovers_bias_skill_tails_and_herding():
    from corecast.pooling.model.sampling import sample_record

    random, count, own = np.random.default_rng(1), 400, np.array([0.4, 0.8, 0.8, 1.2])
    noise = random.normal(size=(count, 1)) + random.normal(0, own, (count, 4))
    errors = np.array([0, 0, 0.8, 0]) + noise / np.sqrt(random.chisquare(4, (count, 1)) / 4)
    found = sample_record(
        pl.DataFrame({"error": errors.ravel(), "forecaster": list("abcd") * count, "kind": "", "trust": 1.0})
        .with_row_index("question")
        .with_columns(pl.col("question") // 4)
    )
    assert found.forecasters["bias"].to_list() == pytest.approx([0, 0, 0.8, 0], abs=0.2)
    assert found.forecasters.sort("weight")["forecaster"].gather([0, 3]).to_list() == ["d", "a"]
    assert found.diagnostics["herding"] == pytest.approx(1 / (1 + (own**2).mean()), abs=0.06)
    assert 3 < found.diagnostics["tails"] < 5.5 and found.diagnostics["r_hat"] < 1.05
