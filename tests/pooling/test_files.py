import json
import subprocess
import sys

import altair as alt
import numpy as np
import polars as pl
import pytest

import corecast
from corecast import CorecastError
from corecast.base.plots import FORMATS, save
from corecast.pooling.assumptions import pool_assumptions
from corecast.pooling.file import plots
from homes import command

PLAIN = "forecaster,forecast,se\nA,0.08,0.05\nB,0.05,0.02\nC,-0.01,0.03\n"
MARKETS = (
    "firm,asset,forecast,volatility,X,Y\nA,X,7%,16%,1,\nA,Y,4%,4%,0.3,1\nB,X,5%,25%,1,0.1\nB,Y,4%,9%,0.1,1\n"
)


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "forecasts.csv").write_text(text, "utf-8")
        return tmp_path / "forecasts.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "forecaster,forecast,se\nA,8%,5%\nB,5 %,2%\nC,-1%,0.03\n",
        "Analyst;Estimate;Standard error\nA;0,08;0,05\nB;0,05;0,02\nC;-0,01;0,03\n",
        'forecaster,forecast,se\nA,"0,08","0,05"\nB,"0,05","0,02"\nC,"-0,01","0,03"\n',
        PLAIN + "B,0.05,0.02\n",
        PLAIN + "Mean,0.04,\nMedian,0.05,0.02\nConsensus,0.04,0.01\n",
        PLAIN + "Street consensus,0.04,\nConsensus mean,0.04,\nMean (3),0.04,\nMean estimate,0.04,\n",
        "forecaster,forecast,se,low,high\nA,0.08,,-0.0022427,0.1622427\nB,0.05,0.02,,\nC,-0.01,0.03,,\n",
        "forecaster,forecast,se,date\nA,0.08,0.05,2024-05-01\nA,0.5,0.01,2024-01-01\nB,0.05,0.02,2024-05-01\n"
        "C,-0.01,0.0212132,2024-02-01\n",  # 90 days old, so at half its weight
    ],
)
def test_other_ways_to_write_the_same_forecasts(saved, text):
    expected = corecast.pool(saved(PLAIN)).summary().row(0)
    assert corecast.pool(saved(text)).summary().row(0) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("D,0.02,0", "not above zero"),
        ("D,0.02,-1", "not above zero"),
        ("D,0.02,", "no standard error"),
        ("D,,0.02", "forecast is empty"),
        ("D,inf,0.02", "'inf' gives no value"),
        ("D,high,0.02", "not a number"),
        ("D,0,02,0,05", "decimal commas"),
        ("D,2%,5", "no % sign"),
        ("Total,0.12,0.1", "sum up the other rows"),
        ("B,0.06,0.02", "another forecast in row 3"),
    ],
)
def test_a_faulty_row_is_named(saved, row, message):
    with pytest.raises(CorecastError, match=f"line 5.*{message}"):
        corecast.pool(saved(PLAIN + row))


@pytest.mark.parametrize(
    ("columns", "by"),
    [
        ("ticker,variable", ()),
        ("year,quarter", ()),
        ("stock,fiscal_year", ()),
        ("ticker,year", "ticker,year"),
    ],
)
def test_every_column_that_says_what_is_forecast_counts(saved, columns, by):
    rows = "1,1,A,1,1,2024-01-01\n1,2,A,2,1,2024-01-02\n2,1,A,3,1,2024-01-03"
    found = corecast.pool(saved(f"{columns},forecaster,forecast,se,date\n{rows}"), by=by).summary()
    assert found.columns[:2] == columns.split(",") and found["mean"].to_list() == pytest.approx([1, 2, 3])


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("country,forecaster,forecast,se\nUS,A,1,1\nUK,B,2,1", "Not used: 'country'"),
        ("forecaster,forecast,se\nA,8%,0.5\nB,5%,0.4", "se in row 2 has no % sign, so it is read as 50%"),
        ("forecast,se,date,actual\n1,1,2020-01-01,1\n1,1,2021-01-01,2", "Each date is pooled by itself"),
    ],
)
def test_a_doubtful_reading_is_noted(saved, text, note):
    assert note in corecast.pool(saved(text)).notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("forecast,low,high\n0.06,0.02,0.1\n8,0.05,0.1", "outside its own range"),
        (
            "forecast,se,date,actual,actual_date\n1,1,2020-01-01,2,2021-01-01\n2,1,2021-06-01,,",
            "known before",
        ),
    ],
)
def test_a_row_that_cannot_be_meant_is_named(saved, text, message):
    with pytest.raises(CorecastError, match=f"line 3.*{message}"):
        corecast.pool(saved(text))


def test_one_forecaster_is_their_own_answer(saved):
    found = json.loads(command("pool", saved("forecaster,forecast,se\nA,0.08,0.05"), "--json"))
    assert [found["mean"], found["lo95"], found["hi95"]] == pytest.approx([0.08, -0.018, 0.178], abs=1e-4)
    assert found["spread"] is None


def test_the_command_imports_no_heavy_library(saved):
    script = (
        "import sys, corecast_app.cli as c; c.app(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, "pool", saved(PLAIN)], text=True).split()
    assert "consensus" in printed and not {"pymc", "dagster", "duckdb", "altair"} & set(printed)


@pytest.mark.parametrize("options", [[], ["--compare"]])
def test_names_stay_text(saved, tmp_path, options):
    names = ["[/b]<script>x</script>", "=cmd()", "%s 5%", "[bold]:smile:", "\x1b[2J"]
    file = saved(PLAIN + "".join(f"{name},0.02,0.1\n" for name in names))
    printed = command("pool", file, "--plot", tmp_path / "plot.html", *options)
    assert all(name.lstrip("\x1b") in printed for name in names) and "\x1b" not in printed
    page = (tmp_path / "plot.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page and "\x1b" not in page


def test_headings_stay_text(saved):
    heading = "[/x]:smile:\\[b]"
    assert heading in command("pool", saved(f"{heading},forecast,se\nA,1,1\nB,2,1"), "--by", heading)


def test_volatilities_pool_as_logs():
    pooled = corecast.pool({"forecast": [0.1, 0.4], "se": [0.05, 0.2]}, volatility=True)
    assert pooled.mean == pytest.approx(0.2) and pooled.lo95 > 0
    sure = corecast.pool({"forecast": [0.1], "se": [0.05]}, volatility=True, prior_mean=(0.3, 0.001))
    assert sure.mean == pytest.approx(0.3, abs=0.001)


def test_assumptions_give_one_covariance_from_either_layout(saved):
    found = pool_assumptions(saved(MARKETS))
    assert found.mean == pytest.approx([0.06, 0.04])
    assert found.covariance == pytest.approx(np.array([[0.04, 0.0024], [0.0024, 0.0036]]))
    covariances = (
        "firm,asset,forecast,X,Y\nA,X,.07,.0256,\nA,Y,.04,.00192,.0016\nB,X,.05,.0625,\nB,Y,.04,.00225,.0081"
    )
    printed = json.loads(command("pool", saved(covariances), "--covariance", "--json"))
    assert np.array(printed["covariance"]) == pytest.approx(found.covariance)


def test_firms_that_each_see_a_part_still_give_a_valid_matrix():
    rows = [
        {"firm": firm, "asset": asset, "forecast": 0.05, "volatility": 0.1, asset: 1, other: correlation}
        for firm, pair, correlation in (("A", "XY", 0.9), ("B", "YZ", 0.9), ("C", "XZ", -0.9))
        for asset, other in (pair, pair[::-1])
    ]
    found = pool_assumptions(pl.DataFrame(rows))
    assert np.linalg.eigvalsh(found.covariance).min() > 0 and "repair" in found.notes[0]
    assert found.correlation.diagonal() == pytest.approx(1)


def test_assets_that_differ_by_a_sign_stay_apart(saved):
    found = pool_assumptions(saved(MARKETS.replace("X", "A+").replace("Y", "A-")))
    assert found.correlation[0, 1] == pytest.approx(0.2)


def test_a_lopsided_matrix_is_named(saved):
    with pytest.raises(CorecastError, match=r"line 4.*not symmetric"):
        pool_assumptions(saved(MARKETS.replace("9%,0.1", "9%,0.6")))


def test_a_consensus_with_views_of_its_own_is_a_forecaster(saved):
    assert corecast.pool(saved(PLAIN + "Consensus,0.2,0.01")).forecasters.height == 4
    assert "sum up the other rows: Consensus" in corecast.pool(saved(PLAIN + "Consensus,0.04,0.01")).notes[0]


@pytest.mark.parametrize(
    ("heading", "labels", "groups"),
    [
        ("ticker", ["BRK.B", "brk-b", "BRK.A"], ["BRK.B", "BRK.A"]),
        ("company", ["Shell", "Total", "TOTAL"], ["Shell", "Total"]),
        ("asset", ["Nestl\xe9", "Nestle\u0301"], ["Nestl\xe9"]),
        ("group", ["A+", "A-", "a-"], ["A+", "A-"]),
    ],
)
def test_a_group_is_one_however_it_is_spelled(saved, heading, labels, groups):
    rows = "".join(f"{label},{n},0.1,0.02\n" for n, label in enumerate(labels))
    pooled = corecast.pool(saved(f"{heading},forecaster,forecast,se\n{rows}"))
    assert pooled.summary()[heading].to_list() == groups and "Read as one" in pooled.notes[0]


@pytest.mark.parametrize("kind", FORMATS)
def test_a_plot_replaces_only_a_plot(tmp_path, kind):
    (path := tmp_path / f"a.{kind}").write_text("<p>Item 7</p>")
    chart = alt.Chart(alt.InlineData(values=[]), title=plots.TITLE).mark_point()
    with pytest.raises(CorecastError, match="is not a corecast plot"):
        save(chart, path, plots.TITLE)
    assert path.read_text() == "<p>Item 7</p>"
    path.unlink()
    save(chart, path, plots.TITLE)
    save(chart, path, plots.TITLE)
    assert plots.TITLE.encode() in path.read_bytes()
